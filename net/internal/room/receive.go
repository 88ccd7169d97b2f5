package room

import (
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// Datagram takes a datagram from a connection.
func (r *Room) Datagram(now time.Duration, c *Conn, b []byte) {
	if !c.open() {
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
	m.heardAt = r.awake
	c.down.hear(now, &up)
	if len(inputs) == 0 {
		return nil
	}
	if m.watches {
		return wire.Errorf(wire.Denied, "a spectator cannot send input")
	}
	before := r.log.newest()
	if err := m.seats[0].inputs.take(inputs, before, r.position()-wire.At(int64(r.config.Tolerance))/2); err != nil {
		return err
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
		err = r.takeMessage(c, message)
	}
	if err != nil {
		r.kick(c, err.Code, "%s", err.Reason)
	}
}

func (r *Room) takeMessage(c *Conn, message wire.Message) *wire.Error {
	// A full chunk is one that the room asked for, and comes as fast as it can.
	if chunk, ok := message.(*wire.Chunk); (!ok || len(chunk.Data) < wire.MaxChunk) && !c.messages.AllowN(r.clock(), 1) {
		return wire.Errorf(wire.Limit, "messages came faster than the limit of %d a second", r.config.MessageRate)
	}
	switch message := message.(type) {
	case *wire.Checksums:
		return r.takeChecksums(c, message)
	case *wire.Submit:
		return r.submit(c.machine, message.Data)
	case *wire.Have:
		r.commands.acknowledge(c.machine.bit(), message.IDs)
	case *wire.Pause:
		return r.takePause(c, message)
	case *wire.Offer:
		return c.requests.takeOffer(r.awake, message, r.config.MaxSnapshot)
	case *wire.Chunk:
		return c.requests.takeChunk(r.awake, message)
	case *wire.Loaded:
		c.reportIDs = slices.DeleteFunc(c.reportIDs, func(id int64) bool { return id == message.ID })
		r.loaded(c, message)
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
		return wire.Errorf(wire.Protocol, "a client cannot send %T", message)
	}
	return nil
}
