// Package playback re-simulates and compares recordings. Package replayfile
// reads them, and package replays gives them their types.
package playback

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// MismatchError is a tick whose world is not the recorded one.
type MismatchError struct {
	Tick               int64
	Recorded, Computed uint64
}

func (e *MismatchError) Error() string {
	return fmt.Sprintf("tick %d differs: the recorded checksum is %016x, and this machine computes %016x", e.Tick, e.Recorded, e.Computed)
}

// FaultError is a panic or an untracked write of the game's code.
type FaultError struct {
	Tick int64
	Err  error
}

func (e *FaultError) Error() string { return e.Err.Error() }
func (e *FaultError) Unwrap() error { return e.Err }

// ErrNoChecksums keeps a recording that proves nothing from passing.
var ErrNoChecksums = errors.New("the replay holds no checksum to compare")

// CheckGame reports whether game can re-simulate a file of the recorded game.
func CheckGame(game *match.Runner, recorded *match.Game) error {
	if err := game.Game.Mismatch(recorded); err != nil {
		return fmt.Errorf("recorded with %w", err)
	}
	return nil
}

// Result says how far a verification came.
type Result struct {
	FirstTick, LastTick int64
	Compared            int64  // ticks that had a checksum, and matched it
	Checksum            uint64 // computed for LastTick
	Cut                 bool
}

// Options are the extras of a verification.
type Options struct {
	// Progress is called after each tick with the bytes read so far.
	Progress func(offset int64)
	// Copy receives the replay with a keyframe wherever one is due.
	Copy io.Writer
}

// Verify re-simulates a replay, and compares every checksum and keyframe. It
// stops at the first [MismatchError] or [FaultError].
func Verify(ctx context.Context, r *replayfile.Reader, game *match.Runner, opts Options) (Result, error) {
	first := r.Header.FirstTick
	v := &verifier{game: game, header: r.Header, Result: Result{FirstTick: first, LastTick: first}}
	r.OnKeyframe = v.keyframe
	err := v.start(opts.Copy)
	for err == nil {
		var rec *replayfile.Record
		if rec, err = r.Next(); err == nil {
			err = v.tick(rec)
		}
		if opts.Progress != nil {
			opts.Progress(r.Offset())
		}
		if err == nil {
			err = ended(ctx)
		}
	}
	v.Cut = r.Cut()
	switch {
	case err != io.EOF:
		return v.Result, err
	case v.Compared == 0 && v.Cut:
		return v.Result, fmt.Errorf("%w: it is cut short after tick %d", ErrNoChecksums, v.LastTick)
	case v.Compared == 0:
		return v.Result, ErrNoChecksums
	case v.copy != nil:
		return v.Result, v.copy.Close()
	}
	return v.Result, nil
}

type verifier struct {
	Result
	game   *match.Runner
	header replayfile.Header
	world  match.World // nil until the keyframe that a late recording begins with
	copy   *replayfile.Writer
	recent [replayfile.MaxKeyframeLag + 1]uint64 // computed checksums, by tick
}

func (v *verifier) start(copyTo io.Writer) (err error) {
	if err := CheckGame(v.game, &v.header.Game); err != nil {
		return err
	}
	setup := v.header.Setup // the copy keeps the header as it was recorded
	if err := setup.LoadData(v.game.Load); err != nil {
		return err
	}
	v.header.Setup.Data = setup.Data
	if copyTo != nil {
		if v.copy, err = replayfile.NewWriter(copyTo, v.header); err != nil {
			return err
		}
	}
	if v.FirstTick > 0 {
		return nil
	}
	if v.world, err = v.game.Start(v.header.Setup); err != nil {
		return &FaultError{0, err}
	}
	v.reach(0)
	return nil
}

func (v *verifier) computed(tick int64) *uint64 { return &v.recent[tick%int64(len(v.recent))] }

// reach notes that the world is now that of tick.
func (v *verifier) reach(tick int64) {
	v.LastTick, v.Checksum = tick, v.world.Checksum()
	*v.computed(tick) = v.Checksum
}

// keep copies the world as a keyframe, if one belongs here.
func (v *verifier) keep() error {
	if v.copy == nil || v.LastTick != v.FirstTick && !replayfile.KeyframeDue(v.LastTick, v.header.Game.TickRate) {
		return nil
	}
	return v.copy.Keyframe(v.LastTick, v.world.Encode())
}

func (v *verifier) keyframe(tick int64, snapshot []byte) error {
	stored, err := loadKeyframe(v.game, v.header.Setup, tick, snapshot)
	if err != nil {
		return err
	}
	if v.world == nil {
		v.world = stored
		v.reach(tick)
	} else if recorded, computed := stored.Checksum(), *v.computed(tick); recorded != computed {
		return &MismatchError{tick, recorded, computed}
	}
	if tick == v.FirstTick && tick == v.LastTick {
		return v.keep()
	}
	return nil
}

func loadKeyframe(game *match.Runner, setup match.Setup, tick int64, snapshot []byte) (match.World, error) {
	world, err := game.Decode(setup, snapshot)
	if err != nil {
		return nil, fmt.Errorf("the keyframe of tick %d: %w", tick, err)
	}
	return world, nil
}

func (v *verifier) tick(rec *replayfile.Record) error {
	n := rec.Tick.Number
	if err := v.world.Step(&rec.Tick, nil); err != nil {
		return &FaultError{n, err}
	}
	v.reach(n)
	if rec.Agreed && rec.Checksum != v.Checksum {
		return &MismatchError{n, rec.Checksum, v.Checksum}
	}
	if err := v.world.Audit(n); err != nil {
		return &FaultError{n, err}
	}
	if rec.Agreed {
		v.Compared++
	}
	if v.copy != nil {
		if err := v.copy.Tick(&rec.Tick, rec.Checksum, rec.Agreed); err != nil {
			return err
		}
	}
	return v.keep()
}
