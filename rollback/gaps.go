package rollback

// When every prediction is wrong, as with analog sticks, each rollback starts from
// the newest verified world, and most of the snapshots that it makes are never read.
// A session that finds itself in such a streak leaves them out. If it needs one after
// all, it simulates again from the world before the gap, which costs no more than
// the rollbacks that it has just been doing.

// A wasted rollback after a streak of n is at most 1/n more work, and 1/(e×n) if
// predictions fail at random.
const longStreak = 8

// largeWorld is the size in bytes from which a snapshot is worth leaving out.
var largeWorld int64 = 256 << 10

// planGap notes whether the streak goes on, and returns the tick from which the ticks
// must be simulated again. wrong is the first that was mispredicted.
func (s *Session[W, I]) planGap(wrong int64) (from int64) {
	h, checked := &s.history, min(s.Confirmed(), s.Tick())
	if checked > s.verified && wrong == s.verified+1 {
		s.streak = min(s.streak+1, longStreak)
	} else if checked > s.verified {
		s.streak = 0
	}
	s.gapEnd = 0
	if s.streak == longStreak && wrong == s.verified+1 && s.plan.Bytes(s.live) >= largeWorld {
		s.gapEnd = s.Tick() - 1 // a frame and its correction each need two worlds
		if h.drawn > 0 {
			s.gapEnd = min(s.gapEnd, h.drawn-1)
		}
	}
	for tick := s.verified + 1; tick <= checked && tick < wrong; tick++ {
		if h.At(tick).world == nil {
			return tick
		}
	}
	return h.heldBefore(wrong) + 1
}

// inGap reports whether a tick that was just simulated needs no snapshot.
func (s *Session[W, I]) inGap(tick int64) bool { return tick > s.Confirmed() && tick < s.gapEnd }

// closeGap makes the two newest worlds, if a panic has ended the prediction without them.
func (s *Session[W, I]) closeGap() {
	h, reached := &s.history, s.Tick()
	s.gapEnd = 0
	if first := max(reached-1, h.First); h.At(reached).world == nil || h.At(first).world == nil {
		h.rollBack(h.heldBefore(first+1) + 1)
		s.restore()
		s.resimulate(reached)
	}
}

// heldBefore returns the newest tick before this one that has its world.
func (h *history[W, I]) heldBefore(tick int64) int64 {
	for tick--; h.At(tick).world == nil; {
		tick--
	}
	return tick
}
