package wire

import (
	"slices"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/match"
)

const (
	// MaxChunk is the most bytes in a Chunk.
	MaxChunk = 16 << 10
	// bulkBacklog is how much of a transfer may wait in the driver's queue.
	bulkBacklog = 128 << 10
)

// Offer starts a transfer of one zstd frame, which follows in chunks.
type Offer struct {
	ID       int64
	Report   bool // a desync report, not a snapshot
	Size     int  // 0 answers a Request for a world that is gone, or too large
	Tick     int64
	Checksum uint64
	Base     []byte // from the room: the record of Tick, as if no tick preceded it
	Oversize int64  // from a client: the size of a world that is over the room's limit
	Chain    Chain  // from a room that can move: that of Tick
}

func (*Offer) head() head { return head{kindOffer, Bulk, 6} }

func (m *Offer) pack(w *pack.Writer) {
	w.Int64(m.ID)
	w.Bool(m.Report)
	w.Int(m.Size)
	w.Int64(m.Tick)
	w.Uint64(m.Checksum)
	w.Bytes(m.Base)
}

func (m *Offer) unpack(r *pack.Reader) {
	m.ID, m.Report, m.Size = count(r), r.Bool(), r.Int("size", 0, match.MaxSnapshotSize)
	m.Tick, m.Checksum, m.Base = tick(r), r.Uint64(), slices.Clone(r.Bytes("base", MaxChunk))
}

func (*Offer) gained() int                 { return 2 }
func (m *Offer) packGained(w *pack.Writer) { w.Int64(m.Oversize); m.Chain.pack(w) }

func (m *Offer) unpackGained(r *pack.Reader, _ int) {
	m.Oversize = count(r)
	m.Chain.unpack(r)
}

// Fetching tells a client that waits for a snapshot how much of it the room has
// had from another client. It is optional.
type Fetching struct{ Done, Size int }

func (*Fetching) head() head            { return head{kindFetching, Control, 2} }
func (m *Fetching) pack(w *pack.Writer) { w.Int(m.Done); w.Int(m.Size) }

func (m *Fetching) unpack(r *pack.Reader) {
	m.Done = r.Int("bytes done", 0, match.MaxSnapshotSize)
	m.Size = r.Int("size", m.Done, match.MaxSnapshotSize)
}

// Chunk is the next part of a transfer.
type Chunk struct{ Data []byte }

func (*Chunk) head() head              { return head{kindChunk, Bulk, 1} }
func (m *Chunk) pack(w *pack.Writer)   { w.Bytes(m.Data) }
func (m *Chunk) unpack(r *pack.Reader) { m.Data = r.Bytes("chunk", MaxChunk) }

// Outbox sends transfers one after the other, as fast as the link takes them.
type Outbox struct {
	queue   []transfer
	started bool
}

type transfer struct {
	offer Offer
	rest  []byte
}

// Add queues a transfer. The data must not change.
func (o *Outbox) Add(offer Offer, data []byte) {
	offer.Size = len(data)
	o.queue = append(o.queue, transfer{offer, data})
}

// Empty reports whether everything has been given to the link.
func (o *Outbox) Empty() bool { return len(o.queue) == 0 }

// Feed tops up the link's queue, and returns the bytes that it added.
func (o *Outbox) Feed(c *Codec, link Link) (sent int) {
	for !o.Empty() && link.Backlog(Bulk) < bulkBacklog {
		t := &o.queue[0]
		if !o.started {
			sent += c.Send(link, &t.offer)
			o.started = true
		}
		if n := min(len(t.rest), MaxChunk); n > 0 {
			sent += c.Send(link, &Chunk{t.rest[:n]})
			t.rest = t.rest[n:]
		}
		if len(t.rest) == 0 {
			o.queue, o.started = slices.Delete(o.queue, 0, 1), false
		}
	}
	return sent
}

// Inbox puts a transfer together.
type Inbox struct {
	Offer Offer
	data  []byte
	left  int
	skip  bool
}

// Open starts a transfer of at most limit bytes.
func (in *Inbox) Open(offer *Offer, limit int) *Error {
	switch {
	case in.left > 0:
		return Errorf(Protocol, "a transfer started %d bytes before the end of the last", in.left)
	case offer.Size > limit:
		return Errorf(Limit, "a transfer of %d bytes is over the limit of %d", offer.Size, limit)
	}
	*in = Inbox{Offer: *offer, left: offer.Size}
	return nil
}

// Busy reports whether chunks are due.
func (in *Inbox) Busy() bool { return in.left > 0 }

// Done returns the bytes of the transfer that have come.
func (in *Inbox) Done() int { return in.Offer.Size - in.left }

// Skip discards the rest of the transfer as it arrives.
func (in *Inbox) Skip() { in.data, in.skip = nil, true }

// Add takes a chunk. After the last one of a transfer that was not skipped, it
// returns the whole.
func (in *Inbox) Add(c *Chunk) ([]byte, *Error) {
	if len(c.Data) == 0 || len(c.Data) > in.left {
		return nil, Errorf(Protocol, "a chunk of %d bytes came when %d were due", len(c.Data), in.left)
	}
	in.left -= len(c.Data)
	if !in.skip {
		in.data = append(in.data, c.Data...)
	}
	if in.left > 0 {
		return nil, nil
	}
	whole := in.data
	in.data = nil
	return whole, nil
}
