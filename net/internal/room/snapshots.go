package room

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// A snapshot serves everyone who comes within a while, so that joins cannot
	// keep a donor busy. Players get a fresher one, as they must catch up.
	freshForPlayers    = 2 * time.Second
	freshForSpectators = 10 * time.Second

	// The same for the pause between two tries.
	retryForPlayers    = time.Second / 4
	retryForSpectators = 3 * time.Second

	maxRefusals     = 8
	snapshotTimeout = 2 * time.Minute
)

// snapshot is a compressed world that is said to have an agreed checksum. Only
// the one who loads it can tell.
type snapshot struct {
	id       int64
	tick     int64
	checksum uint64
	data     []byte
	at       time.Duration
}

// supply gets snapshots for joins and repairs, one at a time.
type supply struct {
	newest   *snapshot
	fetching bool
	floor    int64    // the snapshot that is at hand or on its way is no older
	request  *request // without a referee
	donor    int      // the slot that was asked last
	askedAt  time.Duration
	asked    bool
}

func (m *Member) wantsSnapshot() bool {
	if m.closed || m.loading != nil || m.seat != nil && m.seat.inquests > 0 {
		return false
	}
	return !m.hasWorld || m.diverged()
}

func (r *Room) supplySnapshots() {
	s := &r.supply
	if r.phase == ended {
		s.newest = nil
	} else if s.newest != nil && r.now-s.newest.at > freshForSpectators {
		s.newest = nil
	}
	r.collect()
	wanted := false
	for _, m := range r.members {
		switch fresh, retry := freshForPlayers, retryForPlayers; {
		case m.closed:
		case m.loading != nil:
			r.deliver(m)
		case !m.wantsSnapshot():
		case !m.active:
			m.wantsSince = r.now // a game that stands still would only fall behind again
		case r.now-m.wantsSince > snapshotTimeout:
			r.kick(m, wire.Gone, "nobody supplied a snapshot within %v", snapshotTimeout)
		default:
			if m.seat == nil {
				fresh, retry = freshForSpectators, retryForSpectators
			}
			if n := s.newest; n != nil && r.now-n.at <= fresh && n.tick >= m.needsTick && n.id != m.refused && r.log.Has(n.tick) {
				m.loading, m.offered = n, false
				r.deliver(m)
			} else if !s.asked || r.now-s.askedAt >= retry {
				wanted = true
			}
		}
	}
	if wanted && !s.fetching && r.phase != ended && r.settled > 0 {
		r.fetch()
	}
}

// fetch asks the referee, or the next player in turn whose world is good.
func (r *Room) fetch() {
	s := &r.supply
	floor := r.settled
	if r.config.Referee == nil {
		for range r.seats {
			s.donor = (s.donor + 1) % len(r.seats)
			m := r.seats[s.donor].member
			if m.canBeAsked() && !m.diverged() && m.matched > 0 && r.log.Has(m.matched) && r.now-m.heardAt < stale {
				s.request, floor = r.ask(m, wire.Newest), m.matched
				break
			}
		}
		if s.request == nil {
			return
		}
	}
	if s.newest != nil {
		floor = min(floor, s.newest.tick)
	}
	s.fetching, s.floor, s.asked, s.askedAt = true, floor, true, r.now
}

// collect takes a donor's answer once its tick is settled.
func (r *Room) collect() {
	s := &r.supply
	q := s.request
	if q == nil || !r.resolved(q) {
		return
	}
	tick := min(q.tick, r.last()) // a world that is over stays as it is
	if q.data != nil && q.tick <= r.confirmed() && tick > r.settled {
		return
	}
	s.request, s.fetching = nil, false
	if q.data != nil && q.tick <= r.confirmed() && r.log.Has(tick) {
		if e := r.log.At(tick); e.agreed && e.checksum == q.checksum {
			r.stock(tick, q.checksum, q.data)
		}
	}
}

func (r *Room) stock(tick int64, checksum uint64, data []byte) {
	s := &r.supply
	s.newest, s.fetching, s.floor = &snapshot{r.newID(), tick, checksum, data, r.now}, false, tick
}

// deliver sends m its snapshot as soon as its delay allows.
func (r *Room) deliver(m *Member) {
	n := m.loading
	switch {
	case m.offered:
	case !r.log.Has(n.tick):
		m.loading = nil
	case r.horizon(m) >= n.tick && (m.delay == 0 || r.log.At(n.tick).beat+m.delay <= r.beat()):
		m.offered = true
		base := r.shape.AppendBase(nil, &r.log.At(n.tick).tick)
		m.outbox.Add(wire.Offer{ID: n.id, Tick: n.tick, Checksum: n.checksum, Base: base}, n.data)
	}
}

func (r *Room) loaded(m *Member, l *wire.Loaded) {
	n := m.loading
	if n == nil || n.id != l.ID || !m.offered {
		return
	}
	m.loading, m.wantsSince = nil, r.now
	if !l.OK {
		m.refused = n.id
		if m.refusals++; m.refusals > maxRefusals {
			r.kick(m, wire.Diverged, "the client could load none of %d snapshots", m.refusals)
		}
		return
	}
	if wire.Newer(l.Seq, m.seq) {
		m.seq, m.seqAt = l.Seq, r.now-time.Hour // older datagrams speak of the old timeline
	}
	if m.diverged() {
		r.stats.Repairs++
		r.event(Event{Kind: Repaired, Tick: n.tick, Slot: m.Slot()})
	}
	if m.strayed = false; m.seat != nil {
		m.seat.diverged = false
	}
	r.send(m, &wire.Reset{})
	if m.hasWorld = false; r.log.Has(n.tick) {
		r.restart(m, n.tick)
	}
}
