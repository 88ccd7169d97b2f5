package client

import (
	"context"
	"fmt"
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// Roster is a room as it is now. It is for the screen: clients learn of a change at
// different times, so nothing in it may reach the world.
type Roster struct {
	// Phase is empty until the room has said, which a server without rosters never does.
	Phase Phase
	// Host is the slot that may change the settings and start the match: that of the
	// player who has been there longest. It is -1 in a room without a lobby.
	Host int
	// Settings are the game's own.
	Settings []byte
	// Speed is how fast the match runs, where 1 is its tick rate.
	Speed float64
	// Rematch reports that one can follow, so a game can offer it. It turns false when the
	// server drains or ends the room, and when this client is out of it.
	Rematch bool
	// Seats has one for each slot.
	Seats []Seat
}

// Seat is a slot and its player.
type Seat struct {
	State SeatState
	// Profile is empty in a free seat, so keep the last one to name a player who has [Left].
	Profile sim.Profile
	// Ready reports that the player is ready to start or, after the end, wants a rematch.
	Ready bool
	// Lagging reports that it is holding the match up, or that its inputs are being replaced.
	Lagging bool
	// Ping is its round trip as its own client measured it in the lobby or a pause, or 0.
	Ping time.Duration
}

// Phase is where a room is in its life. Later releases may add more.
type Phase string

// The phases.
const (
	InLobby     Phase = "lobby"     // waiting for the players
	InCountdown Phase = "countdown" // the half second before tick 1
	InMatch     Phase = "running"
	InPause     Phase = "paused"
	Settling    Phase = "settling" // the last tick is known, and the result is not
	Ended       Phase = "ended"
)

// SeatState is where a slot's player is in its life. Later releases may add more.
type SeatState string

// The states.
const (
	Free     SeatState = "free"     // nobody holds the slot
	Reserved SeatState = "reserved" // its player fell silent in the lobby, and may come back
	Waiting  SeatState = "waiting"  // its player is in the lobby
	Loading  SeatState = "loading"  // its player has yet to catch up with the match
	Playing  SeatState = "playing"
	Away     SeatState = "away" // its player fell silent after the start, and may come back
)

func publicRoster(r *peer.Roster) Roster {
	if r == nil {
		return Roster{Host: -1, Speed: 1}
	}
	roster := Roster{Phase: Phase(r.Phase.String()), Host: r.Host, Settings: r.Settings, Rematch: r.Rematch, Speed: float64(r.Speed) / float64(wire.NormalSpeed)}
	for slot, s := range r.Seats {
		roster.Seats = append(roster.Seats, Seat{
			State: SeatState(s.State.String()), Profile: sim.Profile(r.Profiles[slot]),
			Ready: s.Ready, Lagging: s.Lagging, Ping: time.Duration(s.Ping) * time.Millisecond,
		})
	}
	return roster
}

// Roster returns the room as it last told this client. Its slices are read-only. It
// allocates only after a change, so it may be called on every frame. A delayed
// spectator's stays that of the lobby.
func (c *Client[W, I]) Roster() Roster {
	c.driver.lock()
	defer c.driver.unlock()
	if r := c.peer.Roster(); r != c.rosterOf || r == nil {
		c.roster, c.rosterOf = publicRoster(r), r
	}
	return c.roster
}

// Look returns the roster of a room without joining it, as for a list of games. It is
// admitted as a spectator is, with cfg's Room and Token, but takes no place. Of the other
// fields, only Logger and those that say how to reach the server have an effect.
func Look[W any, I comparable](ctx context.Context, url string, g sim.Game[W, I], cfg Config) (Roster, error) {
	c, err := dial(ctx, url, g, Config{
		Room: cfg.Room, Token: cfg.Token, Logger: cfg.Logger,
		Transport: cfg.Transport, WebSocketURL: cfg.WebSocketURL, PacketConn: cfg.PacketConn,
	}, true)
	if err != nil {
		return Roster{}, err
	}
	defer c.Close()
	for closed := false; ; {
		if r := c.Roster(); r.Phase != "" {
			return r, nil
		} else if closed {
			return Roster{}, &Error{Code: Gone, Reason: "the room has closed"}
		}
		select {
		case <-ctx.Done():
			return Roster{}, fmt.Errorf("look at the room: %w", ctx.Err())
		case <-c.driver.closed.Done():
			closed = true
		case <-time.After(pollInterval / 10):
		}
	}
}

// ask makes a request of the room.
func (c *Client[W, I]) ask(request func() error) error {
	c.driver.lock()
	defer c.driver.unlock()
	return public(request())
}

// SetReady says whether this machine's players are ready. A room with a lobby starts
// when it has enough players and all of them are. A change of the settings makes
// everyone unready, also if this call is still on its way, unless this client made it first.
//
// Like the other requests below, it outlasts a lost connection. Its error is of what
// this client can tell by itself, and what the room refuses is a [Refused] event.
func (c *Client[W, I]) SetReady(ready bool) error {
	return c.ask(func() error { return c.peer.SetReady(ready) })
}

// SetProfile changes what one of the local players claims, until the match starts. local
// is its index in [Client.LocalSlots], and not its slot.
func (c *Client[W, I]) SetProfile(local int, claimed string) error {
	return c.ask(func() error { return c.peer.SetProfile(local, claimed) })
}

// SetSettings changes the settings in the lobby. It is for the host.
func (c *Client[W, I]) SetSettings(settings []byte) error {
	return c.ask(func() error { return c.peer.SetSettings(settings) })
}

// Start starts the match with the players who are there, ready or not, and however
// few. It is for the host.
func (c *Client[W, I]) Start() error { return c.ask(c.peer.Start) }

// SetSpeed has the match run at 0.25 to 4 times its tick rate. The ticks themselves stay
// the same. It is for the host. A local match takes any speed from 0 to 1,000, in hundredths.
func (c *Client[W, I]) SetSpeed(speed float64) error {
	return c.ask(func() error { return c.peer.SetSpeed(wire.SpeedOf(speed)) })
}

// Say sends up to 1 KiB of any bytes to the players in some slots or, given none, to
// everyone, this client included. Each gets a [Message] event, unless it is between
// connections just then. A message is no part of the simulation or the replay, and so
// works in the lobby and in a pause. It returns [ErrBudget] while many are on their way.
func (c *Client[W, I]) Say(text string, to ...int) error {
	return c.ask(func() error { return c.peer.Say(text, to...) })
}

// Rematch asks for another match, once this one is [Frame.Over]. Go on calling Update:
// its frames have no world, as in any lobby, until the next match starts. That has a new
// seed, and begins at tick 1. [Client.Result] is of the last match until the [Roster] is
// [InLobby] again. If there can be no rematch, this or a later Update returns an [*Error]
// with the code [Gone], also when the cause is a server that is stopping.
func (c *Client[W, I]) Rematch() error { return c.ask(c.peer.Rematch) }
