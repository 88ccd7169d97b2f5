package simtest

import (
	"reflect"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/sim/ecs"
)

// sharedArray is an array that parallel systems write without declaring it.
//
// No key names an element, so systems that each have their own cannot declare
// it without a conflict, and yet are sound. An undeclared write to an array is
// therefore a fault only if two systems make it to one place on one tick, or if in
// the end no other system has shared the array.
type sharedArray struct {
	key     ecs.ComponentKey
	writers []string
	first   error // of the first write, in case it stays the only writer's
}

type sharedArrays []sharedArray

func (list sharedArrays) index(key ecs.ComponentKey) int {
	return slices.IndexFunc(list, func(a sharedArray) bool { return a.key == key })
}

func (list sharedArrays) writtenBy(system string, key ecs.ComponentKey) bool {
	i := list.index(key)
	return i >= 0 && slices.Contains(list[i].writers, system)
}

// excuse reports whether all of a system's undeclared changes may be such sharing.
// owners has the places that were changed on this tick, and by whom.
func (list *sharedArrays) excuse(system string, undeclared []part, changes []inspect.Difference, owners map[string]string, failure error) bool {
	for _, d := range changes {
		i := slices.IndexFunc(undeclared, func(p part) bool { return holdsArrayAt(p, d.Path) })
		if owner, taken := owners[d.Path]; i < 0 || taken && owner != system {
			return false
		}
		owners[d.Path] = system
		key := undeclared[i].key
		if list.index(key) < 0 {
			*list = append(*list, sharedArray{key: key, first: failure})
		}
		if a := &(*list)[list.index(key)]; !slices.Contains(a.writers, system) {
			a.writers = append(a.writers, system)
		}
	}
	return len(changes) > 0
}

// holdsArrayAt reports whether path leads through the fields of p to an array.
func holdsArrayAt(p part, path string) bool {
	fields, _, _ := strings.Cut(path, "[")
	rest, ok := strings.CutPrefix(fields+".", string(p.key)+".")
	t := p.value.Type()
	for ok && rest != "" {
		var name string
		var f reflect.StructField
		name, rest, _ = strings.Cut(rest, ".")
		if ok = t.Kind() == reflect.Struct; ok {
			f, ok = t.FieldByName(name)
			t = f.Type
		}
	}
	return ok && t.Kind() == reflect.Array
}

// unshared returns the failure of the first array that had only one writer, or nil.
func (list sharedArrays) unshared() error {
	if i := slices.IndexFunc(list, func(a sharedArray) bool { return len(a.writers) == 1 }); i >= 0 {
		return list[i].first
	}
	return nil
}
