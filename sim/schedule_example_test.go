package sim_test

import (
	"fmt"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func ExampleSchedule() {
	type World struct{ Gold, Wood, Houses int32 }
	type Input struct{}
	type System = sim.System[World, Input]
	type Stage = sim.Stage[World, Input]

	mine := func(w *World, _ *sim.Tick[Input]) { w.Gold += 2 }
	chop := func(w *World, _ *sim.Tick[Input]) { w.Wood += 3 }
	build := func(w *World, _ *sim.Tick[Input]) { w.Gold, w.Houses = w.Gold-5, w.Houses+1 }

	schedule := sim.MustSchedule(
		Stage{Name: "produce", Systems: []System{
			{Name: "mine", Run: mine, Parallel: true, Writes: []ecs.ComponentKey{"Gold"}},
			{Name: "chop", Run: chop, Parallel: true, Writes: []ecs.ComponentKey{"Wood"}},
		}},
		Stage{Name: "spend", Systems: []System{
			{Name: "build", Run: build, If: func(w *World) bool { return w.Gold >= 5 }},
		}},
	)
	game := sim.Game[World, Input]{
		Name: "village", Version: "1", TickRate: 20,
		Step: schedule.Step,
		Over: func(w *World) bool { return w.Houses == 2 },
	}

	var w World
	for n := int64(1); !game.Over(&w); n++ {
		game.Step(&w, &sim.Tick[Input]{Number: n})
	}
	fmt.Printf("%+v\n", w)
	// Output: {Gold:0 Wood:15 Houses:2}
}

func ExampleSystem() {
	type World struct{ Fuel int32 }
	burn := sim.System[World, bool]{
		Name: "burn",
		If:   func(w *World) bool { return w.Fuel > 0 },
		Run:  func(w *World, _ *sim.Tick[bool]) { w.Fuel-- },
	}
	schedule := sim.MustSchedule(sim.Stage[World, bool]{Systems: []sim.System[World, bool]{burn}})

	w := World{Fuel: 2}
	for range 5 {
		schedule.Step(&w, &sim.Tick[bool]{})
	}
	fmt.Println(w.Fuel)
	// Output: 0
}

func ExampleStage() {
	type World struct{ Score int32 }
	type System = sim.System[World, bool]
	score := []ecs.ComponentKey{"Score"}
	run := func(*World, *sim.Tick[bool]) {}

	_, err := sim.NewSchedule(sim.Stage[World, bool]{Name: "rules", Systems: []System{
		{Name: "goals", Run: run, Parallel: true, Writes: score},
		{Name: "winner", Run: run, Parallel: true, Reads: score},
	}})
	fmt.Println(err)
	// Output: sim: parallel systems conflict: "goals" writes Score and "winner" uses Score; put them in separate stages
}
