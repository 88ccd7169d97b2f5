package paged

// Watch finds the pages of an array that differ from what they were at its last
// look. It goes by ids, so the array may since have been rolled back, or be that
// of another world. The zero value has seen an empty array.
type Watch struct {
	// Pages are those in use that the last look found different, in order.
	Pages []int32

	ids   []uint64
	rows  int
	shift uint
}

// Look reports whether a differs from what w saw last, if only by having lost
// whole pages. It only reads a. A page without an id differs now and at the next
// look, so seal the array first unless a loop is still writing to it.
func Look[T any](w *Watch, a *Array[T]) bool {
	ids, resized := a.ids[:a.count(a.Len())], a.Len() != w.rows
	known := min(len(ids), len(w.ids))
	pages, seen := w.Pages[:0], w.ids[:known]
	for page, id := range ids[:known] {
		if id != seen[page] || id == 0 {
			seen[page] = id
			pages = append(pages, int32(page))
		}
	}
	for page := known; page < len(ids); page++ {
		seen, pages = append(seen, ids[page]), append(pages, int32(page))
	}
	w.Pages, w.ids, w.rows, w.shift = pages, seen, a.Len(), a.Shift()
	return resized || len(pages) > 0
}

// Rows returns the bounds that a page had at the last look.
func (w *Watch) Rows(page int32) (lo, hi int) {
	lo = int(page) << w.shift
	return lo, lo + min(1<<w.shift, w.rows-lo)
}
