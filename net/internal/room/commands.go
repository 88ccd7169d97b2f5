package room

import (
	"bytes"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// A command waits for slow players for at most commandPatience, plus the
	// time that it and those before it take at slowLink bytes a second.
	commandPatience = 500 * time.Millisecond
	slowLink        = 32 << 10

	commandsPerTick = 3 // of one player
	commandBacklog  = 128 << 10
	maxPending      = 64 // of one player
)

// command is one that the room has received and not withdrawn.
type command struct {
	wire.Command
	deadline   time.Duration
	sent, have uint64 // by slot
}

func (c *command) cost() int { return len(c.Data) + wire.CommandOverhead }

func (c *command) transit() time.Duration { return time.Duration(len(c.Data)) * time.Second / slowLink }

// commandQueue is one player's commands that have no tick.
type commandQueue struct {
	waiting            []*command // not yet handed out
	handedOut          int
	unapplied          int // bytes, as the budget counts them
	submitted, applied int64
	pace               *rate.Limiter
}

func newCommandQueue(c *Config) commandQueue {
	return commandQueue{pace: rate.NewLimiter(rate.Limit(c.CommandRate), c.MaxCommand+wire.CommandOverhead)}
}

func (r *Room) submit(m *Member, data []byte) *wire.Error {
	s := m.seat
	switch {
	case s == nil:
		return wire.Errorf(wire.Denied, "a spectator cannot send commands")
	case len(data) > r.config.MaxCommand:
		return wire.Errorf(wire.Limit, "a command of %d bytes is over the limit of %d", len(data), r.config.MaxCommand)
	case s.unapplied+len(data)+wire.CommandOverhead > r.config.CommandBudget:
		return wire.Errorf(wire.Limit, "the commands that wait for a tick are over the budget of %d bytes", r.config.CommandBudget)
	}
	c := &command{Command: wire.Command{Slot: s.slot, Data: bytes.Clone(data)}}
	s.waiting = append(s.waiting, c)
	s.unapplied += c.cost()
	s.submitted++
	return nil
}

// handOut releases the commands of present players, at each one's rate.
func (r *Room) handOut() {
	// Commands that have their tick, or were withdrawn, hold up no later ones.
	latest := r.now
	for _, c := range r.pending {
		latest += c.transit()
	}
	r.spread = min(r.spread, latest)

	for i := range r.seats {
		s, n := &r.seats[i], 0
		for _, c := range s.waiting {
			if r.phase != playing || !r.present(s) || s.handedOut == maxPending || !s.pace.AllowN(r.clock(), c.cost()) {
				break
			}
			r.spread = max(r.spread, r.now) + c.transit()
			c.ID, c.deadline = r.newID(), r.spread+commandPatience
			r.pending = append(r.pending, c)
			s.handedOut++
			n++
		}
		s.waiting = slices.Delete(s.waiting, 0, n)
	}
}

// sendCommands sends m the commands of its ticks and, if it plays and is up to
// date, those that wait for one. It stops while the link is backed up.
func (r *Room) sendCommands(m *Member) {
	if !m.hasWorld {
		return
	}
	send := func(c *command) {
		if c.sent&m.bit() == 0 {
			c.sent |= m.bit()
			r.send(m, &c.Command)
		}
	}
	m.commandsTo = max(m.commandsTo, m.ack)
	for m.commandsTo < min(m.horizon, m.ack+wire.TickWindow) {
		commands := r.log.At(m.commandsTo + 1).commands
		if len(commands) > 0 && m.link.Backlog(wire.Commands) > commandBacklog {
			return
		}
		for _, c := range commands {
			send(c)
		}
		m.commandsTo++
	}
	for _, c := range r.pending {
		if m.seat == nil || m.commandsTo < m.horizon || m.link.Backlog(wire.Commands) > commandBacklog {
			return
		}
		send(c)
	}
}

func (r *Room) acknowledgeCommands(m *Member, ids []int64) {
	for _, id := range ids {
		i, found := slices.BinarySearchFunc(r.pending, id, func(c *command, id int64) int { return int(min(max(c.ID-id, -1), 1)) })
		if found {
			r.pending[i].have |= m.bit()
		}
	}
}

// applyCommands gives e's tick to the commands that every player who keeps up
// has, and to those that have waited long enough. It leaves their ids in r.ids.
func (r *Room) applyCommands(e *entry) {
	r.ids = r.ids[:0]
	if len(r.pending) == 0 {
		return
	}
	t := &e.tick
	var keepingUp uint64
	for _, m := range r.members {
		if !m.closed && m.hasWorld && m.bit()&t.Present != 0 && !m.seat.lagging {
			keepingUp |= m.bit()
		}
	}
	var counts [match.MaxSlots]int
	blocked, size := ^t.Present, 0 // a sender is present on its command's tick
	r.pending = slices.DeleteFunc(r.pending, func(c *command) bool {
		s := &r.seats[c.Slot]
		if keepingUp&^c.have != 0 && r.now < c.deadline || counts[c.Slot] == commandsPerTick || size+len(c.Data) > match.MaxCommandBytes {
			blocked |= s.bit()
		}
		if blocked&s.bit() != 0 {
			return false
		}
		counts[c.Slot]++
		size += len(c.Data)
		c.Tick = t.Number
		e.commands, r.ids = append(e.commands, c), append(r.ids, c.ID)
		t.Commands = append(t.Commands, match.Command{Slot: c.Slot, Data: c.Data})
		s.applied, s.handedOut, s.unapplied = s.applied+1, s.handedOut-1, s.unapplied-c.cost()
		r.stats.Commands++
		return true
	})
	for i := range r.seats {
		if s := &r.seats[i]; counts[i] > 0 {
			r.send(s.member, &wire.Applied{Count: s.applied})
		}
	}
}

// withdrawCommands discards the commands of a player who will not be back.
func (r *Room) withdrawCommands(s *seat) {
	r.pending = slices.DeleteFunc(r.pending, func(c *command) bool {
		if c.Slot != s.slot {
			return false
		}
		for _, m := range r.members {
			if c.sent&m.bit() != 0 {
				r.send(m, &wire.Withdraw{ID: c.ID})
			}
		}
		return true
	})
	s.commandQueue = commandQueue{pace: s.pace}
}
