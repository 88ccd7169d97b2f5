package room

import (
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// lease is how long a machine's datagram counts for the room. It is less than a client waits
	// before it looks elsewhere, so the room has stopped by the time that another starts.
	lease = time.Second
	// doubtLimit is how long a room without a quorum keeps its remaining clients from looking too.
	doubtLimit = 2 * time.Second
)

// quorum decides whether a room may confirm ticks. A successor needs more than half of the electors
// of some charter. So a room that hears at least half of them knows that it has none.
//
// Its invariants:
//   - An electorate binds until at least half of it hold a later charter: any majority of it
//     would then show a successor that one.
//   - A machine that has parted, or is too old to move, will follow nobody, and so counts for the room.
//   - One whose player has started again may have founded a successor first, and so does not.
//     But nobody plays on there once all the others count for the room.
//   - A rebuilt room is established once it has heard more than half. Until then it confirms
//     nothing, sends no world and keeps its electorate, as the machines that it gathered may have moved on.
type quorum struct {
	electorates []electorate // oldest first
	established bool
	holds       bool
	changedAt   time.Duration
	lacking     time.Duration // since then, but for pauses
	roster      int64         // the edition of the roster that was sealed last
}

type electorate struct {
	edition  int64 // of the first charter that had just these
	machines []*machine
}

func (e *electorate) count(is func(*machine) bool) (n int) {
	for _, m := range e.machines {
		if is(m) {
			n++
		}
	}
	return n
}

// backs reports whether so many pass a test that the others cannot go on elsewhere.
func (e *electorate) backs(is func(*machine) bool) bool {
	loyal := func(m *machine) bool { return m.parted || !m.features.Has(wire.Moves) || is(m) }
	return 2*e.count(loyal) >= len(e.machines) || e.count(func(m *machine) bool { return m.replaced || loyal(m) }) == len(e.machines)
}

func (q *quorum) propose(edition int64, machines []*machine) {
	if n := len(q.electorates); n == 0 || !slices.Equal(machines, q.electorates[n-1].machines) {
		q.electorates = append(q.electorates, electorate{edition, machines})
	}
}

// backs reports whether each electorate that binds does.
func (q *quorum) backs(is func(*machine) bool) bool {
	for i := len(q.electorates) - 2; i >= 0; i-- {
		e, next := &q.electorates[i], q.electorates[i+1].edition
		if e.backs(func(m *machine) bool { return m.charter >= next }) {
			q.electorates = slices.Delete(q.electorates, i, i+1)
		}
	}
	return !slices.ContainsFunc(q.electorates, func(e electorate) bool { return !e.backs(is) })
}

// callRoll finds out whether the room has its quorum, and ends one that will not get it back.
func (r *Room) callRoll(elapsed time.Duration) {
	t, q := &r.term, &r.term.quorum
	if len(q.electorates) == 0 || r.phase == wire.Ended {
		return
	}
	if first := &q.electorates[0]; !q.established {
		q.established = 2*first.count(func(m *machine) bool { return m.parted || m.conn != nil && m.conn.down.ready && m.conn.down.flowing }) > len(first.machines)
	}
	holds := q.established && q.backs(func(m *machine) bool { return r.awake-m.heardAt < lease })
	if holds != q.holds {
		q.holds, q.changedAt, q.lacking = holds, r.awake, 0
		if holds {
			r.regain()
		}
	}
	if !holds && r.phase != wire.Paused {
		q.lacking += elapsed
	}
	switch {
	case holds:
	case t.handOverAt > 0 && r.awake-q.changedAt > r.config.Timeout:
		r.stepDown()
	case q.lacking > r.config.Timeout+r.config.Hold && r.underWay():
		r.finish(wire.Abandoned, r.log.newest(), noMajority)
	}
}

const noMajority = "the server has lost more than half of the match's machines, which may have gone on elsewhere"

// regain takes up a match that has stood still. That was nobody's own silence. The players
// have meanwhile predicted ticks and sent their inputs, so those ticks are due at once.
func (r *Room) regain() {
	due := r.log.newest() + int64(r.config.MaxAhead)
	for _, m := range r.roster.machines {
		m.excusedAt = r.awake
		for _, s := range m.seats {
			if acked, _ := s.inputs.acknowledge(r.log.newest()); s.state == wire.Playing && r.awake-m.heardAt < lease {
				due = min(due, acked)
			}
		}
	}
	if r.phase == wire.Running && due < r.log.newest()+int64(r.config.MaxAhead) {
		r.shift = r.stride() - due
	}
}

// suspended reports whether the room must not confirm ticks now. In a hand-over it waits from
// the first player's going, so that no ticks pass that one by.
func (r *Room) suspended() bool {
	if r.config.Fleet == nil {
		return false
	}
	since, leaving := r.handingOver()
	return !r.term.quorum.holds || leaving && since < doubtLimit && r.roster.findMachine(func(m *machine) bool { return r.elects(m) && m.conn == nil }) != nil
}

// lasting reports whether no other room can go on without a tick: any majority has it.
func (r *Room) lasting(tick int64) bool {
	return r.term.quorum.established && r.term.quorum.backs(func(m *machine) bool { return m.reached() >= tick })
}
