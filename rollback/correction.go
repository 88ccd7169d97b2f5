package rollback

// Correction says how the past has changed since the last frame, for the
// smoothers of package view. The zero value says that it has not.
//
// A frame may be any number of ticks after the last, so comparing the two would
// mix motion with error. A Correction has the last frame's own ticks twice. Its
// worlds are not copies: they are read-only, and valid as long as the frame's.
type Correction[W any] struct {
	// Reset reports that the world does not follow from that of the last frame: it
	// is the first of a match or a join, a repair, or a return to a saved one, or a
	// panic has cut the prediction short. The other fields are then zero.
	Reset bool
	// Depth is how many ticks, back from the last frame's, were simulated again.
	// If it is 0, the worlds are nil.
	Depth int
	// OldPrevious and OldCurrent are the worlds that the last frame had, and
	// NewPrevious and NewCurrent are those of the same two ticks now.
	OldPrevious, OldCurrent *W
	NewPrevious, NewCurrent *W
	// Common is the newest world that the rollback left alone. An entity that was
	// spawned after it may have another handle now, and its handle another entity.
	Common *W
}

// worlds lists them in the order in which they are lent caches.
func (c *Correction[W]) worlds() [5]*W {
	return [...]*W{c.NewCurrent, c.NewPrevious, c.OldCurrent, c.OldPrevious, c.Common}
}

// Correction returns what has changed since its last call. Call it once for each
// frame, along with [Session.Worlds], whatever number of times the session has
// advanced in between. From the first call on, a rollback keeps up to five worlds
// that would have been overwritten.
func (s *Session[W, I]) Correction() Correction[W] {
	h := &s.history
	c := h.correction
	if c.Depth > 0 && c.NewCurrent == nil {
		c = Correction[W]{Reset: true} // a panic ended the prediction before that tick
	}
	h.correction, h.drawn = Correction[W]{}, s.Tick()
	s.Worlds() // they are lent first, as in World
	for _, w := range c.worlds() {
		s.shown.Lend(w)
	}
	return c
}

// rollBack forgets a wrong tick and the later ones, and notes what that does to
// the worlds that were drawn.
func (h *history[W, I]) rollBack(wrong int64) {
	if c, depth := &h.correction, int(h.drawn-wrong+1); depth > 0 {
		if c.Depth == 0 {
			c.OldPrevious, c.OldCurrent = h.At(h.drawn-1).world, h.At(h.drawn).world
		}
		if depth > c.Depth {
			c.Depth, c.Common = depth, h.At(wrong-1).world
		}
		// The world before the wrong one stands as Previous, unless a later one is due.
		c.NewPrevious, c.NewCurrent = h.At(wrong-1).world, nil
	}
	h.dropFrom(wrong)
}

// noteStep follows the simulation of a tick.
func (h *history[W, I]) noteStep(tick int64) {
	switch c := &h.correction; {
	case c.Depth == 0:
	case tick < h.drawn:
		c.NewPrevious = h.At(tick).world
	case tick == h.drawn:
		c.NewCurrent = h.At(tick).world
	}
}
