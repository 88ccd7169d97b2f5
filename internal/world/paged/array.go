// Package paged is the growable array that every container of a world is made
// of. It tracks writes by page, so that snapshots and checksums cost what
// changed.
//
// Each page has an id. A write sets the id to 0, and [Array.Seal] gives such
// pages an id that is new to the process. Copies carry ids along. So two pages
// at one position with one non-zero id hold the same rows, in whichever world
// or timeline they are. Ids depend on what else the process did: they may
// decide how work is done, never its result.
package paged

import "reflect"

// Array is a slice of plain data that knows which of its pages were written.
// The zero value is empty and ready. Methods that only read may run in parallel.
type Array[T any] struct {
	rows []T
	pages
}

// Len returns the number of rows.
func (a *Array[T]) Len() int { return len(a.rows) }

// Rows returns the rows. Whoever writes to them must call Touch or TouchRange
// before the array is next sealed, copied or hashed.
func (a *Array[T]) Rows() []T { return a.rows }

// Set writes row i.
func (a *Array[T]) Set(i int, v T) {
	a.rows[i] = v
	a.Touch(i)
}

// Append adds a row.
func (a *Array[T]) Append(v T) {
	n := len(a.rows)
	if n == cap(a.rows) {
		a.reserve(n + 1)
	}
	a.rows = a.rows[:n+1]
	a.rows[n] = v
	a.Touch(n)
}

// Truncate keeps the first n rows.
func (a *Array[T]) Truncate(n int) {
	if n < len(a.rows) {
		a.rows = a.rows[:n]
		a.Touch(n)
	}
}

// Resize sets the length to n. New rows are zero.
func (a *Array[T]) Resize(n int) {
	old := len(a.rows)
	if n <= old {
		a.Truncate(n)
		return
	}
	if n > cap(a.rows) {
		a.reserve(n)
	}
	a.rows = a.rows[:n]
	clear(a.rows[old:])
	a.TouchRange(old, n)
}

// Detach moves the rows into spare, or into new storage if spare is too small,
// and returns the old storage, which the array no longer writes to.
func (a *Array[T]) Detach(spare []T) (old []T) {
	old = a.rows
	if cap(spare) < cap(old) {
		spare = make([]T, 0, cap(old))
	}
	a.rows = append(spare[:0], old...)
	a.cover(cap(a.rows))
	return old
}

// Seal names the pages that were written, and returns the id of every page in
// use. It counts as a write. The result is valid until the next write.
func (a *Array[T]) Seal() []uint64 { return a.seal(len(a.rows)) }

func (a *Array[T]) reserve(n int) {
	if a.shift == 0 {
		a.shift = shiftOf(reflect.TypeFor[T]())
	}
	rows := make([]T, len(a.rows), grown(cap(a.rows), n))
	copy(rows, a.rows)
	a.rows = rows
	a.cover(cap(rows))
}

// Derived marks a part of a container that follows from the rest, such as an
// index. V holds plain data and arrays. It travels with a copy, but is not
// hashed, encoded or compared, and is zero in a decoded world.
type Derived[T any] struct{ V T }

// Scratch marks a part of a container that stays with one world in memory. V
// may be anything. Copying into the world, or decoding into it, leaves V alone.
type Scratch[T any] struct{ V T }
