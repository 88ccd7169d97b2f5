package replays

import (
	"context"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/sim"
)

// Player plays a replay in either direction. It reads no clock: call Step at
// the pace you want to show. It is not safe for concurrent use.
type Player[W any, I comparable] struct{ player *playback.Player }

// NewPlayer returns a player at the first tick of f. It refuses a replay of
// another game or version. It loads the game's data, and refuses data with
// another hash than the recorded one.
func NewPlayer[W any, I comparable](f *File, g sim.Game[W, I]) (*Player[W, I], error) {
	game, err := bind.Game(g)
	if err != nil {
		return nil, err
	}
	p, err := playback.NewPlayer(f.file, game)
	if err != nil {
		return nil, err
	}
	return &Player[W, I]{p}, nil
}

// Tick returns the tick of the current world.
func (p *Player[W, I]) Tick() int64 { return p.player.Tick() }

// Worlds returns the worlds of the tick before and of this one, which are equal
// on the replay's first tick. They are read-only, and valid until the next Step
// or SeekTick.
func (p *Player[W, I]) Worlds() (previous, current *W) {
	before, now := p.player.Worlds()
	return bind.Typed[W, I](before), bind.Typed[W, I](now)
}

// Step plays the next tick, or returns io.EOF if there is none.
//
// After a [*MismatchError] the tick has been played, and playing can go on.
// After a [*sim.PanicError] the current world is half written, and Step fails
// until SeekTick has gone to a tick before the panic.
func (p *Player[W, I]) Step() error { return public(p.player.Step()) }

// SeekTick goes to a tick, or to the replay's first or last one if it lies
// outside. It simulates from the last keyframe before that tick, or from the
// current tick if that is nearer, and compares only the checksum at the goal.
// Its errors are those of Step. If ctx ends, the player stays where it got to.
func (p *Player[W, I]) SeekTick(ctx context.Context, tick int64) error {
	return public(p.player.SeekTick(ctx, tick))
}
