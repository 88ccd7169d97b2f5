package peer

import (
	"cmp"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	syncSamples = 4 // before the estimate is used
	// A run of outliers this long is a new route, not noise or a queue that drains.
	outlierCount = 5
	outlierTime  = 120 * time.Millisecond

	lossWindow = 128

	whole    = 1 << 20 // the unit of ratios
	maxDrift = whole / 10
)

// clockSync answers one question: where will the room's schedule stand when a
// datagram that is sent now arrives? Each echo gives a sample of just that, so
// nothing is assumed about the symmetry of the link.
type clockSync struct {
	rate  int
	speed wire.Speed

	seq  uint16 // of the newest datagram sent
	sent [256]time.Duration

	started  bool
	heardAt  time.Duration
	downSeq  uint16
	seen     uint64 // bit n is the datagram n before downSeq
	echo     uint16
	received uint8
	held     bool
	shift    uint16
	shifted  wire.Position // since the first datagram

	samples   int64
	at        time.Duration // when the datagram of the newest sample was sent
	arrival   wire.Position // where it arrived, smoothed, as if nothing had been shifted
	drift     int64         // how much faster the room's clock runs
	deviation wire.Position

	outliers     int
	outlierSince time.Duration

	roundTrip, jitter time.Duration
	lossUp, lossDown  int64
}

func (s *clockSync) synced() bool { return s.samples >= syncSamples }

func (s *clockSync) loss() float64 { return float64(max(s.lossUp, 0)+s.lossDown) / (2 * whole) }

// nextSeq numbers a datagram that is sent now.
func (s *clockSync) nextSeq(now time.Duration) uint16 {
	s.seq++
	s.sent[s.seq%256] = now
	return s.seq
}

// ticks converts a duration at the match's present speed.
func (s *clockSync) ticks(d time.Duration) wire.Position { return s.speed.Of(wire.Span(d, s.rate)) }

// span is ticks for a duration of the local clock, which may drift.
func (s *clockSync) span(d time.Duration) wire.Position {
	p := s.ticks(d)
	return p + p/whole*wire.Position(s.drift)
}

// arrivalOf returns where the schedule will stand when a datagram sent now arrives.
func (s *clockSync) arrivalOf(now time.Duration) wire.Position {
	return s.arrival + s.span(now-s.at) - s.shifted
}

// take learns from a datagram, and reports whether it is the newest.
func (s *clockSync) take(now time.Duration, d *wire.Down) bool {
	if !s.started {
		s.started, s.downSeq, s.echo, s.received, s.shift = true, d.Seq-1, d.Echo-1, d.Received-1, d.Shift
	}
	s.heardAt = max(s.heardAt, now)
	if !wire.Newer(d.Seq, s.downSeq) {
		// It was counted as lost when a later one overtook it.
		if bit := uint64(1) << (s.downSeq - d.Seq); s.seen&bit != bit {
			s.seen, s.lossDown = s.seen|bit, max(s.lossDown-whole/lossWindow, 0)
		}
		return false
	}
	s.seen = s.seen<<(d.Seq-s.downSeq) | 1
	s.lossDown = smoothLoss(s.lossDown, int64(d.Seq-s.downSeq), 1)
	s.shifted += wire.At(int64(int16(d.Shift - s.shift)))
	s.downSeq, s.shift, s.held = d.Seq, d.Shift, d.Held
	if speed := cmp.Or(d.Speed, wire.NormalSpeed); speed != s.speed {
		// What was sent a round trip ago arrived just as it changed.
		changed := now - s.roundTrip
		s.arrival, s.at = s.arrival+s.span(changed-s.at), changed
		s.speed = speed
	}
	if !wire.Newer(d.Echo, s.echo) {
		return true
	}
	s.lossUp = smoothLoss(s.lossUp, int64(d.Echo-s.echo), int64(d.Received-s.received))
	s.echo, s.received = d.Echo, d.Received
	if d.Hold >= 0 && s.seq-d.Echo < uint16(len(s.sent)) {
		sentAt := s.sent[d.Echo%256]
		s.sample(sentAt, d.Position+s.shifted-s.ticks(d.Hold), max(now-sentAt-d.Hold, 0))
	}
	return true
}

// smoothLoss averages over about lossWindow datagrams. An outage is not loss: more
// redundancy would not have helped, so it counts as a short burst.
func smoothLoss(loss, sent, received int64) int64 {
	lost := min(max(sent-received, -4), 4)
	return loss + (lost*whole-loss*min(sent, 5))/lossWindow
}

// sample feeds an alpha-beta filter, whose gains fall as samples gather.
func (s *clockSync) sample(at time.Duration, arrival wire.Position, roundTrip time.Duration) {
	expected := s.arrival + s.span(at-s.at)
	miss := arrival - expected
	if s.synced() && abs(miss) > wire.Tick+5*s.deviation {
		s.outliers++
		if s.outliers == 1 {
			s.outlierSince = at
		}
		if s.outliers < outlierCount || at-s.outlierSince < outlierTime {
			s.deviation += wire.Tick / 64 // in case the link has only become noisier
			return
		}
		s.samples = syncSamples
		expected, miss, s.roundTrip = arrival, 0, roundTrip
	}
	if s.samples == 0 {
		expected, miss, s.roundTrip = arrival, 0, roundTrip
	}
	s.outliers = 0
	s.samples++
	gain := min(s.samples, 16)
	if elapsed := s.ticks(at - s.at); gain > syncSamples {
		// Per tick of at least one, so that rare samples do not overshoot.
		s.drift += int64(miss) * whole / int64(max(elapsed, wire.Tick)) / 1024
		s.drift = min(max(s.drift, -maxDrift), maxDrift)
	}
	s.at, s.arrival = at, expected+miss/wire.Position(gain)
	s.deviation += (abs(miss) - s.deviation) / wire.Position(gain)
	s.jitter += (abs(roundTrip-s.roundTrip) - s.jitter) / time.Duration(gain)
	s.roundTrip += (roundTrip - s.roundTrip) / time.Duration(gain)
}

func abs[T ~int64](v T) T { return max(v, -v) }
