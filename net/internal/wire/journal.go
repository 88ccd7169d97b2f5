package wire

import (
	"crypto/sha256"

	"github.com/lockstep/lockstep/internal/base/pack"
	"github.com/lockstep/lockstep/internal/base/ring"
	"github.com/lockstep/lockstep/internal/match"
)

// Chain is a hash of all the ticks of a match up to one: of the chain before it, and of its
// packed form. Two machines with one chain on a tick have the same past. It starts from zero.
type Chain [sha256.Size]byte

func (c *Chain) pack(w *pack.Writer) {
	if *c == (Chain{}) {
		w.Bytes(nil)
	} else {
		w.Bytes(c[:])
	}
}

func (c *Chain) unpack(r *pack.Reader) {
	if n := copy(c[:], r.Bytes("chain", len(c))); n != 0 && n != len(c) {
		r.Failf("a chain has %d bytes, not %d", n, len(c))
	}
}

// Journal is a run of confirmed ticks with their chains. Of the first it has only the chain.
// The zero value is off, and takes no ticks.
type Journal struct {
	ring.Ring[Page]
	w   pack.Writer
	buf []byte
}

// Page is one tick of a journal.
type Page struct {
	Packed []byte
	Chain  Chain
}

// Restart forgets everything, and goes on after a tick.
func (j *Journal) Restart(tick int64, chain Chain) {
	j.Reset(tick)
	j.Push().Chain = chain
}

// On reports whether it has been started.
func (j *Journal) On() bool { return j.End > j.First }

// Newest returns the newest tick.
func (j *Journal) Newest() int64 { return j.End - 1 }

// ChainAt returns the chain of a tick, or zero if that is not there.
func (j *Journal) ChainAt(tick int64) Chain {
	if !j.Has(tick) {
		return Chain{}
	}
	return j.At(tick).Chain
}

// Agrees reports whether it has this chain on a tick.
func (j *Journal) Agrees(tick int64, chain Chain) bool {
	return j.Has(tick) && j.At(tick).Chain == chain
}

// Add takes a tick whose predecessor is there. If the tick is there too, as after a repair,
// it changes nothing unless it differs. It then replaces that one and the later ones.
func (j *Journal) Add(t *match.Tick) {
	if !j.Has(t.Number - 1) {
		return
	}
	j.w.Reset(j.w.Data()[:0])
	t.Pack(&j.w)
	match.PackProfiles(&j.w, t.Profiles)
	if packed := j.w.Data(); !j.Has(t.Number) || string(j.At(t.Number).Packed) != string(packed) {
		j.End = t.Number
		j.addPacked(packed)
	}
}

// addPacked copies in the next tick.
func (j *Journal) addPacked(packed []byte) {
	j.buf = append(append(j.buf[:0], j.At(j.Newest()).Chain[:]...), packed...)
	page := j.Push()
	page.Packed, page.Chain = append(page.Packed[:0], packed...), sha256.Sum256(j.buf)
}

// Unpack sets t to a tick after the first.
func (j *Journal) Unpack(t *match.Tick, tick int64, s Shape) error {
	r := pack.NewReader(j.At(tick).Packed)
	t.Unpack(r, s.Slots, s.InputSize)
	t.Profiles = match.UnpackProfiles(r)
	if t.Number != tick || t.Profiles != nil && len(t.Profiles) != s.Slots {
		r.Failf("it is tick %d, with %d profiles", t.Number, len(t.Profiles))
	}
	return r.End()
}

// ForgetBefore drops the older ticks, and lets go of the storage of large ones.
func (j *Journal) ForgetBefore(tick int64) {
	for ; j.First < min(tick-1, j.Newest()); j.First++ {
		if page := j.At(j.First); cap(page.Packed) > 4<<10 {
			page.Packed = nil
		}
	}
}
