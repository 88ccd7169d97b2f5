package peer

import (
	"math"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// Datagram takes a datagram of the current link, with the time of its arrival.
func (p *Peer[W, I]) Datagram(now time.Duration, b []byte) {
	l := &p.line
	l.setTime(now)
	if l.state != Connected {
		return
	}
	l.heard(len(b))
	s := &p.stream
	var down wire.Down
	records, ok := down.Parse(b, s.newest)
	if down.Match != p.uplink.match {
		return // it is of the match before, or of a rematch whose welcome is on its way
	}
	if ok {
		records, ok = s.store(down.Newest-int64(down.Fresh)+1, down.Fresh, records)
	}
	if ok && down.Resend > 0 {
		records, ok = s.store(down.Resend, wire.MaxDatagram, records)
	}
	if !ok || len(records) > 0 {
		p.refuse(wire.Errorf(wire.Protocol, "bad datagram"))
		return
	}
	echo := p.sync.echo
	if p.sync.take(now, &down) {
		if p.sync.echo != echo {
			l.answered()
		}
		s.newest = max(s.newest, down.Newest)
		p.uplink.acked, p.uplink.gap = down.InputAck, down.InputGap
		p.checksums.released = down.Agreed
	}
	p.refuse(p.confirm())
}

// Message takes a message from a lane of the current link.
func (p *Peer[W, I]) Message(now time.Duration, lane wire.Lane, b []byte) {
	l := &p.line
	l.setTime(now)
	if l.link == nil {
		return
	}
	message, err := l.codec.Decode(lane, b)
	if m, ok := message.(*wire.Muster); ok && l.state == Connecting {
		p.takeMuster(m) // that is no word of the match, so the client's patience runs on
		return
	}
	l.heard(4 + len(b))
	l.answered() // a stream does not flow for long without acknowledgements
	if w, ok := message.(*wire.Welcome); ok {
		err = p.takeWelcome(w)
	} else if fence, ok := message.(*wire.Fence); ok {
		p.fences[lane] = fence.Match
	} else if err == nil && l.state == Connected && (lane == wire.Control || p.fences[lane] == p.welcome.Match) {
		err = p.take(message)
	}
	if err == nil && l.state == Connected {
		err = p.confirm()
	}
	p.refuse(err)
}

// confirm turns the records that have come into ticks.
func (p *Peer[W, I]) confirm() *wire.Error {
	s := &p.stream
	first := s.tick.Number + 1
	err := s.confirm(&p.commands, wire.Span(maxBacklog, p.game.TickRate).Ceil())
	p.pacer.newcomer = !p.present(&s.tick) && !p.config.Spectate && s.newest > p.welcome.First
	if s.tick.Number >= first {
		p.pacer.noteLead(p.line.now, first)
	}
	if p.talking() {
		p.takeUpPass()
	}
	return err
}

func (p *Peer[W, I]) refuse(err *wire.Error) {
	if err != nil {
		p.fail(wire.Protocol, wire.Errorf(err.Code, "from the server: %s", err.Reason))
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
		return p.commands.setApplied(m.Count, p.line.awake)
	case *wire.Charter:
		p.takeCharter(m)
	case *wire.Pass:
		p.takePass(m)
		p.steer()
	case *wire.Request:
		return p.answer(m)
	case *wire.Offer:
		return p.takeOffer(m)
	case *wire.Chunk:
		return p.takeChunk(m)
	case *wire.Desync:
		p.stats.Desyncs++
		for _, slot := range m.Slots {
			p.news.tell(Desynced, m.Tick, slot)
			// On a tick that this client has not computed, the slot was another's.
			p.checksums.lost = p.checksums.lost || slot == p.welcome.Slot && m.Tick > p.loadedAt && m.Tick <= p.stats.Verified
		}
	case *wire.Result:
		p.takeResult(m)
	case *wire.Roster:
		return p.takeRoster(m)
	case *wire.Seated:
		return p.takeSeated(m)
	case *wire.Start:
		return p.takeStart(m)
	case *wire.Settings:
		p.welcome.Edition, p.welcome.Setup.Settings = m.Edition, m.Data
	case *wire.Answer:
		p.takeAnswer(m)
	case *wire.Said:
		p.news.message(p.stream.tick.Number, m)
	case *wire.Fetching:
		if t := &p.transfers; t.progress.Stage != Downloading { // the lanes keep no order between them
			t.progress = Progress{Fetching, int64(m.Done), int64(m.Size)}
		}
	case *wire.Contacts:
		p.hints.introduce(m.List)
	case *wire.Unknown:
	default:
		return wire.Errorf(wire.Protocol, "a server cannot send %T", message)
	}
	return nil
}
