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

func ExampleConfig() {
	for _, window := range []int{0, 1} {
		s, err := rollback.New(shooting, sim.Match{Slots: 1}, rollback.Config{Slot: 0, Window: window})
		if err != nil {
			log.Fatal(err)
		}
		arrive(s, false)
		fmt.Println("confirmed", s.Confirmed(), "simulated", s.Tick())
	}
	// Output:
	// confirmed 1 simulated 1
	// confirmed 1 simulated 2
}

// watched returns a spectator's session that predicts one tick, and its effects.
func watched(mode rollback.Mode) (*rollback.Session[Range, bool], *rollback.Effects[Range, int32]) {
	s, err := rollback.New(shooting, sim.Match{Slots: 1}, rollback.Config{Slot: -1, Window: 1})
	if err != nil {
		log.Fatal(err)
	}
	bangs := rollback.NewEffects(func(w *Range) *ecs.Events[int32] { return &w.Bangs }, mode)
	s.Watch(bangs)
	return s, bangs
}

func ExampleProgress() {
	s, _ := watched(rollback.All)
	p := arrive(s, true)
	fmt.Println("stepped", p.Stepped, "stalled", p.Stalled, "checksums", len(p.Checksums), "from tick", p.First)
	// Output: stepped 2 stalled true checksums 1 from tick 1
}

func ExampleWatcher() {
	s, sounds := watched(rollback.All)
	score := rollback.NewEffects(func(w *Range) *ecs.Events[int32] { return &w.Bangs }, rollback.ConfirmedOnly)
	s.Watch(score) // a session takes any number of watchers
	arrive(s, true)
	fmt.Println(len(sounds.Drain()), len(score.Drain()))
	// Output: 3 1
}

func ExampleMode() {
	for _, mode := range []rollback.Mode{rollback.All, rollback.ConfirmedOnly} {
		s, bangs := watched(mode)
		arrive(s, true)
		fmt.Println(bangs.Drain())
	}
	// Output:
	// [{1 1 predicted} {1 1 confirmed} {2 2 predicted}]
	// [{1 1 confirmed}]
}

func ExampleEffect() {
	s, bangs := watched(rollback.ConfirmedOnly)
	arrive(s, false)
	arrive(s, true)
	for _, e := range bangs.Drain() {
		fmt.Println("shot", e.Event, "on tick", e.Tick)
	}
	// Output: shot 1 on tick 2
}

func ExampleStatus() {
	s, bangs := watched(rollback.All)
	arrive(s, true)
	arrive(s, false)
	for _, e := range bangs.Drain() {
		switch e.Status {
		case rollback.Predicted:
			fmt.Println("start sound", e.Event)
		case rollback.Cancelled:
			fmt.Println("stop sound", e.Event)
		}
	}
	// Output:
	// start sound 1
	// start sound 2
	// stop sound 2
}

func ExampleEffects_Tolerate() {
	s, err := rollback.New(shooting, sim.Match{Slots: 1}, rollback.Config{Slot: -1, Window: 1})
	if err != nil {
		log.Fatal(err)
	}
	bangs := rollback.NewEffects(func(w *Range) *ecs.Events[int32] { return &w.Bangs }, rollback.All)
	bangs.Tolerate(3)
	s.Watch(bangs)
	for _, fires := range []bool{true, false, true} { // the second shot is a tick later than predicted
		arrive(s, fires)
		fmt.Println(bangs.Drain())
	}
	// Output:
	// [{1 1 predicted} {1 1 confirmed} {2 2 predicted}]
	// []
	// [{2 2 confirmed}]
}

func ExampleCorrection() {
	s, _ := watched(rollback.All)
	arrive(s, true)
	fmt.Println("reset:", s.Correction().Reset)
	arrive(s, false)
	c := s.Correction()
	fmt.Println(c.Depth, "tick back: the last frame had", c.OldCurrent.Fired, "shots, and should have had", c.NewCurrent.Fired)
	// Output:
	// reset: true
	// 1 tick back: the last frame had 2 shots, and should have had 1
}
