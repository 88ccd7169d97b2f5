package room

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// A client that has been silent for a while gets a datagram only every
	// heartbeat: a full queue would slow the link's recovery.
	silence   = 150 * time.Millisecond
	heartbeat = 100 * time.Millisecond

	// A client that lacks more than longGap is in an outage, or just back. Its game
	// stands still until the gap is closed, so that gets most of a datagram.
	longGap = 500 * time.Millisecond
	borrow  = 5 * wire.Redundancy / 8 // bytes, from the fresh ticks

	maxRecords    = wire.MaxDatagram - wire.MaxDownHead - wire.Redundancy - borrow
	maxResend     = 16 * wire.Redundancy // bytes of a gap that datagrams fill
	streamBatch   = 16 << 10
	streamBacklog = 64 << 10
)

// downlink gets the log's ticks to one connection, over datagrams that may be lost.
//
// Its invariants:
//   - Nothing after horizon is sent, and ack <= horizon <= the log's newest tick.
//   - While it is flowing, every tick after ack is in the log, and is sent again and
//     again until it is acknowledged, or once on a stream.
//   - It sends at most one datagram a beat, and at least one a heartbeat or two beats.
//   - A tick that a player could have mispredicted is never withheld.
type downlink struct {
	link  wire.Link
	log   *tickLog
	time  *schedule
	delay int64 // ticks by which the client is kept behind
	buf   []byte
	codec wire.Codec

	flowing bool // the client has a world that the ticks after ack follow; else it needs a snapshot

	// What the client's datagrams have said.
	ready        bool // one has come, so it has the welcome
	active       bool
	patient      bool
	ack, missing int64
	seq          uint16
	seqAt        time.Duration // on the driver's clock, for the echo
	received     uint8
	heardAt      time.Duration
	movedAt      time.Duration // when it last got further, or had all that it may see

	// What it has been sent.
	outSeq           uint16
	sentAt           time.Duration
	sentBeat         int64
	sentTick         int64
	unanswered       bool
	dueBeat, dueTick int64 // of the last datagram that was sent or withheld
	horizon          int64 // the newest tick that it may see
	streamed         int64 // the ticks up to here went by stream
	suspect          int64 // the ticks up to here were sent into a silence
	resendAt         int64 // the next tick of its gap to repeat
}

func newDownlink(link wire.Link, log *tickLog, time *schedule, delay int64) downlink {
	return downlink{link: link, log: log, time: time, delay: delay, heardAt: time.awake, movedAt: time.awake}
}

// restart makes the ticks follow one that the client has.
func (d *downlink) restart(tick int64) {
	d.flowing, d.ack, d.missing, d.streamed, d.sentTick, d.dueTick = true, tick, tick, tick, tick, tick
	d.movedAt = d.time.awake
}

// look brings the horizon up to date, and returns it.
func (d *downlink) look() int64 {
	if d.delay == 0 {
		d.horizon = d.log.newest()
	}
	d.horizon = max(d.horizon, d.log.First)
	for d.horizon < d.log.newest() && d.shows(d.horizon+1) {
		d.horizon++
	}
	return d.horizon
}

// shows reports whether the delay has passed for a tick of the log.
func (d *downlink) shows(tick int64) bool {
	return d.delay == 0 || d.log.At(tick).beat+d.delay <= d.time.beat()
}

func (d *downlink) silent() bool {
	return d.time.awake-d.heardAt > max(silence, wire.At(3).Duration(d.time.rate))
}

// hear takes the head of a datagram that arrived at a time of the driver's clock.
func (d *downlink) hear(at time.Duration, up *wire.Up) {
	if d.silent() {
		d.suspect = d.sentTick // a round trip sooner than it can say what it has missed
	}
	d.heardAt = d.time.awake
	if d.ready && up.Seq == d.seq {
		return // a duplicate
	}
	d.received++
	if d.ready && !wire.Newer(up.Seq, d.seq) {
		return
	}
	d.ready, d.active, d.patient, d.seq, d.seqAt, d.unanswered = true, up.Active, up.Patient, up.Seq, at, true
	// An acknowledgement out of range counts from a snapshot whose load is yet to be reported.
	if d.flowing && up.Ack >= d.ack && up.Ack <= d.horizon {
		if up.Ack > d.ack || up.Ack == d.horizon {
			d.movedAt = d.time.awake
		}
		d.ack, d.missing = up.Ack, min(max(up.Missing, d.suspect), d.horizon)
	}
}

// ignoreUpTo passes over the datagrams that a client sent before it loaded a
// snapshot, which speak of another timeline.
func (d *downlink) ignoreUpTo(seq uint16) {
	if wire.Newer(seq, d.seq) {
		d.seq, d.seqAt = seq, d.time.now-time.Hour // too long ago to be echoed as a sample
	}
}

// due reports whether a datagram should go now. still says that no tick is coming.
func (d *downlink) due(still bool) bool {
	beat := d.time.beat()
	switch {
	case !d.ready || d.sentBeat == beat:
		return false
	case d.time.now-d.sentAt >= heartbeat && d.sentBeat < beat-1:
		return true
	case d.silent():
		return false
	case still && d.ack == d.log.newest():
		return d.unanswered // for the client's clock, which lives on echoes
	}
	// The tick of this beat may be a moment late. The beat's one datagram waits for it,
	// unless the last beat had none either.
	return d.horizon > d.dueTick || d.dueBeat < beat-1
}

// withhold leaves a datagram that is due to the next batch, if the client will not miss it.
func (d *downlink) withhold(watches bool) bool {
	s := d.time
	full := s.beat()-d.sentBeat >= wire.Batch(s.rate)
	if !d.patient || full || !d.flowing || d.missing > d.ack || s.speedAt >= d.sentAt {
		return false
	}
	size := 0
	for tick := d.horizon; tick > d.sentTick; tick-- {
		if !d.log.Has(tick) || !watches && !d.log.repeats(tick) {
			return false
		}
		if size += d.log.size(tick); size > maxRecords/3 {
			return false // the batch must still fit a datagram if the next beat brings twice as much
		}
	}
	d.dueBeat = s.beat()
	if !watches { // a spectator's ticks stay due, so that a full batch does not wait for a late one
		d.dueTick = d.horizon
	}
	return true
}

// send completes the head of a datagram, and sends it with the ticks that fit.
func (d *downlink) send(head wire.Down) {
	s, newest := d.time, d.horizon
	d.outSeq++
	head.Seq, head.Echo, head.Hold, head.Received = d.outSeq, d.seq, s.now-d.seqAt, d.received
	head.Position, head.Shift, head.Newest = s.position(), uint16(s.shift), newest
	head.Agreed = max(min(head.Agreed, newest), newest-1<<30)
	if s.speed != wire.NormalSpeed {
		head.Speed = s.speed
	}
	if d.delay > 0 {
		// Its schedule is the room's of some time ago.
		head.Position += wire.At(s.shift + newest - s.stride())
		head.Shift, head.Held = uint16(s.stride()-newest), newest == d.log.origin
	}
	var resendEnd int64
	if d.flowing {
		lacks, borrowed, silent := d.missing, 0, d.silent()
		if silent {
			lacks = newest
		}
		if lacks-max(d.ack, d.streamed) > s.ticks(longGap) {
			borrowed = borrow
		}
		head.Fresh = d.fresh(wire.Redundancy-borrowed, silent)
		head.Resend, resendEnd = d.fillGap(newest-int64(head.Fresh), wire.Redundancy+borrowed, silent)
	}
	d.buf = d.log.appendRecords(head.Append(d.buf[:0]), newest-int64(head.Fresh)+1, newest+1)
	d.buf = d.log.appendRecords(d.buf, head.Resend, resendEnd)
	d.link.Datagram(d.buf)
	d.sentAt, d.sentBeat, d.sentTick, d.unanswered = s.now, s.beat(), newest, false
	d.dueBeat, d.dueTick = d.sentBeat, d.sentTick
}

// fresh returns how many of the newest ticks go in a datagram: those that were
// never sent, and as many unacknowledged ones as the budget of bytes allows.
func (d *downlink) fresh(budget int, silent bool) int {
	if d.horizon-d.ack > wire.TickWindow {
		return 0 // the client would discard them
	}
	count, size := 0, 0
	for tick := d.horizon; tick > d.ack && count < 255; tick-- {
		limit := budget
		if tick > d.sentTick && !silent {
			limit = maxRecords
		} else if count < 3 {
			limit = 2 * wire.Redundancy // so that even a large tick survives two losses
		}
		size += d.log.size(tick)
		if size > limit {
			break
		}
		count++
	}
	return count
}

// fillGap deals with the ticks up to last that the client lacks and will not get
// as fresh ones. It streams a long gap. Of a short one it returns the next part,
// going round and round until the gap is closed: a datagram that is lost then
// costs a few ticks, where a stream would wait for a round trip.
func (d *downlink) fillGap(last int64, budget int, silent bool) (first, end int64) {
	oldest := max(d.ack, d.streamed) + 1
	if silent {
		// The first datagram to get through lets its game begin to catch up.
		return d.part(oldest, min(last, d.ack+wire.TickWindow), budget)
	}
	if last <= d.sentTick {
		last = min(last, d.missing) // the others were sent, and may be on their way
	}
	if last < oldest {
		return 0, 0
	}
	total, widest := 0, 0
	for tick := oldest; tick <= last && total <= maxResend; tick++ {
		total, widest = total+d.log.size(tick), max(widest, d.log.size(tick))
	}
	if total > maxResend || widest > wire.Redundancy || d.horizon-d.ack > wire.TickWindow {
		d.stream(oldest, min(last, d.ack+wire.TickWindow))
		return 0, 0
	}
	if d.resendAt < oldest || d.resendAt > last {
		return d.part(oldest, last, budget)
	}
	return d.part(d.resendAt, last, budget)
}

// part returns the ticks from first on that fit a budget of bytes, or zeros.
func (d *downlink) part(first, last int64, budget int) (_, end int64) {
	for end = first; end <= last && d.log.size(end) <= budget; end++ {
		budget -= d.log.size(end)
	}
	if end == first {
		return 0, 0
	}
	d.resendAt = end
	return first, end
}

func (d *downlink) stream(first, last int64) {
	for first <= last && d.link.Backlog(wire.Control) < streamBacklog {
		ticks := wire.Ticks{First: first}
		for ; first <= last && len(ticks.Records) < streamBatch; first++ {
			ticks.Records = append(ticks.Records, d.log.At(first).record...)
		}
		d.codec.Send(d.link, &ticks)
		d.streamed = first - 1
	}
}
