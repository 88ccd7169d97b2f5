package view

import (
	"math"
	"math/rand/v2"
	"testing"
)

func numbers(m Matrix4) [12]float64 { return (&Stack{[]Matrix4{m}}).Composite() }

func near(t *testing.T, what string, got, want Matrix4, tolerance float64) {
	t.Helper()
	w := numbers(want)
	for i, g := range numbers(got) {
		if !(math.Abs(g-w[i]) <= tolerance) {
			t.Fatalf("%s:\ngot  %v\nwant %v", what, got, want)
		}
	}
}

type source struct{ *rand.Rand }

func newSource() source { return source{rand.New(rand.NewPCG(6, 4))} }

func (s source) within(limit float64) float64 { return (2*s.Float64() - 1) * limit }
func (s source) vector2() Vector2             { return Vector2{s.within(10), s.within(10)} }
func (s source) vector3() Vector3             { return Vector3{s.within(10), s.within(10), s.within(10)} }
func (s source) matrix3() Matrix3             { return Matrix3{s.vector2(), s.vector2(), s.vector2()} }
func (s source) matrix4() Matrix4             { return Matrix4{s.vector3(), s.vector3(), s.vector3(), s.vector3()} }

func TestLiftingKeepsEveryOperation(t *testing.T) {
	s := newSource()
	for range 500 {
		m, n, p, a := s.matrix3(), s.matrix3(), s.vector2(), s.within(7)
		near(t, "Mul", m.Mul(n).Lift(), m.Lift().Mul(n.Lift()), 1e-12)
		near(t, "Pivot", m.Pivot(p).Lift(), m.Lift().Pivot(Vector3{p.X, p.Y, 0}), 1e-12)
		near(t, "Place", Place2(p, a, m.X).Lift(), Place3(Vector3{p.X, p.Y, 0}, Vector3{Z: 3}, a, Vector3{m.X.X, m.X.Y, 1}), 1e-12)
	}
	near(t, "a zero axis", Place3(Vector3{}, Vector3{}, 1, Vector3{1, 1, 1}), Identity3().Lift(), 0)
}

func TestInverse(t *testing.T) {
	s := newSource()
	for range 500 {
		m, n := s.matrix3(), s.matrix4()
		back3, _ := m.Inverse()
		back4, _ := n.Inverse()
		near(t, "a Matrix3 and its inverse", back3.Mul(m).Lift(), Identity4(), 1e-9)
		near(t, "a Matrix4 and its inverse", back4.Mul(n), Identity4(), 1e-9)
		m.Y, n.Z = Vector2{m.X.X / 3, m.X.Y / 3}, n.X.add(n.Y)
		_, ok3 := m.Inverse()
		_, ok4 := n.Inverse()
		if ok3 || ok4 {
			t.Fatalf("%v or %v has an inverse", m, n)
		}
	}
}

// The expected matrices interpolate the parameters that the two ends were made from.
func TestInterpolationTurnsTheShortWayWithoutShrinking(t *testing.T) {
	s := newSource()
	for i := range 5000 {
		f, turn := s.Float64(), [...]float64{s.within(math.Pi), s.within(1e-7), math.Pi - 1e-6, 0}[i%4]
		start, axis := rotation(s.vector3(), s.within(4)), s.vector3()
		p, q, from := s.vector3(), s.vector3(), s.vector3()
		to := Vector3{from.X * (0.1 + s.Float64()), from.Y * 2, from.Z}
		switch i % 7 {
		case 0:
			from.X = 0
		case 1:
			from.Y, to.Y = 0, 0
		}
		at3 := func(f float64) Matrix4 {
			shape := start.Mul(Place3(Vector3{}, Vector3{}, 0, from.lerp(to, f)))
			return Place3(p.lerp(q, f), axis, turn*f, Vector3{1, 1, 1}).Mul(shape)
		}
		at2 := func(f float64) Matrix3 {
			origin, scale := p.lerp(q, f), from.lerp(to, f)
			return Place2(Vector2{origin.X, origin.Y}, axis.X+turn*f, Vector2{scale.X, scale.Y})
		}
		near(t, "3D", at3(0).Interpolate(at3(1), f), at3(f), 1e-9)
		near(t, "2D", at2(0).Interpolate(at2(1), f).Lift(), at2(f).Lift(), 1e-9)
	}
}

func TestInterpolationOfShearedShapes(t *testing.T) {
	s := newSource()
	for range 1000 {
		m, n, axis, turn := s.matrix3(), s.matrix4(), s.vector3(), s.within(3)
		at2 := func(f float64) Matrix3 { return Matrix3{X: m.X, Y: m.Y}.turned(turn * f) }
		at3 := func(f float64) Matrix4 { return rotation(axis, turn*f).Mul(Matrix4{X: n.X, Y: n.Y, Z: n.Z}) }
		near(t, "2D", at2(0).Interpolate(at2(1), 0.25).Lift(), at2(0.25).Lift(), 1e-9)
		near(t, "3D", at3(0).Interpolate(at3(1), 0.25), at3(0.25), 1e-9)
	}
}

func (m Matrix3) turned(radians float64) Matrix3 {
	return Place2(Vector2{}, radians, Vector2{1, 1}).Mul(m)
}

func TestInterpolationIsExactAtTheEnds(t *testing.T) {
	s := newSource()
	m3, n3, m4, n4 := s.matrix3(), s.matrix3(), s.matrix4(), s.matrix4()
	for _, f := range []float64{0, -1, math.Inf(-1)} {
		if m3.Interpolate(n3, f) != m3 || m4.Interpolate(n4, f) != m4 {
			t.Errorf("%v does not give the start", f)
		}
	}
	for _, f := range []float64{1, 2, math.NaN()} {
		if m3.Interpolate(n3, f) != n3 || m4.Interpolate(n4, f) != n4 {
			t.Errorf("%v does not give the end", f)
		}
	}
}

func TestInterpolationOfDegenerateShapes(t *testing.T) {
	x, y, d := Vector2{X: 2}, Vector2{Y: 2}, Vector2{math.Sqrt2, math.Sqrt2}
	left := Vector2{X: -2}
	for name, c := range map[string]struct{ from, to, half Matrix3 }{
		"growing from nothing": {Matrix3{}, Matrix3{X: y, Y: left}, Matrix3{X: Vector2{Y: 1}, Y: Vector2{X: -1}}},
		"a turning line":       {Matrix3{X: x}, Matrix3{X: y}, Matrix3{X: d}},
		"facing the other way": {Matrix3{X: x, Y: y}, Matrix3{left, y, x}, Matrix3{left, y, Vector2{X: 1}}},
	} {
		flat := func(m Matrix3) Matrix4 {
			lifted := m.Lift()
			if name != "facing the other way" {
				lifted.Z = Vector3{}
			}
			return lifted
		}
		near(t, name, c.from.Interpolate(c.to, 0.5).Lift(), c.half.Lift(), 1e-12)
		near(t, name+" in 3D", flat(c.from).Interpolate(flat(c.to), 0.5), flat(c.half), 1e-12)
	}
	halfTurn := Matrix4{X: Vector3{X: -1}, Y: Vector3{Y: -1}, Z: Vector3{Z: 1}}
	for _, m := range []Matrix4{
		Identity4().Interpolate(halfTurn, 0.5),
		Matrix4{X: Vector3{X: 1}}.Interpolate(Matrix4{X: halfTurn.X}, 0.5),
		Identity3().Interpolate(Matrix3{X: Vector2{X: -1}, Y: Vector2{Y: -1}}, 0.5).Lift(),
	} {
		if !(math.Abs(m.X.length()-1) < 1e-12 && math.Abs(m.X.X) < 1e-12) {
			t.Errorf("half of a half turn takes x to %v", m.X)
		}
	}
}
