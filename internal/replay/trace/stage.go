package trace

import (
	"cmp"
	"context"
	"errors"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/sketch"
)

// Moment is a point in a recording: when some of a tick's systems have run, or with a
// System of 0 the end of the tick.
type Moment struct {
	Tick   int64 `json:"tick"`
	System int   `json:"system"`
}

// Compare orders moments by time.
func (m Moment) Compare(other Moment) int {
	return cmp.Or(cmp.Compare(m.Tick, other.Tick), cmp.Compare(uint(m.System-1), uint(other.System-1)))
}

// Frame is what a moment shows.
type Frame struct {
	Moment
	Played  *match.Tick // nil on the first tick
	Systems []string    // all that ran on the tick
	// Before is the world before the moment's system, or before its whole tick.
	Before, After *inspect.World

	Mismatch *playback.MismatchError // of the whole tick, or nil
	Replaced bool                    // the tick ends with the recorded world
	Fault    error                   // the game panicked after the last of Systems
}

// stride is how far behind a step back leaves a world for the steps back that follow.
const stride = 16

// Stage shows one moment at a time. It is not safe for concurrent use.
type Stage struct {
	behind, before, shown *Walker
	held                  match.World
	asked                 Moment
	frame                 *Frame
}

// Stage returns a stage that shows nothing yet.
func (r *Recording) Stage() *Stage {
	return &Stage{behind: r.Walker(), before: r.Walker(), shown: r.Walker()}
}

// Show goes to the moment of the recording that is nearest to m. The frame is valid
// until the next call.
func (s *Stage) Show(ctx context.Context, m Moment) (*Frame, error) {
	r := s.shown.r
	m.Tick = min(max(m.Tick, r.First), r.Last)
	if s.frame != nil && m == s.asked {
		return s.frame, nil
	}
	if err := s.approach(ctx, max(m.Tick-1, r.First)); err != nil {
		return nil, err
	}
	f, err := s.play(m)
	s.asked, s.frame = m, f
	return f, err
}

// Sketch draws the shapes and grids of the last frame.
func (s *Stage) Sketch(to *sketch.Sketch) { s.shown.world.Sketch(to) }

// approach brings s.before to a tick.
func (s *Stage) approach(ctx context.Context, tick int64) error {
	if b := s.before; b.sound && tick < b.tick && b.tick-tick <= stride {
		if !s.behind.reaches(tick) {
			if err := s.behind.Seek(ctx, max(tick-stride, b.r.Stored(tick))); err != nil {
				return err
			}
		}
		b.set(s.behind.world, s.behind.tick)
	}
	return s.before.Seek(ctx, tick)
}

// play runs a tick on s.shown, and leaves that at the moment. The whole tick runs, to
// learn its systems, and so that the game attaches its terrain.
func (s *Stage) play(m Moment) (*Frame, error) {
	w, f := s.shown, &Frame{Moment: m}
	read := func(world match.World) *inspect.World { return w.r.Schema.Own(world.Encode()) }
	w.set(s.before.world, s.before.tick)
	if m.Tick == w.r.First {
		f.System, f.After = 0, read(w.world)
		f.Before = f.After
		return f, nil
	}
	err := w.Step(func(system string) {
		if system == Rest || system == Recorded {
			return
		}
		f.Systems = append(f.Systems, text.Line(system))
		switch len(f.Systems) {
		case m.System - 1:
			f.Before = read(w.world)
		case m.System:
			s.held = w.world.CopyTo(s.held)
		}
	})
	_, faulty := errors.AsType[*playback.FaultError](err)
	switch ran := len(f.Systems); {
	case err != nil && !faulty:
		return nil, err
	case faulty && ran == 0:
		f.Fault, f.System, f.Before = err, 0, nil
		w.set(s.before.world, m.Tick)
	case faulty && (m.System < 1 || m.System > ran): // the world is half written
		return s.play(Moment{m.Tick, ran})
	case faulty:
		f.Fault = err
	default:
		f.Mismatch, f.Replaced = w.Mismatch(), w.replaced != nil
	}
	if f.System >= 1 && f.System <= len(f.Systems) {
		w.set(s.held, m.Tick)
	} else {
		f.System, f.Before = 0, nil
	}
	if last := s.frame; f.Before == nil && last != nil && last.Moment == (Moment{Tick: m.Tick - 1}) {
		f.Before = last.After
	} else if f.Before == nil {
		f.Before = read(s.before.world)
	}
	f.Played, f.After = &w.rec.Tick, read(w.world)
	return f, nil
}
