package view_test

import (
	"fmt"
	"log"
	"time"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/transform"
	"github.com/lockstep/lockstep/view"
)

// Frame has the fields of a client's frame that a smoother needs.
type Frame[W any] struct {
	Previous, Current *W
	Blend             float64
	Correction        rollback.Correction[W]
}

// mispredict stands in for a client and a network. It draws 10 frames a second of
// a match that stays on tick 5. After the first it hears that the other player,
// who seemed to stand still, has been walking since tick 2.
func mispredict[W any](init func(*W, sim.Match), walk func(*W), draw func(f Frame[W], now time.Time)) {
	game := sim.Game[W, bool]{Name: "walk", Version: "1", TickRate: 60, Init: init, Step: func(w *W, t *sim.Tick[bool]) {
		if t.Players[0].Input {
			walk(w)
		}
	}}
	s, err := rollback.New(game, sim.Match{Slots: 1}, rollback.Config{Slot: -1, Window: 8})
	if err != nil {
		log.Fatal(err)
	}
	now := time.Now()
	for tick := int64(1); tick <= 4; tick++ {
		if err := s.Confirm(&sim.Tick[bool]{Number: tick, Players: []sim.Player[bool]{{Present: true, Input: tick > 1}}}); err != nil {
			log.Fatal(err)
		}
		if _, err := s.Advance(5); err != nil {
			log.Fatal(err)
		}
		f := Frame[W]{Blend: 1, Correction: s.Correction()}
		f.Previous, f.Current = s.Worlds()
		draw(f, now)
		now = now.Add(100 * time.Millisecond)
	}
}

func ExampleSmoother2() {
	spawn := func(w *World, _ sim.Match) {
		w.Space.Locals.Put(w.Entities.Spawn(), transform.Identity2())
		w.Space.Propagate()
	}
	walk := func(w *World) {
		at := w.Space.Locals.ValueAt(0)
		at.Translation.X += fixed.One
		w.Space.Locals.Put(w.Space.Locals.OwnerAt(0), at)
		w.Space.Propagate()
	}

	// A correction of more than 10 units snaps.
	smoother := view.NewSmoother2(func(w *World) *transform.Space2 { return &w.Space }, 10)

	mispredict(spawn, walk, func(f Frame[World], now time.Time) {
		smoother.Update(f.Previous, f.Current, f.Blend, f.Correction, now)
		for _, m := range smoother.All() {
			fmt.Printf("%d ticks rolled back, draw at %.1f\n", f.Correction.Depth, m.Origin)
		}
	})
	// Output:
	// 0 ticks rolled back, draw at {0.0 0.0}
	// 4 ticks rolled back, draw at {1.5 0.0}
	// 0 ticks rolled back, draw at {3.0 0.0}
	// 0 ticks rolled back, draw at {4.0 0.0}
}

func ExamplePointSmoother() {
	type Duel struct{ Fighters [2]fixed.Vector2 }
	walk := func(w *Duel) { w.Fighters[1].X += fixed.One }

	smoother := view.NewPointSmoother(func(w *Duel, slot int) (view.Vector2, bool) {
		return view.FromVector2(w.Fighters[slot]), true
	}, 10)

	mispredict(nil, walk, func(f Frame[Duel], now time.Time) {
		smoother.Update(f.Previous, f.Current, f.Blend, f.Correction, now)
		if at, ok := smoother.Position(1); ok {
			fmt.Printf("draw at %.1f, which is %.1f off\n", at.X, smoother.Offset(1).X)
		}
	})
	// Output:
	// draw at 0.0, which is 0.0 off
	// draw at 1.5, which is -2.5 off
	// draw at 3.0, which is -1.0 off
	// draw at 4.0, which is 0.0 off
}
