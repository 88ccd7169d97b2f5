package fixed

import "testing"

var xAxis, yAxis, zAxis = Vector3{X: One}, Vector3{Y: One}, Vector3{Z: One}

func TestQuaternionMatchesBig(t *testing.T) {
	var o oracle
	s := newSource()
	for range trials(3000) {
		next := s.mix()
		q, r := quat(next), quat(next)
		a, b := raws(q), raws(r)
		x, y, z, w := a[0], a[1], a[2], a[3]
		rows := [][]exact{{w, z.neg(), y, x}, {z, w, x.neg(), y}, {y.neg(), x, w, z}, {x.neg(), y.neg(), z.neg(), w}}
		each := func(name string, want func(i int) Real, got func() Quaternion) {
			t.Helper()
			expect(t, &o, name, build(quat, want), got, q, r)
		}
		each("Mul", func(i int) Real { return o.saturate(exactDot(rows[i], b).down()) }, func() Quaternion { return q.Mul(r) })
		each("Neg", func(i int) Real { return o.wrap(a[i].neg()) }, q.Neg)
		each("Conjugate", func(i int) Real { return o.wrap(rows[3][i]) }, q.Conjugate)
		each("Normalized", func(i int) Real { return o.saturate(resized(a, One)[i]) }, q.Normalized)
		expect(t, &o, "Dot", o.saturate(exactDot(a, b).down()), func() Real { return q.Dot(r) }, q, r)
		expect(t, &o, "Length", o.saturate(exactDot(a, a).root()), q.Length, q)
		if q != (Quaternion{}) {
			each("Inverse", func(i int) Real { return o.saturate(rows[3][i].up().up().over(exactDot(a, a))) },
				func() Quaternion { inverse, _ := q.Inverse(); return inverse })
		}
		entry := func(n int) Real {
			if n >= 9 {
				return 0
			}
			i, j, k := n/3, (n/3+1)%3, (n/3+2)%3
			half := map[int]exact{
				i: raw(Half).up().minus(a[j].times(a[j])).minus(a[k].times(a[k])),
				j: a[i].times(a[j]).plus(a[k].times(w)),
				k: a[i].times(a[k]).minus(a[j].times(w)),
			}[n%3]
			return o.saturate(half.plus(half).down())
		}
		expect(t, &o, "Matrix", build(mat4, entry), q.Matrix, q)
	}
	if _, ok := (Quaternion{}).Inverse(); ok {
		t.Error("zero has an inverse")
	}
}

func TestQuarterTurnsAreExact(t *testing.T) {
	axes := []Vector3{xAxis, yAxis, zAxis}
	for i, axis := range axes {
		from, to := axes[(i+1)%3], axes[(i+2)%3]
		for quarters := range Angle(9) {
			near(t, "a turned axis", AxisAngle(axis, quarters*QuarterTurn).Rotate(from), []Vector3{from, to, from.Neg(), to.Neg()}[quarters%4], 0)
		}
	}
	near(t, "a zero axis", AxisAngle(Vector3{}, QuarterTurn), IdentityQuaternion(), 0)
	near(t, "the identity", IdentityQuaternion().Matrix(), Identity4(), 0)
}

// Rotations are compared as matrices, in which q and -q agree.
func TestRotationsAgree(t *testing.T) {
	const steps = 64
	s := newSource()
	for range trials(3000) {
		q, r, a := s.rotation(), s.rotation(), s.angle()
		near(t, "the matrix of a product", q.Mul(r).Matrix(), q.Matrix().Mul(r.Matrix()), steps)
		near(t, "a matrix's Rotation", q.Matrix().Rotation().Matrix(), q.Matrix(), steps)
		near(t, "AxisAngle, there and back", AxisAngle(q.AxisAngle()).Matrix(), q.Matrix(), steps)
		flat := Rotation2(a).X
		near(t, "a turn about z", AxisAngle(Vector3{Z: 7}, a).Rotate(xAxis), Vector3{X: flat.X, Y: flat.Y}, steps)
		yaw, pitch, roll := s.angle(), s.angle(), s.angle()
		near(t, "Euler", Euler(yaw, pitch, roll), AxisAngle(yAxis, yaw).Mul(AxisAngle(xAxis, pitch)).Mul(AxisAngle(zAxis, roll)), 0)
	}
}

func TestRotationBetween(t *testing.T) {
	s := newSource()
	for i := range trials(4000) {
		from := [...]Vector3{vec3(s.moderate), vec3(s.moderate), xAxis, zAxis, {Y: -1}}[i%5]
		nudge := vec3(func() Real { return s.within(1 << s.below(20)) })
		for _, to := range []Vector3{vec3(s.moderate), from, from.Neg(), from.Neg().Add(nudge)} {
			if to != (Vector3{}) {
				near(t, "the turned direction", RotationBetween(from, to).Rotate(from.Normalized()), to.Normalized(), 32)
			}
		}
	}
	near(t, "x to y", RotationBetween(xAxis, yAxis), AxisAngle(zAxis, QuarterTurn), 0)
	near(t, "from zero", RotationBetween(Vector3{}, yAxis), IdentityQuaternion(), 0)
}

func TestSlerpTurnsEvenlyTheShortWay(t *testing.T) {
	s := newSource()
	for range trials(3000) {
		q, axis, f := s.rotation(), vec3(s.moderate), s.within(Half)+Half
		a := Angle(s.within(Half-100) >> s.below(32))
		r := q.Mul(AxisAngle(axis, a))
		for _, r := range []Quaternion{r, r.Neg()} {
			near(t, "Slerp", q.Slerp(r, f), q.Mul(AxisAngle(axis, a.Mul(f))), 32)
			near(t, "Slerp at 0", q.Slerp(r, 0), q, 0)
			near(t, "Slerp at 1", q.Slerp(r, One), r, 0)
		}
	}
}
