package room

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	maxReports = 16 // of one match, besides the one that ends it
	maxWorlds  = 4  // sides whose world is fetched
)

// inquest gathers the evidence of one desync. Nobody is told of the desync
// before it ends, so a client that quits on the news has given its evidence.
type inquest struct {
	desync   wire.Desync
	report   *match.Report
	losers   uint64
	exhibits []*exhibit
	openedAt time.Duration
	filing   bool // the report belongs to a job
	done     bool
}

// exhibit is one world that an inquest wants.
type exhibit struct {
	tick     int64
	checksum uint64
	checked  bool   // the checksum is known
	holders  uint64 // the slots that have not been asked yet
	request  *request
	into     *[]byte
}

// openInquest starts on the desync of e's tick between these sides. The winner
// is the checksum that stands, if the verdict is not Undecided.
func (r *Room) openInquest(e *entry, votes []vote, verdict match.Verdict, winner uint64, refereeWorld []byte) {
	tick, sides := e.tick.Number, slices.Clone(votes)
	decided := verdict != match.Undecided
	if verdict == match.ByReferee && !slices.ContainsFunc(sides, func(v vote) bool { return v.checksum == winner }) {
		sides = append(sides, vote{checksum: winner})
	}
	rank := func(v vote) int {
		if decided && v.checksum == winner {
			return match.MaxSlots + 1
		}
		return v.count()
	}
	slices.SortStableFunc(sides, func(a, b vote) int {
		return cmp.Or(rank(b)-rank(a), bits.TrailingZeros64(a.slots)-bits.TrailingZeros64(b.slots))
	})

	q := &inquest{desync: wire.Desync{Tick: tick, Verdict: verdict}, openedAt: r.now, report: &match.Report{
		Game: r.config.Game, Setup: r.config.Setup, Tick: tick, Verdict: verdict, AgreedTick: tick - 1,
		Ticks: make([]match.Tick, 1), Sides: make([]match.Side, len(sides)),
	}}
	q.report.Ticks[0].Set(&e.tick)
	agreed := &exhibit{tick: tick - 1, into: &q.report.Agreed}
	if r.log.Has(tick - 1) {
		agreed.checksum, agreed.checked = r.log.At(tick-1).checksum, r.log.At(tick-1).agreed
	}
	for i, v := range sides {
		side := &q.report.Sides[i]
		side.Checksum = v.checksum
		if i == 0 && verdict == match.ByReferee {
			side.Peers, side.World = []match.Peer{{Slot: match.Referee, Platform: match.LocalPlatform()}}, refereeWorld
		}
		for _, slot := range slotsOf(v.slots) {
			side.Peers = append(side.Peers, match.Peer{Slot: slot, Platform: r.seats[slot].platform})
		}
		if side.World == nil && i < maxWorlds {
			q.exhibits = append(q.exhibits, &exhibit{tick: tick, checksum: v.checksum, checked: true, holders: v.slots, into: &side.World})
		}
		if agreed.holders |= v.slots; i > 0 || rank(v) == rank(sides[1]) {
			q.losers |= v.slots
		}
	}
	q.exhibits = append(q.exhibits, agreed)
	q.desync.Slots = slotsOf(q.losers)

	if r.stats.Desyncs++; decided && r.stats.Desyncs > maxReports {
		q.exhibits, q.done = nil, true
	}
	if len(r.result.Desyncs) < wire.MaxDesyncs {
		r.result.Desyncs = append(r.result.Desyncs, q.desync)
	}
	r.inquests = append(r.inquests, q)
	for _, slot := range q.desync.Slots {
		r.event(Event{Kind: Desynced, Tick: tick, Slot: slot})
	}
	if !decided {
		q.losers = 0
		r.finish(wire.Undecided, min(tick-1, r.last()), fmt.Sprintf("the checksums of tick %d differ, and nothing settles which is right", tick))
		return
	}
	r.discredit(q)
}

// discredit takes back the later votes of an inquest's losers.
func (r *Room) discredit(q *inquest) {
	for tick := max(q.desync.Tick, r.settled) + 1; tick < r.log.End; tick++ {
		e := r.log.At(tick)
		for i := range e.votes {
			e.votes[i].slots &^= q.losers
		}
		e.votes, e.over = slices.DeleteFunc(e.votes, func(v vote) bool { return v.slots == 0 }), e.over&^q.losers
	}
	for _, slot := range q.desync.Slots {
		if s := &r.seats[slot]; r.implicated(s, q) {
			s.diverged = true
			s.inquests++
		} else {
			q.losers &^= s.bit() // it has left
		}
	}
}

// implicated reports whether a slot's player is still the one of an inquest's
// tick, or one who was on its way in.
func (r *Room) implicated(s *seat, q *inquest) bool { return s.taken && s.takenAt <= q.desync.Tick }

func slotsOf(mask uint64) (slots []int) {
	for ; mask != 0; mask &= mask - 1 {
		slots = append(slots, bits.TrailingZeros64(mask))
	}
	return slots
}

func (r *Room) investigate() {
	for _, q := range r.inquests {
		if !q.filing && !q.done && r.gatherEvidence(q) {
			r.file(q)
		}
	}
	r.inquests = slices.DeleteFunc(r.inquests, func(q *inquest) bool {
		if q.done {
			r.announce(q)
		}
		return q.done
	})
}

// gatherEvidence asks one holder after another for each exhibit, and reports
// whether all that can be had is in.
func (r *Room) gatherEvidence(q *inquest) (complete bool) {
	complete = true
	for _, x := range q.exhibits {
		if a := x.request; a != nil && !r.resolved(a) {
			complete = false
			continue
		} else if a != nil && a.data != nil && a.tick == x.tick && (!x.checked || a.checksum == x.checksum) {
			continue
		}
		for x.request = nil; x.request == nil && x.holders != 0 && r.now-q.openedAt < requestLimit; x.holders &= x.holders - 1 {
			if s := &r.seats[bits.TrailingZeros64(x.holders)]; r.implicated(s, q) && s.member.canBeAsked() {
				x.request, complete = r.ask(s.member, x.tick), false
			}
		}
	}
	return complete
}

// file has the report put together off the room's path.
func (r *Room) file(q *inquest) {
	q.filing = true
	limit, share := r.config.MaxSnapshot, r.config.ShareReports
	var packed []byte
	r.config.Go(func() {
		for _, x := range q.exhibits {
			if x.request != nil {
				// A world that does not expand is one more that did not come.
				if world, err := squeeze.Expand(nil, x.request.data, limit); err == nil {
					*x.into = world
				}
			}
		}
		if share {
			var w pack.Writer
			q.report.Pack(&w)
			packed = squeeze.Compress(nil, w.Data())
		}
	}, func() {
		if q.done = true; r.phase == ended {
			return
		}
		if r.config.Hooks.Report != nil {
			r.config.Hooks.Report(q.report)
		}
		id := r.newID()
		for _, m := range r.members {
			if share && m.reports && !m.closed && len(packed) <= limit {
				m.reportIDs = append(m.reportIDs, id)
				m.outbox.Add(wire.Offer{ID: id, Report: true, Tick: q.desync.Tick}, packed)
			}
		}
	})
}

// announce tells everyone of a desync, and lets its losers be repaired.
func (r *Room) announce(q *inquest) {
	for _, m := range r.members {
		r.send(m, &q.desync)
	}
	for _, slot := range slotsOf(q.losers) {
		s := &r.seats[slot]
		if s.inquests == 0 {
			continue // a new player has the slot
		}
		s.inquests--
		s.repairs++
		m := s.member
		switch {
		case s.repairs <= r.config.MaxRepairs && m != nil:
			m.needsTick, m.wantsSince = q.desync.Tick, r.now
		case s.repairs <= r.config.MaxRepairs:
		case m != nil:
			r.kickDiverged(m, q.desync.Tick)
		default:
			s.leaving = true
		}
	}
}

func (r *Room) kickDiverged(m *Member, tick int64) {
	r.kick(m, wire.Diverged, "the client's world differed on tick %d, and it has had the %d repairs that the room allows", tick, r.config.MaxRepairs)
}
