package peer

import (
	"math"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// Datagram takes a datagram of the current link.
func (p *Peer[W, I]) Datagram(now time.Duration, b []byte) {
	if p.setTime(now); p.state != Connected {
		return
	}
	p.heardAt = p.now
	p.stats.ReceivedBytes += int64(len(b))
	s := &p.stream
	var down wire.Down
	records, ok := down.Parse(b, s.newest)
	if ok {
		records, ok = s.store(down.Newest-int64(down.Fresh)+1, down.Fresh, records)
	}
	if ok && down.Repair > 0 {
		records, ok = s.store(down.Repair, wire.MaxDatagram, records)
	}
	if !ok || len(records) > 0 {
		p.refuse(wire.Errorf(wire.Protocol, "bad datagram"))
		return
	}
	if p.sync.take(now, &down) {
		s.newest = max(s.newest, down.Newest)
		p.uplink.acked, p.uplink.gap = down.InputAck, down.InputGap
		p.checksums.released = down.Agreed
	}
	p.refuse(p.confirm())
}

// Message takes a message from a lane of the current link.
func (p *Peer[W, I]) Message(now time.Duration, lane wire.Lane, b []byte) {
	if p.setTime(now); p.link == nil {
		return
	}
	p.heardAt = p.now
	p.stats.ReceivedBytes += int64(4 + len(b))
	message, err := p.codec.Decode(lane, b)
	if w, ok := message.(*wire.Welcome); ok {
		err = p.takeWelcome(w)
	} else if err == nil && p.state == Connected {
		err = p.take(message)
	}
	if err == nil && p.state == Connected {
		err = p.confirm()
	}
	p.refuse(err)
}

func (p *Peer[W, I]) refuse(err *wire.Error) {
	if err != nil {
		p.close(wire.Protocol, wire.Errorf(err.Code, "from the server: %s", err.Reason))
	}
}

func (p *Peer[W, I]) take(message wire.Message) *wire.Error {
	switch m := message.(type) {
	case *wire.Ticks:
		if _, ok := p.stream.store(m.First, math.MaxInt32, m.Records); !ok {
			return wire.Errorf(wire.Protocol, "bad records")
		}
	case *wire.Command:
		return p.commands.keep(m, p.stream.tick.Number)
	case *wire.Withdraw:
		p.commands.drop(m.ID)
	case *wire.Reset:
		p.commands.dropAll()
	case *wire.Applied:
		return p.commands.setApplied(m.Count)
	case *wire.Request:
		return p.answer(m)
	case *wire.Offer:
		return p.takeOffer(m)
	case *wire.Chunk:
		return p.takeChunk(m)
	case *wire.Desync:
		p.stats.Desyncs++
		for _, slot := range m.Slots {
			p.tell(Desynced, m.Tick, slot)
			p.checksums.lost = p.checksums.lost || slot == p.welcome.Slot
		}
	case *wire.Result:
		p.result = m
		p.Leave(p.now)
	default:
		return wire.Errorf(wire.Protocol, "a server cannot send %T", message)
	}
	return nil
}
