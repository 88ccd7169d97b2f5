package simtest

import (
	"reflect"
	"slices"
	"strings"

	"github.com/lockstep/lockstep/sim/ecs"
)

// part is a field of a world, under the key that would declare it.
type part struct {
	key   ecs.ComponentKey
	value reflect.Value
}

// divide cuts a world into the fields that keys name and, in as few pieces as it
// can, the rest.
func divide(world reflect.Value, keys []ecs.ComponentKey) (named, rest []part) {
	var visit func(v reflect.Value, prefix string)
	visit = func(v reflect.Value, prefix string) {
		for f, value := range v.Fields() {
			p := part{ecs.ComponentKey(prefix + f.Name), settable(value)}
			inside := string(p.key) + "."
			switch {
			case slices.Contains(keys, p.key):
				named = append(named, p)
			case slices.ContainsFunc(keys, func(k ecs.ComponentKey) bool { return strings.HasPrefix(string(k), inside) }):
				visit(p.value, inside)
			case f.Name != "_":
				rest = append(rest, p)
			}
		}
	}
	visit(world, "")
	return named, rest
}

// settable lifts the ban on writing to an unexported field.
func settable(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

// without calls f while the state in parts is zero, and then puts it back. That
// moves no rows. Caches stay, since an earlier system may have filled one.
func without(parts []part, f func()) {
	var places, kept []reflect.Value
	var hide func(v reflect.Value)
	hide = func(v reflect.Value) {
		switch t := v.Type(); {
		case isCache(t):
		case !holdsCache(t):
			old := reflect.New(t).Elem()
			old.Set(v)
			v.SetZero()
			places, kept = append(places, v), append(kept, old)
		case t.Kind() == reflect.Array:
			for i := range v.Len() {
				hide(v.Index(i))
			}
		default:
			for _, field := range v.Fields() {
				hide(settable(field))
			}
		}
	}
	for _, p := range parts {
		hide(p.value)
	}
	defer func() {
		for i, v := range places {
			v.Set(kept[i])
		}
	}()
	f()
}

var ecsPath = reflect.TypeFor[ecs.Entity]().PkgPath()

func isCache(t reflect.Type) bool {
	return t.PkgPath() == ecsPath && strings.HasPrefix(t.Name(), "Cache[")
}

func holdsCache(t reflect.Type) bool {
	switch {
	case t.PkgPath() == ecsPath:
		return isCache(t)
	case t.Kind() == reflect.Array:
		return holdsCache(t.Elem())
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			if holdsCache(f.Type) {
				return true
			}
		}
	}
	return false
}
