package state

import (
	"encoding/binary"
	"slices"
	"strings"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/sketch"
	"github.com/lockstep/lockstep/internal/world/store"
)

// Excerpter returns a function that encodes a little of w, as it is at each call,
// over dst. The result is laid out as a snapshot, without the hash at its end. It has
// the fields with these paths, and other fields may be zero or empty. Unless owner is 0,
// a column has no row but that of this entity.
func (p *Plan[W]) Excerpter(w *W, paths []string, owner store.Handle) func(dst []byte) []byte {
	world := unsafe.Pointer(w)
	wanted := make([]bool, len(p.parts))
	within := make([]*store.Column[struct{}], len(p.parts))
	for i, pt := range p.parts {
		wanted[i] = slices.ContainsFunc(paths, func(path string) bool {
			return strings.HasPrefix(pt.path, path) || strings.HasPrefix(path, pt.path)
		})
		for _, c := range p.columns {
			if owner != 0 && c.offset <= pt.offset && pt.offset < c.offset+unsafe.Sizeof(store.Column[struct{}]{}) {
				within[i] = c.untyped(world)
				wanted[i] = wanted[i] && pt.paged // the clock moves with every other row
			}
		}
	}
	return func(dst []byte) []byte {
		b := schema.AppendHeader(dst[:0], p.fingerprint)
		for i := range p.parts {
			switch pt := &p.parts[i]; {
			case !wanted[i] && pt.paged:
				b = append(b, 0, 0, 0, 0)
			case !wanted[i]:
				b = append(b, make([]byte, pt.layout.size)...)
			case pt.paged:
				b = pt.appendRows(b, world, within[i], owner)
			default:
				b = pt.layout.encode(b, pt.memory(world))
			}
		}
		return binary.LittleEndian.AppendUint64(b, 0)
	}
}

// appendRows encodes an array, or given its column only the row of one owner.
func (p *part) appendRows(b []byte, world unsafe.Pointer, c *store.Column[struct{}], owner store.Handle) []byte {
	a := p.array(world)
	lo, hi := 0, a.Len()
	if c != nil {
		hi = 0
		if row, ok := c.Row(owner); ok {
			lo, hi = row, row+1
		}
	}
	return p.layout.encode(binary.LittleEndian.AppendUint32(b, uint32(hi-lo)), a.Memory(p.shape, lo, hi))
}

// Sketch has the structs of the engine in w draw themselves.
func (p *Plan[W]) Sketch(w *W, to *sketch.Sketch) {
	for _, s := range p.hooked {
		s.Sketch(unsafe.Add(unsafe.Pointer(w), s.offset), to)
	}
}
