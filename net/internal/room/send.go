package room

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// A member that has been silent for a while gets a datagram only every
	// heartbeat: a full queue would slow the link's recovery.
	silence   = 150 * time.Millisecond
	heartbeat = 100 * time.Millisecond

	// A member that lacks more than longGap is in an outage, or just back. Its game
	// stands still until the gap is closed, so that gets most of a datagram.
	longGap = 500 * time.Millisecond
	borrow  = 5 * wire.Redundancy / 8 // bytes, from the fresh ticks

	maxRecords    = wire.MaxDatagram - wire.MaxDownHead - wire.Redundancy - borrow
	maxRepair     = 16 * wire.Redundancy // bytes of a gap that datagrams fill
	streamBatch   = 16 << 10
	streamBacklog = 64 << 10
	maxBacklog    = 1 << 20
)

// outgoing is what a member has been sent.
type outgoing struct {
	outSeq     uint16
	sentAt     time.Duration
	sentBeat   int64
	sentTick   int64
	unanswered bool

	horizon    int64 // the newest tick that it may see
	streamed   int64 // the ticks up to here went by stream
	suspect    int64 // the ticks up to here were sent into a silence
	repairAt   int64 // the next tick of its gap to repeat
	commandsTo int64 // the commands of the ticks up to here were sent
}

// horizon returns the newest tick that m may see.
func (r *Room) horizon(m *Member) int64 {
	if m.delay == 0 {
		m.horizon = r.confirmed()
	}
	m.horizon = max(m.horizon, r.log.First)
	for m.horizon < r.confirmed() && r.log.At(m.horizon+1).beat+m.delay <= r.beat() {
		m.horizon++
	}
	return m.horizon
}

func (r *Room) silent(m *Member) bool {
	return r.now-m.heardAt > max(silence, wire.At(3).Duration(r.rate))
}

// serve sends m what is due on this beat.
func (r *Room) serve(m *Member) {
	if m.closed || !m.ready {
		return
	}
	if m.link.Backlog(wire.Control) > maxBacklog {
		r.kick(m, wire.Limit, "the client has not read %d bytes", m.link.Backlog(wire.Control))
		return
	}
	m.outbox.Feed(&r.codec, m.link)
	r.sendTicks(m)
	r.sendResult(m)
}

// sendTicks sends m at most one datagram a beat. It saves it for up to a beat
// if the tick that is due has not been confirmed yet.
func (r *Room) sendTicks(m *Member) {
	if m.closed || !m.ready {
		return
	}
	if m.hasWorld && m.ack < r.log.First {
		m.hasWorld, m.wantsSince = false, r.now
	}
	newest, beat := r.horizon(m), r.beat()
	r.sendCommands(m)
	silent := r.silent(m)
	idle := (r.held() || r.phase > playing) && newest == r.confirmed() && m.ack == newest
	switch {
	case m.sentBeat == beat:
		return
	case r.now-m.sentAt >= heartbeat && m.sentBeat < beat-1:
	case silent, idle && !m.unanswered, !idle && newest == m.sentTick && m.sentBeat == beat-1:
		return
	}
	m.outSeq++
	down := wire.Down{
		Seq: m.outSeq, Held: r.held(), Echo: m.seq, Hold: r.now - m.seqAt, Received: m.received,
		Position: r.position(), Shift: uint16(r.shift),
		Newest: newest, InputAck: newest, Agreed: max(min(r.releasable(m), newest), newest-1<<30),
	}
	if m.delay > 0 {
		// Its schedule is the room's of some time ago.
		down.Position += wire.At(r.shift + newest - beat)
		down.Shift, down.Held = uint16(beat-newest), newest == 0
	}
	if s := m.seat; s != nil {
		down.InputAck = s.acknowledge(newest)
		down.InputGap = s.newest > down.InputAck
	}
	var repairEnd int64
	if m.hasWorld {
		lacks, borrowed := m.missing, 0
		if silent {
			lacks = newest
		}
		if lacks-max(m.ack, m.streamed) > r.ticks(longGap) {
			borrowed = borrow
		}
		down.Fresh = r.fresh(m, wire.Redundancy-borrowed, silent)
		down.Repair, repairEnd = r.repair(m, newest-int64(down.Fresh), wire.Redundancy+borrowed, silent)
	}
	r.buf = r.appendRecords(down.Append(r.buf[:0]), newest-int64(down.Fresh)+1, newest+1)
	r.buf = r.appendRecords(r.buf, down.Repair, repairEnd)
	m.link.Datagram(r.buf)
	m.sentAt, m.sentBeat, m.sentTick, m.unanswered = r.now, beat, newest, false
}

func (r *Room) appendRecords(dst []byte, first, end int64) []byte {
	for tick := first; tick < end; tick++ {
		dst = append(dst, r.log.At(tick).record...)
	}
	return dst
}

// fresh returns how many of the newest ticks go in m's datagram: those that it
// was never sent, and as many unacknowledged ones as the budget of bytes allows.
func (r *Room) fresh(m *Member, budget int, silent bool) int {
	if m.horizon-m.ack > wire.TickWindow {
		return 0
	}
	count, size := 0, 0
	for tick := m.horizon; tick > m.ack && count < 255; tick-- {
		limit := budget
		if tick > m.sentTick && !silent {
			limit = maxRecords
		} else if count < 3 {
			limit = 2 * wire.Redundancy
		}
		if size += len(r.log.At(tick).record); size > limit {
			break
		}
		count++
	}
	return count
}

// repair deals with the ticks up to last that m lacks and will not get as
// fresh ones. It streams a long gap. Of a short one it returns the next part,
// going round and round until the gap is closed: a datagram that is lost then
// costs a few ticks, where a stream would wait for a round trip.
func (r *Room) repair(m *Member, last int64, budget int, silent bool) (first, end int64) {
	oldest := max(m.ack, m.streamed) + 1
	if silent {
		// The first datagram to get through lets its game begin to catch up.
		return r.part(m, oldest, min(last, m.ack+wire.TickWindow), budget)
	}
	if last <= m.sentTick {
		last = min(last, m.missing)
	}
	if last < oldest {
		return 0, 0
	}
	total, widest := 0, 0
	for tick := oldest; tick <= last && total <= maxRepair; tick++ {
		n := len(r.log.At(tick).record)
		total, widest = total+n, max(widest, n)
	}
	if total > maxRepair || widest > wire.Redundancy || m.horizon-m.ack > wire.TickWindow {
		r.stream(m, oldest, min(last, m.ack+wire.TickWindow))
		return 0, 0
	}
	if first = m.repairAt; first < oldest || first > last {
		first = oldest
	}
	return r.part(m, first, last, budget)
}

// part returns the ticks from first on that fit a budget of bytes, or zeros.
func (r *Room) part(m *Member, first, last int64, budget int) (_, end int64) {
	for end = first; end <= last; end++ {
		if budget -= len(r.log.At(end).record); budget < 0 {
			break
		}
	}
	if end == first {
		return 0, 0
	}
	m.repairAt = end
	return first, end
}

func (r *Room) stream(m *Member, first, last int64) {
	for first <= last && m.link.Backlog(wire.Control) < streamBacklog {
		ticks := wire.Ticks{First: first}
		for ; first <= last && len(ticks.Records) < streamBatch; first++ {
			ticks.Records = append(ticks.Records, r.log.At(first).record...)
		}
		r.send(m, &ticks)
		m.streamed = first - 1
	}
}
