// Package wide is the integer arithmetic beyond 64 bits that lets package
// fixed round once, at the end.
package wide

import "math/bits"

// Uint is an unsigned 128-bit integer. Its arithmetic wraps.
type Uint struct{ Hi, Lo uint64 }

// Abs returns |a|, which fits even for the least int64.
func Abs(a int64) uint64 { return uint64(a ^ a>>63 - a>>63) }

// Mul returns a * b.
func Mul(a, b uint64) Uint {
	hi, lo := bits.Mul64(a, b)
	return Uint{hi, lo}
}

// Add returns x + y.
func (x Uint) Add(y Uint) Uint {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	hi, _ := bits.Add64(x.Hi, y.Hi, carry)
	return Uint{hi, lo}
}

// Sub returns x - y.
func (x Uint) Sub(y Uint) Uint {
	lo, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	hi, _ := bits.Sub64(x.Hi, y.Hi, borrow)
	return Uint{hi, lo}
}

// Less reports whether x < y.
func (x Uint) Less(y Uint) bool {
	_, borrow := bits.Sub64(x.Lo, y.Lo, 0)
	_, borrow = bits.Sub64(x.Hi, y.Hi, borrow)
	return borrow != 0
}

// Lsh returns x << n.
func (x Uint) Lsh(n uint) Uint {
	return Uint{x.Hi<<n | x.Lo>>(64-n) | x.Lo<<(n-64), x.Lo << n}
}

// Rsh returns x >> n.
func (x Uint) Rsh(n uint) Uint {
	return Uint{x.Hi >> n, x.Lo>>n | x.Hi<<(64-n) | x.Hi>>(n-64)}
}

// Round returns x / 2^n for n > 0, to the nearest integer and with ties up.
func (x Uint) Round(n uint) Uint {
	x = x.Rsh(n - 1)
	return x.Rsh(1).Add(Uint{Lo: x.Lo & 1})
}

// Scale returns x * y / 2^64, rounded down.
func (x Uint) Scale(y uint64) Uint {
	return Mul(x.Hi, y).Add(Uint{Lo: Mul(x.Lo, y).Hi})
}

// MulHigh returns x * y / 2^128, too small by less than 2.
func (x Uint) MulHigh(y Uint) Uint {
	return x.Scale(y.Hi).Add(Uint{Lo: Mul(x.Hi, y.Lo).Hi})
}

// QuoRem returns x / y and x % y.
func (x Uint) QuoRem(y uint64) (Uint, uint64) {
	lo, rem := bits.Div64(x.Hi%y, x.Lo, y)
	return Uint{x.Hi / y, lo}, rem
}

// Fraction returns x * 2^32 / y, rounded down, for x <= y and 2^61 <= y < 2^63. It
// needs no wide product or quotient.
func Fraction(x, y uint64) uint64 {
	// Two digits of 16 bits. Each estimate is right or 1 short, so the remainder,
	// which may wrap on the way, is below 2y.
	var q uint64
	top := y>>32 + 1
	for range 2 {
		digit := x >> 16 / top
		x = x<<16 - digit*y
		short := uint64(int64(y-1-x) >> 63)
		q, x = q<<16+digit-short, x-y&short
	}
	return q
}

// Signed returns x with the sign of sign. If that does not fit, it returns
// the nearest int64 and false.
func (x Uint) Signed(sign int64) (int64, bool) {
	sign >>= 63
	if limit := 1<<63 - 1 - uint64(sign); x.Hi != 0 || x.Lo > limit {
		return int64(limit), false
	}
	return int64(x.Lo) ^ sign - sign, true
}
