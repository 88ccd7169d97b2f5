package replays

import (
	"context"
	"io"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/sim"
)

// Result says how far a verification came.
type Result struct {
	// FirstTick and LastTick are the ticks of the first and the last world that
	// were simulated.
	FirstTick, LastTick int64
	// Compared is the number of ticks that matched a recorded checksum. A tick
	// has none if no peer vouched for one.
	Compared int64
	// Checksum is the one computed for LastTick.
	Checksum uint64
	// Cut reports that the file ends early. That is not an error.
	Cut bool
}

// MismatchError reports that this machine does not compute the recorded world.
type MismatchError struct {
	// Tick is the tick whose checksums differ.
	Tick int64
	// Recorded is the checksum in the file, and Computed is this machine's.
	Recorded, Computed uint64
}

// Error returns the tick and both checksums.
func (e *MismatchError) Error() string { return (*playback.MismatchError)(e).Error() }

// public turns an error of package playback into the type that callers know.
func public(err error) error {
	switch e := err.(type) {
	case *playback.MismatchError:
		return (*MismatchError)(e)
	case *playback.FaultError:
		return e.Err
	}
	return err
}

// Verify re-simulates the replay in r, in bounded memory, and compares every
// checksum and keyframe in it.
//
// The error is a [*MismatchError] for the first tick that differs, and a
// [*sim.PanicError] if the game panics. A replay of another game, version or
// read-only data is refused before tick 0, and so is, at its end, one that holds
// no checksum.
//
// A file's settings reach Game.Load and Init, so even a small one can be slow to
// simulate. Give ctx a deadline for a file from a stranger.
func Verify[W any, I comparable](ctx context.Context, r io.Reader, g sim.Game[W, I]) (Result, error) {
	game, err := bind.Game(g)
	if err != nil {
		return Result{}, err
	}
	reader, err := replayfile.NewReader(r)
	if err != nil {
		return Result{}, err
	}
	result, err := playback.Verify(ctx, reader, game, playback.Options{})
	return Result(result), public(err)
}
