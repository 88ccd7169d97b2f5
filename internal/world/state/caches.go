package state

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/store"
)

// cache is the place of an ecs.Cache in a world.
type cache struct {
	path   string
	offset uintptr
}

// cached is the value of a cache, of whatever type, or nil.
type cached = *struct{}

func (c cache) swap(world unsafe.Pointer, v cached) (old cached) {
	return (*store.Cache[struct{}])(unsafe.Add(world, c.offset)).Swap(v)
}

// onlyCaches reports whether t is a cache, or a group of nothing but caches.
func onlyCaches(t reflect.Type) bool {
	switch {
	case engineName(t) == cacheName:
		return true
	case t.Kind() == reflect.Array:
		return onlyCaches(t.Elem())
	case t.Kind() != reflect.Struct:
		return false
	}
	found := false
	for f := range t.Fields() {
		if onlyCaches(f.Type) {
			found = true
		} else if f.Name != "_" || !pointerFree(f.Type) {
			return false
		}
	}
	return found
}

// countCaches returns the number of caches in t, or some number above
// schema.MaxParts if there are more than that.
func countCaches(t reflect.Type) int {
	const tooMany = schema.MaxParts + 1
	count := 0
	switch {
	case engineName(t) == cacheName:
		return 1
	case t.Kind() == reflect.Array:
		count = min(t.Len(), tooMany) * countCaches(t.Elem())
	case t.Kind() == reflect.Struct:
		for f := range t.Fields() {
			count += countCaches(f.Type)
		}
	}
	return min(count, tooMany)
}

// Caches returns the paths of the caches in W, in field order.
func (p *Plan[W]) Caches() []string { return pathsOf(p.caches) }

func pathsOf(caches []cache) []string {
	paths := make([]string, len(caches))
	for i, c := range caches {
		paths[i] = c.path
	}
	return paths
}

// emptyOneIn is low enough to mix cold caches with warm ones often, and high
// enough to let a cache that goes stale slowly do so.
const emptyOneIn = 32

// EmptySomeCaches empties each cache of w with a small probability. A test calls
// it before a step. It draws nothing if W has no caches.
func (p *Plan[W]) EmptySomeCaches(w *W, random func() uint64) {
	for _, c := range p.caches {
		if random()%emptyOneIn == 0 {
			c.swap(unsafe.Pointer(w), nil)
		}
	}
}

// BlameCaches returns the paths of the caches that made a test fail, or nil if
// it fails without them too. A value cannot be cloned to try one step twice, so
// this repeats the test: fails must run it from the start, call beforeStep on
// every world before each of its steps, and report whether it failed. That
// happens once if no cache is to blame, and else a few times more than W has caches.
//
// The result is a least set of caches that must outlive a step for the test to fail.
func (p *Plan[W]) BlameCaches(fails func(beforeStep func(*W)) bool) []string {
	failsKeeping := func(kept []cache) bool {
		return fails(func(w *W) {
			for _, c := range p.caches {
				if !slices.Contains(kept, c) {
					c.swap(unsafe.Pointer(w), nil)
				}
			}
		})
	}
	if len(p.caches) == 0 || failsKeeping(nil) {
		return nil
	}
	suspects := p.caches
	for i := len(suspects) - 1; i >= 0 && len(suspects) > 1; i-- {
		if others := slices.Delete(slices.Clone(suspects), i, i+1); failsKeeping(others) {
			suspects = others
		}
	}
	// A fault that shows only now and then, like the order of a map, could have
	// led here by chance.
	for range 3 {
		if !failsKeeping(suspects) || failsKeeping(nil) {
			return nil
		}
	}
	return pathsOf(suspects)
}
