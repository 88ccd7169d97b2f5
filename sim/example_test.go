package sim_test

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func ExampleGame() {
	type World struct{ Rope fixed.Real }
	type Input struct{ Pull bool }
	game := sim.Game[World, Input]{
		Name: "tug", Version: "1", TickRate: 60,
		Step: func(w *World, t *sim.Tick[Input]) {
			for slot, p := range t.Players {
				if p.Input.Pull {
					w.Rope += fixed.Ratio(int64(2*slot-1), 4)
				}
			}
		},
		Over: func(w *World) bool { return w.Rope.Abs() >= 10*fixed.One },
	}
	var w World
	game.Step(&w, &sim.Tick[Input]{Number: 1, Players: []sim.Player[Input]{{}, {Present: true, Input: Input{Pull: true}}}})
	fmt.Println(game.Validate(), w.Rope, game.Over(&w))
	// Output: <nil> 0.25 false
}

func ExampleMatch() {
	type World struct {
		Rand sim.Rand
		Goal uint8
	}
	start := func(w *World, m sim.Match) {
		w.Rand, w.Goal = sim.NewRand(m.Seed), 10
		if len(m.Settings) > 0 {
			w.Goal = m.Settings[0]
		}
	}
	var w World
	start(&w, sim.Match{Seed: 7, Slots: 2, Settings: []byte{25}})
	fmt.Println(w.Goal)
	// Output: 25
}

func ExampleTick() {
	t := sim.Tick[struct{}]{
		Number:   90,
		Players:  []sim.Player[struct{}]{{Present: true}, {Change: sim.Dropped}},
		Commands: []sim.Command{{Slot: 0, Data: []byte("build")}},
	}
	for slot, p := range t.Players {
		if p.Change != sim.Unchanged {
			fmt.Println("slot", slot, p.Change)
		}
	}
	for _, c := range t.Commands {
		fmt.Printf("slot %d says %q\n", c.Slot, c.Data)
	}
	// Output:
	// slot 1 dropped
	// slot 0 says "build"
}

func ExampleValidate() {
	type Unit struct{ Speed float64 }
	type World struct{ Units ecs.Column[Unit] }
	fmt.Println(sim.Validate[World]())
	// Output: World.Units.Speed is float64; use fixed.Real
}

type World struct {
	Entities ecs.Entities
	Health   ecs.Column[int32]
	Parents  ecs.Column[ecs.Parent]
}

func ExampleCopy() {
	var w, snapshot World
	e := w.Entities.Spawn()
	w.Health.Put(e, 100)
	sim.Copy(&snapshot, &w)
	w.Health.Put(e, 40)
	sim.Copy(&w, &snapshot)
	fmt.Println(w.Health.Get(e))
	// Output: 100 true
}

func ExampleChecksum() {
	var a, b World
	fmt.Println(sim.Checksum(&a) == sim.Checksum(&b))
	b.Entities.Spawn()
	fmt.Println(sim.Checksum(&a) == sim.Checksum(&b))
	// Output:
	// true
	// false
}

func ExampleEncode() {
	var w, loaded World
	w.Health.Put(w.Entities.Spawn(), 100)
	err := sim.Decode(&loaded, sim.Encode(&w))
	fmt.Println(err, loaded.Health.ValueAt(0))
	// Output: <nil> 100
}

func ExampleDecode() {
	var w World
	snapshot := sim.Encode(&w)
	fmt.Println(sim.Decode(&w, snapshot[:len(snapshot)-1]))
	// Output: snapshot is damaged or cut short
}

func ExampleDiff() {
	var a, b World
	a.Health.Put(a.Entities.Spawn(), 100)
	b.Health.Put(b.Entities.Spawn(), 99)
	for _, d := range sim.Diff(&a, &b) {
		fmt.Println(d)
	}
	// Output: Health[entity 0:0]: 100 != 99
}

func ExampleDespawn() {
	var w World
	e := w.Entities.Spawn()
	w.Health.Put(e, 100)
	fmt.Println(sim.Despawn(&w, e), w.Health.Len(), sim.Despawn(&w, e))
	// Output: true 0 false
}

func ExampleDespawnTree() {
	var w World
	ship, turret := w.Entities.Spawn(), w.Entities.Spawn()
	w.Parents.Put(turret, ecs.Parent{Entity: ship})
	fmt.Println(sim.DespawnTree(&w, ship), w.Entities.Len())
	// Output: 2 0
}
