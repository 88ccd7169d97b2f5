package store

import "github.com/lockstep/lockstep/internal/world/paged"

// Watch finds the rows of a column or a list that lie in pages which differ
// from its last look. The zero value has seen an empty container.
type Watch struct {
	seen           Revision
	owners, values paged.Watch
}

// Look reports whether c differs from what w saw last. Readers of c may call it
// in parallel, each with a watch of its own.
func (c *Column[T]) Look(w *Watch) bool {
	if !w.advance(c.Revision()) {
		return false
	}
	c.Seal()
	moved := paged.Look(&w.owners, &c.Owners)
	return paged.Look(&w.values, &c.Values) || moved
}

// Look is [Column.Look].
func (l *List[T]) Look(w *Watch) bool {
	if !w.advance(l.Revision()) {
		return false
	}
	l.Seal()
	w.owners = paged.Watch{} // in case it has looked at a column before
	return paged.Look(&w.values, &l.Items)
}

func (w *Watch) advance(now Revision) bool {
	if w.seen == now {
		return false
	}
	w.seen = now
	return true
}

// Spans follows a look that found a difference. It visits the runs of rows that
// may differ, in order. No two of them touch.
func (w *Watch) Spans(visit func(lo, hi int)) {
	// The two arrays have pages of different sizes, so their lists are merged.
	owners, values := w.owners.Pages, w.values.Pages
	next := func() (lo, hi int) {
		if len(owners) > 0 {
			lo, hi = w.owners.Rows(owners[0])
		}
		if len(values) > 0 {
			if from, to := w.values.Rows(values[0]); len(owners) == 0 || from < lo {
				values = values[1:]
				return from, to
			}
		}
		owners = owners[1:]
		return lo, hi
	}
	start, end := 0, 0
	for len(owners)+len(values) > 0 {
		lo, hi := next()
		if lo > end {
			if start < end {
				visit(start, end)
			}
			start = lo
		}
		end = max(end, hi)
	}
	if start < end {
		visit(start, end)
	}
}
