package peer

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/squeeze"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

const maxAnswers = 16

// transfers are the snapshots and reports of one connection.
type transfers struct {
	outbox  wire.Outbox
	answers []*answer // being compressed; they are sent in the order of their requests
	inbox   wire.Inbox
	arrived *arrival // waits for Update

	progress Progress // of a snapshot for this client
}

type answer struct {
	offer wire.Offer
	data  []byte
	ready bool
}

type arrival struct {
	offer    wire.Offer
	snapshot []byte
}

// answer encodes a world at once, before the game can move on.
func (p *Peer[W, I]) answer(q *wire.Request) *wire.Error {
	t := &p.transfers
	if len(t.answers) == maxAnswers {
		return wire.Errorf(wire.Limit, "over %d requests for snapshots at once", maxAnswers)
	}
	tick := q.Tick
	if tick == wire.Newest {
		tick = p.stats.Verified
	}
	offer, limit := wire.Offer{ID: q.ID, Tick: tick}, p.welcome.MaxSnapshot
	var encoded []byte
	switch w, checksum := p.worldOf(tick); {
	case p.config.Save != nil && !p.hasWorld && tick == p.config.Save.Tick:
		encoded, offer.Checksum = p.config.Save.Snapshot, p.config.Save.Checksum
	case w == nil:
	case q.Fields:
		encoded, limit = bind.Fields(w), wire.MaxFields
	default:
		encoded, offer.Checksum = sim.Encode(w), checksum
	}
	// Fields are compared as they are, and two builds may compress them differently.
	p.upload(offer, encoded, limit, !q.Fields)
	return nil
}

// upload sends the answer to a request, or declines it for nil.
func (p *Peer[W, I]) upload(offer wire.Offer, encoded []byte, limit int, compress bool) {
	t, a := &p.transfers, &answer{offer: offer}
	t.answers = append(t.answers, a)
	p.config.Go(func() {
		a.data = encoded
		if encoded != nil && len(encoded) <= limit && compress {
			a.data = squeeze.Compress(nil, encoded)
		}
		if size := max(len(encoded), len(a.data)); size > limit {
			a.data, a.offer.Oversize = nil, int64(size)
		}
	}, func() {
		for a.ready = true; len(t.answers) > 0 && t.answers[0].ready; {
			t.outbox.Add(t.answers[0].offer, t.answers[0].data)
			t.answers = slices.Delete(t.answers, 0, 1)
		}
		p.flush()
	})
}

// takeOffer declines what is too large. Other clients decide the size, so it
// must not cost this one its connection.
func (p *Peer[W, I]) takeOffer(offer *wire.Offer) *wire.Error {
	if fault := p.transfers.inbox.Open(offer, match.MaxSnapshotSize); fault != nil {
		return fault
	}
	if limit := p.config.MaxSnapshot; offer.Size > limit {
		p.transfers.inbox.Skip()
		p.sendLoaded(offer, fmt.Errorf("a snapshot of %d bytes is over the limit of %d", offer.Size, limit))
	} else if !offer.Report {
		p.transfers.progress = Progress{Downloading, 0, int64(offer.Size)}
	}
	return nil
}

func (p *Peer[W, I]) sendLoaded(offer *wire.Offer, err error) {
	if !offer.Report {
		p.unloadable, p.transfers.progress = err, Progress{}
	}
	p.line.send(&wire.Loaded{ID: offer.ID, OK: err == nil, Seq: p.sync.seq})
}

func (p *Peer[W, I]) takeChunk(c *wire.Chunk) *wire.Error {
	data, fault := p.transfers.inbox.Add(c)
	if t := &p.transfers; t.progress.Stage == Downloading && !t.inbox.Offer.Report {
		t.progress.Done = int64(t.inbox.Done())
	}
	if data == nil {
		return fault
	}
	offer, link, number, limit := p.transfers.inbox.Offer, p.line.link, p.welcome.Match, p.config.MaxSnapshot
	var report match.Report
	var err error
	p.config.Go(func() {
		if offer.Report {
			limit = match.MaxSnapshotSize // it holds several worlds
		}
		if data, err = squeeze.Expand(nil, data, limit); err == nil && offer.Report {
			r := pack.NewReader(data)
			report.Unpack(r)
			err = r.End()
		}
	}, func() {
		if err == nil && offer.Report && p.config.Hooks.Report != nil {
			p.config.Hooks.Report(&report)
		}
		switch {
		case p.line.link != link || p.welcome.Match != number:
		case err != nil || offer.Report:
			p.sendLoaded(&offer, err)
		default:
			p.transfers.arrived = &arrival{offer, data}
		}
	})
	return nil
}

// load puts the snapshot that has arrived in place of the world.
func (p *Peer[W, I]) load() {
	a := p.transfers.arrived
	if a == nil || p.line.state != Connected {
		return
	}
	p.transfers.arrived = nil
	tick := a.offer.Tick
	base, err := p.stream.base(&a.offer)
	if err == nil {
		err = p.session.Load(tick, a.snapshot, a.offer.Checksum)
	}
	p.sendLoaded(&a.offer, err)
	if err != nil {
		return
	}
	if p.checksums.lost {
		p.checksums.lost = false
		p.stats.Repairs++
		p.news.tell(Repaired, tick, p.welcome.Slot)
	}
	p.news.skip()
	p.cast.restart(&base)
	p.stream.restart(base)
	if j := &p.stream.journal; j.On() && !j.Agrees(tick, a.offer.Chain) {
		j.Restart(tick, a.offer.Chain)
	}
	p.stream.flowing = true
	p.begin(tick, a.offer.Checksum, a.snapshot)
}
