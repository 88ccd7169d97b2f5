package rollback

import (
	"slices"

	"github.com/lockstep/lockstep/internal/base/ring"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
)

// frame is one simulated tick.
type frame[W any, I comparable] struct {
	world *W          // nil in a gap
	used  sim.Tick[I] // what it was simulated with
	over  bool
}

// history keeps the worlds of a run of ticks that ends at the newest one. It
// also keeps the last agreed world when the run no longer reaches back to it.
type history[W any, I comparable] struct {
	ring.Ring[frame[W, I]]
	keeper     *state.Keeper[W]
	agreed     int64
	anchor     *W
	anchorTick int64
	spare      []*W

	drawn      int64         // the newest tick when the correction was last taken, or 0
	correction Correction[W] // since then; its worlds are not overwritten, even if they are spare
}

// keep gives the newest tick a snapshot of live.
func (h *history[W, I]) keep(live *W) {
	var like *W
	if h.End-1 > h.First {
		like = h.At(h.heldBefore(h.End - 1)).world
	}
	w := h.unused()
	h.keeper.Keep(w, live, like)
	h.At(h.End - 1).world = w
}

// unused returns a world to overwrite.
func (h *history[W, I]) unused() *W {
	kept := h.correction.worlds()
	for i, w := range slices.Backward(h.spare) {
		if !slices.Contains(kept[:], w) {
			h.spare = slices.Delete(h.spare, i, i+1)
			return w
		}
	}
	return new(W)
}

func (h *history[W, I]) free(w **W) {
	if *w != nil {
		h.spare, *w = append(h.spare, *w), nil
	}
}

// dropFrom forgets this tick and the later ones.
func (h *history[W, I]) dropFrom(tick int64) {
	for ; h.End > tick; h.End-- {
		h.free(&h.At(h.End - 1).world)
	}
}

// dropBefore forgets the ticks before this one, but for the last agreed world.
func (h *history[W, I]) dropBefore(tick int64) {
	for ; h.First < tick; h.First++ {
		f := h.At(h.First)
		if h.First <= h.agreed {
			h.anchor, f.world, h.anchorTick = f.world, h.anchor, h.First
		}
		h.free(&f.world)
	}
	if h.First <= h.agreed {
		h.free(&h.anchor)
	}
}

// restart forgets everything. The next tick added counts as agreed.
func (h *history[W, I]) restart(tick int64) {
	h.dropFrom(h.First)
	h.free(&h.anchor)
	h.Reset(tick)
	h.agreed = tick
	h.drawn, h.correction = 0, Correction[W]{Reset: true}
}

func (h *history[W, I]) world(tick int64) *W {
	switch {
	case h.Has(tick):
		return h.At(tick).world
	case tick == h.anchorTick:
		return h.anchor
	}
	return nil
}
