package room

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// spectatorGrace is how long a rematch waits for spectators to see the end and ask to stay.
const spectatorGrace = 2 * time.Second

const noRematch = "the room allows no rematch"

// Drain lets the room finish its match, and start no other.
func (r *Room) Drain(reason string) {
	if r.noRematch == "" {
		r.noRematch = reason
		r.roster.edition++
	}
}

// Final reports whether the room has played its last match.
func (r *Room) Final() bool { return r.phase == wire.Ended && r.noRematch != "" }

// lingers reports whether a machine may stay after the result.
func (r *Room) lingers(m *machine) bool { return r.config.Linger > 0 && m.features.Has(wire.Rematches) }

func (r *Room) wishRematch(m *machine, after int64) (refusal string) {
	switch {
	case r.noRematch != "":
		return r.noRematch
	case r.phase != wire.Ended || after != r.match:
		return "the match is not over"
	}
	m.again, m.hasResult = true, true
	r.roster.edition++
	return ""
}

// offerRematch begins another match once every player who is still here wants one,
// or the time for that is over and some do.
func (r *Room) offerRematch() {
	if r.phase != wire.Ended {
		return
	}
	ro, waited := &r.roster, r.awake-r.phaseSince
	if ro.host() == nil || !r.stats.Started {
		r.Drain("the room has closed")
	}
	willing := ro.findMachine(func(m *machine) bool { return m.again && !m.watches && !m.vanished })
	undecided := ro.findMachine(func(m *machine) bool {
		patience := r.config.Linger
		if m.watches {
			patience = r.config.SpectatorDelay + spectatorGrace
		}
		return !m.again && !m.vanished && !m.looks && waited <= patience
	})
	switch {
	case r.noRematch != "":
		// Those who wait for a rematch are told, or they would wait for Linger. In a room that
		// was stopped the others go too, once they have the result.
		for c := range ro.conns() {
			if c.machine.again || r.stopped && c.machine.hasResult {
				r.close(c, wire.Gone, r.noRematch)
			}
		}
	case willing != nil && undecided == nil:
		r.rematch()
	}
}

// rematch takes those who asked for it back to the lobby, in their seats.
func (r *Room) rematch() {
	for _, m := range r.roster.machines {
		if !m.gone && (!m.again || m.vanished) {
			if m.conn != nil {
				r.close(m.conn, wire.Gone, "the room has begun another match")
			}
			r.quit(m, "")
		}
	}
	if r.config.Hooks.Rematch != nil {
		r.config.Hooks.Rematch()
	}
	r.match++
	r.config.Setup.Seed, r.config.Setup.Profiles = r.config.NextSeed(), nil
	r.clearMatch(Origin{})
	r.enter(wire.Lobby)
	r.roster.sweep()
	for _, m := range r.roster.machines {
		m.stake = r.newStake(m.player)
		for _, s := range m.seats {
			s.inputs = newInputs(r.config.MaxAhead, r.config.Game.InputSize)
			r.roster.identify(s, s.profile, r.tagOf(s.player))
		}
	}
	for _, m := range r.roster.machines { // only now, since a welcome comes with the whole roster
		if c := m.conn; c != nil {
			c.requests.failAll()
			c.feed = r.newFeed(c)
			for lane := range wire.Lane(wire.Lanes) {
				c.send(&wire.Fence{Lane: lane, Match: r.match})
			}
			r.restart(c, 0, 0)
			r.welcome(c)
		}
	}
}
