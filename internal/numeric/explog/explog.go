// Package explog computes the exponential, logarithm and power of package
// fixed on raw Q32.32 values. A table reduces the argument to under 2^-7, and a
// series does the rest: in 64 bits for Exp and Log, and in 128 for Pow, where
// the exponent magnifies the logarithm's error up to 2^31 times.
package explog

import (
	"math/bits"

	"github.com/lockstep/lockstep/internal/numeric/wide"
)

// limit is a power of e beyond which every result is 0 or out of range.
const limit = 32

// Exp returns e^x. If that does not fit, it returns the greatest int64 and false.
func Exp(x int64) (int64, bool) {
	size := min(wide.Abs(x), limit<<32)
	table, rest, shift := splitPower(log2e.Scale(size<<25), x)
	var sum uint64
	for i := 5; i >= 0; i-- {
		sum = wide.Mul(powerSeries[i].Hi+sum, rest.Hi).Hi
	}
	return table.Add(wide.Mul(table.Hi, sum)).Round(shift).Signed(0)
}

// splitPower takes y, scaled by 2^120, with the sign of sign. It returns parts
// such that 2^y in Q32.32 is table * 2^(rest/2^128) / 2^shift.
func splitPower(y wide.Uint, sign int64) (table, rest wide.Uint, shift uint) {
	y = wide.Uint{Hi: 64 << 56}.Add(negateIf(y, sign))
	return powers[y.Hi>>49&127], wide.Uint{Hi: y.Hi<<15>>7 | y.Lo>>56, Lo: y.Lo << 8}, uint(158 - y.Hi>>56)
}

// negateIf returns -x in two's complement if sign is negative, and x otherwise.
func negateIf(x wide.Uint, sign int64) wide.Uint {
	mask := uint64(sign >> 63)
	return wide.Uint{Hi: x.Hi ^ mask, Lo: x.Lo ^ mask}.Sub(wide.Uint{Hi: mask, Lo: mask})
}

// Log returns the natural logarithm of x > 0.
func Log(x uint64) int64 {
	exponent, i, z := splitLog(x)
	var sum uint64
	for i := 3; i >= 0; i-- {
		sum = wide.Mul(logSeries[i].Hi-sum, z.Hi).Hi
	}
	sum = z.Hi - wide.Mul(sum, z.Hi).Hi
	return (exponent*int64(ln2.Hi) + int64(logarithms[i].Hi+sum>>8) + 1<<23) >> 24
}

// splitLog returns parts such that ln x is
// exponent * ln 2 + logarithms[i] + ln(1 + z/2^128).
func splitLog(x uint64) (exponent int64, i uint64, z wide.Uint) {
	zeros := uint(bits.LeadingZeros64(x)) & 63
	x <<= zeros
	i = x >> 56 & 127
	return 31 - int64(zeros), i, wide.Mul(x, reciprocals[i]).Lsh(2)
}

// Pow returns x^y for x > 0, with the sign of sign. If that does not fit, it
// returns the nearest int64 and false. The relative error before rounding is
// under 2^-75, so a result that can be represented is exact.
func Pow(x uint64, y, sign int64) (int64, bool) {
	log := wideLog(x)
	product := negateIf(log, int64(log.Hi)).Scale(wide.Abs(y)) // scaled by 2^88
	product.Hi = min(product.Hi, limit<<24)
	table, rest, shift := splitPower(product.Lsh(33).MulHigh(log2e), int64(log.Hi)^y)
	var sum wide.Uint
	for i := len(powerSeries) - 1; i >= 0; i-- {
		sum = powerSeries[i].Add(sum).MulHigh(rest)
	}
	return table.Add(table.MulHigh(sum)).Round(shift).Signed(sign)
}

// wideLog returns ln x in two's complement, scaled by 2^120.
func wideLog(x uint64) wide.Uint {
	exponent, i, z := splitLog(x)
	var sum wide.Uint
	for i := len(logSeries) - 1; i >= 0; i-- {
		sum = logSeries[i].Sub(sum).MulHigh(z)
	}
	whole := wide.Mul(ln2.Lo, wide.Abs(exponent))
	whole.Hi += ln2.Hi * wide.Abs(exponent)
	return negateIf(whole, exponent).Add(logarithms[i]).Add(z.Sub(sum.MulHigh(z)).Rsh(8))
}
