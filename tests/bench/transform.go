package main

import (
	"math/rand/v2"
	"slices"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

func init() {
	const floats, allMoved = "float64 slices, math.Sincos", "all moved"
	target := 2.0
	if slices.Contains(kernel.Available(), kernel.AVX2) {
		target = 0.75
		Register(Case{Name: "propagate/avx2", Against: floats, Target: target, Scales: true, Subject: propagateWith(kernel.AVX2), Baseline: propagateFloats})
	}
	Register(
		Case{Name: "propagate/all-moved", Against: floats, Target: target, Scales: true, Subject: propagateAll, Baseline: propagateFloats},
		Case{Name: "propagate/portable", Against: floats, Target: 2, Scales: true, Subject: propagateWith(kernel.Portable), Baseline: propagateFloats},
		Case{Name: "propagate/two-threads", Against: "one thread", Target: 0.65, Size: ManyEntities, Subject: propagateTwoThreads, Baseline: propagateAll},
		Case{Name: "propagate/nothing-moved", Against: allMoved, Target: 0.01, Scales: true, Subject: propagateNothing, Baseline: propagateAll},
		Case{Name: "propagate/few-moved", Against: allMoved, Target: 0.1, Scales: true, Subject: propagateFew, Baseline: propagateAll},
		Case{Name: "propagate/restructured", Against: allMoved, Target: 1.5, Scales: true, Subject: propagateRestructured, Baseline: propagateAll},
		Case{Name: "propagate/rolled-back", Against: allMoved, Target: 1.5, Scales: true, Subject: propagateRolledBack, Baseline: propagateAll},
		Case{Name: "propagate/aged", Against: allMoved, Subject: propagateAged, Baseline: propagateAll},
		Case{Name: "propagate/3d", Against: "2D", Scales: true, Subject: propagateSolid, Baseline: propagateAll},
	)
}

// spaceWorld is the part of a game's world that propagation needs.
type spaceWorld struct {
	Entities ecs.Entities
	Space    transform.Space2
	Velocity ecs.Column[fixed.Vector2]
}

// spaceScene keeps the entity that stands for each node of the scene.
type spaceScene struct {
	spaceWorld
	nodes    []Node
	entities []ecs.Entity
	rand     *rand.Rand
}

func newSpaceScene(n int) *spaceScene {
	s := &spaceScene{nodes: Scene(n), entities: make([]ecs.Entity, n), rand: NewRand()}
	for i := range s.nodes {
		s.spawn(i)
	}
	s.Space.Propagate()
	return s
}

func (s *spaceScene) spawn(i int) {
	e, node := s.Entities.Spawn(), s.nodes[i]
	s.entities[i] = e
	s.Space.Locals.Put(e, transform.Transform2{Translation: node.Translation, Rotation: node.Rotation, Scale: node.Scale})
	s.Velocity.Put(e, node.Velocity)
	s.link(i)
}

func (s *spaceScene) link(i int) {
	if parent := s.nodes[i].Parent; parent >= 0 {
		s.Space.Parents.Put(s.entities[i], ecs.Parent{Entity: s.entities[parent]})
	}
}

// move also draws new rotations, as [FloatScene.Turn] does.
func (s *spaceScene) move() {
	for _, r := range ecs.Join(&s.Space.Locals, &s.Velocity) {
		r.First.Translation = r.First.Translation.Add(r.Second)
		r.First.Rotation = fixed.Angle(s.rand.Uint32())
	}
}

// restructure replaces 10 entities of any level, and hands 10 others to the
// same place in another tree. The orphans are adopted by the replacements, which
// is extra work, so that the scene keeps its depth.
func (s *spaceScene) restructure() {
	var replaced [10]int
	for k := range replaced {
		replaced[k] = s.rand.IntN(len(s.nodes))
		sim.Despawn(&s.spaceWorld, s.entities[replaced[k]])
	}
	for _, i := range replaced {
		if !s.Entities.IsAlive(s.entities[i]) {
			s.spawn(i)
		}
	}
	for i := range s.nodes {
		if slices.Contains(replaced[:], s.nodes[i].Parent) {
			s.link(i)
		}
	}
	for range 10 {
		i := s.randomTree() + 1 + s.rand.IntN(TreeSize-1)
		s.nodes[i].Parent = s.randomTree() + s.nodes[i].Parent%TreeSize
		s.link(i)
	}
}

func (s *spaceScene) randomTree() int { return s.rand.IntN(len(s.nodes)/TreeSize) * TreeSize }

func (s *spaceScene) work(before func()) Work {
	return Work{Items: len(s.nodes), Before: before, Run: s.Space.Propagate}
}

func propagateFloats(n int) Work {
	s, r := NewFloatScene(n), NewRand()
	return Work{Items: n, Before: func() { s.Turn(r) }, Run: s.Propagate}
}

func propagateAll(n int) Work {
	s := newSpaceScene(n)
	return s.work(s.move)
}

func propagateWith(kind kernel.Kind) func(n int) Work {
	return func(n int) Work {
		w := propagateAll(n)
		run := w.Run
		w.Run = func() {
			defer kernel.Use(kernel.Use(kind))
			run()
		}
		return w
	}
}

func propagateTwoThreads(n int) Work {
	w := propagateAll(n)
	w.Threads = 2
	return w
}

func propagateNothing(n int) Work { return newSpaceScene(n).work(nil) }

// propagateFew moves every entity of one tree in each run of a hundred.
func propagateFew(n int) Work {
	s := newSpaceScene(n)
	return s.work(func() {
		for first := 0; first < n; first += 100 * TreeSize {
			root := first + s.rand.IntN(100)*TreeSize
			for i := root; i < root+TreeSize; i++ {
				t, _ := s.Space.Locals.Get(s.entities[i])
				t.Translation = t.Translation.Add(s.nodes[i].Velocity)
				s.Space.Locals.Put(s.entities[i], t)
			}
		}
	})
}

func propagateRestructured(n int) Work {
	s := newSpaceScene(n)
	return s.work(func() {
		s.restructure()
		s.move()
	})
}

// propagateRolledBack times the first tick after undoing 8 ticks of restructuring.
func propagateRolledBack(n int) Work {
	s := newSpaceScene(n)
	var saved spaceWorld
	sim.Copy(&saved, &s.spaceWorld)
	nodes, entities := slices.Clone(s.nodes), slices.Clone(s.entities)
	return s.work(func() {
		for range 8 {
			s.restructure()
			s.move()
			s.Space.Propagate()
		}
		sim.Copy(&s.spaceWorld, &saved)
		copy(s.nodes, nodes)
		copy(s.entities, entities)
		s.restructure()
		s.move()
	})
}

// propagateAged restructures until rows and parents are in no order.
func propagateAged(n int) Work {
	s := newSpaceScene(n)
	for range n / 4 {
		s.restructure()
	}
	return s.work(func() {
		s.restructure()
		s.move()
	})
}

func propagateSolid(n int) Work {
	var (
		entities ecs.Entities
		space    transform.Space3
	)
	for _, node := range Scene(n) {
		e := entities.Spawn()
		space.Locals.Put(e, transform.Transform3{
			Translation: fixed.Vector3{X: node.Translation.X, Y: node.Translation.Y, Z: node.Velocity.X},
			Rotation:    fixed.AxisAngle(fixed.Vector3{X: node.Velocity.X, Y: node.Velocity.Y, Z: fixed.Half}, node.Rotation),
			Scale:       fixed.Vector3{X: node.Scale.X, Y: node.Scale.Y, Z: node.Scale.X},
		})
		if node.Parent >= 0 {
			space.Parents.Put(e, ecs.Parent{Entity: space.Locals.OwnerAt(node.Parent)})
		}
	}
	return Work{Items: n, Run: space.Propagate, Before: func() {
		for _, t := range space.Locals.Each() {
			t.Translation.X += fixed.One / 64
		}
	}}
}
