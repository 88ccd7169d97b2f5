package state

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/internal/base/spare"
	"github.com/lockstep/lockstep/internal/world/digest"
	"github.com/lockstep/lockstep/internal/world/paged"
)

// ChecksumVersion names the definition of the checksum in docs/state.md.
const ChecksumVersion = 1

// auditPeriod is the number of ticks in which Audit visits every page.
const auditPeriod = 64

// buffers hold what a checksum hashes.
type buffers struct {
	outer, page []byte
	due         []int // pages of one array that wait to be hashed together
}

var spareBuffers spare.List[buffers]

func (b *buffers) hashPage(pt *part, a *paged.Raw, page int) uint64 {
	lo, hi := a.Page(page)
	memory := a.Memory(pt.shape, lo, hi)
	if pt.layout.flat() {
		return xxhash.Sum64(memory)
	}
	b.page = pt.layout.encode(b.page[:0], memory)
	return xxhash.Sum64(b.page)
}

// hashDue hashes the due pages of an array, and puts each in its place among hashes.
func (b *buffers) hashDue(pt *part, a *paged.Raw, hashes []byte) {
	var pages [digest.Batch][]byte
	b.page = b.page[:0]
	for i, page := range b.due {
		lo, hi := a.Page(page)
		pages[i] = a.Memory(pt.shape, lo, hi)
		if from := len(b.page); !pt.layout.flat() {
			b.page = pt.layout.encode(b.page, pages[i])
			pages[i] = b.page[from:]
		}
	}
	sums := digest.Sum(pages[:len(b.due)])
	for i, page := range b.due {
		a.SetHash(page, sums[i])
		binary.LittleEndian.PutUint64(hashes[8*page:], sums[i])
	}
	b.due = b.due[:0]
}

// Checksum hashes w. It hashes a page only if neither w nor like remembers the
// result, so like should be a similar world that was hashed before, or w.
func (p *Plan[W]) Checksum(w, like *W) uint64 {
	b := spareBuffers.Get()
	outer := b.outer[:0]
	for i := range p.parts {
		pt := &p.parts[i]
		if !pt.paged {
			outer = pt.layout.encode(outer, pt.memory(unsafe.Pointer(w)))
			continue
		}
		a, other := pt.array(unsafe.Pointer(w)), pt.array(unsafe.Pointer(like))
		outer = binary.LittleEndian.AppendUint32(outer, uint32(a.Len()))
		if pt.layout.size == 0 {
			continue
		}
		a.LockHashes()
		ids, start := a.Seal(), len(outer)
		outer = slices.Grow(outer, 8*len(ids))[:start+8*len(ids)]
		hashes := outer[start:]
		for page := a.PutHashes(hashes, 0); page < len(ids); page = a.PutHashes(hashes, page+1) {
			if sum, ok := other.Hash(page, ids[page]); ok {
				a.SetHash(page, sum)
				binary.LittleEndian.PutUint64(hashes[8*page:], sum)
			} else if b.due = append(b.due, page); len(b.due) == digest.Batch {
				b.hashDue(pt, a, hashes)
			}
		}
		if len(b.due) > 0 {
			b.hashDue(pt, a, hashes)
		}
		a.UnlockHashes()
	}
	p.sealed(unsafe.Pointer(w))
	sum := xxhash.Sum64(outer)
	b.outer = outer
	spareBuffers.Put(b)
	return sum
}

// Audit looks for writes to w that escaped page tracking. It re-hashes this
// tick's share of the pages that w believes unchanged since hashed was hashed.
func (p *Plan[W]) Audit(w, hashed *W, tick int64) error {
	b := spareBuffers.Get()
	defer spareBuffers.Put(b)
	for i := range p.parts {
		pt := &p.parts[i]
		if !pt.paged {
			continue
		}
		a, other := pt.array(unsafe.Pointer(w)), pt.array(unsafe.Pointer(hashed))
		ids := a.Seal()
		// Arrays take turns, or all first pages would fall on one tick.
		for page := int(uint64(tick+int64(i)) % auditPeriod); page < len(ids); page += auditPeriod {
			if sum, ok := other.Hash(page, ids[page]); ok && sum != b.hashPage(pt, a, page) {
				lo, hi := a.Page(page)
				return fmt.Errorf("by tick %d, rows %d to %d of %s were changed through a pointer that was kept; "+
					"use a pointer into a container only where it is handed out", tick, lo, hi-1, pt.path)
			}
		}
	}
	return nil
}
