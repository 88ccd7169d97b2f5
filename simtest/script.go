// Package simtest finds a game's desyncs in its own go test, with no network:
// [Sync] finds code that is not deterministic, and [Golden] finds a change, or
// an architecture, on which old replays no longer play.
package simtest

import (
	"fmt"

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
