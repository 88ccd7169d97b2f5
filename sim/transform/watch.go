package transform

import (
	"slices"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/world/paged"
	"github.com/lockstep/lockstep/internal/world/store"
)

// mirror is a watch with a copy of the array, so that it can name the rows that
// differ and what they held.
type mirror[T comparable] struct {
	paged.Watch
	copied []T

	changed []int32 // the rows that the last update found new, gone or different
	lost    []T     // the values that it found overwritten or gone
}

// update brings the copy up to date with a, which the watch has just seen.
func (m *mirror[T]) update(a *paged.Array[T]) {
	rows := a.Rows()
	common := min(len(rows), len(m.copied))
	m.changed, m.lost = m.changed[:0], m.lost[:0]
	for _, page := range m.Pages {
		lo, hi := m.Rows(page)
		hi = min(hi, common)
		if lo < hi {
			m.changed = kernel.AppendDifferences(m.changed, rows[lo:hi], m.copied[lo:hi], lo)
		}
	}
	for _, row := range m.changed {
		m.lost = append(m.lost, m.copied[row])
		m.copied[row] = rows[row]
	}
	end := max(len(rows), len(m.copied))
	m.changed = slices.Grow(m.changed, end-common)
	for row := common; row < end; row++ {
		m.changed = append(m.changed, int32(row))
	}
	m.lost = append(m.lost, m.copied[common:]...)
	m.copied = append(m.copied[:common], rows[common:]...)
}

// writes finds the rows of a column whose values may differ from what they were
// at the last pass.
type writes struct {
	paged.Watch
	seen store.Revision
}

// markWrites marks those rows, or returns false if they are likely to be more
// than limit. Stamps narrow a page down to its written rows, but only if the
// column continues the timeline of the last pass.
func markWrites[T any](w *writes, c *store.Column[T], f *forest, limit int) bool {
	continues := c.Revision().Timeline == w.seen.Timeline
	stamps, seen := c.Stamps.Rows(), w.seen.Clock

	// A page whose first, middle and last rows were written is taken to be
	// written throughout. That gives up early when everything has moved.
	likely := 0
	for _, page := range w.Pages {
		if lo, hi := w.Rows(page); !continues || min(stamps[lo], stamps[(lo+hi)/2], stamps[hi-1]) > seen {
			likely += hi - lo
		}
		if likely > limit {
			return false
		}
	}

	for _, page := range w.Pages {
		lo, hi := w.Rows(page)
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
