package fixed

import (
	"github.com/lockstep/lockstep/internal/numeric/trig"
	"github.com/lockstep/lockstep/internal/numeric/wide"
)

// Angle is a rotation in Q32.32 turns. A positive angle turns the x axis
// toward the y axis.
//
// Angles add, subtract and scale by integers with Go's operators. Whole turns
// are kept, so compare directions with [Angle.To], or after [Angle.Normalized].
// An angle that grows until it wraps still points the right way.
type Angle int64

// A turn and its exact parts. For other angles use [Degrees] or divide, as in Turn / 8.
const (
	Turn        Angle = 1 << 32
	HalfTurn    Angle = Turn / 2
	QuarterTurn Angle = Turn / 4
)

// Degrees returns the nearest Angle to d degrees, with ties away from zero.
// Multiples of 45 are exact.
func Degrees(d Real) Angle { return Angle(d/360 + d%360/180) }

// Radians returns r/2π, rounded to the nearest step from a 128-bit 1/2π.
func Radians(r Real) Angle { return Angle(trig.FromRadians(int64(r))) }

// Degrees returns a × 360 exactly, saturating.
func (a Angle) Degrees() Real { return Real(a).MulInt(360) }

// Radians returns a × 2π, rounded to the nearest step from a 128-bit 2π, and saturating.
func (a Angle) Radians() Real {
	r, fits := trig.ToRadians(int64(a))
	if checked && !fits {
		fail(overflow, "Radians", a)
	}
	return Real(r)
}

// Normalized returns the same direction in (-HalfTurn, HalfTurn].
func (a Angle) Normalized() Angle { return -Angle(int32(-a)) }

// To returns the shortest rotation from a to b, in (-HalfTurn, HalfTurn].
func (a Angle) To(b Angle) Angle { return (b - a).Normalized() }

// Abs returns |a|, saturating.
func (a Angle) Abs() Angle { return Angle(Real(a).Abs()) }

// Mul returns a × r, truncated toward zero. It wraps on overflow.
func (a Angle) Mul(r Real) Angle { return Angle(Real(a).Mul(r)) }

// Lerp turns from a toward b the short way, as a + a.To(b).Mul(t). At One the
// result is the direction of b, but may differ from b by whole turns. It wraps
// on overflow.
func (a Angle) Lerp(b Angle, t Real) Angle {
	return Angle(add(Real(a), Real(a.To(b).Mul(t))))
}

// Sincos returns the nearest Reals to the sine and the cosine of a.
func (a Angle) Sincos() (sin, cos Real) {
	s, c := trig.Sincos(uint32(a))
	return Real(s), Real(c)
}

// Sin returns the nearest Real to the sine of a.
func (a Angle) Sin() Real {
	sin, _ := trig.Sincos(uint32(a))
	return Real(sin)
}

// Cos returns the nearest Real to the cosine of a.
func (a Angle) Cos() Real {
	_, cos := trig.Sincos(uint32(a))
	return Real(cos)
}

// Tan returns the tangent of a, within one step or 2^-56 of it relatively,
// whichever is more. It saturates at the poles: to MaxReal at QuarterTurn and
// to MinReal at -QuarterTurn.
func (a Angle) Tan() Real {
	tan, fits := trig.Tan(uint32(a))
	if checked && !fits {
		fail(overflow, "Tan", a)
	}
	return Real(tan)
}

// Direction returns the unit vector (cos a, sin a).
func (a Angle) Direction() Vector2 {
	sin, cos := a.Sincos()
	return Vector2{cos, sin}
}

// Atan2 returns the direction of (x, y) in (-HalfTurn, HalfTurn], within one
// step. The axes and the diagonals are exact, and Atan2(0, 0) is 0.
func Atan2(y, x Real) Angle { return Angle(trig.Atan2(int64(y), int64(x))) }

// Asin returns the arcsine of x in [-QuarterTurn, QuarterTurn], within one
// step. It clamps x to [-One, One].
func Asin(x Real) Angle { return Angle(trig.Asin(unitRange("Asin", x))) }

// Acos returns the arccosine of x in [0, HalfTurn], within one step. It clamps
// x to [-One, One].
func Acos(x Real) Angle { return Angle(trig.Acos(unitRange("Acos", x))) }

func unitRange(function string, x Real) int64 {
	if checked && wide.Abs(int64(x)) > uint64(One) {
		fail(domainError, function, x)
	}
	return int64(x.Clamp(-One, One))
}
