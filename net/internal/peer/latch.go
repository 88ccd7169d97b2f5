package peer

import (
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// latch turns the inputs of drawn frames into those of ticks, field by field,
// so that a value that lasts for one frame reaches exactly one tick, whether
// frames are more frequent than ticks or less.
type latch struct {
	fields []field

	current  wire.Input // of this frame
	previous wire.Input // of the frame before
	earlier  wire.Input // what each field was before it took its current value
	missed   wire.Input // a value that came and went between two ticks
	buf      wire.Input
}

// field is what changes as one value: a scalar, one bit of an integer that is
// tagged "bits", or all of what is tagged "whole".
type field struct {
	start, end int  // its bytes
	mask       byte // its bits in each of them

	taken  bool // a tick has had its current value
	fresh  bool // it changed on this frame
	brief  bool // its previous value lasted for one frame
	missed bool
}

// noKeys is the input of a player who touches nothing.
var noKeys wire.Input

func newLatch(leaves []state.Leaf) latch {
	var fields []field
	for _, leaf := range leaves {
		switch {
		case leaf.Bound:
			fields[len(fields)-1].end += leaf.Size
		case leaf.Bits:
			for bit := range 8 * leaf.Size {
				at := leaf.Offset + bit/8
				fields = append(fields, field{start: at, end: at + 1, mask: 1 << (bit % 8)})
			}
		default:
			fields = append(fields, field{start: leaf.Offset, end: leaf.Offset + leaf.Size, mask: 0xff})
		}
	}
	return latch{fields: fields}
}

func (f *field) equal(a, b *wire.Input) bool {
	for i := f.start; i < f.end; i++ {
		if (a[i]^b[i])&f.mask != 0 {
			return false
		}
	}
	return true
}

func (f *field) isZero(in *wire.Input) bool { return f.equal(in, &noKeys) }

func (f *field) copy(dst, src *wire.Input) {
	for i := f.start; i < f.end; i++ {
		dst[i] = dst[i]&^f.mask | src[i]&f.mask
	}
}

// frame takes the input of a drawn frame.
func (l *latch) frame(input []byte) {
	l.previous = l.current
	copy(l.current[:], input)
	old, next := &l.previous, &l.current
	for i := range l.fields {
		f := &l.fields[i]
		changed := !f.equal(old, next)
		f.brief, f.fresh = f.fresh, changed
		if !changed {
			continue
		}
		// A value on the way to another, as of a moving stick, is no loss.
		if !f.taken && !f.isZero(old) && (f.isZero(next) || f.equal(next, &l.earlier)) {
			f.missed = true
			f.copy(&l.missed, old)
		}
		f.taken = false
		f.copy(&l.earlier, old)
	}
}

// feed gives each local player's latch its input of a drawn frame. Those left out are zero.
func feed[I comparable](latches []latch, codec *bind.Codec[I], in []I) {
	for i := range latches {
		var input I
		if i < len(in) {
			input = in[i]
		}
		l := &latches[i]
		l.frame(codec.AppendInput(l.buf[:0], input))
	}
}

// take sets dst to the input of the next tick. When one frame makes several
// ticks, a change goes on the last of them, unless it ends a brief value.
func (l *latch) take(dst *wire.Input, last bool) {
	*dst = l.current
	for i := range l.fields {
		switch f := &l.fields[i]; {
		case f.missed:
			f.missed = false
			f.copy(dst, &l.missed)
		case !last && f.fresh && (!f.brief || f.isZero(&l.previous)):
			f.copy(dst, &l.previous)
		default:
			f.taken = true
		}
	}
}

// forget drops what came and went while no ticks were made.
func (l *latch) forget() {
	for i := range l.fields {
		l.fields[i].missed, l.fields[i].taken = false, true
	}
}

// release lets go of every key.
func (l *latch) release() {
	l.frame(noKeys[:])
	l.previous = l.current
}
