package rollback_test

import (
	"fmt"
	"log"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type Range struct {
	Fired int32
	Bangs ecs.Events[int32]
}

var shooting = sim.Game[Range, bool]{
	Name: "range", Version: "1", TickRate: 60,
	Step: func(w *Range, t *sim.Tick[bool]) {
		w.Bangs.Advance()
		if t.Players[0].Input {
			w.Fired++
			w.Bangs.Send(w.Fired)
		}
	},
}

// arrive plays the server: it confirms the next tick, and runs the session to tick 3.
func arrive(s *rollback.Session[Range, bool], fire bool) rollback.Progress {
	t := sim.Tick[bool]{Number: s.Confirmed() + 1, Players: []sim.Player[bool]{{Present: true, Input: fire}}}
	if err := s.Confirm(&t); err != nil {
		log.Fatal(err)
	}
	progress, err := s.Advance(3)
	if err != nil {
		log.Fatal(err)
	}
	return progress
}

func ExampleSession() {
	s, err := rollback.New(shooting, sim.Match{Slots: 1}, rollback.Config{Slot: -1, Window: 8})
	if err != nil {
		log.Fatal(err)
	}
	for _, fire := range []bool{true, false} {
		progress := arrive(s, fire)
		_, w := s.Worlds()
		fmt.Println("rolled back", progress.Depth, "fired", w.Fired)
	}
	// Output:
	// rolled back 0 fired 3
	// rolled back 2 fired 1
}

func ExampleEffects() {
	s, err := rollback.New(shooting, sim.Match{Slots: 1}, rollback.Config{Slot: -1, Window: 1})
	if err != nil {
		log.Fatal(err)
	}
	bangs := rollback.NewEffects(func(w *Range) *ecs.Events[int32] { return &w.Bangs }, rollback.All)
	s.Watch(bangs)
	arrive(s, true)
	arrive(s, false)
	for _, e := range bangs.Drain() {
		fmt.Println("shot", e.Event, e.Status)
	}
	// Output:
	// shot 1 predicted
	// shot 1 confirmed
	// shot 2 predicted
	// shot 2 cancelled
}
