package room

import (
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// Datagram takes a datagram from m.
func (r *Room) Datagram(now time.Duration, m *Member, b []byte) {
	if m.closed {
		return
	}
	r.setTime(now)
	if !m.datagrams.AllowN(r.clock(), 1) {
		r.kick(m, wire.Limit, "datagrams came faster than the limit of %d a second", r.config.DatagramRate)
		return
	}
	var up wire.Up
	inputs, ok := up.Parse(b, m.ack)
	if !ok {
		r.kick(m, wire.Protocol, "bad datagram")
		return
	}
	if r.silent(m) {
		m.suspect = m.sentTick // a round trip sooner than it can say what it has missed
	}
	m.heardAt = r.now
	if up.Seq != m.seq || !m.ready {
		m.received++
	}
	if wire.Newer(up.Seq, m.seq) || !m.ready {
		m.ready, m.active, m.seq, m.seqAt, m.unanswered = true, up.Active, up.Seq, now, true
		// While a load is on its way to be reported, the client counts from its snapshot.
		if m.hasWorld && up.Ack >= m.ack && up.Ack <= m.horizon {
			m.ack, m.missing = up.Ack, min(max(up.Missing, m.suspect), m.horizon)
		}
	}
	if len(inputs) == 0 {
		return
	}
	r.takeInputs(m, inputs)

	// A tick that is overdue goes out at once, not on the next beat.
	if before := r.confirmed(); r.phase == playing && r.now < r.due && r.position() >= wire.At(before+1) {
		r.confirm()
		for _, other := range r.members {
			if r.confirmed() > before && other.seat != nil {
				r.sendTicks(other)
			}
		}
	}
}

// Message takes a message from one of m's lanes.
func (r *Room) Message(now time.Duration, m *Member, lane wire.Lane, b []byte) {
	if m.closed {
		return
	}
	r.setTime(now)
	message, err := r.codec.Decode(lane, b)
	if err == nil {
		err = r.take(m, message)
	}
	if err != nil {
		r.kick(m, err.Code, "%s", err.Reason)
	}
}

func (r *Room) take(m *Member, message wire.Message) *wire.Error {
	// A full chunk is one that the room asked for, and comes as fast as it can.
	if c, ok := message.(*wire.Chunk); (!ok || len(c.Data) < wire.MaxChunk) && !m.messages.AllowN(r.clock(), 1) {
		return wire.Errorf(wire.Limit, "messages came faster than the limit of %d a second", r.config.MessageRate)
	}
	switch message := message.(type) {
	case *wire.Checksums:
		return r.takeChecksums(m, message)
	case *wire.Submit:
		return r.submit(m, message.Data)
	case *wire.Have:
		r.acknowledgeCommands(m, message.IDs)
	case *wire.Pause:
		if m.seat == nil {
			return wire.Errorf(wire.Denied, "a spectator cannot pause")
		}
		r.setPause(m.seat, message.On)
	case *wire.Offer:
		return r.takeOffer(m, message)
	case *wire.Chunk:
		return r.takeChunk(m, message)
	case *wire.Loaded:
		m.reportIDs = slices.DeleteFunc(m.reportIDs, func(id int64) bool { return id == message.ID })
		r.loaded(m, message)
	case *wire.Goodbye:
		switch {
		case message.Fault != "":
			r.kick(m, wire.Failed, "the client failed: %s", message.Fault)
		case m.toldEnd:
			r.close(m, wire.Done, "")
		default:
			r.close(m, wire.Left, "")
		}
	default:
		return wire.Errorf(wire.Protocol, "a client cannot send %T", message)
	}
	return nil
}
