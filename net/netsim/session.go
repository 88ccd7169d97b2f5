package netsim

import (
	"slices"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// LocalPlayer returns which of the client's players [Client.Play] is being called for,
// counted from 0. Send and SetProfile act for that one.
func (c *Control[W, I]) LocalPlayer() int { return c.player }

// SetProfile changes what the player claims, until the match starts.
func (c *Control[W, I]) SetProfile(claimed string) error {
	err := c.peer.SetProfile(c.player, claimed)
	if err == nil {
		c.claims[c.player] = append(c.claims[c.player], claimed)
	}
	return err
}

// SetSettings changes the settings in the lobby, if this client is the host.
func (c *Control[W, I]) SetSettings(settings []byte) error { return c.peer.SetSettings(settings) }

// Start starts the match with the players who are there, if this client is the host.
func (c *Control[W, I]) Start() error {
	c.run.forced = true
	return c.peer.Start()
}

// SetSpeed has the match run at 0.25 to 4 times its tick rate, if this client is the host.
func (c *Control[W, I]) SetSpeed(speed float64) error { return c.peer.SetSpeed(wire.SpeedOf(speed)) }

// Say sends a message to the players in some slots, or to everyone for none.
func (c *Control[W, I]) Say(text string, to ...int) error {
	err := c.peer.Say(text, to...)
	if err == nil {
		c.said = append(c.said, saying{text, slices.Clone(to)})
	}
	return err
}

// attend does what a player does between matches: it says that it is ready, and asks for
// a rematch.
func (c *Control[W, I]) attend() {
	r := c.run
	if c.frame.Over && !c.again && !c.retired && len(r.earlier)+1 < r.config.Matches {
		c.again = c.peer.Rematch() == nil
	}
	if c.frame.Over && !c.again {
		c.peer.Leave(c.local())
	}
	roster := c.peer.Roster()
	if !r.config.Lobby || c.config.Spectate || roster == nil || roster.Phase != wire.Lobby || roster.Seats[c.peer.Slot()].Ready {
		c.unreadyAt = c.Now()
	} else if c.Now()-c.unreadyAt >= max(c.config.ReadyAfter, watchEvery) {
		c.unreadyAt = c.Now() + c.path.link.RTT
		_ = c.peer.SetReady(true) // it fails only for a client that has left
	}
}

// rematch judges the match that has ended, and forgets it.
func (r *run[W, I]) rematch() {
	for _, c := range r.clients {
		// The room does not wait for one who is away, or a spectator who is far behind.
		if c.started && !c.ended() && !c.retired && !r.room.Knows(c.secret) && c.admitted {
			c.retired = true
			if !c.config.Spectate && c.config.Step == nil && c.Now()-c.health.harmedAt > waitLimit {
				r.watchdog.failf("client %d was left out of the rematch", c.index)
			}
		}
	}
	r.fleet.pruneTenures(r)
	if err := r.judgeMatch(); err != nil && r.watchdog.err == nil {
		r.watchdog.err = err
	}
	r.earlier = append(r.earlier, r.outcome())
	r.recorded, r.tenures, r.reports, r.result, r.forced, r.first = nil, nil, nil, nil, false, 0
	r.watchdog.forget()
	for _, c := range r.clients {
		c.retired = c.retired || c.started && c.ended()
		if c.again && !c.retired {
			c.again, c.joined, c.present, c.recorded, c.sent = false, false, false, nil, nil
			c.frame.Over, c.frame.Current, c.frame.Tick = false, nil, 0
		}
	}
}

// startShort starts a match whose players will not all come, as a server's program would:
// some have not stayed for a rematch, or the network has shut one out.
func (r *run[W, I]) startShort() {
	left, shutOut := 0, false
	for _, c := range r.clients {
		if c.admitted && !c.retired && !c.ended() {
			left += len(c.claims)
		}
		shutOut = shutOut || c.peer.Err() != nil
	}
	if (len(r.earlier) > 0 || shutOut) && left < r.rules.Players && r.room.Start(r.clock.now) == nil {
		r.forced = true
	}
}
