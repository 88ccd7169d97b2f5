package physics

import (
	"math"
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/contact"
	"github.com/lockstep/lockstep/internal/numeric/wide"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// The API and the state are in Reals of the game's unit. Collision and the solver
// are in metres with 20 bits of fraction, which these constants share.
const (
	// margin is the gap below which two shapes get a contact, which stops them from
	// closing by more than the gap.
	margin = geom.Meter / 50
	// slop is the gap below which two shapes touch.
	slop = geom.Meter / 200

	minWidth    = geom.Meter / 128
	maxPosition = 1_000_000 * geom.Meter
	maxSpeed    = contact.MaxSpeed
)

// scale is log2 of the game's units in a metre.
type scale uint8

const maxScale scale = 10

// length converts a length or a speed, to the nearest.
func (u scale) length(r fixed.Real) int64 { return (int64(r)>>((11+u)&63) + 1) >> 1 }

func (u scale) vec(v fixed.Vector2) geom.Vec { return geom.Vec{X: u.length(v.X), Y: u.length(v.Y)} }

func (u scale) real(length int64) fixed.Real { return fixed.Real(length << ((12 + u) & 63)) }

func (u scale) vector(v geom.Vec) fixed.Vector2 { return fixed.Vector2{X: u.real(v.X), Y: u.real(v.Y)} }

// meters converts a length and keeps 32 bits of fraction.
func (u scale) meters(r fixed.Real) fixed.Real { return r >> u }

// rotation returns the direction of an angle.
func rotation(a fixed.Angle) geom.Vec {
	if a == 0 {
		return geom.Vec{X: geom.Unit}
	}
	sin, cos := a.Sincos()
	return geom.Vec{X: (int64(cos) + 2) >> 2, Y: (int64(sin) + 2) >> 2}
}

func direction(d geom.Vec) fixed.Vector2 {
	return fixed.Vector2{X: fixed.Real(d.X << 2), Y: fixed.Real(d.Y << 2)}
}

// raw returns the bits of v, for what does not depend on the unit.
func raw(v fixed.Vector2) geom.Vec { return geom.Vec{X: int64(v.X), Y: int64(v.Y)} }

const tau = 2 * fixed.Pi

// mul and quo are Real.Mul and Real.Div, but saturate, and do so without a panic
// under fixedcheck: an extreme force is meant to end at a limit.
func mul(a, b fixed.Real) fixed.Real {
	hi, lo := bits.Mul64(wide.Abs(int64(a)), wide.Abs(int64(b)))
	size, sign := fixed.Real(hi<<32|lo>>32), (a^b)>>63
	if hi>>31 != 0 {
		size = fixed.MaxReal
	}
	return size ^ sign - sign
}

func quo(a, b fixed.Real) fixed.Real {
	num, den, size, sign := wide.Abs(int64(a)), wide.Abs(int64(b)), uint64(math.MaxInt64), (a^b)>>63
	if num>>31 < den {
		size, _ = bits.Div64(num>>32, num<<32, den)
	}
	return fixed.Real(size) ^ sign - sign
}

// within returns x, or the nearer of ±limit.
func within[T ~int32 | ~int64](x, limit T) T { return max(-limit, min(x, limit)) }

// share returns b / (a + b) with 30 bits of fraction, for a sum from 1 to 2^63.
func share(a, b uint64) int64 {
	if a == b {
		return geom.Unit / 2
	}
	drop := uint(max(bits.Len64(a+b)-33, 0))
	return int64(b >> drop << 30 / ((a + b) >> drop))
}
