package peer

import (
	"bytes"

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
}

type field struct {
	state.Leaf
	taken  bool // a tick has had its current value
	fresh  bool // it changed on this frame
	brief  bool // its previous value lasted for one frame
	missed bool
}

func newLatch(leaves []state.Leaf) latch {
	l := latch{fields: make([]field, len(leaves))}
	for i, leaf := range leaves {
		l.fields[i].Leaf = leaf
	}
	return l
}

func (f *field) of(in *wire.Input) []byte { return in[f.Offset:][:f.Size] }

func isZero(b []byte) bool { return bytes.Equal(b, new(wire.Input)[:len(b)]) }

// frame takes the input of a drawn frame.
func (l *latch) frame(input []byte) {
	l.previous = l.current
	copy(l.current[:], input)
	for i := range l.fields {
		f := &l.fields[i]
		old, next := f.of(&l.previous), f.of(&l.current)
		changed := !bytes.Equal(old, next)
		f.brief, f.fresh = f.fresh, changed
		if !changed {
			continue
		}
		// A value on the way to another, as of a moving stick, is no loss.
		if !f.taken && !isZero(old) && (isZero(next) || bytes.Equal(next, f.of(&l.earlier))) {
			f.missed = true
			copy(f.of(&l.missed), old)
		}
		f.taken = false
		copy(f.of(&l.earlier), old)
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
			copy(f.of(dst), f.of(&l.missed))
		case !last && f.fresh && (!f.brief || isZero(f.of(&l.previous))):
			copy(f.of(dst), f.of(&l.previous))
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
	l.frame(new(wire.Input)[:])
	l.previous = l.current
}
