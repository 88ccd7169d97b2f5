// Package ring holds one value for each tick of a sliding run.
package ring

// Ring is a growing ring buffer that is indexed by tick. Entries are recycled
// with whatever storage they own, so a steady run allocates nothing. The zero
// value is empty and starts at tick 0.
type Ring[T any] struct {
	entries []T // a power of two of them

	// It holds the ticks from First up to, but not including, End. The owner
	// drops entries by raising First or lowering End.
	First, End int64
}

// Reset empties r, and makes first the tick of the next Push.
func (r *Ring[T]) Reset(first int64) { r.First, r.End = first, first }

// Cap returns how many entries r has memory for.
func (r *Ring[T]) Cap() int { return len(r.entries) }

// Has reports whether r holds the tick.
func (r *Ring[T]) Has(tick int64) bool { return r.First <= tick && tick < r.End }

// At returns the entry of a tick that r holds. It is valid until the next Push.
func (r *Ring[T]) At(tick int64) *T { return &r.entries[tick&int64(len(r.entries)-1)] }

// Push adds the tick End and returns its entry, which is not cleared.
func (r *Ring[T]) Push() *T {
	if r.End-r.First == int64(len(r.entries)) {
		r.grow()
	}
	r.End++
	return r.At(r.End - 1)
}

func (r *Ring[T]) grow() {
	old := *r
	r.entries = make([]T, max(2*len(old.entries), 16))
	for tick := r.First; tick < r.End; tick++ {
		*r.At(tick) = *old.At(tick)
	}
}
