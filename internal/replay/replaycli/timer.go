package replaycli

import (
	"context"
	"errors"
	"io"
	"runtime/pprof"
	"time"

	"github.com/lockstep/lockstep/internal/base/laps"
	"github.com/lockstep/lockstep/internal/match"
)

var errLastTick = errors.New("the last tick is timed")

// timer measures the ticks from one to another.
type timer struct {
	from, to  int64
	stop      context.CancelCauseFunc
	profile   io.Writer
	profiling bool

	first, last        int64 // that were timed
	cut                bool  // the replay is cut short after last
	steps              laps.Steps
	snapshot, checksum laps.Series
	// A client's snapshots rotate, so each copy has the changes of several ticks to make.
	kept [8]match.World
}

// around returns the game with timed worlds.
func (t *timer) around(game *match.Runner) *match.Runner {
	timed := *game
	timed.Start = func(s match.Setup) (match.World, error) {
		w, err := game.Start(s)
		return &timedWorld{World: w, timer: t}, err
	}
	timed.Decode = func(s match.Setup, snapshot []byte) (match.World, error) {
		w, err := game.Decode(s, snapshot)
		return &timedWorld{World: w, timer: t}, err
	}
	return &timed
}

type timedWorld struct {
	match.World
	*timer
	checked bool // Step has hashed and audited it
	sum     uint64
}

func (w *timedWorld) Checksum() uint64 {
	if w.checked {
		return w.sum
	}
	return w.World.Checksum()
}

func (w *timedWorld) Audit(tick int64) error {
	if w.checked {
		return nil
	}
	return w.World.Audit(tick)
}

func (w *timedWorld) Step(t *match.Tick, _ func(string)) error {
	n := t.Number
	w.checked = false
	if n >= w.to {
		w.stop(errLastTick)
	}
	kept := &w.kept[n%int64(len(w.kept))]
	if n < w.from || n > w.to || w.Over() {
		err := w.World.Step(t, nil)
		if err == nil && n >= w.from-int64(len(w.kept)) {
			*kept = w.CopyTo(*kept)
		}
		return err
	}
	if w.first == 0 {
		w.first = n
		if w.profile != nil {
			err := pprof.StartCPUProfile(w.profile)
			w.profiling = err == nil
			if err != nil {
				w.stop(err)
			}
		}
	}
	if err := w.World.Step(t, w.steps.Begin()); err != nil {
		return err
	}
	w.steps.End(n)
	w.last = n
	stepped := time.Now()
	*kept = w.CopyTo(*kept)
	copied := time.Now()
	w.snapshot.Add(copied.Sub(stepped), n)
	w.checked, w.sum = true, w.World.Checksum()
	err := w.World.Audit(n)
	w.checksum.Add(time.Since(copied), n)
	return err
}
