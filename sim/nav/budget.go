package nav

import "math"

// Budget limits the searching in a tick. It is plain data, to keep in the world.
//
// It counts work, not time: a unit is about what a flow field spends on one cell.
// A query is charged the same on every machine, whatever the caches hold. The zero
// value has nothing left, and a nil *Budget has no limit.
type Budget struct{ left int64 }

// Refill gives b the work of one tick. A search that overran is paid off first, and
// what a tick leaves unused is lost.
func (b *Budget) Refill(work int64) { b.left = min(b.left, 0) + max(work, 0) }

// Left returns the work that remains, which is negative after an overrun.
func (b *Budget) Left() int64 {
	if b == nil {
		return math.MaxInt64
	}
	return b.left
}

func (b *Budget) spend(work int64) {
	if b != nil {
		b.left -= work
	}
}
