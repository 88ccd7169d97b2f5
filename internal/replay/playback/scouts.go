package playback

import (
	"context"

	"github.com/lockstep/lockstep/internal/match"
)

const (
	// stepsPerTick is what going back by one tick may cost, unless the world that it
	// starts from is missing. One step plays the tick, and scouts get the rest.
	stepsPerTick = 5
	maxScouts    = stepsPerTick - 1
)

// scouts lay the trail before a player who goes backwards gets there. Without them
// the mean cost would be the same, but entering a long gap would take seconds.
//
// A gap of n ticks is due once the player is n ticks from its end: a scout that makes
// one step for each of the player's then arrives just in time. Each gap that it
// leaves behind falls due later, by the same rule.
type scouts struct {
	all [maxScouts]scout
	// Scouting has failed, and rests until the player turns. The player will meet
	// the error itself if it goes there.
	failed bool
}

// scout has a world of its own, so that the game's caches stay out of checkpoints.
type scout struct {
	world match.World
	tick  int64
	busy  bool // world is that of tick, which is not a checkpoint yet
}

// recall forgets where the scouts were, and keeps their memory.
func (s *scouts) recall() {
	s.failed = false
	for i := range s.all {
		s.all[i].busy = false
	}
}

// advance spends up to this many steps on the gaps that are due, the nearest first.
// The player has the world of focus, and will want the one before it next.
func (s *scouts) advance(ctx context.Context, c *checkpoints, focus, steps int64) {
	first, _ := c.source.Span()
	for end := focus; end > first && focus-end <= c.longestRun && steps > 0 && c.trail > 0 && !s.failed; {
		start := c.nearest(end - 1)
		due := func(tick int64) bool { return end-tick > max(focus-end, 1) }
		walker := s.within(start, end)
		if walker == nil && due(start) {
			walker = s.send(c, start, focus)
		}
		for ; walker != nil && due(walker.tick) && steps > 0 && !s.failed && ended(ctx) == nil; steps-- {
			s.failed = walker.step(c, end, focus) != nil
		}
		end = start
	}
}

// within returns the scout that has got farthest in a gap, or nil.
func (s *scouts) within(start, end int64) (found *scout) {
	for i := range s.all {
		if w := &s.all[i]; w.busy && start <= w.tick && w.tick < end && (found == nil || w.tick > found.tick) {
			found = w
		}
	}
	return found
}

// send puts a scout on a stored world: an idle one, or else the one that has the
// most time. It returns nil if all have nearer work.
func (s *scouts) send(c *checkpoints, start, focus int64) (chosen *scout) {
	for i := range s.all {
		w := &s.all[i]
		if !w.busy || w.tick >= focus {
			chosen = w
			break
		}
		if w.tick < start && (chosen == nil || w.tick < chosen.tick) {
			chosen = w
		}
	}
	if chosen == nil {
		return nil
	}
	if chosen.busy && chosen.tick < focus { // or its work since its last checkpoint would be lost
		c.pass(chosen.tick, chosen.world, true, focus)
		start = c.nearest(start) // it may have made room
	}
	world, err := c.load(start, chosen.world)
	if err != nil {
		s.failed = true
		return nil
	}
	*chosen = scout{world, start, true}
	return chosen
}

func (w *scout) step(c *checkpoints, end, focus int64) error {
	w.busy = false
	rec, err := c.source.record(w.tick + 1)
	if err != nil {
		return err
	}
	if err := w.world.Step(&rec.Tick, nil); err != nil {
		return err
	}
	w.tick++
	c.pass(w.tick, w.world, c.onTrail(end-w.tick), focus)
	w.busy = c.nearest(w.tick) != w.tick
	return nil
}
