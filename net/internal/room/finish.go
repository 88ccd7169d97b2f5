package room

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// stragglers is how long the result waits for the last checksums and
	// repairs of players who are behind.
	stragglers = 10 * time.Second
	// linger is how long the result waits to be picked up.
	linger   = 10 * time.Second
	comeback = 2 * time.Second
)

// Stop ends the match at the newest confirmed tick. The clients get a result.
func (r *Room) Stop(now time.Duration, reason string) {
	if r.setTime(now); r.phase < closing {
		r.finish(wire.Stopped, r.confirmed(), reason)
	}
}

// Close ends the match and every connection at once.
func (r *Room) Close(now time.Duration, code wire.Code, reason string) {
	r.Stop(now, reason)
	if r.phase == closing {
		for _, q := range r.inquests {
			// The worlds are still compressed or on their way, but the sides are known.
			if !q.filing && !q.done && r.config.Hooks.Report != nil {
				r.config.Hooks.Report(q.report)
			}
		}
		r.end()
	}
	for _, m := range r.members {
		r.close(m, code, reason)
	}
	for i := range r.seats {
		r.seats[i].leaving = r.seats[i].taken
	}
}

// Done reports whether the match has ended and everyone has gone. A player who
// has only just lost its connection gets a moment to come back for the result.
func (r *Room) Done() bool {
	if r.phase != ended {
		return false
	}
	players, spectators := r.census()
	expected := r.findSeat(func(s *seat) bool { return s.taken && !s.leaving && s.since > 0 && r.now-s.lostAt < comeback })
	return players+spectators == 0 && expected == nil
}

// finish names the last tick of the match. What is learnt later of an earlier
// tick, that the game was over or in dispute, overrules it.
func (r *Room) finish(outcome wire.Outcome, last int64, reason string) {
	if r.phase == closing && r.result.Outcome == wire.Undecided {
		return
	}
	r.result.Outcome, r.result.Tick, r.result.Reason = outcome, last, reason
	if r.phase < closing {
		r.enter(closing)
	}
}

// conclude ends a closing match when nothing more can be learnt.
func (r *Room) conclude() {
	if r.phase != closing || r.settled < r.result.Tick || len(r.inquests) > 0 {
		return
	}
	for _, m := range r.members {
		if m.closed || m.seat == nil || m.seat.since == 0 || r.broken() {
			continue
		}
		patience := stragglers
		switch {
		case !m.active:
			patience = overdue // a game that stands still is not catching up
		case m.loading != nil || m.wantsSnapshot() && r.supply.fetching:
			patience = requestLimit
		}
		if (m.matched < r.result.Tick || m.diverged()) && r.now-r.phaseSince < patience {
			return
		}
	}
	r.end()
}

// broken reports whether the clients cannot be expected to reach the last tick.
func (r *Room) broken() bool {
	return r.result.Outcome == wire.Undecided || r.result.Outcome == wire.Crashed
}

func (r *Room) end() {
	// A replay must reach the tick that went wrong, whoever vouches for it.
	last := r.result.Tick
	if r.broken() {
		last = r.confirmed()
	}
	for tick := r.settled + 1; tick <= last; tick++ {
		r.record(r.log.At(tick))
	}
	if r.result.Agreed > r.result.Tick {
		r.result.Agreed, r.result.Checksum = 0, 0
	}
	for tick := r.log.First; tick <= r.result.Tick; tick++ {
		r.noteAgreed(r.log.At(tick))
	}
	r.enter(ended)
	r.inquests = nil
	if r.config.Hooks.Finished != nil {
		r.config.Hooks.Finished(r.result)
	}
}

// noteAgreed offers the result a checksum. Ticks come in order.
func (r *Room) noteAgreed(e *entry) {
	if e.agreed {
		r.result.Agreed, r.result.Checksum = e.tick.Number, e.checksum
	}
}

// sendResult gives m the result once it has everything that comes before it.
// Closing at once would discard what it has not read, so its goodbye is awaited.
func (r *Room) sendResult(m *Member) {
	if r.phase != ended || m.closed {
		return
	}
	waited := r.now - r.phaseSince - wire.At(m.delay).Duration(r.rate)
	behind := !r.broken() && (m.loading != nil || m.hasWorld && m.ack < r.result.Tick)
	if len(m.reportIDs) > 0 {
		behind, waited = true, waited-requestLimit
	}
	if !m.toldEnd && (!behind || waited > linger) {
		m.toldEnd, m.toldEndAt = true, r.now
		r.send(m, &r.result)
	}
	if m.toldEnd && r.now-m.toldEndAt > linger {
		r.close(m, wire.Gone, "the match is over")
	}
}
