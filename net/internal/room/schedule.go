package room

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// standstill is how late the driver may be before the room takes it for a stop of
// its own. Inputs that waited in a socket meanwhile are not late, and their
// senders were not silent.
const standstill = 100 * time.Millisecond

// schedule says when ticks are due. Beats divide the driver's clock evenly, one for
// each tick at the normal speed. Strides count the ticks that would have passed at the
// real one, and tick n is due on stride n+shift.
type schedule struct {
	rate  int
	epoch time.Duration // whole seconds, which keeps Positions small
	now   time.Duration
	due   time.Duration
	shift int64

	speed   wire.Speed
	speedAt time.Duration // when it last changed
	covered wire.Position // up to then

	// awake is the room's age without its standstills. Every wait is measured by it.
	awake time.Duration
}

func newSchedule(rate int, now time.Duration) schedule {
	s := schedule{rate: rate, epoch: now.Truncate(time.Second), now: now}
	s.speed, s.speedAt = wire.NormalSpeed, s.epoch
	s.nextBeat()
	return s
}

func (s *schedule) setTime(now time.Duration) {
	if now <= s.now {
		return
	}
	s.awake += min(now, max(s.now, s.due)+standstill) - s.now
	s.now = now
	if late := s.now - s.due; late > standstill {
		if lost := wire.Span(late, s.rate); lost >= wire.Tick {
			s.shift += s.speed.Of(lost).Floor()
			s.due = s.timeOf(s.beat())
		}
	}
}

func (s *schedule) beat() int64 { return wire.Span(s.now-s.epoch, s.rate).Floor() }

func (s *schedule) timeOf(beat int64) time.Duration { return s.epoch + wire.At(beat).Duration(s.rate) }

func (s *schedule) nextBeat() { s.due = s.timeOf(s.beat() + 1) }

func (s *schedule) distance() wire.Position {
	return s.covered + s.speed.Of(wire.Span(s.now-s.speedAt, s.rate))
}

func (s *schedule) stride() int64 { return s.distance().Floor() }

func (s *schedule) position() wire.Position { return s.distance() - wire.At(s.shift) }

func (s *schedule) changeSpeed(speed wire.Speed) {
	s.covered, s.speedAt, s.speed = s.distance(), s.now, speed
}

// holdAt puts the schedule off so that no tick after this one is due.
func (s *schedule) holdAt(tick int64) { s.shift = max(s.shift, s.stride()-tick) }

// ticks converts a duration, rounding up.
func (s *schedule) ticks(d time.Duration) int64 { return wire.Span(d, s.rate).Ceil() }

// paced is ticks at the present speed.
func (s *schedule) paced(d time.Duration) int64 { return s.speed.Of(wire.Span(d, s.rate)).Ceil() }

// clock returns now as the rate limiters want it.
func (s *schedule) clock() time.Time { return time.Unix(0, int64(s.now)) }
