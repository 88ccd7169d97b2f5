package room

import (
	"math/bits"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/base/ring"
)

const (
	// overdue is when a machine whose checksum has not come abstains.
	overdue = 2 * time.Second
	// unvouched is how long a tick without any vote waits for a sign of progress.
	unvouched = 8 * time.Second
)

// tally is the machines' checksums of each tick of the log, and which one stands.
// A machine is one bit in its masks, however many seats it holds.
//
// Its invariants:
//   - settled <= closed < End: ticks close in order, and are settled in order.
//   - A machine has at most one vote on a tick, and casts none on a closed tick.
//   - An agreed checksum never changes. A settled tick that has none may gain one.
type tally struct {
	ring.Ring[ballot]
	closed  int64         // the newest tick that takes no more votes
	settled int64         // the newest tick whose checksum is decided
	votedAt time.Duration // when the latest vote came, on any tick

	// The newest agreed tick of those that are forgotten.
	oldTick     int64
	oldChecksum uint64
}

// ballot is the votes on one tick.
type ballot struct {
	votes    []vote
	over     uint64        // the machines that say the game is over
	at       time.Duration // from when the others' votes are expected
	checksum uint64
	agreed   bool
}

// vote is the machines that computed one checksum.
type vote struct{ checksum, voters uint64 }

func (v vote) count() int { return bits.OnesCount64(v.voters) }

func newTally(first int64) tally {
	t := tally{closed: first, settled: first}
	t.Reset(first)
	t.open(0)
	return t
}

// open adds the ballot of the next tick.
func (t *tally) open(now time.Duration) {
	b := t.Push()
	*b = ballot{votes: b.votes[:0], at: now}
}

// cast takes a vote. One that comes too late still shows that its machine is at work.
func (t *tally) cast(now time.Duration, tick int64, voter, checksum uint64, over bool) {
	t.votedAt = now
	if tick <= t.closed {
		return
	}
	b := t.At(tick)
	if b.voters()&voter != 0 {
		return
	}
	if len(b.votes) == 0 && now-b.at > overdue {
		b.at = now // all are behind, and the fastest must not decide alone
	}
	b.add(checksum, voter)
	if over {
		b.over |= voter
	}
}

// expired reports whether the next tick to close has waited long enough for the
// votes that it lacks. Without a referee, one that has none at all waits while
// anybody is working towards it: to give up would be to check nothing.
func (t *tally) expired(now time.Duration, refereed bool) bool {
	b := t.At(t.closed + 1)
	if len(b.votes) == 0 && !refereed {
		return now-max(b.at, t.votedAt) > unvouched
	}
	return now-b.at > overdue
}

// settle decides the next tick.
func (t *tally) settle(checksum uint64, agreed bool) {
	t.settled++
	b := t.At(t.settled)
	b.checksum, b.agreed = checksum, agreed
}

// strike takes back some machines' votes on the ticks that are not settled.
func (t *tally) strike(voters uint64, after int64) {
	for tick := max(after, t.settled) + 1; tick < t.End; tick++ {
		b := t.At(tick)
		for i := range b.votes {
			b.votes[i].voters &^= voters
		}
		b.votes = slices.DeleteFunc(b.votes, func(v vote) bool { return v.voters == 0 })
		b.over &^= voters
	}
}

// agreed returns the checksum that stands for a tick, if there is one.
func (t *tally) agreed(tick int64) (checksum uint64, ok bool) {
	if !t.Has(tick) {
		return 0, false
	}
	return t.At(tick).checksum, t.At(tick).agreed
}

// newestAgreed returns the newest tick up to last that has an agreed checksum, or zeros.
func (t *tally) newestAgreed(last int64) (tick int64, checksum uint64) {
	for tick := min(last, t.settled); tick >= t.First; tick-- {
		if checksum, ok := t.agreed(tick); ok {
			return tick, checksum
		}
	}
	if t.oldTick > last {
		return 0, 0
	}
	return t.oldTick, t.oldChecksum
}

func (t *tally) forgetBefore(tick int64) {
	for ; t.First < tick; t.First++ {
		if checksum, ok := t.agreed(t.First); ok {
			t.oldTick, t.oldChecksum = t.First, checksum
		}
	}
}

func (b *ballot) add(checksum, voter uint64) {
	for i := range b.votes {
		if b.votes[i].checksum == checksum {
			b.votes[i].voters |= voter
			return
		}
	}
	b.votes = append(b.votes, vote{checksum, voter})
}

// vouch gives a checksum to a tick that was settled without one.
func (b *ballot) vouch(checksum, voter uint64) {
	b.checksum, b.agreed = checksum, true
	b.add(checksum, voter)
}

func (b *ballot) voters() (all uint64) {
	for _, v := range b.votes {
		all |= v.voters
	}
	return all
}

// backers returns the vote for a checksum.
func (b *ballot) backers(checksum uint64) vote {
	for _, v := range b.votes {
		if v.checksum == checksum {
			return v
		}
	}
	return vote{checksum: checksum}
}

// leader returns the vote with the most machines, and whether they are more than
// half of all who voted. There must be a vote.
func (b *ballot) leader() (best vote, majority bool) {
	best = slices.MaxFunc(b.votes, func(a, b vote) int { return a.count() - b.count() })
	return best, 2*best.count() > bits.OnesCount64(b.voters())
}

// saysOver reports whether most machines of a vote say that the game is over, or just
// half of them. They all have one world, so unless all or none say so, somebody lies.
func (b *ballot) saysOver(v vote) (most, half bool) {
	n := 2 * bits.OnesCount64(b.over&v.voters)
	return n > v.count(), n > 0 && n == v.count()
}

// disputes reports whether any of the votes is for another checksum.
func disputes(votes []vote, checksum uint64) bool {
	return slices.ContainsFunc(votes, func(v vote) bool { return v.checksum != checksum })
}

// account is one machine's checksums that wait for their ticks to be settled.
type account struct {
	ring.Ring[uint64]
	at   time.Duration // when the latest came
	over int64         // the first tick on which it says that the game is over, or 0
}

func (a *account) restart(tick int64) { a.Reset(tick + 1) }

// checked returns the newest tick of which a checksum has come.
func (a *account) checked() int64 { return a.End - 1 }

// matched returns the newest tick whose checksum was compared.
func (a *account) matched() int64 { return a.First - 1 }
