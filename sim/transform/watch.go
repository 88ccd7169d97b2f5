package transform

import (
	"slices"

	"github.com/lockstep/lockstep/internal/paged"
	"github.com/lockstep/lockstep/internal/store"
)

// watch finds the pages of an array that differ from what they were at the last
// call of remember. Page ids hold across rollbacks and copies.
type watch struct {
	then, now []uint64
	shift     uint
}

// look reports whether any page of a differs.
func look[T any](w *watch, a *paged.Array[T]) bool {
	w.now, w.shift = a.Seal(), a.Shift()
	return !slices.Equal(w.then, w.now)
}

func remember[T any](w *watch, a *paged.Array[T]) {
	w.then = append(w.then[:0], a.Seal()...)
}

// differs reports whether a page in use at the last look differs.
func (w *watch) differs(page int) bool {
	return page >= len(w.then) || w.then[page] != w.now[page]
}

// rows returns the bounds of a page in an array of n rows.
func (w *watch) rows(page, n int) (lo, hi int) {
	return page << w.shift, min((page+1)<<w.shift, n)
}

// mirror is a watch with a copy of the array, so that it can name the rows that
// differ and what they held.
type mirror[T comparable] struct {
	watch
	rows []T
}

// update brings the copy up to date with a, which look has just seen. It first
// calls changed for each row that is new, gone or different, with the zero
// value as the old value of a new row.
func (m *mirror[T]) update(a *paged.Array[T], changed func(row int, old T)) {
	rows, known := a.Rows(), len(m.rows)
	for row := len(rows); row < known; row++ {
		changed(row, m.rows[row])
	}
	for page := range m.now {
		if !m.differs(page) {
			continue
		}
		lo, hi := m.watch.rows(page, min(len(rows), known))
		for row := mismatch(m.rows, rows, lo, hi); row < hi; row = mismatch(m.rows, rows, row+1, hi) {
			changed(row, m.rows[row])
			m.rows[row] = rows[row]
		}
	}
	var zero T
	for row := known; row < len(rows); row++ {
		changed(row, zero)
	}
	known = min(known, len(rows))
	m.rows = append(m.rows[:known], rows[known:]...)
	remember(&m.watch, a)
}

// mismatch returns the first index from lo up to hi at which a and b differ, or
// hi. Whole runs are compared as arrays, which the runtime does with vectors.
func mismatch[T comparable](a, b []T, lo, hi int) int {
	const run = 32
	for lo+run <= hi && *(*[run]T)(a[lo:]) == *(*[run]T)(b[lo:]) {
		lo += run
	}
	for lo < hi && a[lo] == b[lo] {
		lo++
	}
	return min(lo, hi)
}

// writes finds the rows of a column whose values may differ from what they were
// at the last pass.
type writes struct {
	watch
	clock uint64
}

// markWrites marks those rows, or returns false if they are likely to be more
// than limit. Stamps narrow a page down to its written rows, but only if the
// column continues the timeline of the last pass, which gave it the tag.
func markWrites[T any](w *writes, c *store.Column[T], tag uint64, f *forest, limit int) bool {
	continues := c.Mark.V == tag && c.Clock >= w.clock
	stamps, seen := c.Stamps.Rows(), w.clock

	// A page whose first, middle and last rows were written is taken to be
	// written throughout. That gives up early when everything has moved.
	likely := 0
	for page := range w.now {
		if lo, hi := w.rows(page, len(stamps)); w.differs(page) &&
			(!continues || min(stamps[lo], stamps[(lo+hi)/2], stamps[hi-1]) > seen) {
			if likely += hi - lo; likely > limit {
				return false
			}
		}
	}

	for page := range w.now {
		if !w.differs(page) {
			continue
		}
		lo, hi := w.rows(page, len(stamps))
		for i, stamp := range stamps[lo:hi] {
			if stamp > seen || !continues {
				f.mark(int32(lo + i))
			}
		}
		if len(f.marked) > limit {
			return false
		}
	}
	return true
}

func rememberWrites[T any](w *writes, c *store.Column[T], tag uint64) {
	remember(&w.watch, &c.Values)
	w.clock, c.Mark.V = c.Clock, tag
}
