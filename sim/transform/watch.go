package transform

import (
	"slices"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/world/paged"
	"github.com/lockstep/lockstep/internal/world/store"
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
	copied []T

	changed []int32 // the rows that the last update found new, gone or different
	lost    []T     // the values that it found overwritten or gone
}

func (m *mirror[T]) reset() { m.then, m.copied = m.then[:0], m.copied[:0] }

// update brings the copy up to date with a, which look has just seen.
func (m *mirror[T]) update(a *paged.Array[T]) {
	rows := a.Rows()
	common := min(len(rows), len(m.copied))
	m.changed, m.lost = m.changed[:0], m.lost[:0]
	for page := range m.now {
		if lo, hi := m.rows(page, common); lo < hi && m.differs(page) {
			m.changed = kernel.AppendDifferences(m.changed, rows[lo:hi], m.copied[lo:hi], lo)
		}
	}
	for _, row := range m.changed {
		m.lost = append(m.lost, m.copied[row])
		m.copied[row] = rows[row]
	}
	for row := common; row < max(len(rows), len(m.copied)); row++ {
		m.changed = append(m.changed, int32(row))
	}
	m.lost = append(m.lost, m.copied[common:]...)
	m.copied = append(m.copied[:common], rows[common:]...)
	remember(&m.watch, a)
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
