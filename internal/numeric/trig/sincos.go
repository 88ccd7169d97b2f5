// Package trig computes the circular functions of package fixed on raw Q32.32
// values, with angles in turns. Kernels may read [Sine] as [Sincos] does, and
// call it for the angles of which they are not [Sure]. One that multiplies
// faster than it reads tables may sum [SineOverX] and [CosineOverU] instead.
package trig

import (
	"math/bits"

	"github.com/lockstep/lockstep/internal/numeric/cubic"
	"github.com/lockstep/lockstep/internal/numeric/wide"
)

const (
	quarter = 1 << 30
	half    = 1 << 31
)

// Sure masks a value from [Sine]. The table errs by less than its margin, so
// unless all of these bits are 0, the bits above them are the nearest Q32.32.
const Sure = 1<<30 - 1<<19

// fold returns the distance from a to the nearest multiple of a half turn.
func fold(a uint32) uint64 { return wide.Abs(int64(int32(a<<1) >> 1)) }

// Sincos returns the nearest Q32.32 values to the sine and cosine of a/2^32 turns.
func Sincos(a uint32) (sin, cos int64) {
	// The table covers a half turn. The other half is its negation.
	centred := int64(a) + 1<<(cubic.Width-1)
	i, d := centred>>cubic.Width&1023, int64(a)<<(64-cubic.Width)>>(64-cubic.Width)
	sin, cos = Sine[i].At(d), Sine[i^512].At(d)
	if sin&Sure == 0 || cos&Sure == 0 {
		return sincosSeries(a)
	}
	return signs(centred, sin>>30, cos>>30)
}

// signs negates sin and cos where they are negative at angle a.
func signs(a, sin, cos int64) (int64, int64) {
	s, c := a<<32>>63, (a+quarter)<<32>>63
	return sin ^ s - s, cos ^ c - c
}

// sincosSeries settles the one angle in a thousand that is too close to a tie for the table.
func sincosSeries(a uint32) (sin, cos int64) {
	t := fold(a)
	return signs(int64(a), sine(t), sine(quarter-t))
}

// sine sums the Taylor series to 90 bits, for t up to a quarter turn.
func sine(t uint64) int64 {
	if t == quarter {
		return 1 << 32
	}
	var sum wide.Uint
	for i := len(sineSeries) - 1; i >= 0; i-- {
		sum = sineSeries[i].Sub(sum.Scale(t * t << 4))
	}
	return int64(sum.Scale(t << 34).Round(95).Lo)
}

// Tan returns the tangent of a/2^32 turns. At a pole it returns false and the
// int64 limit with the sign of the sine.
func Tan(a uint32) (int64, bool) {
	t := fold(a)
	if t == 0 {
		return 0, true
	}
	u := quarter - t
	if u == 0 {
		return wide.Uint{Hi: 1}.Signed(int64(int32(a)))
	}
	// The series for sin(x)/x keeps its relative precision near a zero.
	var sin, cos uint64
	for i := 11; i >= 0; i-- {
		sin = sineSeries[i].Hi - wide.Mul(sin, t*t<<4).Hi
		cos = sineSeries[i].Hi - wide.Mul(cos, u*u<<4).Hi
	}
	den := wide.Mul(cos, u)
	n := uint(bits.Len64(den.Hi))
	num := wide.Mul(sin, t).Lsh(33 - n)
	q, _ := bits.Div64(num.Hi, num.Lo, den.Rsh(n).Lo)
	return wide.Uint{Lo: (q + 1) >> 1}.Signed(int64(int32(a << 1)))
}

// FromRadians converts r to turns, to the nearest step.
func FromRadians(r int64) int64 {
	turns, _ := inverseTau.Scale(wide.Abs(r)).Round(64).Signed(r)
	return turns
}

// ToRadians converts turns to radians, to the nearest step. If that does not
// fit, it returns the nearest int64 and false.
func ToRadians(turns int64) (int64, bool) {
	return tau.Scale(wide.Abs(turns)).Round(61).Signed(turns)
}
