package fixed

import (
	"math"
	"math/bits"

	"github.com/lockstep/lockstep/internal/numeric/wide"
)

// Real is a number from -2^31 up to just under 2^31, in steps of 2^-32.
//
// As with [time.Duration], the operators +, -, % and <, the built-in min and
// max, and scaling by a plain integer (3 * One, x / 2) do what they seem to.
// To multiply or divide two Reals, use [Real.Mul] and [Real.Div]. A bare
// constant counts steps: Real(1) is 2^-32, and 1 is [One].
type Real int64

// Common values, and the ends of the range.
const (
	One     Real = 1 << 32
	Half    Real = One / 2
	Pi      Real = 13493037705 // the nearest Real to π
	MaxReal Real = math.MaxInt64
	MinReal Real = math.MinInt64
)

// integer leaves out Real and Angle, and with them every named integer type,
// so that converting a value twice does not compile.
type integer interface {
	int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

// FromInt returns n as a Real, saturating. It takes the built-in integer types;
// convert a named one first.
func FromInt[T integer](n T) Real {
	if n > 0 && uint64(n) > math.MaxInt32 || int64(n) < math.MinInt32 {
		if checked {
			fail(overflow, "FromInt", n)
		}
		if n > 0 {
			return MaxReal
		}
		return MinReal
	}
	return Real(n) << 32
}

// Ratio returns num / den, truncated toward zero and saturating. It panics if
// den is 0.
func Ratio(num, den int64) Real {
	if checked {
		checkQuotient("Ratio", num, den)
	}
	return Real(num).Div(Real(den))
}

// FromFloat64 returns the nearest Real to f, with ties away from zero and
// saturating. NaN gives 0. It is for tools and input devices: the conversion
// is the same everywhere, but the arithmetic that produced f may not be.
func FromFloat64(f float64) Real {
	steps := math.Round(f * (1 << 32))
	if steps >= -1<<63 && steps < 1<<63 {
		return Real(steps)
	}
	if math.IsNaN(f) {
		if checked {
			fail(domainError, "FromFloat64", f)
		}
		return 0
	}
	if checked {
		fail(overflow, "FromFloat64", f)
	}
	if f < 0 {
		return MinReal
	}
	return MaxReal
}

// Float64 returns the nearest float64, for drawing and tools. It is exact for
// |a| <= 2^21.
func (a Real) Float64() float64 { return float64(a) / (1 << 32) }

// Int returns the whole part of a, truncated toward zero. For the cell of a
// grid, use a.Floor().Int().
func (a Real) Int() int64 { return int64(a / One) }

// Mul returns a × b, truncated toward zero. It wraps on overflow.
func (a Real) Mul(b Real) Real {
	if checked {
		if _, fits := product(a, b).Trunc32(); !fits {
			fail(overflow, "Mul", a, b)
		}
	}
	// Adding just under one step to a negative product turns the floor into truncation.
	if wide.Emulated {
		x, y := uint64(uint32(a)), uint64(uint32(b))
		return a*(b>>32) + a>>32*Real(y) + Real((x*y+uint64((a^b)>>63)>>32)>>32)
	}
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	top := Real(hi) - a>>63&b - b>>63&a
	lo, carry := bits.Add64(lo, uint64(top>>63)>>32, 0)
	hi, _ = bits.Add64(uint64(top), 0, carry)
	return Real(hi<<32 | lo>>32)
}

// Div returns a / b, truncated toward zero and saturating. It panics if b is 0.
func (a Real) Div(b Real) Real {
	if checked {
		checkQuotient("Div", a, b)
	}
	num, den, sign := wide.Abs(int64(a)), wide.Abs(int64(b)), (a^b)>>63
	if num>>31 >= den && b != 0 {
		return MaxReal ^ sign
	}
	q, _ := bits.Div64(num>>32, num<<32, den)
	return Real(q) ^ sign - sign
}

func checkQuotient[T Real | int64](function string, a, b T) {
	if b == 0 {
		fail(divideByZero, function, a, b)
	}
	if _, fits := product(Real(a), 1).Quo(product(Real(b), 1), 32); !fits {
		fail(overflow, function, a, b)
	}
}

// MulInt returns a × n exactly. Unlike the * operator it saturates.
func (a Real) MulInt(n int64) Real {
	r, fits := wide.Mul(wide.Abs(int64(a)), wide.Abs(n)).Signed(int64(a) ^ n)
	if checked && !fits {
		fail(overflow, "MulInt", a, n)
	}
	return Real(r)
}

// DivInt returns a / n, truncated toward zero and saturating. It panics if n is 0.
func (a Real) DivInt(n int64) Real {
	if checked && n == 0 {
		fail(divideByZero, "DivInt", a, n)
	}
	if n == -1 && a == MinReal {
		if checked {
			fail(overflow, "DivInt", a, n)
		}
		return MaxReal
	}
	return a / Real(n)
}

// Mod returns a - b × floor(a/b) exactly. The result has the sign of b, so it
// wraps a coordinate into [0, b); a % b has the sign of a instead. Mod panics
// if b is 0.
func (a Real) Mod(b Real) Real {
	if checked && b == 0 {
		fail(divideByZero, "Mod", a, b)
	}
	r := a % b
	if r != 0 && r^b < 0 {
		r += b
	}
	return r
}

// Abs returns |a|, saturating.
func (a Real) Abs() Real {
	if checked && a == MinReal {
		fail(overflow, "Abs", a)
	}
	return Real(min(wide.Abs(int64(a)), math.MaxInt64))
}

// Sign returns -One, 0 or One.
func (a Real) Sign() Real { return max(-1, min(a, 1)) << 32 }

// Floor returns the greatest whole number that is not above a.
func (a Real) Floor() Real { return a &^ (One - 1) }

// Ceil returns the least whole number that is not below a, saturating.
func (a Real) Ceil() Real { return a.floorPlus(One-1, "Ceil") }

// Round returns the nearest whole number, with ties away from zero and saturating.
func (a Real) Round() Real { return a.floorPlus(Half+a>>63, "Round") }

func (a Real) floorPlus(bias Real, function string) Real {
	if a > MaxReal-bias {
		if checked {
			fail(overflow, function, a)
		}
		return MaxReal
	}
	return (a + bias).Floor()
}

// Clamp returns max(lo, min(a, hi)). It is a domain error if lo > hi.
func (a Real) Clamp(lo, hi Real) Real {
	if checked && lo > hi {
		fail(domainError, "Clamp", a, lo, hi)
	}
	return max(lo, min(a, hi))
}

// Lerp returns a + (b-a) × t, saturating. The difference is exact and the
// product is truncated toward zero, so 0 gives a and One gives b, however far
// apart they are. Outside that range it extrapolates.
func (a Real) Lerp(b, t Real) Real {
	travel := wide.Mul(gap(a, b), wide.Abs(int64(t))).Rsh(32)
	end, sign := MaxReal, Real(0)
	if (b < a) != (t < 0) {
		end, sign = MinReal, -1
	}
	if travel.Hi != 0 || travel.Lo > gap(a, end) {
		if checked {
			fail(overflow, "Lerp", a, b, t)
		}
		return end
	}
	return a + (Real(travel.Lo) ^ sign - sign)
}

// Sqrt returns the square root of a, rounded down. A negative a gives 0.
func (a Real) Sqrt() Real {
	if a <= 0 {
		if checked && a < 0 {
			fail(domainError, "Sqrt", a)
		}
		return 0
	}
	return Real(wide.SqrtShifted(uint64(a)))
}

// gap returns |a - b| in steps, which always fits.
func gap(a, b Real) uint64 { return uint64(max(a, b) - min(a, b)) }

// product returns a × b exactly, scaled by 2^64.
func product(a, b Real) wide.Int { return wide.Product(int64(a), int64(b)) }
