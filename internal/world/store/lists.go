package store

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/paged"
)

// Lists keeps a list for each owner in one array. A list that outgrows its span
// moves to the end, and the array is packed when more than half of it is gaps.
// Where the lists lie is state, so these rules are part of every checksum.
type Lists[T any] struct {
	Spans Column[Span] // of the lists that are not empty
	Items List[T]      // zero outside the lists

	held  paged.Derived[int32] // the sum of the capacities
	spare paged.Scratch[[]T]   // for pack
}

// Span is the place of one list.
type Span struct{ Start, Len, Cap int32 }

// spareGaps keeps a few short lists from being packed again and again.
const spareGaps = 64

// Of returns h's items for reading. They are valid until the next change.
func (l *Lists[T]) Of(h Handle) []T {
	s, _ := l.Spans.Get(h)
	return l.in(s)
}

func (l *Lists[T]) in(s Span) []T { return l.Items.Items.Rows()[s.Start:][:s.Len] }

// Edit returns h's items from i up to end, which are in range, for writing.
func (l *Lists[T]) Edit(h Handle, i, end int) []T {
	s, _ := l.Spans.Get(h)
	return l.edit(s.Start+int32(i), s.Start+int32(end))
}

func (l *Lists[T]) edit(lo, hi int32) []T {
	items := l.Items.Edit()
	items.TouchRange(int(lo), int(hi))
	return items.Rows()[lo:hi]
}

// Insert puts v at i, which is at most the length, unless a newer generation of h
// has a list.
func (l *Lists[T]) Insert(h Handle, i int32, v T) {
	s, ok := l.Spans.Get(h)
	if !ok && !l.claim(h) {
		return
	}
	if s.Len == s.Cap {
		s = l.grow(s)
	}
	s.Len++
	moved := l.edit(s.Start+i, s.Start+s.Len)
	copy(moved[1:], moved)
	moved[0] = v
	l.Spans.Put(h, s)
	l.tidy()
}

// claim frees the list of an older generation of h, and reports whether h may have one.
func (l *Lists[T]) claim(h Handle) bool {
	c := &l.Spans
	if uint(h.Index()) >= uint(c.sparse.V.Len()) {
		c.reach(h)
	}
	old := c.sparse.V.Rows()[h.Index()]
	if old == 0 {
		return true
	}
	other := c.Owners.Rows()[uint32(old)-1]
	return other.Generation() < h.Generation() && l.Remove(other)
}

func (l *Lists[T]) grow(old Span) Span {
	s := Span{Start: int32(l.Items.Items.Len()), Len: old.Len, Cap: max(2*old.Len, 1)}
	l.Items.Edit().Resize(int(s.Start + s.Cap))
	copy(l.in(s), l.in(old))
	clear(l.edit(old.Start, old.Start+old.Len))
	l.held.V += s.Cap - old.Cap
	return s
}

// Cut removes h's items from i up to end, which are in range. The later ones move
// down, except that cutting from the front moves none.
func (l *Lists[T]) Cut(h Handle, i, end int32) {
	s, _ := l.Spans.Get(h)
	n := end - i
	switch {
	case n == 0:
		return
	case n == s.Len:
		l.Remove(h)
		return
	case i == 0:
		clear(l.edit(s.Start, s.Start+n))
		s.Start, s.Cap = s.Start+n, s.Cap-n
		l.held.V -= n
	default:
		moved := l.edit(s.Start+i, s.Start+s.Len)
		clear(moved[copy(moved, moved[n:]):])
	}
	s.Len -= n
	l.Spans.Put(h, s)
	l.tidy()
}

// Remove frees h's list, and reports whether it had one.
func (l *Lists[T]) Remove(h Handle) bool {
	s, ok := l.Spans.Get(h)
	if ok {
		clear(l.edit(s.Start, s.Start+s.Len))
		l.held.V -= s.Cap
		l.Spans.Remove(h)
		l.tidy()
	}
	return ok
}

// Remover is [Column.Remover].
func (*Lists[T]) Remover() func(lists unsafe.Pointer, h Handle) bool {
	return func(lists unsafe.Pointer, h Handle) bool { return (*Lists[T])(lists).Remove(h) }
}

func (l *Lists[T]) tidy() {
	if held := int(l.held.V); held == 0 || l.Items.Items.Len()-held > held+spareGaps {
		l.pack()
	}
}

// pack closes the gaps, and leaves the lists in the order of their rows.
func (l *Lists[T]) pack() {
	items := l.Items.Edit()
	old := append(l.spare.V[:0], items.Rows()...)
	l.spare.V = old
	items.Truncate(0)
	items.Resize(int(l.held.V))
	start := int32(0)
	for row, s := range l.Spans.Values.Rows() {
		copy(items.Rows()[start:], old[s.Start:][:s.Len])
		l.Spans.Put(l.Spans.Owners.Rows()[row], Span{start, s.Len, s.Cap})
		start += s.Cap
	}
}

// Restore checks the spans, and counts what they hold.
func (l *Lists[T]) Restore(int) error {
	spans := l.Spans.Values.Rows()
	if err := CheckSpans(slices.Clone(spans), l.Items.Items.Len()); err != nil {
		return err
	}
	l.held.V = 0
	for _, s := range spans {
		l.held.V += s.Cap
	}
	return nil
}

// CheckSpans sorts spans, and refuses them unless they lie apart among that many items.
func CheckSpans(spans []Span, items int) error {
	slices.SortStableFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	end := int32(0)
	for _, s := range spans {
		switch {
		case s.Start < 0 || s.Len < 1 || s.Len > s.Cap || int64(s.Start)+int64(s.Cap) > int64(items):
			return fmt.Errorf("a list has length %d and capacity %d at item %d of %d", s.Len, s.Cap, s.Start, items)
		case s.Start < end:
			return fmt.Errorf("two lists share item %d", s.Start)
		}
		end = s.Start + s.Cap
	}
	return nil
}
