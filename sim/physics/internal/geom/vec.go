// Package geom is the geometry of convex shapes in integers: contact points,
// distances and casts. It knows nothing of bodies.
//
// A length has 20 bits of fraction and a direction 30, so each product fits in
// 64 bits as long as the two shapes are near each other: see [MaxReach].
package geom

import (
	"math/bits"

	"github.com/lockstep/lockstep/internal/numeric/wide"
)

const (
	// Meter is a length of 1.
	Meter = 1 << 20
	// Unit is the length of a direction.
	Unit = 1 << 30
	// MaxReach is the farthest that a shape may extend from its origin. Two shapes
	// whose bounds meet then have no points more than 2^31.5 apart.
	MaxReach = 512 * Meter
	// Hair is what rounding may have added to a length.
	Hair = 4
)

// Vec is a point, an offset or a direction. A rotation is the direction that it
// gives the x axis.
type Vec struct{ X, Y int64 }

// Round returns x / 2^n, to the nearest integer and with ties up.
func Round(x int64, n uint) int64 { return (x + 1<<(n-1)) >> n }

// Abs returns |x|.
func Abs(x int64) int64 { return max(x, -x) }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y} }

// Sub returns v - w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y} }

// Neg returns -v.
func (v Vec) Neg() Vec { return Vec{-v.X, -v.Y} }

// Left returns v turned by a quarter, from x toward y.
func (v Vec) Left() Vec { return Vec{-v.Y, v.X} }

// Dot returns the part of v along the direction d.
func (v Vec) Dot(d Vec) int64 { return (v.X*d.X + v.Y*d.Y + Unit/2) >> 30 }

// Cross returns v × d for a direction d.
func (v Vec) Cross(d Vec) int64 { return (v.X*d.Y - v.Y*d.X + Unit/2) >> 30 }

// Times returns v × k, where either has 30 bits of fraction.
func (v Vec) Times(k int64) Vec { return Vec{(v.X*k + Unit/2) >> 30, (v.Y*k + Unit/2) >> 30} }

// Rotate returns v turned by q.
func (v Vec) Rotate(q Vec) Vec {
	return Vec{(v.X*q.X - v.Y*q.Y + Unit/2) >> 30, (v.X*q.Y + v.Y*q.X + Unit/2) >> 30}
}

// Span returns the greater of |X| and |Y|.
func (v Vec) Span() int64 { return max(v.X, -v.X, v.Y, -v.Y) }

// Length returns the length of v, rounded down.
func (v Vec) Length() int64 {
	x, y := wide.Abs(v.X), wide.Abs(v.Y)
	return int64(wide.Mul(x, x).Add(wide.Mul(y, y)).Sqrt())
}

// Normalize returns the direction and the length of any v. A zero v points up.
func (v Vec) Normalize() (Vec, int64) {
	// With 31 bits, a short vector has as good a direction as a long one.
	shift := bits.Len64(uint64(v.Span())) - 31
	switch {
	case shift == -31:
		return Vec{0, Unit}, 0
	case shift < 0:
		v = Vec{v.X << -shift, v.Y << -shift}
	default:
		v = Vec{v.X / (1 << shift), v.Y / (1 << shift)}
	}
	length := int64(wide.Uint{Lo: uint64(v.X*v.X + v.Y*v.Y)}.Sqrt())
	d := Vec{v.X << 30 / length, v.Y << 30 / length}
	if shift < 0 {
		return d, Round(length, uint(-shift))
	}
	return d, length << shift
}

// Far returns length × k for a length of any size, where k has 30 bits of
// fraction and is at most 1.
func Far(length, k int64) int64 { return length>>30*k + Round(length&(Unit-1)*k, 30) }

// FarTimes is [Vec.Times] of a direction and a length of any size.
func (v Vec) FarTimes(length int64) Vec { return Vec{Far(length, v.X), Far(length, v.Y)} }

// FarRotate is [Vec.Rotate] for a v of any size.
func (v Vec) FarRotate(q Vec) Vec { return q.FarTimes(v.X).Add(q.Left().FarTimes(v.Y)) }
