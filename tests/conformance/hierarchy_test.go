package conformance

import (
	"fmt"
	"io"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

type orrery struct {
	Entities ecs.Entities
	Space    transform.Space2
	Spin     ecs.Column[fixed.Angle]
	Age      int64
}

type (
	noInput      struct{}
	orrerySystem = sim.System[orrery, noInput]
	orreryStage  = sim.Stage[orrery, noInput]
	orreryTick   = sim.Tick[noInput]
)

func spin(locals *ecs.Column[transform.Transform2], rates *ecs.Column[fixed.Angle]) {
	for _, r := range ecs.Join(locals, rates) {
		r.First.Rotation += r.Second
	}
}

var orrerySchedule = sim.MustSchedule(
	orreryStage{Name: "update", Systems: []orrerySystem{
		{
			Name: "spin", Parallel: true,
			Reads: []ecs.ComponentKey{"Spin"}, Writes: []ecs.ComponentKey{"Space.Locals"},
			Run: func(w *orrery, _ *orreryTick) { spin(&w.Space.Locals, &w.Spin) },
		},
		{
			Name: "age", Parallel: true, Writes: []ecs.ComponentKey{"Age"},
			Run: func(w *orrery, _ *orreryTick) { w.Age++ },
		},
	}},
	orreryStage{Name: "transform", Systems: []orrerySystem{
		{Name: "propagate", Run: func(w *orrery, _ *orreryTick) { w.Space.Propagate() }},
	}},
)

func vector(x, y int) fixed.Vector2 { return fixed.Vector2{X: fixed.FromInt(x), Y: fixed.FromInt(y)} }

// hierarchyProgram turns a root by an eighth of a turn on each tick. Its child
// is scaled unevenly, so the turned grandchild is sheared.
func hierarchyProgram(out io.Writer) {
	w := new(orrery)
	moon, planet, sun := w.Entities.Spawn(), w.Entities.Spawn(), w.Entities.Spawn()
	w.Space.Locals.Put(moon, transform.Transform2{Translation: vector(1, 0), Rotation: fixed.Turn / 8, Scale: vector(1, 1)})
	w.Space.Locals.Put(planet, transform.Transform2{
		Translation: vector(4, 0), Rotation: fixed.Turn / 4, Scale: fixed.Vector2{X: fixed.Half, Y: fixed.One},
	})
	w.Space.Locals.Put(sun, transform.Transform2{Translation: vector(10, 20), Scale: vector(2, 2)})
	w.Space.Parents.Put(moon, ecs.Parent{Entity: planet})
	w.Space.Parents.Put(planet, ecs.Parent{Entity: sun})
	w.Spin.Put(sun, fixed.Turn/8)

	for tick := (&orreryTick{Number: 1}); tick.Number <= 8; tick.Number++ {
		orrerySchedule.Step(w, tick)
		fmt.Fprintln(out, "tick", w.Age)
		for e, global := range ecs.Query(&w.Space.Globals) {
			m := global.Matrix
			fmt.Fprintf(out, "  %v: x %v, y %v, origin %v\n", e, m.X, m.Y, m.Origin)
		}
	}
	fmt.Fprintf(out, "checksum: %016x\n", sim.Checksum(w))
}
