package view

import (
	"math"

	"github.com/lockstep/lockstep/fixed"
)

// Vector3 is a point or a direction in space.
type Vector3 struct{ X, Y, Z float64 }

// FromVector3 converts v.
func FromVector3(v fixed.Vector3) Vector3 {
	return Vector3{v.X.Float64(), v.Y.Float64(), v.Z.Float64()}
}

// scale rounds each product. Without the conversions the compiler may fuse a
// product into a later sum, and may choose differently at each call site.
func (v Vector3) scale(s float64) Vector3 {
	return Vector3{float64(v.X * s), float64(v.Y * s), float64(v.Z * s)}
}

func (v Vector3) add(w Vector3) Vector3 { return Vector3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }
func (v Vector3) sub(w Vector3) Vector3 { return Vector3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }
func (v Vector3) dot(w Vector3) float64 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }
func (v Vector3) length() float64       { return math.Sqrt(v.dot(v)) }
func (v Vector3) unit() Vector3         { return v.scale(1 / v.length()) }

func (v Vector3) cross(w Vector3) Vector3 {
	return Vector3{v.Y*w.Z - v.Z*w.Y, v.Z*w.X - v.X*w.Z, v.X*w.Y - v.Y*w.X}
}

func (v Vector3) lerp(w Vector3, t float64) Vector3 {
	return Vector3{v.X + (w.X-v.X)*t, v.Y + (w.Y-v.Y)*t, v.Z + (w.Z-v.Z)*t}
}

// Matrix4 is an affine map of space, by columns like [fixed.Matrix4].
type Matrix4 struct{ X, Y, Z, Origin Vector3 }

// Identity4 returns the Matrix4 that changes nothing.
func Identity4() Matrix4 { return Matrix4{X: Vector3{X: 1}, Y: Vector3{Y: 1}, Z: Vector3{Z: 1}} }

// FromMatrix4 converts m.
func FromMatrix4(m fixed.Matrix4) Matrix4 {
	return Matrix4{FromVector3(m.X), FromVector3(m.Y), FromVector3(m.Z), FromVector3(m.Origin)}
}

// Place3 returns the matrix that scales, then rotates about an axis of any
// length, and then translates. About z, a positive angle turns x toward y. A
// zero axis means no rotation.
func Place3(translation, axis Vector3, radians float64, scale Vector3) Matrix4 {
	r := rotation(axis, radians)
	return Matrix4{r.X.scale(scale.X), r.Y.scale(scale.Y), r.Z.scale(scale.Z), translation}
}

// rotation is Rodrigues' formula.
func rotation(axis Vector3, radians float64) Matrix4 {
	if axis.dot(axis) == 0 {
		return Identity4()
	}
	axis = axis.unit()
	sin, cos := math.Sincos(radians)
	s, v := axis.scale(sin), axis.scale(1-cos)
	return Matrix4{
		X: v.scale(axis.X).add(Vector3{cos, s.Z, -s.Y}),
		Y: v.scale(axis.Y).add(Vector3{-s.Z, cos, s.X}),
		Z: v.scale(axis.Z).add(Vector3{s.Y, -s.X, cos}),
	}
}

// TransformDirection applies m without its translation.
func (m Matrix4) TransformDirection(v Vector3) Vector3 { return m.turn(v) }

// TransformPoint returns X×p.X + Y×p.Y + Z×p.Z + Origin. It rounds each product
// and adds from the left, on every processor.
func (m Matrix4) TransformPoint(p Vector3) Vector3 { return m.turn(p).add(m.Origin) }

func (m *Matrix4) turn(v Vector3) Vector3 {
	return m.X.scale(v.X).add(m.Y.scale(v.Y)).add(m.Z.scale(v.Z))
}

// Mul returns m × n, which applies n first.
func (m Matrix4) Mul(n Matrix4) Matrix4 {
	return Matrix4{m.turn(n.X), m.turn(n.Y), m.turn(n.Z), m.turn(n.Origin).add(m.Origin)}
}

// Inverse returns the matrix that undoes m, or false if m is singular.
func (m Matrix4) Inverse() (Matrix4, bool) {
	if m.handedness() == 0 {
		return Matrix4{}, false
	}
	rows := Matrix4{X: m.Y.cross(m.Z), Y: m.Z.cross(m.X), Z: m.X.cross(m.Y)}
	r := 1 / m.X.dot(rows.X)
	a := rows.transpose()
	return Matrix4{X: a.X.scale(r), Y: a.Y.scale(r), Z: a.Z.scale(r)}.Pivot(m.Origin), true
}

// transpose drops the translation.
func (m Matrix4) transpose() Matrix4 {
	return Matrix4{X: Vector3{m.X.X, m.Y.X, m.Z.X}, Y: Vector3{m.X.Y, m.Y.Y, m.Z.Y}, Z: Vector3{m.X.Z, m.Y.Z, m.Z.Z}}
}

func (m *Matrix4) handedness() int {
	return handedness(m.X.dot(m.Y.cross(m.Z)), m.X.dot(m.X)*m.Y.dot(m.Y)*m.Z.dot(m.Z))
}

// Pivot is like [Matrix3.Pivot].
func (m Matrix4) Pivot(p Vector3) Matrix4 {
	m.Origin = m.TransformPoint(p.scale(-1))
	return m
}
