package room

import (
	"fmt"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// Players get a fresher snapshot than spectators, as they must catch up, and
	// may ask for one more often.
	freshForPlayers, freshForSpectators = 2 * time.Second, shelfLife
	retryForPlayers, retryForSpectators = time.Second / 4, 3 * time.Second

	maxRefusals = 8
	// A machine waits for supplyLimit while no snapshot is moving, and for loadLimit
	// in all: the time of a transfer from a donor, and of another to the machine.
	supplyLimit = 2 * time.Minute
	loadLimit   = 2 * transferLimit
)

// load is a machine's way to a world that the ticks of the log can follow.
type load struct {
	snapshot *snapshot // that it is being given
	id       int64     // of that transfer
	needs    int64     // its snapshot must not be older than this tick
	refused  *snapshot // the latest that it could not load
	refusals int

	// Only the time in which its game was running counts.
	waited, spent time.Duration

	// slack is how far behind its snapshot put it. The log keeps that much beyond
	// History until it has caught up, or a slow transfer would have to start over.
	slack     int64
	overtaken int
}

func (m *machine) wantsSnapshot() bool {
	return m.conn != nil && !m.looks && m.load.snapshot == nil && m.inquests == 0 && (!m.conn.down.flowing || m.diverged)
}

// supplySnapshots moves every join and repair on.
func (r *Room) supplySnapshots(elapsed time.Duration) {
	if !r.term.quorum.established {
		return
	}
	if r.phase != wire.Ended { // from then on the stock is all that there will be
		r.supply.expire(r.awake)
	}
	for c := range r.roster.conns() {
		// A game that stands still would only fall behind again.
		if c.machine.wantsSnapshot() && c.down.active {
			r.procure(c, elapsed)
		}
	}
	if r.supply.searching && r.config.Referee == nil {
		r.supply.canvass(r.awake, r.donors(), r.judgeAnswer)
	}
	for c := range r.roster.conns() {
		if c.machine.load.snapshot != nil {
			r.deliver(c, elapsed)
		}
	}
}

// onHand returns the snapshot in stock, if it will do for a machine.
func (r *Room) onHand(m *machine) *snapshot {
	fresh := freshForPlayers
	if m.watches {
		fresh = freshForSpectators
	}
	if n := r.origin.snapshot; n != nil && r.log.Has(n.tick) && n.tick >= m.load.needs {
		return n // it stands in for Init
	}
	n := r.supply.stock
	if n == nil || n == m.load.refused || n.tick < m.load.needs || r.awake-n.at > fresh && r.phase != wire.Ended {
		return nil
	}
	return n
}

// procure finds a machine a snapshot, or tells it why there is none.
func (r *Room) procure(c *Conn, elapsed time.Duration) {
	m, l, s := c.machine, &c.machine.load, &r.supply
	progress := s.progress(r.awake)
	if q := r.origin.upload; q != nil {
		progress = wire.Fetching{Done: q.done, Size: q.size}
	}
	l.spent += elapsed
	if progress.Done == 0 {
		l.waited += elapsed
	}
	switch n := r.onHand(m); {
	case n != nil:
		l.snapshot, l.id, c.offered = n, r.newTransfer(), false
	case r.phase == wire.Ended:
	case s.refusal != "":
		r.kick(c, wire.Limit, "%s", s.refusal)
	case l.waited > supplyLimit || l.spent > loadLimit:
		r.kick(c, wire.Gone, "nobody supplied a snapshot within %v", l.spent.Round(time.Minute))
	case progress.Done != c.fetched:
		c.fetched = progress.Done
		c.send(&progress)
	case r.tally.settled == r.origin.Tick:
	case m.watches:
		s.want(r.awake, retryForSpectators, r.tally.settled)
	default:
		s.want(r.awake, retryForPlayers, r.tally.settled)
	}
}

// donors returns the players whose checksums have matched so far.
func (r *Room) donors() (donors []donor) {
	for slot := range r.roster.seats {
		m := r.roster.seats[slot].machine
		if m == nil || m.slot() != slot || m.vanished || m.diverged || m.account.matched() <= 0 || m.conn != nil && !m.conn.down.flowing {
			continue
		}
		d := donor{slot: slot, floor: m.account.matched()}
		if c := m.conn; c.canBeAsked() {
			d.requests, d.send = &c.requests, c.send
			d.ready = r.log.Has(d.floor) && r.awake-m.heardAt < Stale
		}
		donors = append(donors, d)
	}
	return donors
}

func (c *Conn) canBeAsked() bool {
	return c != nil && c.down.ready && c.down.flowing && !c.requests.full()
}

func (r *Room) judgeAnswer(q *request) finding {
	if q.tick > r.log.newest() {
		return bad
	}
	q.tick = min(q.tick, r.last()) // a world that is over stays as it is
	if q.tick > r.tally.settled {
		return unsettled
	}
	if checksum, ok := r.tally.agreed(q.tick); ok && checksum == q.checksum {
		return good
	}
	return bad
}

// deliver sends a machine its snapshot as soon as its delay allows.
func (r *Room) deliver(c *Conn, elapsed time.Duration) {
	l := &c.machine.load
	n := l.snapshot
	if c.down.active {
		l.slack = min(r.log.newest()-n.tick, r.ticks(loadLimit))
	}
	switch {
	case c.offered && c.down.active:
		l.spent += elapsed
		if l.spent > loadLimit {
			r.kick(c, wire.Gone, "a snapshot of %d bytes has not arrived within %v; the link is too slow", len(n.data), loadLimit)
		}
	case c.offered:
	case !r.log.Has(n.tick):
		l.snapshot = nil
	case c.down.look() >= n.tick && c.down.shows(n.tick):
		c.offered = true
		base := r.log.shape.AppendBase(nil, &r.log.At(n.tick).tick, r.log.At(n.tick).held)
		c.outbox.Add(wire.Offer{ID: l.id, Tick: n.tick, Checksum: n.checksum, Base: base, Chain: r.term.journal.ChainAt(n.tick)}, n.data)
	}
}

// loaded takes a client's word of what became of its snapshot.
func (r *Room) loaded(c *Conn, answer *wire.Loaded) {
	m, l := c.machine, &c.machine.load
	n := l.snapshot
	if n == nil || l.id != answer.ID || !c.offered {
		return
	}
	l.snapshot = nil
	if !answer.OK {
		l.refused = n
		l.refusals++
		if n == r.origin.snapshot {
			r.kick(c, wire.Diverged, "the client cannot load the room's save")
		} else if l.refusals > maxRefusals {
			r.kick(c, wire.Diverged, "the client could load none of %d snapshots", l.refusals)
		}
		return
	}
	*l = load{slack: max(l.slack, 1), overtaken: l.overtaken}
	if m.diverged {
		m.diverged = false
		r.stats.Repairs++
		r.event(Event{Kind: Repaired, Tick: n.tick, Slot: m.slot()})
	}
	c.send(&wire.Reset{})
	c.down.ignoreUpTo(answer.Seq)
	c.down.flowing = false
	if r.log.Has(n.tick) {
		r.restart(c, n.tick, n.tick)
		m.account.at = r.awake
	}
}

// repair has a diverged machine load a world of a tick or later, unless it has had
// all the repairs that it may.
func (r *Room) repair(m *machine, tick int64) {
	m.load.needs = tick
	m.allowance.repairs++
	if m.allowance.repairs > r.config.MaxRepairs {
		r.expel(m, wire.Diverged, fmt.Sprintf("the client's world differed on tick %d, and it has had the %d repairs that the room allows", tick, r.config.MaxRepairs))
	}
}
