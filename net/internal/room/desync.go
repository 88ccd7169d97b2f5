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
	maxReports    = 16 // of one match, besides the one that ends it
	maxWorlds     = 4  // sides whose world is fetched
	evidenceLimit = time.Minute
)

// dispute is a tick whose checksums differ.
type dispute struct {
	tick    int64
	sides   []vote
	verdict match.Verdict
	winner  uint64 // the checksum that stands, unless the verdict is Undecided

	refereeWorld []byte   // if it is at hand
	latecomer    *machine // the one on the last side, if it had no vote
}

// ranked returns the sides, the winner first and then by size, and the machines that lost.
func (d *dispute) ranked() (sides []vote, losers uint64) {
	sides = slices.Clone(d.sides)
	if d.verdict == match.ByReferee && !slices.ContainsFunc(sides, func(v vote) bool { return v.checksum == d.winner }) {
		sides = append(sides, vote{checksum: d.winner})
	}
	rank := func(v vote) int {
		if d.verdict != match.Undecided && v.checksum == d.winner {
			return match.MaxSlots + 1
		}
		return v.count()
	}
	slices.SortStableFunc(sides, func(a, b vote) int {
		return cmp.Or(rank(b)-rank(a), bits.TrailingZeros64(a.voters)-bits.TrailingZeros64(b.voters))
	})
	for i, v := range sides {
		if i > 0 || rank(v) == rank(sides[1]) {
			losers |= v.voters
		}
	}
	return sides, losers
}

// inquest gathers the evidence of one desync. Nobody is told of the desync
// before it ends, so a client that quits on the news has given its evidence.
type inquest struct {
	desync   wire.Desync
	report   *match.Report
	losers   []*machine // to be repaired
	exhibits []*exhibit
	openedAt time.Duration
	state    inquestState
}

type inquestState uint8

const (
	gathering inquestState = iota
	filing                 // the report belongs to a job
	filed
)

// exhibit is one world that an inquest wants.
type exhibit struct {
	tick     int64
	checksum uint64
	checked  bool       // the checksum is known
	holders  []*machine // that have not been asked yet
	request  *request
	into     *[]byte
}

// parties returns the machines behind some voters of a dispute, if they are still here.
func (r *Room) parties(d *dispute, voters uint64) (machines []*machine) {
	for _, slot := range wire.Slots(voters) {
		if m := r.roster.seats[slot].machine; m != nil && (m == d.latecomer || m.playedBy(d.tick)) {
			machines = append(machines, m)
		}
	}
	return machines
}

// seatsOf adds to some voters the other slots of their machines.
func (r *Room) seatsOf(d *dispute, voters uint64) uint64 {
	for _, m := range r.parties(d, voters) {
		voters |= m.slots()
	}
	return voters
}

func (r *Room) openInquest(d dispute) {
	sides, losers := d.ranked()
	q := &inquest{desync: wire.Desync{Tick: d.tick, Slots: wire.Slots(r.seatsOf(&d, losers)), Verdict: d.verdict}, openedAt: r.awake, report: &match.Report{
		Game: r.config.Game, Setup: r.config.Setup, Tick: d.tick, Verdict: d.verdict, AgreedTick: d.tick - 1,
		Ticks: make([]match.Tick, 1), Sides: make([]match.Side, len(sides)),
	}}
	q.report.Ticks[0].Set(&r.log.At(d.tick).tick)
	var everyone uint64
	for i, v := range sides {
		side := &q.report.Sides[i]
		side.Checksum, everyone = v.checksum, everyone|v.voters
		if i == 0 && d.verdict == match.ByReferee {
			side.Peers, side.World = []match.Peer{{Slot: match.Referee, Platform: match.LocalPlatform()}}, d.refereeWorld
		}
		for _, slot := range wire.Slots(r.seatsOf(&d, v.voters)) {
			side.Peers = append(side.Peers, match.Peer{Slot: slot, Platform: r.roster.seats[slot].platform})
		}
		if side.World == nil && i < maxWorlds {
			q.exhibits = append(q.exhibits, &exhibit{tick: d.tick, checksum: v.checksum, checked: true, holders: r.parties(&d, v.voters), into: &side.World})
		}
	}
	agreed := &exhibit{tick: d.tick - 1, holders: r.parties(&d, everyone), into: &q.report.Agreed}
	agreed.checksum, agreed.checked = r.tally.agreed(d.tick - 1)
	q.exhibits = append(q.exhibits, agreed)

	r.inquests = append(r.inquests, q)
	r.stats.Desyncs++
	if len(r.result.Desyncs) < wire.MaxDesyncs {
		r.result.Desyncs = append(r.result.Desyncs, q.desync)
	}
	for _, slot := range q.desync.Slots {
		r.event(Event{Kind: Desynced, Tick: d.tick, Slot: slot})
	}
	if d.verdict == match.Undecided {
		r.finish(wire.Undecided, min(d.tick-1, r.last()), fmt.Sprintf("the checksums of tick %d differ, and nothing settles which is right", d.tick))
		return
	}
	if len(r.result.Desyncs) > maxReports {
		q.exhibits, q.state = nil, filed
	}
	r.tally.strike(losers, d.tick)
	q.losers = r.parties(&d, losers)
	for _, m := range q.losers {
		m.diverged = true
		m.inquests++
	}
}

func (r *Room) investigate() {
	for _, q := range r.inquests {
		if q.state == gathering && q.gather(r.awake, r.config.MaxSnapshot) {
			r.file(q)
		}
	}
	r.inquests = slices.DeleteFunc(r.inquests, func(q *inquest) bool {
		if q.state == filed {
			r.announce(q)
		}
		return q.state == filed
	})
}

// gather asks one holder after another for each exhibit, and reports whether all
// that can be had is in.
func (q *inquest) gather(now time.Duration, limit int) (complete bool) {
	complete = true
	for _, x := range q.exhibits {
		if a := x.request; a != nil && !a.resolved(now, evidenceLimit) {
			complete = false
			continue
		} else if a != nil && a.data != nil && a.tick == x.tick && (!x.checked || a.checksum == x.checksum) {
			continue
		}
		for x.request = nil; x.request == nil && len(x.holders) > 0 && now-q.openedAt < evidenceLimit; x.holders = x.holders[1:] {
			if c := x.holders[0].conn; c.canBeAsked() {
				x.request, complete = c.requests.add(now, limit), false
				c.send(&wire.Request{ID: x.request.id, Tick: x.tick})
			}
		}
	}
	return complete
}

// file has the report put together off the room's path.
func (r *Room) file(q *inquest) {
	q.state = filing
	limit, share := r.config.MaxSnapshot, r.config.ShareReports
	worlds := make([][]byte, len(q.exhibits)) // the job must not read requests, which are the room's
	for i, x := range q.exhibits {
		if x.request != nil {
			worlds[i] = x.request.data
		}
	}
	var packed []byte
	r.config.Go(func() {
		for i, x := range q.exhibits {
			// A world that does not expand is one more that did not come.
			if world, err := squeeze.Expand(nil, worlds[i], limit); err == nil && worlds[i] != nil {
				*x.into = world
			}
		}
		if share {
			var w pack.Writer
			q.report.Pack(&w)
			packed = squeeze.Compress(nil, w.Data())
		}
	}, func() {
		q.state = filed
		if !slices.Contains(r.inquests, q) {
			return // its match has ended
		}
		r.report(q)
		id := r.newTransfer()
		for c := range r.roster.conns() {
			if share && c.reports && len(packed) <= limit {
				c.reportIDs = append(c.reportIDs, id)
				c.outbox.Add(wire.Offer{ID: id, Report: true, Tick: q.desync.Tick}, packed)
			}
		}
	})
}

func (r *Room) report(q *inquest) {
	if r.config.Hooks.Report != nil {
		r.config.Hooks.Report(q.report)
	}
}

// announce tells everyone of a desync, and lets its losers be repaired.
func (r *Room) announce(q *inquest) {
	for c := range r.roster.conns() {
		c.send(&q.desync)
	}
	for _, m := range q.losers {
		m.inquests--
		if !m.gone {
			r.repair(m, q.desync.Tick)
		}
	}
}
