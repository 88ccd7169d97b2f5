package transform

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

const one = fixed.One

// world has both spaces, so that a test written against a dimension covers both.
type world struct {
	Entities ecs.Entities
	Flat     Space2
	Solid    Space3
}

// columns is a space of either dimension.
type columns[L local[L, G], G global[G]] struct {
	hierarchy[L, G]
	globals   *ecs.Column[G]
	propagate func()
	inOrder   func([]ecs.Entity, *ecs.Column[L], *ecs.Column[ecs.Parent], *ecs.Column[G])
	random    func(*rand.Rand) L
}

func flat(w *world) columns[Transform2, GlobalTransform2] {
	s := &w.Flat
	return columns[Transform2, GlobalTransform2]{s.hierarchy(), &s.Globals, s.Propagate, Propagate2, random2}
}

func solid(w *world) columns[Transform3, GlobalTransform3] {
	s := &w.Solid
	return columns[Transform3, GlobalTransform3]{s.hierarchy(), &s.Globals, s.Propagate, Propagate3, random3}
}

// check fails unless the globals are those of a pass from nothing, in the order of the locals.
func (c columns[L, G]) check(t testing.TB) {
	t.Helper()
	owners := c.locals.AppendOwners(nil)
	if got := c.globals.AppendOwners(nil); !slices.Equal(got, owners) {
		t.Fatalf("globals belong to %v, locals to %v", got, owners)
	}
	var want ecs.Column[G]
	c.inOrder(ecs.DepthOrder(owners, c.parents), c.locals, c.parents, &want)
	for e, g := range ecs.Query(&want) {
		if got, _ := c.globals.Get(e); got != g {
			t.Fatalf("%v has global %v, want %v", e, got, g)
		}
	}
}

// plant adds n entities, in trees of a root, 3 children and 6 grandchildren.
func (c columns[L, G]) plant(w *world, r *rand.Rand, n int) []ecs.Entity {
	entities := make([]ecs.Entity, n)
	for i := range entities {
		entities[i] = w.Entities.Spawn()
		c.locals.Put(entities[i], c.random(r))
		if k := i % 10; k > 0 {
			c.parents.Put(entities[i], ecs.Parent{Entity: entities[i-k+max(k/2-1, 0)]})
		}
	}
	return entities
}

// between uses only Uint64, whose sequence the PCG algorithm fixes.
func between(r *rand.Rand, lo, hi fixed.Real) fixed.Real {
	return lo + fixed.Real(r.Uint64()%uint64(hi-lo))
}

func randomScale(r *rand.Rand) fixed.Real {
	if r.Uint64()%8 == 0 {
		return -between(r, one/2, 3*one/2)
	}
	return between(r, one/2, 3*one/2)
}

func random2(r *rand.Rand) Transform2 {
	return Transform2{
		v2(between(r, -100*one, 100*one), between(r, -100*one, 100*one)),
		fixed.Angle(between(r, -2*one, 2*one)),
		v2(randomScale(r), randomScale(r)),
	}
}

func random3(r *rand.Rand) Transform3 {
	t := random2(r)
	return Transform3{
		v3(t.Translation.X, t.Translation.Y, between(r, -100*one, 100*one)),
		fixed.AxisAngle(v3(between(r, -one, one), between(r, -one, one), between(r, -one, one)), t.Rotation),
		v3(t.Scale.X, t.Scale.Y, randomScale(r)),
	}
}

func v2(x, y fixed.Real) fixed.Vector2    { return fixed.Vector2{X: x, Y: y} }
func v3(x, y, z fixed.Real) fixed.Vector3 { return fixed.Vector3{X: x, Y: y, Z: z} }

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 7)) }

// add spawns an entity in the 2D space.
func (w *world) add(t Transform2, parent ecs.Entity) ecs.Entity {
	e := w.Entities.Spawn()
	w.Flat.Locals.Put(e, t)
	if !parent.IsZero() {
		w.Flat.Parents.Put(e, ecs.Parent{Entity: parent})
	}
	return e
}

// add3 spawns an entity in the 3D space.
func (w *world) add3(t Transform3, parent ecs.Entity) ecs.Entity {
	e := w.Entities.Spawn()
	w.Solid.Locals.Put(e, t)
	if !parent.IsZero() {
		w.Solid.Parents.Put(e, ecs.Parent{Entity: parent})
	}
	return e
}

var nobody ecs.Entity

func snapshot(w *world) *world {
	c := new(world)
	sim.Copy(c, w)
	return c
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func panicText(f func()) (text string) {
	defer func() {
		if p := recover(); p != nil {
			text = fmt.Sprint(p)
		}
	}()
	f()
	return ""
}
