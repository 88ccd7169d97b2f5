package view

import "math"

// Interpolate returns the matrix a fraction t of the way from m to n: exactly m
// at 0 or less, and n at 1 or more.
//
// The origin moves in a straight line. The axes turn the short way at a constant
// rate and keep their size, while scale and shear change linearly. No turn leads
// from a shape to its mirror image, so if only one of m and n is mirrored, the
// axes are those of n at once.
func (m Matrix3) Interpolate(n Matrix3, t float64) Matrix3 {
	if t <= 0 {
		return m
	}
	if !(t < 1) {
		return n
	}
	origin := m.Origin.lerp(n.Origin, t)
	if m.X == n.X && m.Y == n.Y || m.handedness()*n.handedness() < 0 {
		return Matrix3{n.X, n.Y, origin}
	}
	// The axis that stays longest tells the turn, since the other may be zero.
	from, to := m.X, n.X
	if min(m.Y.dot(m.Y), n.Y.dot(n.Y)) > min(from.dot(from), to.dot(to)) {
		from, to = m.Y, n.Y
	}
	turn := Vector2{from.dot(to), from.cross(to)}
	if length := math.Sqrt(turn.dot(turn)); length > 0 {
		turn = Vector2{turn.X / length, turn.Y / length}
	} else {
		turn = Vector2{X: 1}
	}
	back := Matrix3{X: Vector2{turn.X, -turn.Y}, Y: Vector2{turn.Y, turn.X}}
	shape := Matrix3{X: m.X.lerp(back.TransformDirection(n.X), t), Y: m.Y.lerp(back.TransformDirection(n.Y), t)}
	return Place2(origin, t*math.Atan2(turn.Y, turn.X), Vector2{1, 1}).Mul(shape)
}

// Interpolate is like [Matrix3.Interpolate].
func (m Matrix4) Interpolate(n Matrix4, t float64) Matrix4 {
	if t <= 0 {
		return m
	}
	if !(t < 1) {
		return n
	}
	origin := m.Origin.lerp(n.Origin, t)
	if m.X == n.X && m.Y == n.Y && m.Z == n.Z || m.handedness()*n.handedness() < 0 {
		return Matrix4{n.X, n.Y, n.Z, origin}
	}
	turn := turnBetween([3]Vector3{m.X, m.Y, m.Z}, [3]Vector3{n.X, n.Y, n.Z})
	n = turn.transpose().Mul(n)
	axis, radians := turn.axisAngle()
	part := rotation(axis, t*radians)
	part.Origin = origin
	return part.Mul(Matrix4{X: m.X.lerp(n.X, t), Y: m.Y.lerp(n.Y, t), Z: m.Z.lerp(n.Z, t)})
}

// turnBetween returns the rotation that takes one set of axes to another. It
// goes by the axis that stays longest and the one that spans most area with it,
// so that flattened shapes turn too.
func turnBetween(from, to [3]Vector3) Matrix4 {
	first, longest := 0, 0.0
	for i := range 3 {
		if size := min(from[i].dot(from[i]), to[i].dot(to[i])); size > longest {
			first, longest = i, size
		}
	}
	if longest == 0 {
		return Identity4()
	}
	a, b := from[first].unit(), to[first].unit()
	var normalA, normalB Vector3
	widest := flat * longest
	for _, i := range [...]int{(first + 1) % 3, (first + 2) % 3} {
		p, q := a.cross(from[i]), b.cross(to[i])
		if size := min(p.dot(p), q.dot(q)); size > widest {
			normalA, normalB, widest = p, q, size
		}
	}
	if normalA == (Vector3{}) {
		// A line can turn about anything that is perpendicular to it at both ends.
		normalA = a.cross(b)
		for _, other := range [...]Vector3{{X: 1}, {Y: 1}} {
			if normalA.dot(normalA) <= flat {
				normalA = a.cross(other)
			}
		}
		normalB = normalA
	}
	return frame(b, normalB).Mul(frame(a, normalA).transpose())
}

func frame(x, normal Vector3) Matrix4 {
	z := normal.unit()
	return Matrix4{X: x, Y: z.cross(x), Z: z}
}

// axisAngle returns an axis and the angle, at most a half turn, of a rotation.
func (m *Matrix4) axisAngle() (axis Vector3, radians float64) {
	axis = Vector3{m.Y.Z - m.Z.Y, m.Z.X - m.X.Z, m.X.Y - m.Y.X}.scale(0.5)
	cos := (m.X.X + m.Y.Y + m.Z.Z - 1) / 2
	if cos > -0.5 {
		return axis, math.Atan2(axis.length(), cos)
	}
	// Toward a half turn that axis fades, but every column of m + mᵀ - 2 cos lies along it.
	t := m.transpose()
	var along Vector3
	for _, column := range [...]Vector3{
		m.X.add(t.X).add(Vector3{X: -2 * cos}),
		m.Y.add(t.Y).add(Vector3{Y: -2 * cos}),
		m.Z.add(t.Z).add(Vector3{Z: -2 * cos}),
	} {
		if column.dot(column) > along.dot(along) {
			along = column
		}
	}
	return along, math.Atan2(along.unit().dot(axis), cos)
}
