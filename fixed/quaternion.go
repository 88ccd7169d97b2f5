package fixed

import "github.com/lockstep/lockstep/internal/numeric/wide"

// Quaternion is Xi + Yj + Zk + W. One of length 1 is a rotation in space, and
// its negation is the same rotation. The zero value is not a rotation: start
// from [IdentityQuaternion]. Products lose a few steps of length, so normalize
// a rotation that is built up over many ticks.
type Quaternion struct{ X, Y, Z, W Real }

// Mul returns q × r, which rotates by r first. Each component is summed wide
// and saturates.
func (q Quaternion) Mul(r Quaternion) Quaternion {
	var n narrower
	c := q.vector().cross(r.vector())
	p := Quaternion{
		n.keep(c[0].Add(product(q.W, r.X)).Add(product(q.X, r.W)).Trunc32()),
		n.keep(c[1].Add(product(q.W, r.Y)).Add(product(q.Y, r.W)).Trunc32()),
		n.keep(c[2].Add(product(q.W, r.Z)).Add(product(q.Z, r.W)).Trunc32()),
		n.keep(product(q.W, r.W).Sub(q.vector().dot(r.vector())).Trunc32()),
	}
	if checked && n.saturated {
		fail(overflow, "Mul", q, r)
	}
	return p
}

// Neg returns -q, which is the same rotation. It wraps on overflow.
func (q Quaternion) Neg() Quaternion { return quaternion(q.vector().Neg(), sub(0, q.W)) }

// Conjugate negates X, Y and Z, which undoes a rotation. It wraps on overflow.
func (q Quaternion) Conjugate() Quaternion { return quaternion(q.vector().Neg(), q.W) }

// Inverse returns the conjugate over the exact squared length, truncated toward
// zero and saturating. If q is zero, it returns zero and false. For a rotation,
// Conjugate is enough.
func (q Quaternion) Inverse() (Quaternion, bool) {
	if q == (Quaternion{}) {
		return q, false
	}
	var n narrower
	norm := q.dot(q)
	over := func(a, sign Real) Real { return n.keep(product(a, sign).Quo(norm, 32)) }
	inverse := Quaternion{over(q.X, -One), over(q.Y, -One), over(q.Z, -One), over(q.W, One)}
	if checked && n.saturated {
		fail(overflow, "Inverse", q)
	}
	return inverse, true
}

// Dot returns the dot product, summed wide and saturating.
func (q Quaternion) Dot(r Quaternion) Real {
	dot, fits := q.dot(r).Trunc32()
	if checked && !fits {
		fail(overflow, "Dot", q, r)
	}
	return Real(dot)
}

// Length returns the exact length, rounded down and saturating.
func (q Quaternion) Length() Real {
	length, fits := q.vector().squares().plus(size(q.W)).root()
	if checked && !fits {
		fail(overflow, "Length", q)
	}
	return Real(length)
}

// Normalized returns q with length 1, or zero if q is zero. It rounds as
// [Vector2.Normalized] does.
func (q Quaternion) Normalized() Quaternion {
	var r [4]Real
	resize(r[:], One, component(q.X), component(q.Y), component(q.Z), component(q.W))
	return Quaternion{r[0], r[1], r[2], r[3]}
}

// Matrix returns the rotation q as a matrix. Its first column is
// (1 - 2(YY+ZZ), 2(XY+ZW), 2(XZ-YW)), and the others follow by cycling X, Y and
// Z. Each entry is summed wide and saturates. A quarter turn from [AxisAngle]
// about a coordinate axis gives exactly 0 and ±1.
func (q Quaternion) Matrix() Matrix4 {
	var n narrower
	twice := func(x wide.Int) Real { return n.keep(x.Add(x).Trunc32()) }
	half := product(Half, One)
	xx, yy, zz := product(q.X, q.X), product(q.Y, q.Y), product(q.Z, q.Z)
	xy, yz, zx := product(q.X, q.Y), product(q.Y, q.Z), product(q.Z, q.X)
	xw, yw, zw := product(q.X, q.W), product(q.Y, q.W), product(q.Z, q.W)
	m := Matrix4{
		X: Vector3{twice(half.Sub(yy).Sub(zz)), twice(xy.Add(zw)), twice(zx.Sub(yw))},
		Y: Vector3{twice(xy.Sub(zw)), twice(half.Sub(zz).Sub(xx)), twice(yz.Add(xw))},
		Z: Vector3{twice(zx.Add(yw)), twice(yz.Sub(xw)), twice(half.Sub(xx).Sub(yy))},
	}
	if checked && n.saturated {
		fail(overflow, "Matrix", q)
	}
	return m
}

// Rotate returns q.Matrix().TransformDirection(v).
func (q Quaternion) Rotate(v Vector3) Vector3 { return q.Matrix().TransformDirection(v) }

// String returns text such as "(0, 0, 0, 1)", with W last.
func (q Quaternion) String() string { return tuple(q.X, q.Y, q.Z, q.W) }

func quaternion(v Vector3, w Real) Quaternion { return Quaternion{v.X, v.Y, v.Z, w} }

func (q Quaternion) vector() Vector3 { return Vector3{q.X, q.Y, q.Z} }

func (q Quaternion) dot(r Quaternion) wide.Int {
	return q.vector().dot(r.vector()).Add(product(q.W, r.W))
}
