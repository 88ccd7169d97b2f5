package paged

import (
	"encoding/binary"
	"unsafe"
)

// Raw is an Array whose row type is known only at run time. Rows hold no
// pointers, so they can be allocated and moved as bytes.
type Raw struct {
	data     unsafe.Pointer
	len, cap int
	pages
}

// Shape is what a Raw needs to know of its rows.
type Shape struct {
	Stride int // bytes in memory
	Shift  uint8
}

// RawAt views the Array at p.
func RawAt(p unsafe.Pointer) *Raw { return (*Raw)(p) }

// Len returns the number of rows.
func (r *Raw) Len() int { return r.len }

// Cap returns the number of rows that fit without allocating.
func (r *Raw) Cap() int { return r.cap }

// Memory returns the rows from lo up to hi as they lie in memory.
func (r *Raw) Memory(s Shape, lo, hi int) []byte {
	return unsafe.Slice((*byte)(r.data), r.cap*s.Stride)[lo*s.Stride : hi*s.Stride]
}

// Page returns the range of rows in page p.
func (r *Raw) Page(p int) (lo, hi int) {
	return p << r.Shift(), min((p+1)<<r.Shift(), r.len)
}

// Allocate gives an empty array n zero rows.
func (r *Raw) Allocate(s Shape, n int) {
	if n > 0 {
		r.reserve(s, n)
		r.len = n
	}
}

func (r *Raw) reserve(s Shape, capacity int) {
	old := r.Memory(s, 0, r.len)
	words := make([]uint64, (capacity*s.Stride+7)/8)
	r.data, r.cap, r.shift = unsafe.Pointer(unsafe.SliceData(words)), capacity, s.Shift
	copy(r.Memory(s, 0, r.len), old)
	r.cover(capacity)
}

// SamePage reports that r and src are empty, or are the same single page. That is
// so for most arrays of a small world, and it spares a call of [Raw.CopyFrom].
func (r *Raw) SamePage(src *Raw) bool {
	return r.len == src.len && (r.len == 0 || r.len <= 1<<r.Shift() && r.ids[0] == src.ids[0] && r.ids[0] != 0)
}

// CopyFrom makes r equal to src by copying the pages whose ids differ.
func (r *Raw) CopyFrom(s Shape, src *Raw) {
	ids := src.seal(src.len)
	if src.len > r.cap {
		// A snapshot of a growing array grows as rarely as the array does.
		r.reserve(s, src.cap)
	}
	// Pages past the end keep their old ids, but perhaps not their rows.
	if held := r.count(r.len); held < len(ids) {
		clear(r.ids[held:len(ids)])
	}
	r.len = src.len
	mine := r.ids[:len(ids)]
	src.LockHashes()
	for p := 0; p < len(ids); p++ {
		if mine[p] == ids[p] {
			continue
		}
		first := p
		for ; p < len(ids) && mine[p] != ids[p]; p++ {
			mine[p], r.hashes[p] = ids[p], src.hashes[p]
		}
		lo, hi := first<<s.Shift, min(p<<s.Shift, src.len)
		copy(r.Memory(s, lo, hi), src.Memory(s, lo, hi))
	}
	src.UnlockHashes()
}

// Seal is [Array.Seal].
func (r *Raw) Seal() []uint64 { return r.seal(r.len) }

// Hash returns the hash that r remembers for the page with this position and
// non-zero id.
func (r *Raw) Hash(p int, id uint64) (sum uint64, ok bool) {
	if p >= len(r.hashes) || r.hashes[p].id != id {
		return 0, false
	}
	return r.hashes[p].sum, true
}

// PutHashes writes those that r remembers into sums, which has 8 bytes for each sealed
// page. It starts at page p, and returns the first for which it has none.
func (r *Raw) PutHashes(sums []byte, p int) int {
	ids := r.ids[:len(sums)/8]
	for hashes := r.hashes[:len(ids)]; p < len(ids) && hashes[p].id == ids[p]; p++ {
		binary.LittleEndian.PutUint64(sums[8*p:], hashes[p].sum)
	}
	return p
}

// SetHash remembers the hash of the sealed page p.
func (r *Raw) SetHash(p int, sum uint64) { r.hashes[p] = pageHash{r.ids[p], sum} }
