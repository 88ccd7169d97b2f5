// Package bursts remembers which hits to show. One starts as soon as it is
// predicted, is not repeated by a rollback, and fades if it never happened.
package bursts

import (
	"slices"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/rollback"
)

const (
	lifetime = 1.5 // seconds, longer than any picture of a hit
	fadeTime = 0.1 // of one that was cancelled

	// staleTicks is the age past which a hit is history, as are those that a tab
	// simulates when it comes back from the background.
	staleTicks = 45

	// A rollback that moves a hit no further than this gives a new event, but
	// the player has seen the hit already.
	nearTicks, nearUnits = 8, 4
)

// Burst is a hit on the screen.
type Burst struct {
	arena.Hit
	Tick  int64
	Began float64

	events    []event // that it stands for, as far as they are not cancelled
	cancelled float64 // when the last of them was
}

type event struct {
	tick int64
	hit  arena.Hit
}

// Strength is 1, and falls to 0 after the hit has been cancelled.
func (b *Burst) Strength(now float64) float64 {
	if len(b.events) > 0 {
		return 1
	}
	return max(1-(now-b.cancelled)/fadeTime, 0)
}

// Set is the bursts of one match. The zero value is empty.
type Set struct{ bursts []*Burst }

// All returns the bursts, oldest first.
func (s *Set) All() []*Burst { return s.bursts }

// Update takes the news of a frame, at a time in seconds, when the match has
// reached a tick.
func (s *Set) Update(now float64, tick int64, news []rollback.Effect[arena.Hit]) {
	s.bursts = slices.DeleteFunc(s.bursts, func(b *Burst) bool { return now-b.Began > lifetime || b.Strength(now) == 0 })
	for _, n := range news {
		switch e := (event{n.Tick, n.Event}); {
		case n.Status == rollback.Predicted && tick-n.Tick <= staleTicks:
			s.start(now, e)
		case n.Status == rollback.Cancelled:
			s.cancel(now, e)
		}
	}
}

func (s *Set) start(now float64, e event) {
	for _, b := range s.bursts {
		if b.Kind == e.hit.Kind && b.Slot == e.hit.Slot && near(b.Tick, e.tick, nearTicks) && near(b.X, e.hit.X, nearUnits) && near(b.Y, e.hit.Y, nearUnits) {
			b.events = append(b.events, e)
			return
		}
	}
	s.bursts = append(s.bursts, &Burst{Hit: e.hit, Tick: e.tick, Began: now, events: []event{e}})
}

func (s *Set) cancel(now float64, e event) {
	for _, b := range s.bursts {
		if i := slices.Index(b.events, e); i >= 0 {
			b.events, b.cancelled = slices.Delete(b.events, i, i+1), now
			return
		}
	}
}

func near[T int16 | int64](a, b, most T) bool { return max(a-b, b-a) <= most }
