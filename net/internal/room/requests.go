package room

import (
	"math"
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// A request fails after requestSilence without progress.
	requestSilence = 4 * time.Second
	// transferLimit lets a few megabytes cross a link that loses one packet in twenty.
	transferLimit = 5 * time.Minute
	maxRequests   = 8 // unanswered on one connection
)

// requests are the worlds that one connection has been asked for. It answers
// them in order, so an offer is always for the oldest.
type requests struct {
	pending []*request
	inbox   wire.Inbox
	lastID  int64
	movedAt time.Duration // when the latest bytes came
}

// request is one of them.
type request struct {
	id      int64
	of      *requests
	askedAt time.Duration
	limit   int  // bytes
	over    bool // answered, failed or cancelled

	// The answer.
	offeredAt  time.Duration
	done, size int
	tick       int64
	checksum   uint64
	data       []byte // compressed; nil if the request failed
	declined   bool   // the client has said that it will not send the world
	oversize   int64
}

func (rs *requests) full() bool { return len(rs.pending) >= maxRequests }

func (rs *requests) add(now time.Duration, limit int) *request {
	rs.lastID++
	q := &request{id: rs.lastID, of: rs, askedAt: now, limit: limit}
	rs.pending = append(rs.pending, q)
	return q
}

// failAll is for a connection or a match that has ended.
func (rs *requests) failAll() {
	for _, q := range rs.pending {
		q.over = true
	}
	rs.pending, rs.inbox = nil, wire.Inbox{}
}

func (rs *requests) takeOffer(now time.Duration, offer *wire.Offer) *wire.Error {
	if len(rs.pending) == 0 || rs.pending[0].id != offer.ID {
		return wire.Errorf(wire.Protocol, "a snapshot came that nobody asked for")
	}
	if err := rs.inbox.Open(offer, rs.pending[0].limit); err != nil {
		return err
	}
	q := rs.pending[0]
	rs.movedAt, q.offeredAt, q.size = now, now, offer.Size
	if offer.Size == 0 {
		q.over, q.declined, q.oversize = true, true, offer.Oversize
		rs.pending = slices.Delete(rs.pending, 0, 1)
	} else if q.over {
		rs.inbox.Skip()
	}
	return nil
}

func (rs *requests) takeChunk(now time.Duration, chunk *wire.Chunk) *wire.Error {
	data, err := rs.inbox.Add(chunk)
	if err != nil {
		return err
	}
	q := rs.pending[0]
	rs.movedAt, q.done = now, rs.inbox.Done()
	if !rs.inbox.Busy() {
		q.over, q.data, q.tick, q.checksum = true, data, rs.inbox.Offer.Tick, rs.inbox.Offer.Checksum
		rs.pending = slices.Delete(rs.pending, 0, 1)
	}
	return nil
}

// resolved reports whether there is no point in waiting longer for an answer that
// is wanted within a limit. One that drips is given up as soon as its pace shows.
func (q *request) resolved(now, limit time.Duration) bool {
	left := limit - (now - q.askedAt)
	hopeless := left < 0 || q.size > 0 && now-q.offeredAt > requestSilence && q.remaining(now) > left
	if hopeless || now-max(q.askedAt, q.of.movedAt) > requestSilence {
		q.cancel()
	}
	return q.over
}

// remaining returns the time that the rest will take, at the pace so far.
func (q *request) remaining(now time.Duration) time.Duration {
	if q.done == 0 {
		return math.MaxInt64 / 2
	}
	return (now - q.offeredAt) / time.Duration(q.done) * time.Duration(q.size-q.done)
}

func (q *request) cancel() {
	if in := &q.of.inbox; !q.over && in.Offer.ID == q.id {
		in.Skip()
	}
	q.over = true
}
