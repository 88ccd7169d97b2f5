package spatial

import (
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
)

// place is a position counted from the least Real, so that differences cannot overflow.
type place struct{ x, y uint64 }

func placeOf(v fixed.Vector2) place { return place{uint64(v.X) ^ 1<<63, uint64(v.Y) ^ 1<<63} }

type box struct{ low, high place }

// nowhere is the box around nothing.
var nowhere = box{low: place{1<<64 - 1, 1<<64 - 1}}

func (b box) with(low, high place) box {
	return box{place{min(b.low.x, low.x), min(b.low.y, low.y)}, place{max(b.high.x, high.x), max(b.high.y, high.y)}}
}

// gap returns the distance between two ranges, which is 0 if they overlap.
func gap(lowA, highA, lowB, highB uint64) uint64 {
	later := max(lowA, lowB)
	return later - min(later, highA, highB)
}

func apart(a, b uint64) uint64 { return max(a, b) - min(a, b) }

// square is the square of a distance. It is exact for any distance that a Real can
// hold, and greater than those for the others.
type square struct{ hi, lo uint64 }

func squareOf(r fixed.Real) square { return squares(uint64(r), 0) }

func squares(dx, dy uint64) square {
	xHi, xLo := bits.Mul64(dx, dx)
	yHi, yLo := bits.Mul64(dy, dy)
	lo, carry := bits.Add64(xLo, yLo, 0)
	hi, carry := bits.Add64(xHi, yHi, carry)
	return square{hi | -carry, lo}
}

func (a square) exceeds(b square) bool {
	_, borrow := bits.Sub64(b.lo, a.lo, 0)
	_, borrow = bits.Sub64(b.hi, a.hi, borrow)
	return borrow != 0
}

// gaps returns the distances on each axis between b and the box from low to high.
func (b *box) gaps(low, high place) (dx, dy uint64) {
	return gap(b.low.x, b.high.x, low.x, high.x), gap(b.low.y, b.high.y, low.y, high.y)
}
