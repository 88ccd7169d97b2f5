package fixed

import "github.com/lockstep/lockstep/internal/numeric/wide"

// Matrix2 is a linear map of the plane, by columns: X and Y are the images of the axes.
type Matrix2 struct{ X, Y Vector2 }

// Identity2 returns the Matrix2 that changes nothing.
func Identity2() Matrix2 { return Matrix2{X: Vector2{X: One}, Y: Vector2{Y: One}} }

// Rotation2 returns the rotation by a, with columns (cos, sin) and (-sin, cos).
func Rotation2(a Angle) Matrix2 {
	sin, cos := a.Sincos()
	return Matrix2{Vector2{cos, sin}, Vector2{-sin, cos}}
}

// TransformDirection returns m.X.Scale(v.X) + m.Y.Scale(v.Y). It wraps on overflow.
func (m Matrix2) TransformDirection(v Vector2) Vector2 {
	return Vector2{add(m.X.X.Mul(v.X), m.Y.X.Mul(v.Y)), add(m.X.Y.Mul(v.X), m.Y.Y.Mul(v.Y))}
}

// Mul returns m × n, which applies n first. Each entry is a plain sum of
// [Real.Mul] products, and wraps on overflow.
func (m Matrix2) Mul(n Matrix2) Matrix2 {
	return Matrix2{m.TransformDirection(n.X), m.TransformDirection(n.Y)}
}

// Transpose swaps rows and columns, which undoes a rotation.
func (m Matrix2) Transpose() Matrix2 {
	return Matrix2{Vector2{m.X.X, m.Y.X}, Vector2{m.X.Y, m.Y.Y}}
}

// Determinant returns m.X.Cross(m.Y).
func (m Matrix2) Determinant() Real { return m.X.Cross(m.Y) }

// Inverse is [Matrix3.Inverse] without a translation.
func (m Matrix2) Inverse() (Matrix2, bool) {
	inverse, ok := Matrix3{X: m.X, Y: m.Y}.Inverse()
	return inverse.Linear(), ok
}

// String lists the columns, as in "[(1, 0) (0, 1)]".
func (m Matrix2) String() string { return columns(m.X, m.Y) }

// Matrix3 is an affine map of the plane, by columns: the images of the axes,
// and that of the origin. The last row is always (0, 0, 1) and is not stored.
type Matrix3 struct{ X, Y, Origin Vector2 }

// Identity3 returns the Matrix3 that changes nothing.
func Identity3() Matrix3 { return Matrix3{X: Vector2{X: One}, Y: Vector2{Y: One}} }

// Linear returns m without its translation.
func (m Matrix3) Linear() Matrix2 { return Matrix2{m.X, m.Y} }

// TransformDirection returns m.X.Scale(v.X) + m.Y.Scale(v.Y). It wraps on overflow.
func (m Matrix3) TransformDirection(v Vector2) Vector2 { return m.Linear().TransformDirection(v) }

// TransformPoint returns m.TransformDirection(p) + m.Origin. It wraps on overflow.
func (m Matrix3) TransformPoint(p Vector2) Vector2 {
	return m.Linear().TransformDirection(p).Add(m.Origin)
}

// Mul returns m × n, which applies n first. Each entry is a plain sum of
// [Real.Mul] products, and wraps on overflow.
func (m Matrix3) Mul(n Matrix3) Matrix3 {
	l := m.Linear()
	return Matrix3{l.TransformDirection(n.X), l.TransformDirection(n.Y), l.TransformDirection(n.Origin).Add(m.Origin)}
}

// Determinant returns m.X.Cross(m.Y). It is negative if m mirrors.
func (m Matrix3) Determinant() Real { return m.X.Cross(m.Y) }

// Inverse returns the exact inverse, with each entry truncated toward zero and
// saturating. If the exact determinant is 0, it returns the zero matrix and
// false. A matrix whose Determinant merely rounds to 0 has an inverse.
func (m Matrix3) Inverse() (Matrix3, bool) {
	det := m.X.cross(m.Y)
	if det == (wide.Int{}) {
		return Matrix3{}, false
	}
	var n narrower
	over := func(x wide.Int) Real { return n.keep(x.Quo(det, 32)) }
	inverse := Matrix3{
		Vector2{over(product(m.Y.Y, One)), over(product(m.X.Y, -One))},
		Vector2{over(product(m.Y.X, -One)), over(product(m.X.X, One))},
		Vector2{over(m.Y.cross(m.Origin)), over(m.Origin.cross(m.X))},
	}
	if checked && n.saturated {
		fail(overflow, "Inverse", m)
	}
	return inverse, true
}

// String lists the columns, as in "[(1, 0) (0, 1) (5, 2.5)]".
func (m Matrix3) String() string { return columns(m.X, m.Y, m.Origin) }

// Matrix4 is an affine map of space, by columns: the images of the axes, and
// that of the origin. The last row is always (0, 0, 0, 1) and is not stored.
type Matrix4 struct{ X, Y, Z, Origin Vector3 }

// Identity4 returns the Matrix4 that changes nothing.
func Identity4() Matrix4 {
	return Matrix4{X: Vector3{X: One}, Y: Vector3{Y: One}, Z: Vector3{Z: One}}
}

// TransformDirection returns m.X.Scale(v.X) + m.Y.Scale(v.Y) + m.Z.Scale(v.Z).
// It wraps on overflow.
func (m Matrix4) TransformDirection(v Vector3) Vector3 { return m.turn(v) }

// TransformPoint returns m.TransformDirection(p) + m.Origin. It wraps on overflow.
func (m Matrix4) TransformPoint(p Vector3) Vector3 { return m.turn(p).Add(m.Origin) }

// Mul returns m × n, which applies n first. Each entry is a plain sum of
// [Real.Mul] products, and wraps on overflow.
func (m Matrix4) Mul(n Matrix4) Matrix4 {
	return Matrix4{m.turn(n.X), m.turn(n.Y), m.turn(n.Z), m.turn(n.Origin).Add(m.Origin)}
}

// turn takes a pointer because a Matrix4 is too large to pass in registers.
func (m *Matrix4) turn(v Vector3) Vector3 {
	return Vector3{
		add(add(m.X.X.Mul(v.X), m.Y.X.Mul(v.Y)), m.Z.X.Mul(v.Z)),
		add(add(m.X.Y.Mul(v.X), m.Y.Y.Mul(v.Y)), m.Z.Y.Mul(v.Z)),
		add(add(m.X.Z.Mul(v.X), m.Y.Z.Mul(v.Y)), m.Z.Z.Mul(v.Z)),
	}
}

// Determinant returns the determinant, summed wide and saturating. It is
// negative if m mirrors.
func (m Matrix4) Determinant() Real {
	det, fits := m.Y.cross(m.Z).dot(m.X).Trunc64()
	if checked && !fits {
		fail(overflow, "Determinant", m)
	}
	return Real(det)
}

// Inverse is like [Matrix3.Inverse].
func (m Matrix4) Inverse() (Matrix4, bool) {
	adjugate := [3]wideVector{m.Y.cross(m.Z), m.Z.cross(m.X), m.X.cross(m.Y)}
	det := adjugate[0].dot(m.X)
	if det == (wide.Int{}) {
		return Matrix4{}, false
	}
	var n narrower
	var rows [3][4]Real
	for i, row := range adjugate {
		for j, cofactor := range row {
			rows[i][j] = n.keep(cofactor.Quo(det, 64))
		}
		rows[i][3] = n.keep(row.dot(m.Origin).Quo(det.Neg(), 32))
	}
	if checked && n.saturated {
		fail(overflow, "Inverse", m)
	}
	column := func(j int) Vector3 { return Vector3{rows[0][j], rows[1][j], rows[2][j]} }
	return Matrix4{column(0), column(1), column(2), column(3)}, true
}

// String lists the columns, as in "[(1, 0, 0) (0, 1, 0) (0, 0, 1) (5, 2.5, 0)]".
func (m Matrix4) String() string { return columns(m.X, m.Y, m.Z, m.Origin) }
