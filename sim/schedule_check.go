package sim

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/sim/ecs"
)

// checkSystem checks a system that is to join group, and adds it to names.
func checkSystem[W any, I comparable](stage string, s System[W, I], group []System[W, I], names map[string]bool) error {
	switch {
	case s.Name == "":
		return fmt.Errorf("sim: stage %q has a system without a Name", stage)
	case names[s.Name]:
		return fmt.Errorf("sim: two systems are named %q; rename one", s.Name)
	case s.Run == nil:
		return fmt.Errorf("sim: system %q has no Run", s.Name)
	case s.Parallel && len(s.Reads)+len(s.Writes) == 0:
		return fmt.Errorf("sim: system %q is parallel, so it must list its Reads and Writes", s.Name)
	}
	names[s.Name] = true
	for _, key := range slices.Concat(s.Reads, s.Writes) {
		if err := checkKey(reflect.TypeFor[W](), key); err != nil {
			return fmt.Errorf("sim: system %q uses %q, but %w", s.Name, key, err)
		}
	}
	for _, other := range group {
		if err := checkConflict(other, s); err != nil {
			return err
		}
		if err := checkConflict(s, other); err != nil {
			return err
		}
	}
	return nil
}

// checkKey accepts one spelling for each part of a world, so that overlap can
// be read from the keys: a promoted field needs its full path. The inside of a
// container is not a part.
func checkKey(t reflect.Type, key ecs.ComponentKey) error {
	for name := range strings.SplitSeq(string(key), ".") {
		if t.Kind() != reflect.Struct || t.PkgPath() == reflect.TypeFor[ecs.Entity]().PkgPath() {
			return fmt.Errorf("%v has no parts to name", t)
		}
		field, ok := t.FieldByName(name)
		if !ok || name == "_" {
			return fmt.Errorf("%v has no field %q", t, name)
		}
		if len(field.Index) > 1 {
			return fmt.Errorf("%s is promoted; put %q before it", name, t.Field(field.Index[0]).Name+".")
		}
		t = field.Type
	}
	return nil
}

func checkConflict[W any, I comparable](writer, other System[W, I]) error {
	for _, written := range writer.Writes {
		for _, used := range slices.Concat(other.Writes, other.Reads) {
			if keyCovers(written, used) || keyCovers(used, written) {
				return fmt.Errorf("sim: parallel systems conflict: %q writes %s and %q uses %s; put them in separate stages",
					writer.Name, written, other.Name, used)
			}
		}
	}
	return nil
}

func keyCovers(outer, inner ecs.ComponentKey) bool {
	return strings.HasPrefix(string(inner)+".", string(outer)+".")
}
