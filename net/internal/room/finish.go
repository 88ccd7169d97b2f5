package room

import (
	"cmp"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// stragglers is how long the result waits for the next checksum of a player who is behind.
	stragglers = 10 * time.Second
	// settleLimit bounds the settling, and each client's way to the last tick after it.
	settleLimit = 2 * time.Minute
	// linger is how long the result waits to be picked up.
	linger = 10 * time.Second
)

// Stop ends the match at the newest confirmed tick. The clients get a result, and cannot stay after it.
func (r *Room) Stop(now time.Duration, reason string) {
	r.setTime(now)
	if r.muster != nil || r.term.moved {
		r.stepDown()
		return
	}
	r.Drain(cmp.Or(reason, "the room was stopped"))
	r.stopped = true
	if r.phase < wire.Settling {
		// No tick will tell of those who have just gone, but the result must.
		for _, slot := range wire.Slots(r.roster.departed) {
			r.roster.cast[slot].Left = r.log.newest()
		}
		r.finish(wire.Stopped, r.log.newest(), reason)
	}
}

// Close ends the match and every connection at once.
func (r *Room) Close(now time.Duration, code wire.Code, reason string) {
	r.Stop(now, reason)
	if r.term.moved {
		return
	}
	if r.phase == wire.Settling {
		r.end()
	}
	for _, m := range r.roster.machines {
		if m.conn != nil {
			r.close(m.conn, code, reason)
		}
		r.quit(m, reason)
	}
}

// Done reports whether the match has ended and nobody can come for the result any more,
// or it has moved, or all have left its muster.
func (r *Room) Done() bool {
	if r.muster != nil {
		return r.visited && len(r.muster.members) == 0
	}
	return r.term.moved || r.phase == wire.Ended && r.roster.findMachine(func(*machine) bool { return true }) == nil
}

// Deserted reports whether the match has ended, and everyone has gone, is silent,
// or has had the time to read the result.
func (r *Room) Deserted() bool {
	return r.phase == wire.Ended && r.roster.findMachine(func(m *machine) bool {
		return !m.vanished && !m.hasResult && !m.looks && (m.toldEndAt == 0 || r.awake-m.toldEndAt <= linger)
	}) == nil
}

// stay returns for how long after the end a machine has a place, however often it dials.
func (r *Room) stay(m *machine) time.Duration {
	return wire.At(m.delay).Duration(r.rate) + settleLimit + linger + r.config.Hold + r.config.Linger
}

// last returns the newest tick that is part of the match.
func (r *Room) last() int64 {
	if r.phase >= wire.Settling {
		return r.result.Tick
	}
	return r.log.newest()
}

// finish names the last tick of the match. What is learnt later of an earlier
// tick, that the game was over or in dispute, overrules it.
func (r *Room) finish(outcome wire.Outcome, last int64, reason string) {
	if r.phase != wire.Settling {
		r.enter(wire.Settling)
	} else if r.result.Outcome == wire.Undecided {
		return
	}
	r.result.Outcome, r.result.Tick, r.result.Reason = outcome, last, reason
}

// broken reports whether the clients cannot be expected to reach the last tick.
func (r *Room) broken() bool {
	return r.result.Outcome == wire.Undecided || r.result.Outcome == wire.Crashed
}

// conclude ends a settling match when nothing more can be learnt.
func (r *Room) conclude() {
	if r.phase != wire.Settling {
		return
	}
	busy := r.tally.settled < r.result.Tick || r.term.rescue != nil || r.hearWitnesses() || len(r.inquests) > 0 || !r.broken() && r.roster.findMachine(r.awaits) != nil
	busy = busy && r.term.quorum.lacking <= r.config.Timeout+r.config.Hold || r.result.Outcome == wire.Completed && r.term.quorum.lacking <= r.config.Hold && !r.lasting(r.result.Tick)
	if !busy || r.awake-r.phaseSince > settleLimit {
		r.end()
	}
}

// awaits reports whether the result should wait for a player to reach the last
// tick. A desync in the ticks that it has yet to compute would go unreported.
func (r *Room) awaits(m *machine) bool {
	last := r.result.Tick
	if !m.playedBy(last) || m.account.matched() >= last && !m.diverged {
		return false
	}
	patience := stragglers
	switch _, vouched := r.tally.agreed(last); {
	case !vouched && r.result.Outcome == wire.Completed:
		patience = max(patience, r.config.Hold) // without it, the match has no final checksum
	case m.conn == nil || !m.conn.down.active:
		patience = overdue // a game that stands still is not catching up
	case m.load.snapshot != nil || m.wantsSnapshot() && r.supply.searching:
		return true
	}
	return r.awake-max(r.phaseSince, m.account.at) < patience
}

func (r *Room) end() {
	for _, q := range r.inquests {
		if q.state == gathering {
			r.report(q) // the worlds are still on their way, but the sides are known
		}
	}
	r.inquests = nil
	if r.term.rescue != nil && r.term.quorum.established {
		r.flushRecords()
	}
	r.answerSavers(nil)
	if r.result.Outcome == wire.Completed && !r.lasting(r.result.Tick) {
		r.result.Outcome, r.result.Reason = wire.Abandoned, noMajority
	}
	r.term.elsewhere = r.result.Reason == noMajority || r.result.Outcome != wire.Completed && !r.term.quorum.holds
	// A replay must reach the tick that went wrong, whoever vouches for it.
	last := r.result.Tick
	if r.broken() {
		last = r.log.newest()
	}
	for tick := r.tally.settled + 1; tick <= last; tick++ {
		r.record(tick)
	}
	r.result.Agreed, r.result.Checksum = r.tally.newestAgreed(r.result.Tick)
	r.enter(wire.Ended)
	if r.config.Hooks.Finished != nil {
		r.config.Hooks.Finished(r.summary())
	}
}

// sendResult gives a client the result once it has everything that comes before it.
// Closing at once would discard what it has not read, so its goodbye is awaited.
func (r *Room) sendResult(c *Conn) {
	switch {
	case r.phase != wire.Ended:
	case c.toldEnd:
		stays := r.lingers(c.machine) && !r.stopped && (c.machine.again || r.awake-r.phaseSince <= r.config.Linger)
		if r.awake-c.toldEndAt > linger && !stays {
			r.close(c, wire.Gone, "the match is over")
		}
	case !r.onItsWay(c):
		c.toldEnd, c.toldEndAt = true, r.awake
		c.machine.toldEndAt = cmp.Or(c.machine.toldEndAt, r.awake)
		c.send(&r.result)
	}
}

// onItsWay reports whether a client lacks something that it can still get.
func (r *Room) onItsWay(c *Conn) bool {
	m, d := c.machine, &c.down
	waited := r.awake - r.phaseSince - wire.At(m.delay).Duration(r.rate)
	switch {
	case len(c.reportIDs) > 0 && waited < evidenceLimit:
		return true
	case r.broken() || waited > settleLimit:
		return false
	case m.load.snapshot != nil || m.wantsSnapshot() && r.onHand(m) != nil:
		return d.active || waited < r.config.Hold
	}
	// A game that stands still takes no more ticks. It gets as long as if it were away.
	return d.flowing && d.ack < r.result.Tick && r.awake-max(d.movedAt, r.phaseSince) < max(linger, r.config.Hold)
}
