package room

import "github.com/lockstep/lockstep/net/internal/wire"

const (
	maxBacklog = 1 << 20 // bytes of a control lane that a client may leave unread
	// maxOvertaken is how often the log may run away from a client that has yet to
	// catch up from its snapshot. Another would end the same way.
	maxOvertaken = 3
)

// serve sends a connection what is due on this beat.
func (r *Room) serve(c *Conn) {
	if !c.down.ready {
		return
	}
	if backlog := c.link.Backlog(wire.Control); backlog > maxBacklog {
		r.kick(c, wire.Limit, "the client has not read %d bytes", backlog)
		return
	}
	c.outbox.Feed(&c.codec, c.link)
	r.inform(c)
	if !c.machine.looks {
		r.sendTicks(c)
		r.sendResult(c)
	}
}

// inform tells a connection what has changed outside the ticks. A client that reads
// slowly skips the states in between.
func (r *Room) inform(c *Conn) {
	m, setup := c.machine, &r.config.Setup
	if c.link.Backlog(wire.Control) > streamBacklog {
		return
	}
	if c.settings != r.lobby.edition {
		c.settings = r.lobby.edition
		c.send(&wire.Settings{Edition: c.settings, Data: setup.Settings})
	}
	if r.stats.Started && !c.toldStart && m.features.Has(wire.Profiles) {
		c.toldStart = true
		c.send(&wire.Start{Profiles: setup.Profiles, DataHash: setup.DataHash})
	}
	r.sendPass(c)
	// To a delayed spectator the roster would be news from its future, and at the end of
	// most matches it would only be the others' goodbyes.
	early := m.delay > 0 && r.phase != wire.Lobby
	if c.roster == r.roster.edition || !m.features.Has(wire.Rosters) || early || r.phase == wire.Ended && !r.lingers(m) && !m.looks {
		return
	}
	for i := range r.roster.seats {
		if s := &r.roster.seats[i]; s.edition > c.roster && m.features.Has(wire.Profiles) {
			c.send(&wire.Seated{Slot: s.slot, Profile: s.profile, Tag: s.tag})
		}
	}
	c.roster = r.roster.edition
	c.send(r.rosterMessage())
}

func (r *Room) rosterMessage() *wire.Roster {
	ro := &r.roster
	message := &wire.Roster{Phase: r.phase, Tick: r.log.newest(), Departed: ro.departed, Host: -1, Speed: r.speed, Rematch: r.noRematch == ""}
	if host := ro.host(); host != nil && r.config.Lobby {
		message.Host = host.slot()
	}
	for i := range ro.seats {
		seat := wire.Seat{State: ro.seats[i].state}
		if m := ro.seats[i].machine; m != nil {
			seat.Ready = r.phase == wire.Lobby && m.readyFor == r.lobby.edition || m.again
			seat.Lagging, seat.Ping = m.lagging, m.ping
		} else if ro.kept>>i&1 != 0 && r.phase == wire.Lobby {
			seat.State = wire.Reserved
		} else if ro.kept>>i&1 != 0 {
			seat.State = wire.Away
		}
		message.Seats = append(message.Seats, seat)
	}
	return message
}

func (r *Room) sendTicks(c *Conn) {
	d, m := &c.down, c.machine
	if !d.ready {
		return
	}
	newest := d.look()
	r.sendCommands(c)
	if still := r.held() || r.phase >= wire.Settling; !d.due(still) || !still && !r.mustKeepAhead(m) && d.withhold(m.watches) {
		return
	}
	head := wire.Down{Match: wire.MatchBits(r.match), Held: r.held(), InputAck: newest, Agreed: r.releasable(m)}
	for i, s := range m.seats {
		acked, gap := s.inputs.acknowledge(newest)
		if i == 0 || acked < head.InputAck {
			head.InputAck = acked
		}
		head.InputGap = head.InputGap || gap
	}
	d.send(head)
}

// trim forgets the ticks that nobody needs. What a machine needs counts only up
// to History; beyond it, the machine gets a snapshot instead.
func (r *Room) trim() {
	newest, history := r.log.newest(), r.ticks(r.config.History)
	keep := min(r.tally.settled-1, r.last(), newest-int64(r.rate), r.supply.floor())
	if t := &r.term; t.rescue != nil || t.foundedAt > 0 && r.awake-t.foundedAt < 2*r.config.Timeout {
		keep = r.log.First // for the spectators, who are in no charter
	} else if r.config.Fleet != nil {
		keep = min(keep, max(t.anchor.Tick, newest-history))
	}
	for _, m := range r.roster.machines {
		delay := m.delay // in beats, each of which may bring several ticks
		if r.needs.Has(wire.Paces) {
			delay *= int64(wire.MaxSpeed / wire.NormalSpeed)
		}
		need := func(tick int64) {
			if tick >= r.log.First && !m.gone {
				keep = min(keep, max(tick, newest-history-delay-m.load.slack))
			}
		}
		if m.load.snapshot != nil {
			need(m.load.snapshot.tick)
		}
		if c := m.conn; c == nil {
			need(m.lastAck)
			need(m.account.matched())
		} else if c.down.flowing {
			need(c.down.ack)
			need(m.account.matched())
		}
	}
	r.log.forgetBefore(keep)
	r.tally.forgetBefore(keep)
	r.term.journal.ForgetBefore(r.log.First)
	for c := range r.roster.conns() {
		r.checkPace(c)
	}
}

// checkPace notes that a client has caught up, or that the log has left it behind.
func (r *Room) checkPace(c *Conn) {
	d, l := &c.down, &c.machine.load
	switch {
	case !d.flowing:
	case d.ack < r.log.First:
		d.flowing = false
		if l.slack > 0 && d.active {
			l.overtaken++
		}
		if l.overtaken == maxOvertaken {
			r.kick(c, wire.Limit, "the client cannot keep up: it fell %v further behind after each of %d snapshots", r.config.History, maxOvertaken)
		}
	case l.snapshot == nil && d.ack >= d.horizon-int64(r.rate):
		l.slack, l.overtaken = 0, 0
	}
}
