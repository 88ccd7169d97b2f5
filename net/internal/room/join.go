package room

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// Stale is how long a machine must have been silent before the room stops
// counting on it: as a starter, as a donor, or as the one true holder of a seat.
const Stale = time.Second

// Knows reports whether a secret is that of a player or of a spectator.
func (r *Room) Knows(secret wire.Secret) bool { return r.machineOf(secret) != nil }

// Secrets returns those of the players.
func (r *Room) Secrets() (secrets []wire.Secret) {
	for _, m := range r.seated() {
		secrets = append(secrets, m.secret)
	}
	return secrets
}

func (r *Room) machineOf(secret wire.Secret) *machine {
	return r.roster.findMachine(func(m *machine) bool { return m.secret.Matches(secret) })
}

// Join admits a client and welcomes it. After an error, which is a *wire.Error,
// the link is untouched and the driver closes it.
func (r *Room) Join(now time.Duration, link wire.Link, h *wire.Hello, a Admission) (*Conn, error) {
	r.setTime(now)
	if r.muster != nil {
		c, err := r.enrol(link, h, a)
		if err != nil {
			return nil, err
		}
		return c, nil
	}
	m, err := r.admit(h, a)
	if err != nil {
		return nil, err
	}
	c := r.newConn(m, link, h, a)
	r.connect(c, h)
	return c, nil
}

func (r *Room) newConn(m *machine, link wire.Link, h *wire.Hello, a Admission) *Conn {
	return &Conn{
		machine: m, link: link, codec: wire.Codec{V1: h.V1}, reports: h.Reports && !h.Spectate, openedAt: r.awake,
		calling:   calling{address: a.Address, nonce: a.Secret},
		datagrams: rate.NewLimiter(rate.Limit(r.config.DatagramRate), 4*r.config.DatagramRate),
		messages:  rate.NewLimiter(rate.Limit(r.config.MessageRate), 10*r.config.MessageRate),
	}
}

// connect makes c its machine's connection.
func (r *Room) connect(c *Conn, h *wire.Hello) {
	m := c.machine
	resumed := m.secret.Matches(h.Secret)
	if m.conn != nil {
		r.close(m.conn, wire.Replaced, wire.SameClient)
	}
	c.fences, c.feed = [...]int64{r.match, r.match, r.match}, r.newFeed(c)
	c.datagrams.SetLimit(rate.Limit(r.config.DatagramRate)) // a muster had other rules
	m.conn, m.features, m.heardAt, r.visited = c, h.Features, r.awake, r.visited || !m.looks
	r.roster.greet(m, r.phase)
	for _, s := range m.seats {
		s.platform = h.Platform
		r.learnSchema(&h.Game)
	}

	from, checked := h.Confirmed, h.Checked
	if h.Match != r.match {
		from, checked = 0, 0 // it has missed the start of a rematch
	}
	journal := &r.term.journal
	c.forked = h.Term.Match == r.term.id && r.moves(m) && (from > r.log.newest() || journal.Has(from) && !journal.Agrees(from, h.Chain))
	m.diverged = m.diverged || c.forked || h.Lost && h.Term.Match == r.term.id && h.Term.Number < r.term.promise.Term
	// Only a secret proves that a client's world is of this match. Anyone can make that of tick
	// 0, which the log of a saved match never has. The horizon keeps a spectator from talking its
	// delay away.
	if (resumed || from == 0) && r.log.Has(from) && from <= c.down.look() && checked <= from && !m.looks && !c.forked {
		r.restart(c, from, checked)
		if !m.diverged {
			m.load.snapshot = nil // it has loaded it, and its word of that was lost
		}
	}
	r.welcome(c)
}

func (r *Room) welcome(c *Conn) {
	m, rules := c.machine, &r.config
	c.send(&wire.Welcome{
		Slot: m.slot(), Slots: m.slots(), Secret: m.secret, Setup: rules.Setup, Ticks: rules.Ticks,
		Newest: c.down.look(), Snapshot: !c.down.flowing, Received: m.sender.submitted, Applied: m.sender.applied,
		Tolerance: rules.Tolerance, MaxAhead: rules.MaxAhead, Timeout: rules.Timeout,
		MaxCommand: rules.MaxCommand, CommandBudget: rules.CommandBudget, MaxSnapshot: rules.MaxSnapshot,
		Features: m.features, Match: r.match, Edition: r.lobby.edition,
		Lobby: rules.Lobby, Rematch: rules.NextSeed != nil, Linger: r.lingers(m), First: r.origin.Tick, Term: r.termFor(m), Forked: c.forked,
	})
	r.inform(c)
}

// restart makes a connection's ticks and commands follow one tick, and its
// checksums another.
func (r *Room) restart(c *Conn, tick, checked int64) {
	c.down.restart(tick)
	c.commandsTo = tick
	c.machine.account.restart(checked)
	forgetSent(r.commands.pending, c.machine.bit())
	for t := tick + 1; t < r.log.End; t++ {
		forgetSent(r.log.At(t).commands, c.machine.bit())
	}
}
