package peer

import (
	"slices"

	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// maxAnchors covers the 15 s by which a room's checksums may trail its ticks.
const maxAnchors = 5

// passport is what a client carries to another server, besides the journal of its stream.
type passport[W any] struct {
	charter wire.Charter // the latest
	offered papers       // until the client has the ticks that they seal
	held    papers
	told    int64 // the edition that the room knows it to hold, on this link

	anchors []anchor[W] // oldest first
}

type papers struct {
	pass    wire.Pass
	charter wire.Charter
}

// anchor is a world from which a successor's referee or replay may begin.
type anchor[W any] struct {
	tick     int64
	checksum uint64
	world    *W
}

func (p *Peer[W, I]) takeCharter(m *wire.Charter) {
	p.passport.charter = *m
	p.route.learn(m.Successors)
}

func (p *Peer[W, I]) takePass(m *wire.Pass) {
	p.passport.offered, p.route.dismissed = papers{*m, p.passport.charter}, m.Leave
	p.commands.forgetBefore(p.line.awake - commandMemory)
}

// takeUpPass holds the newest pass as soon as the client could show its ticks.
func (p *Peer[W, I]) takeUpPass() {
	h, j := &p.passport, &p.stream.journal
	pass := &h.offered.pass
	switch {
	case pass.Sealed == nil:
		return
	case p.config.Spectate:
		j.ForgetBefore(p.stream.tick.Number)
	case j.Agrees(pass.Tick, pass.Chain):
		j.ForgetBefore(min(pass.Keep, p.stream.tick.Number))
		h.anchors = slices.DeleteFunc(h.anchors, func(a anchor[W]) bool { return a.tick < pass.Anchor })
	default:
		return
	}
	h.held, h.offered = h.offered, papers{}
	if edition := h.held.charter.Edition; edition != h.told && !p.config.Spectate {
		h.told = edition
		p.line.send(&wire.Holds{Edition: edition})
	}
}

// complete reports whether the client has all that its pass vouches for.
func (p *Peer[W, I]) complete() bool {
	pass := &p.passport.held.pass
	return pass.Sealed != nil && p.stream.journal.Agrees(pass.Tick, pass.Chain)
}

// shownPass returns the one for a hello. Without its ticks, a pass still lets a client follow.
func (p *Peer[W, I]) shownPass() []byte {
	if h := &p.passport; !p.complete() && h.offered.pass.Sealed != nil {
		return h.offered.pass.Sealed
	}
	return p.passport.held.pass.Sealed
}

func (p *Peer[W, I]) takeMuster(m *wire.Muster) {
	p.route.mustered(m)
	if m.Request == 0 || len(p.transfers.answers) > 0 {
		return
	}
	var bundle []byte
	if p.complete() {
		bundle = wire.AppendBundle(nil, p.passport.held.charter.Sealed, &p.stream.journal)
	}
	p.upload(wire.Offer{ID: m.Request}, bundle, wire.MaxBundle, true)
}

// enterTerm is for a welcome that may be by another room than the last. That has only the ticks
// that its founders held.
func (p *Peer[W, I]) enterTerm(w *wire.Welcome) {
	s, u := &p.stream, &p.uplink
	s.early.Reset(s.tick.Number + 1) // they name commands by the old room's numbers
	p.admitted = min(p.admitted, w.Newest)
	if w.Forked {
		s.newest, p.checksums.lost = w.Newest, true
	}
	if u.newest > w.Newest+int64(w.MaxAhead) {
		u.newest, u.oldest, u.sentInput = 0, 0, 0
	}
	p.commands.recall(w.Applied)
	if moves := w.Term.Number - 1; moves != p.stats.Moves {
		p.stats.Moves = moves
		p.asks.forgetSaid()
	}
}

// keepAnchor copies a verified world, if a successor may ask for it. That costs what a
// snapshot for a rollback does.
func (p *Peer[W, I]) keepAnchor(tick int64, checksum uint64) {
	due := tick > 0 && (tick == p.welcome.First || tick%int64(wire.AnchorSeconds*p.game.TickRate) == 0)
	if !due || !p.stream.journal.On() || p.config.Spectate {
		return
	}
	w, h := p.session.World(tick), &p.passport
	if w == nil {
		return
	}
	h.anchors = slices.DeleteFunc(h.anchors, func(a anchor[W]) bool { return a.tick == tick })
	if len(h.anchors) == maxAnchors {
		h.anchors = slices.Delete(h.anchors, 1, 2) // the oldest is the one that the room has named
	}
	kept := new(W)
	sim.Copy(kept, w)
	h.anchors = append(h.anchors, anchor[W]{tick, checksum, kept})
}

// worldOf returns the world of a verified tick, or nil if it is not kept.
func (p *Peer[W, I]) worldOf(tick int64) (w *W, checksum uint64) {
	if checksum, known := p.checksums.of(tick); known {
		if w := p.session.World(tick); w != nil {
			return w, checksum
		}
	}
	for _, a := range p.passport.anchors {
		if a.tick == tick {
			return a.world, a.checksum
		}
	}
	return nil, 0
}
