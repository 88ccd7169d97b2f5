// Package simtest finds a game's desyncs in its own go test, with no network:
// [Sync] finds code that is not deterministic, and [Golden] finds a change, or
// an architecture, on which old replays no longer play.
package simtest

import (
	"fmt"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
)

// Script is a match to test a game with.
type Script[W any, I comparable] struct {
	// Match is given to Init. Its Slots must be set, and its Profiles are the
	// starters'. The game's data is loaded from its Settings, unless it is there.
	Match sim.Match

	// Ticks is the length of the match, unless the game is over sooner.
	Ticks int64

	// Play sets the inputs and commands of a tick, and may change who is
	// present. It is called once per tick, and may read the world before it.
	// All players join on tick 1, and their inputs and presence carry over.
	// Whoever joins later may be given a profile in t.Profiles.
	// While a player is not present, Step sees the zero input for it.
	//
	// If Play is nil, each input changes at random about every 8 ticks.
	Play func(w *W, t *sim.Tick[I])

	// The fields below ask [Sync] for more. [Golden] ignores them.

	// Chaos has Sync play the script again, several times, while
	// players drop, rejoin, leave and join at random, and send commands that are
	// random bytes or damaged copies of those that Play sent. The inputs are those
	// of the first match, so Play is not called again. Match.Seed decides it all.
	//
	// A failure is shrunk, for at most 10 seconds, and the error ends with the Go
	// source of a short script that still fails.
	Chaos bool

	// NewGame, if set, builds the game anew, with closures and receivers of its
	// own. Sync has new instances continue from snapshots, as players who join do.
	NewGame func() sim.Game[W, I]

	// Test, if set, is the running test. Sync has fresh processes continue from
	// snapshots, which also renews package variables. Each runs this test alone, up
	// to this call, where it skips the rest; earlier calls of Sync return nil there
	// at once. Where no process can be started, as under wasm, Sync logs that and
	// does its other checks.
	Test *testing.T

	// NeverRan, if set, is called at the end of a Sync that passed, with each
	// system of a [sim.Schedule] whose If never held, and which is thus untested.
	NeverRan func(system string)
}

// director turns a script into confirmed ticks.
type director[W any, I comparable] struct {
	script Script[W, I]
	codec  *bind.Codec[I]
	rand   sim.Rand
	tick   sim.Tick[I]
}

// prepare checks a game and a script, and loads the data into the script's match.
func prepare[W any, I comparable](g sim.Game[W, I], s *Script[W, I]) (*match.Runner, *director[W, I], error) {
	runner, err := bind.Game(g)
	switch {
	case err != nil:
		return nil, nil, err
	case s.Ticks < 1:
		return nil, nil, fmt.Errorf("Script.Ticks is %d; use 1 or more", s.Ticks)
	}
	setup := bind.Setup(s.Match)
	if err := setup.LoadData(runner.Load); err != nil {
		return nil, nil, err
	}
	s.Match.Data = sim.Data(setup.Data)
	codec, err := bind.NewCodec[I]()
	return runner, &director[W, I]{script: *s, codec: codec, rand: sim.NewRand(s.Match.Seed)}, err
}

// next returns the tick that follows the world w, or nil at the end.
func (d *director[W, I]) next(w match.World) (*match.Tick, error) {
	if d.tick.Number == d.script.Ticks || w.Over() {
		return nil, nil
	}
	number, slots := d.tick.Number+1, d.script.Match.Slots
	d.tick = sim.Tick[I]{Number: number, Players: d.tick.Players, Data: d.script.Match.Data}
	for slot := range slots {
		if number == 1 {
			d.tick.Players = append(d.tick.Players, sim.Player[I]{Present: true, Change: sim.Joined})
		} else {
			d.tick.Players[slot].Change = sim.Unchanged
		}
		if d.script.Play == nil && d.rand.Uint64()%8 == 0 {
			d.tick.Players[slot].Input = d.codec.Input(d.randomInput())
		}
	}
	if d.script.Play != nil {
		d.script.Play(bind.Typed[W, I](w), &d.tick)
	}
	if d.tick.Number != number || len(d.tick.Players) != slots {
		return nil, fmt.Errorf("tick %d: Script.Play changed the tick's number or its number of players", number)
	}
	for _, c := range d.tick.Commands {
		if c.Slot < 0 || c.Slot >= slots {
			return nil, fmt.Errorf("tick %d: Script.Play sent a command from slot %d of %d", number, c.Slot, slots)
		}
	}
	t := new(match.Tick)
	d.codec.Untyped(t, &d.tick)
	if err := match.CheckProfiles(t.Profiles, slots); err != nil {
		return nil, fmt.Errorf("tick %d: Script.Play: %w", number, err)
	}
	return t, nil
}

// mispredict returns t as a client might have guessed it.
func (d *director[W, I]) mispredict(t *match.Tick) *match.Tick {
	wrong := new(match.Tick)
	wrong.Set(t)
	wrong.Commands, wrong.Profiles = nil, nil
	slot := int(t.Number % int64(d.script.Match.Slots))
	copy(wrong.Inputs[slot*d.codec.Size():], d.randomInput())
	return wrong
}

// randomInput makes half of all fields zero, so that buttons are also released.
func (d *director[W, I]) randomInput() []byte {
	b := make([]byte, d.codec.Size())
	for _, f := range d.codec.Fields() {
		if d.rand.Uint64()%2 == 0 {
			for i := range f.Size {
				b[f.Offset+i] = byte(d.rand.Uint64())
			}
		}
	}
	return b
}
