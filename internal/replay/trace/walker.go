package trace

import (
	"context"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// The names that are credited with what no system of a schedule changed.
const (
	// Rest is the part of the game's Step after its last system, or all of it.
	Rest = "Step"
	// Recorded is a keyframe that holds another world than this machine computes. It
	// replaces that world, so a tick is the same by whichever way it was reached.
	Recorded = "(recorded world)"
)

// Walker is one world that moves through a recording.
type Walker struct {
	r     *Recording
	world bind.Debugged
	tick  int64
	sound bool              // world is that of tick
	rec   replayfile.Record // of the last step
	// replaced is set if the last step ended with [Recorded].
	replaced *playback.MismatchError
}

// Walker returns a walker that is nowhere until its first Seek.
func (r *Recording) Walker() *Walker { return &Walker{r: r} }

// Tick returns the tick of the walker's world.
func (w *Walker) Tick() int64 { return w.tick }

// set copies a world into the walker's own, which keeps its place in memory and its caches.
func (w *Walker) set(world match.World, tick int64) {
	w.world, w.tick, w.sound = world.CopyTo(w.world).(bind.Debugged), tick, true
}

// reaches reports whether stepping on is the shortest way to a tick.
func (w *Walker) reaches(tick int64) bool {
	return w.sound && w.tick <= tick && w.r.Stored(tick) <= w.tick
}

// Seek goes to a tick of the recording. If ctx ends, it keeps what it has gained.
func (w *Walker) Seek(ctx context.Context, tick int64) error {
	if !w.reaches(tick) {
		start := w.r.Stored(tick)
		world, err := w.r.load(start)
		if err != nil {
			return err
		}
		w.set(world, start)
	}
	for w.tick < tick {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.Step(nil); err != nil {
			return err
		}
	}
	return nil
}

// Step plays the next tick. after may be nil; if not, it is called when each system has
// run, then for [Rest], and then perhaps for [Recorded].
func (w *Walker) Step(after func(system string)) error {
	if err := w.r.Read(&w.rec, w.tick+1); err != nil {
		return err
	}
	w.tick, w.replaced = w.tick+1, nil
	if err := w.world.Step(&w.rec.Tick, after); err != nil {
		w.sound = false
		return &playback.FaultError{Tick: w.tick, Err: err}
	}
	if after != nil {
		after(Rest)
	}
	if k, _ := w.r.File.KeyframeAt(w.tick); k.Tick != w.tick || w.rec.Agreed && w.Mismatch() == nil {
		return nil
	}
	stored, err := w.r.load(w.tick)
	if err != nil {
		w.sound = false
		return err
	}
	if recorded, computed := stored.Checksum(), w.world.Checksum(); recorded != computed {
		w.replaced = &playback.MismatchError{Tick: w.tick, Recorded: recorded, Computed: computed}
		w.set(stored, w.tick)
		if after != nil {
			after(Recorded)
		}
	}
	return nil
}

// Mismatch says how the last step's world differs from the recording, or returns nil.
func (w *Walker) Mismatch() *playback.MismatchError {
	if w.replaced != nil || !w.rec.Agreed {
		return w.replaced
	}
	if computed := w.world.Checksum(); computed != w.rec.Checksum {
		return &playback.MismatchError{Tick: w.tick, Recorded: w.rec.Checksum, Computed: computed}
	}
	return nil
}
