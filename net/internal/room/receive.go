package room

import (
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// Datagram takes a datagram from a connection.
func (r *Room) Datagram(now time.Duration, c *Conn, b []byte) {
	if !c.open() || r.muster != nil {
		return
	}
	r.setTime(now)
	if err := r.takeDatagram(now, c, b); err != nil {
		r.kick(c, err.Code, "%s", err.Reason)
	}
}

func (r *Room) takeDatagram(now time.Duration, c *Conn, b []byte) *wire.Error {
	if !c.datagrams.AllowN(r.clock(), 1) {
		return wire.Errorf(wire.Limit, "datagrams came faster than the limit of %d a second", r.config.DatagramRate)
	}
	var up wire.Up
	inputs, ok := up.Parse(b, c.down.ack)
	if !ok {
		return wire.Errorf(wire.Protocol, "bad datagram")
	}
	m := c.machine
	if up.Match != wire.MatchBits(r.match) {
		return nil // the first input for a tick stands, so one of the last match must not
	}
	m.heardAt = r.awake
	c.down.hear(now, &up)
	if len(inputs) == 0 {
		return nil
	}
	if m.watches {
		return wire.Errorf(wire.Denied, "a spectator cannot send input")
	}
	before := r.log.newest()
	for i, s := range m.seats {
		run := inputs
		if i < len(m.seats)-1 {
			if run, inputs, ok = wire.CutRun(inputs); !ok {
				return wire.Errorf(wire.Protocol, "bad inputs in a datagram")
			}
		}
		if err := s.inputs.take(run, before, r.position()-wire.At(int64(r.config.Tolerance))/2); err != nil {
			return err
		}
	}

	// A tick that is overdue goes out at once, not on the next beat.
	if r.now < r.due && r.position() >= wire.At(before+1) {
		r.confirm()
		for other := range r.roster.conns() {
			if r.log.newest() > before && !other.machine.watches {
				r.sendTicks(other)
			}
		}
	}
	return nil
}

// Message takes a message from one of a connection's lanes.
func (r *Room) Message(now time.Duration, c *Conn, lane wire.Lane, b []byte) {
	if !c.open() {
		return
	}
	r.setTime(now)
	message, err := c.codec.Decode(lane, b)
	if err == nil {
		err = r.takeMessage(c, lane, message)
	}
	if err != nil {
		r.kick(c, err.Code, "%s", err.Reason)
	}
}

func (r *Room) takeMessage(c *Conn, lane wire.Lane, message wire.Message) *wire.Error {
	// A full chunk is one that the room asked for, and comes as fast as it can.
	if chunk, ok := message.(*wire.Chunk); (!ok || len(chunk.Data) < wire.MaxChunk) && !c.messages.AllowN(r.clock(), 1) {
		return wire.Errorf(wire.Limit, "messages came faster than the limit of %d a second", r.config.MessageRate)
	}
	if r.muster != nil {
		return r.hearMember(c, message)
	}
	m := c.machine
	switch message := message.(type) {
	case *wire.Ask:
		r.takeAsk(c, message)
	case *wire.Prepared:
		m.prepared = *message
	case *wire.Ping:
		if (m.ping == 0 || r.awake-m.pingAt >= time.Second/2) && m.ping != message.Milliseconds && !m.watches {
			m.ping, m.pingAt = message.Milliseconds, r.awake
			r.roster.edition++
		}
	case *wire.Fence:
		c.fences[lane] = message.Match
	case *wire.Goodbye:
		switch {
		case message.Fault != "":
			r.kick(c, wire.Failed, "the client failed: %s", message.Fault)
		case c.toldEnd:
			r.close(c, wire.Done, "")
		default:
			r.close(c, wire.Left, "")
		}
	case *wire.Unknown:
	default:
		if c.fences[lane] == r.match {
			return r.takeMatchMessage(c, message)
		}
	}
	return nil
}

// takeMatchMessage takes one that would mean something else in another match.
func (r *Room) takeMatchMessage(c *Conn, message wire.Message) *wire.Error {
	switch message := message.(type) {
	case *wire.Checksums:
		return r.takeChecksums(c, message)
	case *wire.Submit:
		return r.submit(c.machine, message.Player, message.Data)
	case *wire.Holds:
		c.machine.charter = max(c.machine.charter, min(message.Edition, c.charter))
	case *wire.Have:
		r.commands.acknowledge(c.machine.bit(), message.IDs)
	case *wire.Pause:
		return r.takePause(c.machine, message.On)
	case *wire.Offer:
		return c.requests.takeOffer(r.awake, message)
	case *wire.Chunk:
		return c.requests.takeChunk(r.awake, message)
	case *wire.Loaded:
		c.reportIDs = slices.DeleteFunc(c.reportIDs, func(id int64) bool { return id == message.ID })
		r.loaded(c, message)
	default:
		return wire.Errorf(wire.Protocol, "a client cannot send %T", message)
	}
	return nil
}
