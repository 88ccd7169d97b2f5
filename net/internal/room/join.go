package room

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// stale is how long a machine must have been silent before the room stops
// counting on it: as a starter, as a donor, or as the one true holder of a seat.
const stale = time.Second

// Admission is what the driver knows of a client.
type Admission struct {
	// Player, if not empty, identifies the person, who may then take back a
	// slot that has fallen silent without knowing its secret.
	Player string
	// Secret is fresh and unguessable.
	Secret wire.Secret
}

// Knows reports whether a secret is that of a player or of a spectator.
func (r *Room) Knows(secret wire.Secret) bool { return r.machineOf(secret) != nil }

func (r *Room) machineOf(secret wire.Secret) *machine {
	return r.roster.findMachine(func(m *machine) bool { return m.secret.Matches(secret) })
}

// Join admits a client and welcomes it. After an error, which is a *wire.Error,
// the link is untouched and the driver closes it.
func (r *Room) Join(now time.Duration, link wire.Link, h *wire.Hello, a Admission) (*Conn, error) {
	r.setTime(now)
	m, err := r.admit(h, a)
	if err != nil {
		return nil, err
	}
	resumed := m.secret.Matches(h.Secret)
	if m.conn != nil {
		r.close(m.conn, wire.Replaced, "the client has connected again")
	}
	c := &Conn{
		machine: m, link: link, codec: wire.Codec{V1: h.V1}, features: h.Features, reports: h.Reports && !m.watches,
		datagrams: rate.NewLimiter(rate.Limit(r.config.DatagramRate), 4*r.config.DatagramRate),
		messages:  rate.NewLimiter(rate.Limit(r.config.MessageRate), 10*r.config.MessageRate),
		down:      newDownlink(link, &r.log, &r.schedule, m.delay),
	}
	m.conn, m.heardAt, r.visited = c, r.awake, true
	r.roster.greet(m, r.phase)
	for _, s := range m.seats {
		s.platform = h.Platform
		r.learnSchema(&h.Game)
	}

	// Only a secret proves that a client's world is of this match. Anyone can make
	// that of tick 0. The horizon keeps a spectator from talking its delay away.
	horizon := c.down.look()
	if from := h.Confirmed; (resumed || from == 0) && r.log.Has(from) && from <= horizon && h.Checked <= from {
		r.restart(c, from, h.Checked)
		if !m.diverged {
			m.load.snapshot = nil // it has loaded it, and its word of that was lost
		}
	}
	c.send(&wire.Welcome{
		Slot: m.slot(), Secret: m.secret, Setup: r.config.Setup, Ticks: r.config.Ticks,
		Newest: horizon, Snapshot: !c.down.flowing, Received: m.sender.submitted, Applied: m.sender.applied,
		Tolerance: r.config.Tolerance, MaxAhead: r.config.MaxAhead, Timeout: r.config.Timeout,
		MaxCommand: r.config.MaxCommand, CommandBudget: r.config.CommandBudget, MaxSnapshot: r.config.MaxSnapshot,
		Features: c.features,
	})
	return c, nil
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

// admit returns the machine that a hello comes from, which it adds to the roster
// if it is new.
func (r *Room) admit(h *wire.Hello, a Admission) (*machine, *wire.Error) {
	if err := r.config.Game.Mismatch(&h.Game); err != nil {
		return nil, wire.Errorf(wire.OtherGame, "the room plays another game: the client has %v", err)
	}
	if lacks := r.config.Needs &^ h.Features; lacks != 0 {
		return nil, wire.Errorf(wire.BadVersion, "the client is too old for this room, which needs: %v", lacks)
	}
	switch m := r.machineOf(h.Secret); {
	case m != nil && h.Spectate && !m.watches:
		return nil, wire.Errorf(wire.Protocol, "a player cannot resume as a spectator")
	case m != nil && h.Spectate == m.watches:
		return m, nil
	case r.phase >= wire.Settling:
		return nil, wire.Errorf(wire.Gone, "the match is over")
	case h.Spectate:
		return r.admitSpectator(h, a)
	case h.Resuming():
		return nil, wire.Errorf(wire.Gone, "the slot is no longer held")
	}
	return r.admitPlayer(a)
}

func (r *Room) admitSpectator(h *wire.Hello, a Admission) (*machine, *wire.Error) {
	if most := max(r.config.History, r.config.SpectatorDelay); h.Delay > most {
		return nil, wire.Errorf(wire.Limit, "a spectator's delay of %v is over the limit of %v", h.Delay, most)
	}
	watching := 0
	for _, m := range r.roster.machines {
		if m.watches && !m.gone {
			watching++
		}
	}
	if watching >= r.config.MaxSpectators {
		// One who is here counts for more than one who may come back.
		absent := r.roster.findMachine(func(m *machine) bool { return m.watches && m.conn == nil })
		if absent == nil {
			return nil, wire.Errorf(wire.Full, "the room is full: it takes %d spectators", r.config.MaxSpectators)
		}
		r.quit(absent)
	}
	m := &machine{secret: a.Secret, watches: true, delay: r.ticks(max(h.Delay, r.config.SpectatorDelay))}
	r.roster.add(m, nil)
	return m, nil
}

func (r *Room) admitPlayer(a Admission) (*machine, *wire.Error) {
	m := &machine{secret: a.Secret, sender: newSender(&r.config)}
	s := r.roster.findSeat(func(s *seat) bool { return a.Player != "" && s.player == a.Player })
	switch {
	case s != nil && s.machine.conn != nil && r.awake-s.machine.heardAt < stale:
		return nil, wire.Errorf(wire.Denied, "this player is in the room already")
	case s != nil:
		// The player has restarted its program, which earns it no fresh allowances.
		old := s.machine
		m.repairs, m.sender.pace = old.repairs, old.sender.pace
		if old.conn != nil {
			r.close(old.conn, wire.Replaced, "the player has connected again")
		}
		r.withdrawCommands(old)
		r.roster.vanish(old)
	case r.phase != wire.Lobby && r.config.NoLateJoin:
		return nil, wire.Errorf(wire.Full, "the match has started, and takes no more players")
	default:
		s = r.vacancy()
		if s == nil {
			return nil, wire.Errorf(wire.Full, "the room is full: all %d slots are taken", len(r.roster.seats))
		}
	}
	s.player, s.inputs = a.Player, newInputs(r.config.MaxAhead, r.config.Game.InputSize)
	r.roster.add(m, s)
	return m, nil
}

// vacancy returns a free seat, or nil. A seat that was reserved in the lobby
// yields after another Timeout: the others cannot start without somebody in it.
func (r *Room) vacancy() *seat {
	if s := r.roster.findSeat(func(s *seat) bool { return s.state == wire.Free }); s != nil {
		return s
	}
	s := r.roster.findSeat(func(s *seat) bool {
		return s.state == wire.Reserved && r.awake-s.machine.heardAt > 2*r.config.Timeout
	})
	if s != nil {
		r.quit(s.machine)
	}
	return s
}
