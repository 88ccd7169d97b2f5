package view

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func (w *world) teleport(e ecs.Entity) {
	w.Plane.Teleport(e)
	w.Space.Teleport(e)
}

func TestAllAgreesWithGlobal(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		var previous, w world
		entities := []ecs.Entity{{}}
		pick := func() ecs.Entity { return entities[random.IntN(len(entities))] }
		for range 30 {
			entities = append(entities, w.spawn(pick(), fixed.One))
		}
		w.teleport(pick())
		w.propagate()
		sim.Copy(&previous, &w)
		for _, e := range entities[1:] {
			w.place(e, 2*fixed.One, 0)
		}
		for range round % 4 {
			w.teleport(pick())
			sim.Despawn(&w, pick())
			w.spawn(pick(), 0)
		}
		w.propagate()
		for range round % 7 { // parents may change after Propagate, even to a cycle
			if e, p := pick(), (ecs.Parent{Entity: pick()}); w.Entities.IsAlive(e) {
				w.Plane.Parents.Put(e, p)
				w.Space.Parents.Put(e, p)
			}
		}
		plane, space := Blend2{&previous.Plane, &w.Plane, 0.5}, Blend3{&previous.Space, &w.Space, 0.5}
		for e, got := range plane.All() {
			if want, _ := plane.Global(e); got != want {
				t.Fatalf("round %d, 2D: %v is at %v, not %v", round, e, got, want)
			}
		}
		for e, got := range space.All() {
			if want, _ := space.Global(e); got != want {
				t.Fatalf("round %d, 3D: %v is at %v, not %v", round, e, got, want)
			}
		}
	}
}

// chain returns two ticks of a chain of n entities, one of which may teleport.
func chain(n, jumper int) (previous, current *world) {
	previous, current = new(world), new(world)
	links := make([]ecs.Entity, n+1)
	for i := range n {
		links[i+1] = current.spawn(links[i], fixed.One)
	}
	current.propagate()
	sim.Copy(previous, current)
	current.teleport(links[jumper])
	return previous, current
}

type counted struct {
	members
	visits int
}

func (c *counted) Has(e ecs.Entity) bool {
	c.visits++
	return c.members.Has(e)
}

func TestAllVisitsEachLinkOfAChainAFewTimes(t *testing.T) {
	const n = 4000
	for _, jumper := range []int{1, n / 2, n} {
		previous, w := chain(n, jumper)
		locals := &counted{members: &w.Plane.Locals}
		j := findJumps(locals, &w.Plane.Parents, &w.Plane.Teleports, &previous.Plane.Teleports)
		blended := 0
		all(&w.Plane.Globals, j, func(_ ecs.Entity, blend bool) (bool, bool) { return blend, true }, func(_ ecs.Entity, blend bool) bool {
			if blend {
				blended++
			}
			return true
		})
		if blended != jumper-1 || locals.visits > 4*n {
			t.Errorf("link %d jumped: %d were blended, after %d visits", jumper, blended, locals.visits)
		}
	}
}

func BenchmarkAllOnAChain(b *testing.B) {
	for _, c := range [][2]int{{4000, 0}, {4000, 4000}, {8000, 8000}} {
		previous, w := chain(c[0], c[1])
		b.Run(fmt.Sprintf("2D/links=%d/jumper=%d", c[0], c[1]), func(b *testing.B) {
			for b.Loop() {
				for range (Blend2{&previous.Plane, &w.Plane, 0.5}).All() {
				}
			}
		})
		b.Run(fmt.Sprintf("3D/links=%d/jumper=%d", c[0], c[1]), func(b *testing.B) {
			for b.Loop() {
				for range (Blend3{&previous.Space, &w.Space, 0.5}).All() {
				}
			}
		})
	}
}
