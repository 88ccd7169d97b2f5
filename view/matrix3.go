package view

import (
	"math"

	"github.com/lockstep/lockstep/fixed"
)

// Vector2 is a point or a direction in the plane.
type Vector2 struct{ X, Y float64 }

// FromVector2 converts v.
func FromVector2(v fixed.Vector2) Vector2 { return Vector2{v.X.Float64(), v.Y.Float64()} }

func (v Vector2) add(w Vector2) Vector2   { return Vector2{v.X + w.X, v.Y + w.Y} }
func (v Vector2) sub(w Vector2) Vector2   { return Vector2{v.X - w.X, v.Y - w.Y} }
func (v Vector2) scale(s float64) Vector2 { return Vector2{v.X * s, v.Y * s} }
func (v Vector2) dot(w Vector2) float64   { return v.X*w.X + v.Y*w.Y }
func (v Vector2) cross(w Vector2) float64 { return v.X*w.Y - v.Y*w.X }

func (v Vector2) lerp(w Vector2, t float64) Vector2 {
	return Vector2{v.X + (w.X-v.X)*t, v.Y + (w.Y-v.Y)*t}
}

// Matrix3 is an affine map of the plane, by columns like [fixed.Matrix3]. Its
// six numbers are in the order that a canvas's setTransform takes.
type Matrix3 struct{ X, Y, Origin Vector2 }

// Identity3 returns the Matrix3 that changes nothing.
func Identity3() Matrix3 { return Matrix3{X: Vector2{X: 1}, Y: Vector2{Y: 1}} }

// FromMatrix3 converts m.
func FromMatrix3(m fixed.Matrix3) Matrix3 {
	return Matrix3{FromVector2(m.X), FromVector2(m.Y), FromVector2(m.Origin)}
}

// Place2 returns the matrix that scales, then rotates x toward y, and then translates.
func Place2(translation Vector2, radians float64, scale Vector2) Matrix3 {
	sin, cos := math.Sincos(radians)
	return Matrix3{Vector2{cos * scale.X, sin * scale.X}, Vector2{-sin * scale.Y, cos * scale.Y}, translation}
}

// TransformDirection applies m without its translation.
func (m Matrix3) TransformDirection(v Vector2) Vector2 {
	return Vector2{m.X.X*v.X + m.Y.X*v.Y, m.X.Y*v.X + m.Y.Y*v.Y}
}

// TransformPoint applies m.
func (m Matrix3) TransformPoint(p Vector2) Vector2 {
	v := m.TransformDirection(p)
	return Vector2{v.X + m.Origin.X, v.Y + m.Origin.Y}
}

// Mul returns m × n, which applies n first.
func (m Matrix3) Mul(n Matrix3) Matrix3 {
	return Matrix3{m.TransformDirection(n.X), m.TransformDirection(n.Y), m.TransformPoint(n.Origin)}
}

// Inverse returns the matrix that undoes m, such as the one that takes the
// mouse from the screen into the world. It returns false if m is singular:
// if an axis is zero, or the axes are within 1e-8 radians of parallel.
func (m Matrix3) Inverse() (Matrix3, bool) {
	if m.handedness() == 0 {
		return Matrix3{}, false
	}
	r := 1 / m.X.cross(m.Y)
	return Matrix3{X: Vector2{m.Y.Y * r, -m.X.Y * r}, Y: Vector2{-m.Y.X * r, m.X.X * r}}.Pivot(m.Origin), true
}

func (m Matrix3) handedness() int { return handedness(m.X.cross(m.Y), m.X.dot(m.X)*m.Y.dot(m.Y)) }

// flat is the squared sine of the angle under which axes count as parallel.
const flat = 1e-16

// handedness takes a determinant and the product of the axes' squared lengths.
// It returns -1 for a mirror, 0 for a singular matrix, and otherwise 1.
func handedness(determinant, squares float64) int {
	if determinant*determinant > flat*squares {
		return int(math.Copysign(1, determinant))
	}
	return 0
}

// Pivot returns the matrix that draws an image with its point p at m's origin,
// so that the image turns and scales about p. Use the result for that image
// alone, and m for whatever is attached to the entity.
func (m Matrix3) Pivot(p Vector2) Matrix3 {
	m.Origin = m.TransformPoint(Vector2{-p.X, -p.Y})
	return m
}

// Lift returns m as a map of space that leaves z alone.
func (m Matrix3) Lift() Matrix4 {
	return Matrix4{Vector3{m.X.X, m.X.Y, 0}, Vector3{m.Y.X, m.Y.Y, 0}, Vector3{Z: 1}, Vector3{m.Origin.X, m.Origin.Y, 0}}
}
