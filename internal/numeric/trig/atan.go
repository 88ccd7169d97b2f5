package trig

import (
	"math/bits"

	"github.com/lockstep/lockstep/internal/numeric/cubic"
	"github.com/lockstep/lockstep/internal/numeric/wide"
)

// Atan2 returns the direction of (x, y) in (-2^31, 2^31]. It has no branch
// that depends on the octant.
func Atan2(y, x int64) int64 {
	ax, ay := wide.Abs(x), wide.Abs(y)
	_, borrow := bits.Sub64(ax, ay, 0)
	steep := -borrow
	swap := (ax ^ ay) & steep
	small, large := ay^swap, ax^swap
	if large == 0 {
		return 0
	}
	// The ratio has 40 bits. The table takes 29 of them, and the slope the rest.
	ratio, _ := bits.Div64(small>>24, small<<40, large)
	i, d := cubic.Split(ratio >> 11)
	s := &arctangent[i]
	a := (s.At(d) + s.C1*int64(ratio&(1<<11-1))>>19 + 1<<29) >> 30

	a = mirror(a, quarter, int64(steep))
	a = mirror(a, half, x>>63)
	// Just below the negative x axis, stay clear of -1/2 turn.
	a = min(a, half+y>>63)
	return mirror(a, 0, y>>63)
}

// mirror returns about - a if mask is -1, and a if it is 0.
func mirror(a, about, mask int64) int64 { return a ^ mask + (about+1)&mask }

// Asin returns the arcsine of x, for |x| <= 2^32.
func Asin(x int64) int64 { return Atan2(x<<16, otherLeg(x)) }

// Acos returns the arccosine of x, for |x| <= 2^32.
func Acos(x int64) int64 { return Atan2(otherLeg(x), x<<16) }

// otherLeg returns sqrt(1 - x*x), scaled by 2^48.
func otherLeg(x int64) int64 {
	return int64(wide.Mul(uint64(1<<32-x)<<16, uint64(1<<32+x)<<16).Sqrt())
}
