package paged

// The methods in this file are the parts of Append, Set and Truncate. They
// inline, and let a caller that changes several arrays share the work.

// WordShift is the Shift of an array whose rows have 8 bytes.
const WordShift = 9

// TouchPage records a write to a page.
func (p *pages) TouchPage(page int) { p.ids[page] = 0 }

// Full reports whether the array has no room for another row.
func (a *Array[T]) Full() bool { return len(a.rows) == cap(a.rows) }

// MakeRoom ensures that the array is not full.
func (a *Array[T]) MakeRoom() {
	if a.Full() {
		a.reserve(len(a.rows) + 1)
	}
}

// Push adds a row to an array that is not full. The caller must touch it.
func (a *Array[T]) Push(v T) {
	n := len(a.rows)
	a.rows = a.rows[:n+1]
	a.rows[n] = v
}

// Pop removes the last row and returns it. The caller must touch it.
func (a *Array[T]) Pop() T {
	n := len(a.rows) - 1
	v := a.rows[n]
	a.rows = a.rows[:n]
	return v
}
