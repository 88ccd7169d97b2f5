package rollback

import (
	"fmt"

	"github.com/lockstep/lockstep/sim"
)

// hintTicks is how far beyond the newest confirmed tick a hint is kept.
const hintTicks = 512

// hints are what one remote player has said of its unconfirmed inputs.
type hints[I comparable] struct {
	inputs       [hintTicks]localInput[I] // each at its tick modulo hintTicks
	newest       int64
	contradicted bool
}

// Hint gives what a remote player says that its input for a tick is, ahead of the
// confirmation. That tick is then predicted with it, and the later ones from it. The first
// hint for a tick stands. Hints are set aside while the player's inputs are being replaced.
//
// Once a confirmed input that was not replaced has differed from its hint, the slot's hints
// are ignored until its player has left, and Hint reports false. It panics if the match has
// no such slot.
func (s *Session[W, I]) Hint(slot int, tick int64, in I) (believed bool) {
	if slot < 0 || slot >= s.slots {
		panic(fmt.Sprintf("rollback: a hint for slot %d, in a match of %d slots", slot, s.slots))
	}
	if s.inputs.hints == nil {
		s.inputs.hints = make([]*hints[I], s.slots)
	}
	if s.inputs.hints[slot] == nil {
		s.inputs.hints[slot] = new(hints[I])
	}
	h := s.inputs.hints[slot]
	if ahead := tick - s.Confirmed(); ahead > 0 && ahead <= hintTicks && !h.contradicted && !h.has(tick) {
		h.inputs[tick%hintTicks], h.newest = localInput[I]{tick, in}, max(h.newest, tick)
		s.recheck = s.recheck || tick <= s.Tick()
	}
	return !h.contradicted
}

func (h *hints[I]) has(tick int64) bool { return h.inputs[tick%hintTicks].tick == tick }

// judgeHints holds the hints against a confirmed tick.
func (in *inputs[I]) judgeHints(t *sim.Tick[I]) {
	for slot, h := range in.hints {
		switch p := &t.Players[slot]; {
		case h == nil:
		case p.Change == sim.Left:
			in.hints[slot] = nil // the slot's next player answers for none of them
		case p.Present && !p.Replaced && h.has(t.Number) && h.inputs[t.Number%hintTicks].input != p.Input:
			h.contradicted = true
		}
	}
}

// latest returns a slot's newest known input up to a predicted tick, and the tick that it is of.
func (in *inputs[I]) latest(slot int, tick int64) (I, int64) {
	if in.hints != nil && in.hints[slot] != nil && !in.hints[slot].contradicted {
		h := in.hints[slot]
		for at := min(tick, h.newest); at > in.newest(); at-- {
			if h.has(at) {
				return h.inputs[at%hintTicks].input, at
			}
		}
	}
	return in.last.Players[slot].Input, in.newest()
}
