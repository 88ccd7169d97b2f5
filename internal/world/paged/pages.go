package paged

import (
	"math/bits"
	"reflect"
	"sync"
	"sync/atomic"
)

// pages is the part of an Array that does not depend on the type of its rows.
type pages struct {
	ids    []uint64 // covers the capacity; 0 means written since the last seal
	hashes []pageHash
	shared *sharing // nil outside a Pool
	shift  uint8    // log2 of the rows in a page; 0 until the first row
}

// pageHash is the hash of the page that had this id.
type pageHash struct{ id, sum uint64 }

var lastID atomic.Uint64

// Shift returns log2 of the number of rows in a page, once there has been a row.
func (p *pages) Shift() uint { return uint(p.shift & 31) }

// Touch records a write to row i.
func (p *pages) Touch(i int) { p.ids[i>>(p.shift&31)] = 0 }

// TouchRange records a write to the rows from lo up to, but not including, hi.
func (p *pages) TouchRange(lo, hi int) {
	if lo < hi {
		clear(p.ids[lo>>p.Shift() : (hi-1)>>p.Shift()+1])
	}
}

func (p *pages) count(rows int) int { return (rows + 1<<p.Shift() - 1) >> p.Shift() }

func (p *pages) cover(rows int) {
	if n := p.count(rows) - len(p.ids); n == 1 && cap(p.ids) == 0 {
		// Most arrays never outgrow one page, so its id and hash share an allocation.
		first := new(struct {
			id   [1]uint64
			hash [1]pageHash
		})
		p.ids, p.hashes = first.id[:], first.hash[:]
	} else if n > 0 {
		p.ids = append(p.ids, make([]uint64, n)...)
		p.hashes = append(p.hashes, make([]pageHash, n)...)
	}
}

func (p *pages) seal(rows int) []uint64 {
	ids := p.ids[:p.count(rows)]
	var next uint64
	for i, id := range ids {
		if id != 0 {
			continue
		}
		if next == 0 {
			n := uint64(len(ids) - i)
			next = lastID.Add(n) - n + 1 //lockstep:ignore an id only says that two pages are equal
		}
		ids[i] = next
		next++
	}
	return ids
}

func grown(capacity, need int) int { return max(need, capacity+capacity/2, 8) }

// ShiftFor returns log2 of the rows in a page, for rows of size canonical
// bytes: the most that fit in 6 KiB, and at least 2. A page is thus 3 to 6 KiB.
// The checksum depends on this rule.
func ShiftFor(size int) uint8 {
	return uint8(bits.Len(uint(max(6144/max(size, 1), 2))) - 1)
}

var shifts sync.Map // reflect.Type to uint8

// shiftOf walks each type once, since on wasm reflection allocates for every field.
func shiftOf(row reflect.Type) uint8 {
	shift, ok := shifts.Load(row)
	if !ok {
		shift, _ = shifts.LoadOrStore(row, ShiftFor(CanonicalSize(row))) //lockstep:ignore it depends on the type alone
	}
	return shift.(uint8)
}

// CanonicalSize returns the size of plain data without padding and blank
// fields, which is the same on every architecture.
func CanonicalSize(t reflect.Type) int {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() * CanonicalSize(t.Elem())
	case reflect.Struct:
		size := 0
		for i := range t.NumField() {
			if f := t.Field(i); f.Name != "_" {
				size += CanonicalSize(f.Type)
			}
		}
		return size
	}
	return int(t.Size())
}
