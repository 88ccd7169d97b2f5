package fixed

import (
	"math"
	"math/bits"

	"github.com/lockstep/lockstep/internal/numeric/wide"
)

// squares is a sum of squares, scaled by 2^64. It sticks at the greatest
// 128-bit value, which is far beyond the square of any Real.
type squares wide.Uint

func square(x uint64) squares { return squares(wide.Mul(x, x)) }

func (s squares) plus(x uint64) squares {
	hi, lo := bits.Mul64(x, x)
	lo, carry := bits.Add64(s.Lo, lo, 0)
	hi, carry = bits.Add64(s.Hi, hi, carry)
	return squares{hi | -carry, lo | -carry}
}

func (s squares) root() (int64, bool) {
	r := wide.Uint(s).Sqrt()
	return int64(min(r, math.MaxInt64)), r <= math.MaxInt64
}

func (s squares) total() (int64, bool) {
	if s.Hi>>31 != 0 {
		return math.MaxInt64, false
	}
	return int64(s.Hi<<32 | s.Lo>>32), true
}

// within reports whether the exact root is at most r.
func (s squares) within(r Real) bool {
	return r >= 0 && !wide.Mul(uint64(r), uint64(r)).Less(wide.Uint(s))
}

// offset is a component as a magnitude and a sign, so that it can hold the
// difference of any two Reals.
type offset struct {
	size uint64
	sign Real // 0 or -1
}

func size(a Real) uint64 { return wide.Abs(int64(a)) }

func component(a Real) offset { return offset{size(a), a >> 63} }

func between(from, to Real) offset {
	if to < from {
		return offset{gap(from, to), -1}
	}
	return offset{gap(from, to), 0}
}

// resize writes to dst the vector with the direction of v and the given
// length, which is not negative. Shifting the largest component to 62 bits
// first gives a short vector the precision of a long one. It leaves dst alone
// if v is zero.
func resize(dst []Real, length Real, v ...offset) {
	var all uint64
	for _, c := range v {
		all |= c.size
	}
	if all == 0 {
		return
	}
	shift := uint(bits.LeadingZeros64(all)) & 63
	var sum squares
	for _, c := range v {
		sum = sum.plus(c.size << shift >> 2)
	}
	root := wide.Uint(sum).Sqrt()
	for i, c := range v {
		var q uint64
		if wide.Emulated && length == One {
			q = wide.Fraction(c.size<<shift>>2, root)
		} else {
			hi, lo := bits.Mul64(c.size<<shift>>2, uint64(length))
			q, _ = bits.Div64(hi, lo, root)
		}
		dst[i] = Real(q) ^ c.sign - c.sign
	}
}

// nonNegative clamps a length that was passed to function.
func nonNegative(function string, length Real) Real {
	if checked && length < 0 {
		fail(domainError, function, length)
	}
	return max(length, 0)
}
