package match

import (
	"bytes"

	"github.com/lockstep/lockstep/internal/base/pack"
)

// MaxReportTicks is the most ticks that a report may hold.
const MaxReportTicks = 1 << 16

// maxPeers counts the slots and the referee.
const maxPeers = MaxSlots + 1

// Pack writes p, uncompressed, without the profiles and the data hash.
func (p *Report) Pack(w *pack.Writer) {
	w.Array(8)
	p.Game.Pack(w)
	p.Setup.Pack(w)
	w.Int64(p.Tick)
	w.Int(int(p.Verdict))
	w.Int64(p.AgreedTick)
	w.Bytes(p.Agreed)
	w.Array(len(p.Ticks))
	for i := range p.Ticks {
		p.Ticks[i].Pack(w)
	}
	w.Array(len(p.Sides))
	for _, side := range p.Sides {
		w.Array(3)
		w.Uint64(side.Checksum)
		w.Array(len(side.Peers))
		for _, peer := range side.Peers {
			w.Array(2)
			w.Int(peer.Slot)
			peer.Platform.Pack(w)
		}
		w.Bytes(side.World)
	}
}

// Unpack reads p. Its ticks are consecutive and, if there are any, end at
// p.Tick; there may be too few to reach back to p.AgreedTick. Its snapshots
// are unchecked.
func (p *Report) Unpack(r *pack.Reader) {
	*p = Report{}
	r.Fields("report", 8)
	p.Game.Unpack(r)
	p.Setup.Unpack(r)
	p.Tick = r.Int64("tick", 0, MaxTick)
	p.Verdict = Verdict(r.Int("verdict", int(Undecided), int(ByMajority)))
	p.AgreedTick = r.Int64("agreed tick", -1, p.Tick)
	p.Agreed = bytes.Clone(r.Bytes("agreed world", MaxSnapshotSize))
	for n := r.Array("ticks", MaxReportTicks); n > 0 && r.Err() == nil; n-- {
		var t Tick
		t.Unpack(r, p.Setup.Slots, p.Game.InputSize)
		if want := p.Tick - int64(n-1); t.Number != want {
			r.Failf("tick %d stands where tick %d belongs", t.Number, want)
		}
		p.Ticks = append(p.Ticks, t)
	}
	for n := r.Array("sides", maxPeers); n > 0 && r.Err() == nil; n-- {
		p.Sides = append(p.Sides, unpackSide(r, p.Setup.Slots))
	}
}

func unpackSide(r *pack.Reader, slots int) Side {
	r.Fields("side", 3)
	side := Side{Checksum: r.Uint64()}
	for n := r.Array("peers", maxPeers); n > 0 && r.Err() == nil; n-- {
		r.Fields("peer", 2)
		peer := Peer{Slot: r.Int("slot of a peer", Referee, slots-1)}
		peer.Platform.Unpack(r)
		side.Peers = append(side.Peers, peer)
	}
	side.World = bytes.Clone(r.Bytes("world", MaxSnapshotSize))
	return side
}
