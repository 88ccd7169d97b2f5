package room

import (
	"bytes"
	"cmp"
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

	commandsPerTick = 3 // of one machine
	commandBacklog  = 128 << 10
	maxPending      = 64 // of one machine
)

// command is one that the room has received and not withdrawn.
type command struct {
	wire.Command
	from       *sender
	machine    int // its first slot
	deadline   time.Duration
	sent, have uint64 // by machine
}

func (c *command) cost() int { return len(c.Data) + wire.CommandOverhead }

func (c *command) transit() time.Duration { return time.Duration(len(c.Data)) * time.Second / slowLink }

// forgetSent is for a machine that has dropped the commands that it held.
func forgetSent(commands []*command, machine uint64) {
	for _, c := range commands {
		c.sent, c.have = c.sent&^machine, c.have&^machine
	}
}

// sender is one machine's commands that have no tick.
type sender struct {
	waiting            []*command // not yet handed out
	handedOut          int
	unapplied          int // bytes, as the budget counts them
	submitted, applied int64
	pace               *rate.Limiter
}

func newSender(c *Config) sender {
	return sender{pace: rate.NewLimiter(rate.Limit(c.CommandRate), c.MaxCommand+wire.CommandOverhead)}
}

// commandPool is the commands that have been handed out, and wait for a tick. A
// command travels ahead of its tick, so that a large one stalls nobody.
//
// Its invariants:
//   - pending is in the order of its ids, which is each sender's order.
//   - A command leaves it once: for a tick on which its sender is present, after
//     the sender's earlier ones, or because it is withdrawn.
type commandPool struct {
	pending []*command
	lastID  int64
	spread  time.Duration // when all of them will have crossed a slow link
}

// release hands out a sender's commands, at its rate.
func (p *commandPool) release(time *schedule, s *sender) {
	n := 0
	for _, c := range s.waiting {
		if s.handedOut == maxPending || !s.pace.AllowN(time.clock(), c.cost()) {
			break
		}
		// Commands that have their tick, or were withdrawn, hold up no later ones.
		latest := time.awake
		for _, earlier := range p.pending {
			latest += earlier.transit()
		}
		p.spread = min(max(p.spread, time.awake), latest) + c.transit()
		p.lastID++
		c.ID, c.deadline = p.lastID, p.spread+commandPatience
		p.pending = append(p.pending, c)
		s.handedOut++
		n++
	}
	s.waiting = slices.Delete(s.waiting, 0, n)
}

func (p *commandPool) acknowledge(machine uint64, ids []int64) {
	for _, id := range ids {
		if i, found := slices.BinarySearchFunc(p.pending, id, func(c *command, id int64) int { return cmp.Compare(c.ID, id) }); found {
			p.pending[i].have |= machine
		}
	}
}

// apply appends to dst the commands of a tick: those that all the awaited machines
// have, and those that have waited long enough.
func (p *commandPool) apply(dst []*command, now time.Duration, t *match.Tick, awaited uint64) []*command {
	var counts [match.MaxSlots]int
	blocked, size := uint64(0), 0
	p.pending = slices.DeleteFunc(p.pending, func(c *command) bool {
		early := t.Present>>c.Slot&1 == 0 || awaited&^c.have != 0 && now < c.deadline
		if early || counts[c.machine] == commandsPerTick || size+len(c.Data) > match.MaxCommandBytes {
			blocked |= 1 << c.machine
		}
		if blocked>>c.machine&1 != 0 {
			return false
		}
		counts[c.machine]++
		size += len(c.Data)
		c.Tick, dst = t.Number, append(dst, c)
		s := c.from
		s.applied, s.handedOut, s.unapplied = s.applied+1, s.handedOut-1, s.unapplied-c.cost()
		return true
	})
	return dst
}

// withdraw removes a sender's commands, and returns those that were handed out.
func (p *commandPool) withdraw(s *sender) (withdrawn []*command) {
	p.pending = slices.DeleteFunc(p.pending, func(c *command) bool {
		if c.from == s {
			withdrawn = append(withdrawn, c)
		}
		return c.from == s
	})
	*s = sender{pace: s.pace}
	return withdrawn
}

func (r *Room) submit(m *machine, player int, data []byte) *wire.Error {
	s := &m.sender
	switch {
	case m.watches:
		return wire.Errorf(wire.Denied, "a spectator cannot send commands")
	case player >= len(m.seats):
		return wire.Errorf(wire.Protocol, "there is no local player %d", player)
	case len(data) > r.config.MaxCommand:
		return wire.Errorf(wire.Limit, "a command of %d bytes is over the limit of %d", len(data), r.config.MaxCommand)
	case s.unapplied+len(data)+wire.CommandOverhead > r.config.CommandBudget:
		return wire.Errorf(wire.Limit, "the commands that wait for a tick are over the budget of %d bytes", r.config.CommandBudget)
	}
	c := &command{Command: wire.Command{Slot: m.seats[player].slot, Data: bytes.Clone(data)}, from: s, machine: m.slot()}
	s.waiting = append(s.waiting, c)
	s.unapplied += c.cost()
	s.submitted++
	return nil
}

// handOut releases the commands of the players who are in the match.
func (r *Room) handOut() {
	for _, m := range r.roster.machines {
		if r.underWay() && m.playedBy(r.log.newest()) && m.seats[0].state == wire.Playing {
			r.commands.release(&r.schedule, &m.sender)
		}
	}
}

// sendCommands sends the commands of a connection's ticks and, if it plays and is
// up to date, those that wait for one. It stops while the link is backed up.
func (r *Room) sendCommands(c *Conn) {
	d, bit := &c.down, c.machine.bit()
	if !d.flowing {
		return
	}
	send := func(command *command) {
		if command.sent&bit == 0 {
			command.sent |= bit
			c.send(&command.Command)
		}
	}
	c.commandsTo = max(c.commandsTo, d.ack)
	for c.commandsTo < min(d.horizon, d.ack+wire.TickWindow) {
		commands := r.log.At(c.commandsTo + 1).commands
		if len(commands) > 0 && c.link.Backlog(wire.Commands) > commandBacklog {
			return
		}
		for _, command := range commands {
			send(command)
		}
		c.commandsTo++
	}
	for _, command := range r.commands.pending {
		if c.machine.watches || c.commandsTo < d.horizon || c.link.Backlog(wire.Commands) > commandBacklog {
			return
		}
		send(command)
	}
}

// applyCommands gives a new tick its commands. They wait only for the players who keep up.
func (r *Room) applyCommands(e *entry) {
	if len(r.commands.pending) == 0 {
		return
	}
	var keepingUp, senders uint64
	for c := range r.roster.conns() {
		if m := c.machine; c.down.flowing && m.bit()&e.tick.Present != 0 && !m.seats[0].inputs.lagging {
			keepingUp |= m.bit()
		}
	}
	e.commands = r.commands.apply(e.commands, r.awake, &e.tick, keepingUp)
	r.stats.Commands += int64(len(e.commands))
	for _, c := range e.commands {
		senders |= 1 << c.machine
	}
	for c := range r.roster.conns() {
		if senders&c.machine.bit() != 0 {
			c.send(&wire.Applied{Count: c.machine.sender.applied})
		}
	}
}

// withdrawCommands discards the commands of a machine that will not be back.
func (r *Room) withdrawCommands(m *machine) {
	for _, command := range r.commands.withdraw(&m.sender) {
		for c := range r.roster.conns() {
			if command.sent&c.machine.bit() != 0 {
				c.send(&wire.Withdraw{ID: command.ID})
			}
		}
	}
}
