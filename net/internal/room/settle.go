package room

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

func (r *Room) takeChecksums(c *Conn, sums *wire.Checksums) *wire.Error {
	m, last := c.machine, sums.First+int64(len(sums.Sums))-1
	switch {
	case !c.down.flowing || r.phase == wire.Ended:
		return nil
	case last > c.down.look():
		return wire.Errorf(wire.Protocol, "a checksum of tick %d came before the tick", last)
	case sums.First != m.account.checked()+1:
		return wire.Errorf(wire.Protocol, "a checksum of tick %d follows one of tick %d", sums.First, m.account.checked())
	}
	m.account.over = sums.Over
	for i, sum := range sums.Sums {
		tick := sums.First + int64(i)
		*m.account.Push(), m.account.at = sum, r.awake
		if r.log.Has(tick) && m.mayVote(&r.log.At(tick).tick) {
			r.tally.cast(r.awake, tick, m.bit(), sum, sums.Over > 0 && tick >= sums.Over)
		}
	}
	return nil
}

// settle decides the checksum of each tick whose votes are in, and then holds
// every machine's checksums against the decisions.
func (r *Room) settle() {
	if r.phase == wire.Ended || !r.term.quorum.established {
		return
	}
	t, refereed := &r.tally, r.config.Referee != nil
	for t.closed < r.last() && (!r.lacksVotes(t.closed+1) || t.expired(r.awake, refereed)) {
		t.closed++
		if !refereed {
			r.count(t.closed)
		}
	}
	r.consultReferee()
	for _, m := range r.roster.machines {
		r.compare(m)
	}
}

// lacksVotes reports whether a machine may yet vote on a tick: one that has the
// ticks before it, or has only just lost its connection.
func (r *Room) lacksVotes(tick int64) bool {
	return r.roster.findMachine(func(m *machine) bool {
		coming := !m.vanished && (m.conn == nil || m.conn.down.flowing)
		return coming && m.account.checked() < tick && m.mayVote(&r.log.At(tick).tick)
	}) != nil
}

// count settles a tick without a referee.
func (r *Room) count(tick int64) {
	b := r.tally.At(tick)
	if len(b.votes) == 0 {
		r.accept(0, false, false)
		return
	}
	best, majority := b.leader()
	if len(b.votes) > 1 {
		if !r.config.RepairByMajority || !majority {
			r.openInquest(dispute{tick: tick, sides: b.votes, verdict: match.Undecided})
			return
		}
		r.openInquest(dispute{tick: tick, sides: b.votes, verdict: match.ByMajority, winner: best.checksum})
	}
	over, split := b.saysOver(best)
	r.accept(best.checksum, true, over)
	if split {
		r.disputeEnd(tick)
	}
}

// disputeEnd ends a match of which some players say that it is over, and others not.
// Either the leader claims an early end, or the loser denies the real one.
func (r *Room) disputeEnd(tick int64) {
	r.finish(wire.Undecided, tick, fmt.Sprintf("the players differ on whether the game is over on tick %d", tick))
}

// countLate adds a vote to the tick that others have ended the match on by saying so.
func (r *Room) countLate(m *machine, tick int64) {
	b := r.tally.At(tick)
	b.add(b.checksum, m.bit())
	if over := m.account.over; over > 0 && over <= tick {
		b.over |= m.bit()
	}
	if most, _ := b.saysOver(b.backers(b.checksum)); !most {
		r.disputeEnd(tick)
	}
}

// accept settles the next tick.
func (r *Room) accept(checksum uint64, agreed, over bool) {
	r.tally.settle(checksum, agreed)
	r.record(r.tally.settled)
	if over {
		r.finish(wire.Completed, r.tally.settled, "")
	} else if r.config.Referee == nil {
		r.anchorAt(r.tally.settled, nil)
	}
}

// Builds returns the distinct builds that compute the checksums: the referee's,
// and those of the players who have a seat now.
func (r *Room) Builds() (builds []match.Platform) {
	if r.config.Referee != nil {
		builds = append(builds, match.LocalPlatform())
	}
	for i := range r.roster.seats {
		if s := &r.roster.seats[i]; s.machine != nil && !slices.Contains(builds, s.platform) {
			builds = append(builds, s.platform)
		}
	}
	return builds
}

func (r *Room) beginRecord(tick int64, snapshot []byte) {
	if r.config.Hooks.Begin != nil {
		r.config.Hooks.Begin(tick, snapshot)
	}
}

func (r *Room) record(tick int64) {
	if r.term.rescue == nil && r.config.Hooks.Record != nil {
		checksum, agreed := r.tally.agreed(tick)
		r.config.Hooks.Record(&r.log.At(tick).tick, checksum, agreed)
	}
}

// compare checks a machine's checksums of settled ticks. This finds the desyncs
// of those who did not vote: late, absent or watching. Ticks after the end of the
// match will never be settled, and are passed over.
func (r *Room) compare(m *machine) {
	for a := &m.account; a.First < a.End && (a.First <= r.tally.settled || a.First > r.last()); a.First++ {
		if a.First <= r.tally.settled && r.log.Has(a.First) && !m.diverged && !r.broken() {
			r.compareOne(m, a.First, *a.At(a.First))
		}
	}
}

func (r *Room) compareOne(m *machine, tick int64, sum uint64) {
	b, votes := r.tally.At(tick), m.mayVote(&r.log.At(tick).tick)
	// For the last tick, the word of a player who was absent is better than none.
	lastResort := r.phase == wire.Settling && tick == r.last() && m.playedBy(tick)
	switch {
	case !b.agreed && (votes && tick > r.term.judged || lastResort):
		b.vouch(sum, m.bit())
	case b.agreed && sum == b.checksum && votes && r.endsBySaying(tick):
		r.countLate(m, tick)
	case !b.agreed || sum == b.checksum:
	case m.watches:
		m.diverged = true
		m.conn.send(&wire.Desync{Tick: tick, Slots: []int{-1}, Verdict: r.authority()})
		r.repair(m, tick)
	case !m.gone:
		others, verdict := b.backers(b.checksum), r.authority()
		others.voters &^= m.bit()
		// A vote that comes late counts as it would have in time.
		if r.config.Referee == nil && votes && (!r.config.RepairByMajority || others.count() < 2) {
			verdict = match.Undecided
		}
		r.openInquest(dispute{tick: tick, sides: []vote{others, {sum, m.bit()}}, verdict: verdict, winner: b.checksum, latecomer: m})
	}
}

// endsBySaying reports whether the match ends on a tick on nothing but the players' word.
func (r *Room) endsBySaying(tick int64) bool {
	return r.phase == wire.Settling && r.result.Outcome == wire.Completed && tick == r.result.Tick && tick != r.config.Ticks && r.config.Referee == nil
}

// authority returns what stands behind an agreed checksum.
func (r *Room) authority() match.Verdict {
	if r.config.Referee != nil {
		return match.ByReferee
	}
	return match.ByMajority
}

// releasable returns the tick before which a machine need keep no world.
func (r *Room) releasable(m *machine) int64 {
	tick := min(m.account.matched(), r.tally.settled)
	for _, q := range r.inquests {
		tick = min(tick, q.report.AgreedTick)
	}
	return max(tick, 0)
}
