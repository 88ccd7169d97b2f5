package room

import (
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// A request fails after requestSilence without progress, and after
	// requestLimit in any case.
	requestSilence = 4 * time.Second
	requestLimit   = time.Minute
	maxRequests    = 8 // unanswered by one member
)

// request is a snapshot that a member has been asked for.
type request struct {
	id      int64
	member  *Member
	askedAt time.Duration
	over    bool // answered, failed or cancelled

	tick     int64 // of the answer
	checksum uint64
	data     []byte // compressed; nil if the request failed
}

func (m *Member) canBeAsked() bool {
	return m != nil && m.ready && m.hasWorld && len(m.requests) < maxRequests
}

func (r *Room) ask(m *Member, tick int64) *request {
	q := &request{id: r.newID(), member: m, askedAt: r.now}
	m.requests = append(m.requests, q)
	r.send(m, &wire.Request{ID: q.id, Tick: tick})
	return q
}

// resolved reports whether there is no point in waiting longer for q.
func (r *Room) resolved(q *request) bool {
	m := q.member
	if m.closed || r.now-max(q.askedAt, m.bulkAt) > requestSilence || r.now-q.askedAt > requestLimit {
		q.cancel()
	}
	return q.over
}

func (q *request) cancel() {
	if in := &q.member.inbox; !q.over && in.Offer.ID == q.id {
		in.Skip()
	}
	q.over = true
}

// Members answer requests in order, so an offer is for the oldest.
func (r *Room) takeOffer(m *Member, offer *wire.Offer) *wire.Error {
	if len(m.requests) == 0 || m.requests[0].id != offer.ID {
		return wire.Errorf(wire.Protocol, "a snapshot came that nobody asked for")
	}
	if err := m.inbox.Open(offer, r.config.MaxSnapshot); err != nil {
		return err
	}
	m.bulkAt = r.now
	if q := m.requests[0]; offer.Size == 0 {
		q.over, m.requests = true, slices.Delete(m.requests, 0, 1)
	} else if q.over {
		m.inbox.Skip()
	}
	return nil
}

func (r *Room) takeChunk(m *Member, chunk *wire.Chunk) *wire.Error {
	data, err := m.inbox.Add(chunk)
	if err != nil {
		return err
	}
	if m.bulkAt = r.now; !m.inbox.Busy() {
		q := m.requests[0]
		q.over, q.data, q.tick, q.checksum = true, data, m.inbox.Offer.Tick, m.inbox.Offer.Checksum
		m.requests = slices.Delete(m.requests, 0, 1)
	}
	return nil
}
