package state

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/schema"
)

// Encode returns the snapshot of w. It only reads w.
func (p *Plan[W]) Encode(w *W) []byte {
	world := unsafe.Pointer(w)
	size := schema.Overhead
	for i := range p.parts {
		if pt := &p.parts[i]; pt.paged {
			size += 4 + pt.array(world).Len()*pt.layout.size
		} else {
			size += pt.layout.size
		}
	}
	b := schema.AppendHeader(make([]byte, 0, size), p.fingerprint)
	for i := range p.parts {
		pt := &p.parts[i]
		if !pt.paged {
			b = pt.layout.encode(b, pt.memory(world))
			continue
		}
		a := pt.array(world)
		b = binary.LittleEndian.AppendUint32(b, uint32(a.Len()))
		b = pt.layout.encode(b, a.Memory(pt.shape, 0, a.Len()))
	}
	return schema.AppendTrailer(b)
}

// restorer is a container that checks itself and rebuilds its indexes.
type restorer interface{ Restore(maxIndex int) error }

// Decode returns the world of a snapshot, after checking its consistency.
func (p *Plan[W]) Decode(data []byte) (*W, error) { return p.DecodePart(data, len(data)) }

// DecodePart is Decode for a part of a world whose snapshot has wholeSize bytes.
// The part may name that world's entities without holding their allocator.
func (p *Plan[W]) DecodePart(data []byte, wholeSize int) (*W, error) {
	r, err := schema.Open(data, p.fingerprint)
	if err != nil {
		return nil, err
	}
	w := new(W)
	world := unsafe.Pointer(w)
	for i := range p.parts {
		pt := &p.parts[i]
		var b []byte
		if pt.paged {
			var count int
			count, b = r.Rows(pt.node)
			a := pt.array(world)
			a.Allocate(pt.shape, count)
			pt.layout.decode(a.Memory(pt.shape, 0, count), b)
		} else if b = r.Values(pt.node, 1); b != nil {
			pt.layout.decode(pt.memory(world), b)
		}
		if !validTexts(pt.node, b) {
			return nil, fmt.Errorf("snapshot is inconsistent: %s: a text has a byte that is 0 or not UTF-8", pt.path)
		}
	}
	if err := r.Close(); err != nil {
		return nil, err
	}
	// An allocator stores 8 bytes for every index it has handed out. Refusing
	// higher indexes keeps a small snapshot from demanding large sparse indexes.
	maxIndex := max(wholeSize/8, 1<<16)
	for _, v := range p.values {
		if container, ok := as[restorer](v, world); ok {
			if err := container.Restore(maxIndex); err != nil {
				return nil, fmt.Errorf("snapshot is inconsistent: %s: %w", v.path, err)
			}
		}
	}
	for _, s := range slices.Backward(p.hooked) {
		if err := s.Validate(unsafe.Add(world, s.offset)); err != nil {
			return nil, fmt.Errorf("snapshot is inconsistent: %s: %w", s.path, err)
		}
	}
	return w, nil
}
