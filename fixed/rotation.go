package fixed

// IdentityQuaternion returns the rotation that changes nothing.
func IdentityQuaternion() Quaternion { return Quaternion{W: One} }

// AxisAngle returns the rotation by a about an axis of any length. About z, a
// positive angle turns x toward y. With sin and cos of a/2, it is
// axis.Normalized().Scale(sin) and cos. A zero axis gives the identity.
func AxisAngle(axis Vector3, a Angle) Quaternion {
	if axis == (Vector3{}) {
		return IdentityQuaternion()
	}
	sin, cos := (a / 2).Sincos()
	return quaternion(axis.Normalized().Scale(sin), cos)
}

// AxisAngle returns the normalized (X, Y, Z) and twice the [Atan2] of its length
// and W, after negating q if W < 0. So the angle is in [0, HalfTurn]. The
// identity gives a zero axis.
func (q Quaternion) AxisAngle() (axis Vector3, a Angle) {
	if q.W < 0 {
		q = q.Neg()
	}
	return q.vector().Normalized(), 2 * Atan2(q.vector().Length(), q.W)
}

// Euler returns the rotation by roll about z, then by pitch about x, and then by
// yaw about y, all three being fixed axes. It multiplies the three [AxisAngle]
// rotations as (yaw × pitch) × roll.
func Euler(yaw, pitch, roll Angle) Quaternion {
	y, x, z := (yaw / 2).Direction(), (pitch / 2).Direction(), (roll / 2).Direction()
	return Quaternion{Y: y.Y, W: y.X}.Mul(Quaternion{X: x.Y, W: x.X}).Mul(Quaternion{Z: z.Y, W: z.X})
}

// RotationBetween returns the shortest rotation that turns the direction of from
// into that of to. With a and b normalized, it is the [AxisAngle] about a × b by
// the [Atan2] of the length of a × b and of a · b. Opposite directions give a
// half turn about a × z, or about x if a lies along z. A zero vector gives the
// identity.
func RotationBetween(from, to Vector3) Quaternion {
	a, b := from.Normalized(), to.Normalized()
	// Scaling both by 2^15 keeps 30 more bits of the products, without which the
	// axis of a near half turn would be mostly rounding error.
	const scale = One << 15
	a, b = a.Scale(scale), b.Scale(scale)
	axis := a.Cross(b)
	angle := Atan2(axis.Length(), a.Dot(b))
	if axis == (Vector3{}) && angle != 0 {
		if axis = (Vector3{X: a.Y, Y: -a.X}); axis == (Vector3{}) {
			axis.X = One
		}
	}
	return AxisAngle(axis, angle)
}

// Slerp turns from q toward r at a constant rate, the short way. With the axis
// and angle of q.Conjugate() × r, it is q × AxisAngle(axis, angle.Mul(t)).
// A t of 0 gives exactly q, and One exactly r.
func (q Quaternion) Slerp(r Quaternion, t Real) Quaternion {
	if t == One {
		return r
	}
	axis, angle := q.Conjugate().Mul(r).AxisAngle()
	return q.Mul(AxisAngle(axis, angle.Mul(t)))
}

// Rotation is the inverse of [Quaternion.Matrix], for a matrix whose X, Y and Z
// are perpendicular, of length 1 and not mirrored. The entries of such a matrix
// add up to 4W × q, 4X × q, 4Y × q and 4Z × q. Rotation takes the first of those
// with the largest factor, and normalizes it. The sums wrap on overflow.
func (m Matrix4) Rotation() Quaternion {
	xw, yw, zw := sub(m.Y.Z, m.Z.Y), sub(m.Z.X, m.X.Z), sub(m.X.Y, m.Y.X)
	xy, yz, zx := add(m.X.Y, m.Y.X), add(m.Y.Z, m.Z.Y), add(m.Z.X, m.X.Z)
	plus, minus := add(One, m.X.X), sub(One, m.X.X)
	sum, difference := add(m.Y.Y, m.Z.Z), sub(m.Y.Y, m.Z.Z)
	ww, xx, yy, zz := add(plus, sum), sub(plus, sum), add(minus, difference), sub(minus, difference)
	switch max(ww, xx, yy, zz) {
	case ww:
		return Quaternion{xw, yw, zw, ww}.Normalized()
	case xx:
		return Quaternion{xx, xy, zx, xw}.Normalized()
	case yy:
		return Quaternion{xy, yy, yz, yw}.Normalized()
	}
	return Quaternion{zx, yz, zz, zw}.Normalized()
}
