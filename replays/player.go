package replays

import (
	"context"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/world/unwrap"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Player plays a replay or a [Past] in either direction. It reads no clock: call
// Step or StepBack at the pace you want to show. It is not safe for concurrent use.
//
// What it returns is read-only, and valid until it next moves.
type Player[W any, I comparable] struct {
	player *playback.Player
	codec  *bind.Codec[I]
	inputs *sim.Tick[I] // a pointer, so that a Player stays comparable
	// Until the player has a budget it keeps no worlds, since most only play forwards.
	budgeted bool
}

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
	return typedPlayer[W, I](p), nil
}

func typedPlayer[W any, I comparable](p *playback.Player) *Player[W, I] {
	codec, _ := bind.NewCodec[I]() // the game was validated
	return &Player[W, I]{player: p, codec: codec, inputs: new(sim.Tick[I])}
}

// SetKeepBytes bounds the memory of the worlds that the player keeps in order to go
// back cheaply. With 0 it has only the two that it shows. The default is 0 until the
// first StepBack or SeekTick, and 224 MiB from then on, so a viewer that may go back
// calls it at the start.
func (p *Player[W, I]) SetKeepBytes(n int) {
	p.budgeted = true
	p.player.SetKeepBytes(int64(n))
}

// roaming returns the player for a move that may be followed by going back.
func (p *Player[W, I]) roaming() *playback.Player {
	if !p.budgeted {
		p.SetKeepBytes(playback.DefaultKeepBytes)
	}
	return p.player
}

// Tick returns the tick of the current world.
func (p *Player[W, I]) Tick() int64 { return p.player.Tick() }

// Span returns the first and the last tick that the player can go to. Those of a
// [Past] move as the match goes on, and are 0 and -1 while it is empty.
func (p *Player[W, I]) Span() (first, last int64) { return p.player.Span() }

// Worlds returns the worlds of the tick before and of this one, which are equal
// on the first tick. Both are nil until a player of an empty [Past] has moved.
func (p *Player[W, I]) Worlds() (previous, current *W) {
	before, now := p.player.Worlds()
	if now == nil {
		return nil, nil
	}
	return bind.Typed[W, I](before), bind.Typed[W, I](now)
}

// Inputs returns what the game's Step was given to make the current world of the
// previous one: the players' inputs, their commands, and who came and went. It is
// nil on the first tick, after a panic, and where a seek stopped short of its goal.
func (p *Player[W, I]) Inputs() *sim.Tick[I] {
	played, setup := p.player.Played(), p.player.Setup()
	if played == nil {
		return nil
	}
	p.codec.Tick(p.inputs, played, setup.Slots)
	p.inputs.Data = sim.Data(setup.Data)
	return p.inputs
}

// AppendEffects appends to dst the events that the player's current tick sent to a
// queue, however the player got there. They are those that a rollback.Effects with
// the same function confirms for that tick. There are none where [Player.Inputs] is nil.
func AppendEffects[W any, I comparable, E any](dst []E, p *Player[W, I], events func(*W) *ecs.Events[E]) []E {
	if p.player.Played() == nil {
		return dst
	}
	_, w := p.Worlds()
	return unwrap.Events(events(w)).AppendRecent(dst)
}

// Step plays the next tick, or returns io.EOF if there is none.
//
// After a [*MismatchError] the tick has been played, and playing can go on.
// After a [*sim.PanicError] the current world is half written, and Step fails
// until the player has gone to a tick before the panic.
func (p *Player[W, I]) Step() error { return public(p.player.Step()) }

// StepBack goes to the tick before, or returns io.EOF on the first. Its other errors
// are those of Step. Each call also prepares the next ones, so that with memory for
// 66 worlds, going backwards through an hour takes at most 5 of the game's steps a
// call once it is under way.
func (p *Player[W, I]) StepBack() error { return public(p.roaming().StepBack()) }

// SeekTick goes to a tick, or to the first or last one if it lies outside. It
// simulates from the nearest world before that tick, be it a keyframe, one that the
// player has kept or the current one, and compares only the checksum at the goal.
// Going back by up to 64 ticks prepares for more of the same, as StepBack does.
//
// Its errors are those of Step. If ctx ends, the player stays where it got to.
func (p *Player[W, I]) SeekTick(ctx context.Context, tick int64) error {
	return public(p.roaming().SeekTick(ctx, tick))
}
