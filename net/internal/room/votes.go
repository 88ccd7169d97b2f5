package room

import (
	"math/bits"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// overdue is when a player whose checksum has not come abstains.
	overdue = 2 * time.Second
	// unvouched is when a tick is given up for which nobody has voted.
	unvouched = 8 * time.Second
)

// vote is the players who computed one checksum.
type vote struct{ checksum, slots uint64 }

func (v vote) count() int { return bits.OnesCount64(v.slots) }

func (e *entry) voters() (slots uint64) {
	for _, v := range e.votes {
		slots |= v.slots
	}
	return slots
}

// backers returns the slots that voted for a checksum.
func (e *entry) backers(checksum uint64) vote {
	for _, v := range e.votes {
		if v.checksum == checksum {
			return v
		}
	}
	return vote{checksum: checksum}
}

func (e *entry) vote(checksum, bit uint64) {
	for i := range e.votes {
		if e.votes[i].checksum == checksum {
			e.votes[i].slots |= bit
			return
		}
	}
	e.votes = append(e.votes, vote{checksum, bit})
}

// mayVote reports whether s's checksum of a tick counts.
func (s *seat) mayVote(t *match.Tick) bool {
	return s != nil && !s.diverged && s.since > 0 && t.Number >= s.since && t.Present&s.bit() != 0
}

func (r *Room) takeChecksums(m *Member, c *wire.Checksums) *wire.Error {
	last := c.First + int64(len(c.Sums)) - 1
	switch {
	case !m.hasWorld || m.strayed || r.phase == ended:
		return nil
	case last > r.horizon(m):
		return wire.Errorf(wire.Protocol, "a checksum of tick %d came before the tick", last)
	case c.First != m.checked+1:
		return wire.Errorf(wire.Protocol, "a checksum of tick %d follows one of tick %d", c.First, m.checked)
	}
	m.checked, m.unmatched = last, append(m.unmatched, c.Sums...)
	for tick := max(c.First, r.closed+1); tick <= last; tick++ {
		if e := r.log.At(tick); m.seat.mayVote(&e.tick) && e.voters()&m.bit() == 0 {
			e.vote(c.Sums[tick-c.First], m.bit())
			if c.Over > 0 && tick >= c.Over {
				e.over |= m.bit()
			}
		}
	}
	return nil
}

// last returns the newest tick that is part of the match.
func (r *Room) last() int64 {
	if r.phase >= closing {
		return r.result.Tick
	}
	return r.confirmed()
}

// settle decides the checksum of each tick whose votes are in, and then holds
// every member's checksums against the decisions.
func (r *Room) settle() {
	if r.phase == ended {
		return
	}
	for r.closed < r.last() && r.votesAreIn(r.log.At(r.closed+1)) {
		r.closed++
		if r.config.Referee == nil {
			r.count(r.log.At(r.closed))
		}
	}
	r.consultReferee()
	for _, m := range r.members {
		if !m.closed {
			r.compare(m)
		}
	}
}

func (r *Room) votesAreIn(e *entry) bool {
	patience := overdue
	if len(e.votes) == 0 && r.config.Referee == nil {
		patience = unvouched
	}
	if r.now-e.at > patience {
		return true
	}
	for _, m := range r.members {
		if !m.closed && m.hasWorld && m.checked < e.tick.Number && m.seat.mayVote(&e.tick) {
			return false
		}
	}
	return true
}

// count settles a tick without a referee.
func (r *Room) count(e *entry) {
	if len(e.votes) == 0 {
		r.accept(e, 0, false, false)
		return
	}
	best := slices.MaxFunc(e.votes, func(a, b vote) int { return a.count() - b.count() })
	if len(e.votes) > 1 {
		if !r.config.RepairByMajority || 2*best.count() <= bits.OnesCount64(e.voters()) {
			r.openInquest(e, e.votes, match.Undecided, 0, nil)
			return
		}
		r.openInquest(e, e.votes, match.ByMajority, best.checksum, nil)
	}
	r.accept(e, best.checksum, true, 2*bits.OnesCount64(e.over&best.slots) > best.count())
}

// accept settles the next tick.
func (r *Room) accept(e *entry, checksum uint64, agreed, over bool) {
	e.checksum, e.agreed, r.settled = checksum, agreed, e.tick.Number
	r.record(e)
	if over {
		r.finish(wire.Completed, r.settled, "")
	}
}

func (r *Room) record(e *entry) {
	if r.config.Hooks.Record != nil {
		r.config.Hooks.Record(&e.tick, e.checksum, e.agreed)
	}
}

// compare checks m's checksums of settled ticks. This finds the desyncs of
// those who did not vote: late, absent or watching.
func (r *Room) compare(m *Member) {
	n := 0
	for _, sum := range m.unmatched {
		tick := m.checked - int64(len(m.unmatched)-1-n)
		if tick > r.settled && tick <= r.last() {
			break
		}
		if r.log.Has(tick) && tick <= r.settled && !m.diverged() && !r.broken() {
			r.compareOne(m, r.log.At(tick), sum)
		}
		m.matched = tick
		n++
	}
	m.unmatched = slices.Delete(m.unmatched, 0, n)
}

func (r *Room) compareOne(m *Member, e *entry, sum uint64) {
	votes := m.seat.mayVote(&e.tick)
	switch {
	case !e.agreed && votes:
		e.checksum, e.agreed = sum, true
		e.vote(sum, m.bit())
	case !e.agreed || sum == e.checksum:
	case m.seat == nil:
		m.strayed, m.needsTick, m.wantsSince = true, e.tick.Number, r.now
		r.send(m, &wire.Desync{Tick: e.tick.Number, Slots: []int{-1}, Verdict: r.authority()})
		if m.strayings++; m.strayings > r.config.MaxRepairs {
			r.kickDiverged(m, e.tick.Number)
		}
	default:
		others, verdict := e.backers(e.checksum), r.authority()
		if r.config.Referee == nil && votes && (!r.config.RepairByMajority || others.count() < 2) {
			verdict = match.Undecided
		}
		others.slots &^= m.bit()
		m.seat.takenAt = min(m.seat.takenAt, e.tick.Number)
		r.openInquest(e, []vote{others, {sum, m.bit()}}, verdict, e.checksum, nil)
	}
}

// authority returns what stands behind an agreed checksum.
func (r *Room) authority() match.Verdict {
	if r.config.Referee != nil {
		return match.ByReferee
	}
	return match.ByMajority
}

func (m *Member) diverged() bool { return m.strayed || m.seat != nil && m.seat.diverged }

// releasable returns the tick before which m need keep no world.
func (r *Room) releasable(m *Member) int64 {
	tick := min(m.matched, r.settled)
	for _, q := range r.inquests {
		tick = min(tick, q.report.AgreedTick)
	}
	return tick
}
