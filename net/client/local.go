package client

import (
	"errors"
	"math/rand/v2"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/sim"
)

// Local returns a client whose match has no server and no socket, for a campaign, a
// training mode or players on one couch. Its game loop is that of any other client, and the
// same inputs give the same worlds. It has no input delay and no rollbacks.
//
// The match starts at once, with the local players, of whom there may be up to 64. It has the
// slots that a room would give it: by default 2, or one for each player if they are more. The
// fields of cfg that concern a network have no effect.
func Local[W any, I comparable](g sim.Game[W, I], cfg Config) (*Client[W, I], error) {
	d, err := newDriver(&cfg, g.Name)
	if err != nil {
		return nil, err
	}
	settings, err := peerConfig(d, g, &cfg, match.MaxSlots)
	if err != nil {
		return nil, err
	}
	s, err := peer.NewSolo(g, settings, rand.Uint64)
	if err != nil {
		return nil, err
	}
	d.match, d.leave = s, s.Leave
	return &Client[W, I]{driver: d, peer: s}, nil
}

// ErrOnline is the error of what only a client from [Local] can do.
var ErrOnline = errors.New("only a local match can do that")

func (c *Client[W, I]) solo(f func(*peer.Solo[W, I]) error) error {
	s, local := c.peer.(*peer.Solo[W, I])
	if !local {
		return ErrOnline
	}
	return c.ask(func() error { return f(s) })
}

// Step has the next Update of a local match simulate one more tick, with that Update's input.
// To go frame by frame, first set the speed to 0, which the game cannot see. It works in a pause
// too, where that tick both resumes and pauses.
func (c *Client[W, I]) Step() error { return c.solo((*peer.Solo[W, I]).Step) }

// State is a moment of a local match, in memory. To outlast the client, use [Client.Save].
type State struct {
	mark *peer.Moment
	of   *driver
}

// Tick returns that of the moment.
func (s State) Tick() int64 {
	if s.mark == nil {
		return 0
	}
	return s.mark.Tick
}

// SaveState returns the present moment of a local match that has started.
func (c *Client[W, I]) SaveState() (state State, err error) {
	state.of = c.driver
	err = c.solo(func(s *peer.Solo[W, I]) (err error) {
		state.mark, err = s.Mark()
		return err
	})
	return state, err
}

// LoadState returns to a moment of this match, any number of times, and also once it is over.
// The next Update shows that very tick, paused if it was. Effects are told anew from there on,
// and a recording goes on in a new replay. Commands, pauses and steps that were asked for
// before the call are dropped, and those after it apply to that moment.
func (c *Client[W, I]) LoadState(state State) error {
	return c.solo(func(s *peer.Solo[W, I]) error {
		if state.mark == nil || state.of != c.driver {
			return errors.New("the state must come from this client's SaveState")
		}
		return s.ReturnTo(state.mark)
	})
}
