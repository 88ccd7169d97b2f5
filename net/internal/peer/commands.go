package peer

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// ErrBudget refuses a command while too many of the player's wait for a tick.
var ErrBudget = errors.New("too many commands or messages are on their way; send this one again later")

// maxHeld bounds the bytes of the commands that wait for their tick's record.
const maxHeld = 512 << 20

// commands are the player's own until they are applied, and everyone's until
// their tick comes.
type commands struct {
	unapplied []wire.Submit
	cost      int
	applied   int64
	sent      int // how many of unapplied the room has, or will have

	// In a match that can move, an applied command's tick may yet be lost with its server.
	remembers bool
	recent    []appliedCommand

	held      map[int64]wire.Command
	heldBytes int
	have      wire.Have
}

type appliedCommand struct {
	wire.Submit
	at time.Duration
}

// commandMemory outlasts any pass that does not count a command.
const commandMemory = time.Minute

func (c *commands) forgetBefore(at time.Duration) {
	c.recent = slices.DeleteFunc(c.recent, func(a appliedCommand) bool { return a.at < at })
}

// recall takes back the commands after a count, which a rebuilt room has no ticks for.
func (c *commands) recall(applied int64) {
	for ; c.applied > applied && len(c.recent) > 0; c.applied-- {
		last := c.recent[len(c.recent)-1].Submit
		c.recent, c.unapplied = c.recent[:len(c.recent)-1], slices.Insert(c.unapplied, 0, last)
		c.cost += len(last.Data) + wire.CommandOverhead
	}
	c.sent = len(c.unapplied) // any of them may have reached one of the rooms
}

// Send queues a command of one of the local players. It is applied once, on the same tick everywhere,
// unless the player is gone for good before it has one.
func (p *Peer[W, I]) Send(player int, command []byte) error {
	c, cost := &p.commands, len(command)+wire.CommandOverhead
	switch {
	case p.config.Spectate:
		return errors.New("a spectator cannot send commands")
	case !p.joined || p.parting != staying || p.line.state == Closed || p.result != nil:
		return errOutside
	case p.checkPlayer(player) != nil:
		return p.checkPlayer(player)
	case len(command) > p.welcome.MaxCommand:
		return fmt.Errorf("a command of %d bytes is over the room's limit of %d", len(command), p.welcome.MaxCommand)
	case c.cost+cost > p.welcome.CommandBudget:
		return ErrBudget
	}
	c.unapplied, c.cost = append(c.unapplied, wire.Submit{Data: bytes.Clone(command), Player: player}), c.cost+cost
	return nil
}

// send keeps within the room's budget, which only recalled commands can exceed.
func (c *commands) send(l *line, budget int) {
	for ; c.sent < len(c.unapplied); c.sent++ {
		if c.cost > budget && costOf(c.unapplied[:c.sent+1]) > budget {
			break
		}
		l.send(&c.unapplied[c.sent])
	}
	if len(c.have.IDs) > 0 {
		for ids := range slices.Chunk(c.have.IDs, wire.MaxBatch) {
			l.send(&wire.Have{IDs: ids})
		}
		c.have.IDs = c.have.IDs[:0]
	}
}

func costOf(commands []wire.Submit) (cost int) {
	for _, command := range commands {
		cost += len(command.Data) + wire.CommandOverhead
	}
	return cost
}

// reconnect carries on from what the room has received. The room will hand out
// again whatever is needed.
func (c *commands) reconnect(w *wire.Welcome, now time.Duration) *wire.Error {
	c.dropAll()
	if err := c.setApplied(w.Applied, now); err != nil {
		return err
	}
	if w.Received-w.Applied > int64(c.sent) {
		return wire.Errorf(wire.Protocol, "the room has commands that were never sent")
	}
	c.sent = int(w.Received - w.Applied)
	return nil
}

func (c *commands) setApplied(count int64, now time.Duration) *wire.Error {
	n := count - c.applied
	if n < 0 || n > int64(c.sent) {
		return wire.Errorf(wire.Protocol, "%d commands applied, of %d that were sent", count, c.applied+int64(c.sent))
	}
	for _, command := range c.unapplied[:n] {
		c.cost -= len(command.Data) + wire.CommandOverhead
		if c.remembers {
			c.recent = append(c.recent, appliedCommand{command, now})
		}
	}
	c.unapplied, c.sent, c.applied = slices.Delete(c.unapplied, 0, int(n)), c.sent-int(n), count
	return nil
}

func (c *commands) keep(m *wire.Command, confirmed int64) *wire.Error {
	if m.Tick != 0 && m.Tick <= confirmed {
		return nil
	}
	c.drop(m.ID)
	c.heldBytes += len(m.Data) + wire.CommandOverhead
	if c.heldBytes > maxHeld {
		return wire.Errorf(wire.Limit, "over %d bytes of commands wait for their ticks", maxHeld)
	}
	if c.held == nil {
		c.held = map[int64]wire.Command{}
	}
	c.held[m.ID] = wire.Command{Slot: m.Slot, Data: bytes.Clone(m.Data), Profile: m.Profile}
	if m.Tick == 0 {
		c.have.IDs = append(c.have.IDs, m.ID)
	}
	return nil
}

func (c *commands) drop(id int64) {
	if command, ok := c.held[id]; ok {
		c.heldBytes -= len(command.Data) + wire.CommandOverhead
		delete(c.held, id)
	}
}

func (c *commands) dropAll() { c.held, c.heldBytes, c.have.IDs = nil, 0, nil }

func (c *commands) hasAll(ids []int64) bool {
	return !slices.ContainsFunc(ids, func(id int64) bool {
		_, ok := c.held[id]
		return !ok
	})
}

// take moves the commands of a tick to it, and the profiles that have travelled as such.
func (c *commands) take(t *match.Tick, ids []int64, slots int) error {
	for _, id := range ids {
		held := c.held[id]
		c.drop(id)
		if !held.Profile {
			t.Commands = append(t.Commands, match.Command{Slot: held.Slot, Data: held.Data})
			continue
		}
		if t.Profiles == nil {
			t.Profiles = make([]match.Profile, slots)
		}
		if held.Slot >= slots {
			return fmt.Errorf("a profile for slot %d of %d", held.Slot, slots)
		}
		r := pack.NewReader(held.Data)
		t.Profiles[held.Slot].Unpack(r)
		if err := r.End(); err != nil {
			return err
		}
	}
	return nil
}
