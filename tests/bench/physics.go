package main

import (
	"slices"
	"sort"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/tool/scenes"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/physics"
)

// physicsScene is a layout, and the ratios to Chipmunk's time that each kernel aims for.
type physicsScene struct {
	name           string
	layout         func() scenes.Layout
	avx2, portable float64
}

var physicsScenes = []physicsScene{
	{"pyramid 20", func() scenes.Layout { return scenes.Pyramid(20) }, 0.6, 1.4},
	{"pyramid 100", func() scenes.Layout { return scenes.Pyramid(100) }, 0.4, 0.9},
	{"tumbler", scenes.Tumbler, 0.4, 0.6},
	{"joint grid", scenes.JointGrid, 1.3, 1.3},
	{"10,000 circles", func() scenes.Layout { return scenes.Circles(100) }, 1.3, 1.3},
}

// engine builds a layout, and returns the function that steps it.
type engine func(scenes.Layout) (step func())

// settle is false in tests, which only check that each case runs.
var settle = true

func (s physicsScene) on(build engine) func(int) Work {
	return func(int) Work {
		l := s.layout()
		step := build(l)
		for i := 0; settle && i < l.Settle; i++ {
			step()
		}
		return Work{Items: 1, Long: true, Run: step}
	}
}

func ours(kind kernel.Kind) engine {
	return func(l scenes.Layout) func() {
		w := l.Build()
		return func() {
			defer kernel.Use(kernel.Use(kind))
			w.Scene.Step(nil, 60)
		}
	}
}

func init() {
	fastest := kernel.Available()[0]
	for _, s := range physicsScenes {
		for _, k := range []struct {
			kind   kernel.Kind
			target float64
		}{{kernel.AVX2, s.avx2}, {kernel.Portable, s.portable}} {
			c := Case{Name: "physics/" + s.name + ", " + string(k.kind), Unit: "step", Subject: s.on(ours(k.kind))}
			if hasChipmunk {
				c.Against, c.Baseline, c.Target = "Chipmunk", s.on(chipmunk), k.target
			}
			if slices.Contains(kernel.Available(), k.kind) {
				Register(c)
			}
		}
		Register(Case{Name: "physics/" + s.name + ", against Go", Unit: "step", Against: "ByteArena/box2d", Subject: s.on(ours(fastest)), Baseline: s.on(byteArena)})
	}
	for _, s := range []physicsScene{physicsScenes[2], physicsScenes[4]} {
		Register(Case{
			Name: "physics/" + s.name + ", after a rollback", Unit: "step", Against: "the same step without one", Target: 1.2,
			Subject: func(int) Work { return stepAfter(s.layout(), true) }, Baseline: func(int) Work { return stepAfter(s.layout(), false) },
		})
	}
	Register(Case{
		Name: "physics/10,000 asleep and 10 awake", Unit: "tick", Against: "all awake", Target: 0.02,
		Subject: func(int) Work { return sleepers(false) }, Baseline: func(int) Work { return sleepers(true) },
	})
	for _, kind := range kernel.Available() {
		if kind != kernel.Reference {
			RegisterFigures(Figure{"physics/largest pile whose 8-tick rollback fits in 1/60 s, " + string(kind), "bodies", func(t Timer) float64 {
				defer kernel.Use(kernel.Use(kind))
				return largestPile(t)
			}})
		}
	}
}

func settled(l scenes.Layout) *scenes.World {
	w := l.Build()
	for i := 0; settle && i < l.Settle; i++ {
		w.Scene.Step(nil, 60)
	}
	return w
}

// stepAfter times one and the same step, right after a rollback of 8 ticks or a tick later.
func stepAfter(l scenes.Layout, rollback bool) Work {
	w, start := settled(l), new(scenes.World)
	step := func() { w.Scene.Step(nil, 60) }
	if rollback {
		step()
	}
	sim.Copy(start, w)
	return Work{Items: 1, Long: true, Run: step, Before: func() {
		for range 7 {
			step()
		}
		if sim.Copy(w, start); !rollback {
			step()
		}
	}}
}

// sleepers is 2,000 stacks of 5 boxes and 10 rolling balls, with a snapshot and a checksum.
func sleepers(awake bool) Work {
	w, kept := new(scenes.World), new(scenes.World)
	add := func(b physics.Body, s physics.Shape) {
		if err := w.Scene.Add(w.Entities.Spawn(), b, s); err != nil {
			panic(err)
		}
	}
	at := func(x, y int) fixed.Vector2 { return fixed.Vector2{X: fixed.FromInt(x), Y: fixed.FromInt(y)} }
	w.Scene.Gravity = at(0, -10)
	for floor := range 11 {
		add(physics.Body{Kind: physics.Static, Position: at(0, 10*floor)}, physics.Box(500*fixed.One, fixed.One))
	}
	for i := range 10_000 {
		add(physics.Body{Position: at(i/5%200*2-200, i/1000*10+i%5+1), NoSleep: awake}, physics.Box(fixed.One, fixed.One))
	}
	for i := range 10 {
		add(physics.Body{Position: at(3*i, 101), NoSleep: true, Velocity: at(1, 0).Scale(fixed.One / 1000)}, physics.Circle(fixed.Half))
	}
	tick := func() {
		w.Scene.Step(nil, 60)
		sim.Copy(kept, w)
		sim.Checksum(w)
	}
	for i := 0; settle && i < 60; i++ {
		tick()
	}
	return Work{Items: 1, Long: true, Run: tick}
}

// largestPile searches the pyramids. A rollback restores, takes 8 steps with a snapshot
// after each, and hashes one. The parts are timed apart, being short enough to go undisturbed.
func largestPile(t Timer) float64 {
	rows := sort.Search(120, func(rows int) bool {
		w, kept, tick := settled(scenes.Pyramid(rows+1)), new([9]scenes.World), 0
		step := func() {
			w.Scene.Step(nil, 60)
			tick++
			sim.Copy(&kept[tick%len(kept)], w)
		}
		for range kept {
			step()
		}
		best := t.Best(Work{Items: 1, Long: true, Run: step}, Work{Items: 1, Long: true, Before: step, Run: func() {
			sim.Checksum(&kept[tick%len(kept)])
			sim.Copy(w, &kept[(tick+1)%len(kept)])
		}})
		return 8*best[0]+best[1] > 1e9/60
	})
	return float64(rows * (rows + 1) / 2)
}
