package sim_test

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/simtest"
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

func ExamplePlayer() {
	type Input struct{ Throttle int8 }
	players := []sim.Player[Input]{{Present: true, Input: Input{Throttle: 3}}, {}}
	for slot, p := range players {
		if p.Present {
			fmt.Println("slot", slot, "throttle", p.Input.Throttle)
		}
	}
	// Output: slot 0 throttle 3
}

func ExampleChange() {
	ships := 0
	for _, change := range []sim.Change{sim.Joined, sim.Dropped, sim.Rejoined, sim.Left} {
		switch change {
		case sim.Joined:
			ships++
		case sim.Left: // a dropped player keeps the ship
			ships--
		}
		fmt.Println(change, ships)
	}
	// Output:
	// joined 1
	// dropped 1
	// rejoined 1
	// left 0
}

func ExampleCommand() {
	var w World
	unit := w.Entities.Spawn()
	heal := sim.Command{Data: binary.LittleEndian.AppendUint64(nil, unit.Bits())}
	for _, c := range []sim.Command{{Data: []byte("junk")}, heal} {
		if len(c.Data) != 8 {
			continue
		}
		if e := ecs.FromBits(binary.LittleEndian.Uint64(c.Data)); w.Entities.IsAlive(e) {
			w.Health.Put(e, 100)
		}
	}
	fmt.Println(w.Health.Get(unit))
	// Output: 100 true
}

func ExamplePanicError() {
	game := sim.Game[World, bool]{
		Name: "broken", Version: "1", TickRate: 60,
		Step: func(*World, *sim.Tick[bool]) { panic("no map") },
	}
	err := simtest.Sync(game, simtest.Script[World, bool]{Match: sim.Match{Slots: 1}, Ticks: 10})
	var crash *sim.PanicError
	if errors.As(err, &crash) {
		fmt.Println(crash.Tick, crash.Value)
	}
	// Output: 1 no map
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
