package fixed

import (
	"math"
	"testing"
)

// vector is what Vector2 and Vector3 share.
type vector[V any] interface {
	comparable
	Add(V) V
	Sub(V) V
	Neg() V
	Mul(V) V
	Scale(Real) V
	Div(Real) V
	Lerp(V, Real) V
	Dot(V) Real
	Length() Real
	LengthSquared() Real
	Distance(V) Real
	DistanceSquared(V) Real
	WithinDistance(V, Real) bool
	Normalized() V
	ClampLength(Real) V
	MoveToward(V, Real) V
	Reflect(V) V
}

// build makes a value whose part i is part(i).
func build[V any](from func(func() Real) V, part func(i int) Real) V {
	i := -1
	return from(func() Real { i++; return part(i) })
}

func differences(v, w []exact) []exact {
	d := make([]exact, len(v))
	for i := range v {
		d[i] = v[i].minus(w[i])
	}
	return d
}

// resized follows the formula in the comment of Vector2.Normalized.
func resized(v []exact, length Real) []exact {
	longest := 0
	for _, c := range v {
		longest = max(longest, c.BitLen())
	}
	if longest == 0 {
		return v
	}
	shifted, result := make([]exact, len(v)), make([]exact, len(v))
	for i, c := range v {
		shifted[i] = c.times(raw(int64(1) << max(62-longest, 0))).over(raw(1 << max(longest-62, 0)))
	}
	for i, c := range shifted {
		result[i] = c.times(raw(length)).over(exactDot(shifted, shifted).root())
	}
	return result
}

func checkVectors[V vector[V]](t *testing.T, from func(func() Real) V) {
	var o oracle
	s := newSource()
	for range trials(3000) {
		next := s.mix()
		v, w, r := from(next), from(next), next()
		x, y, a, b := raws(v), raws(w), parts(v), parts(w)
		d := differences(y, x)
		scalar := func(name string, want exact, got func() Real) {
			t.Helper()
			expect(t, &o, name, o.saturate(want), got, v, w)
		}
		each := func(name string, want func(i int) Real, got func() V) {
			t.Helper()
			expect(t, &o, name, build(from, want), got, v, w, r)
		}
		each("Add", func(i int) Real { return o.add(a[i], b[i]) }, func() V { return v.Add(w) })
		each("Sub", func(i int) Real { return o.wrap(d[i].neg()) }, func() V { return v.Sub(w) })
		each("Neg", func(i int) Real { return o.wrap(x[i].neg()) }, v.Neg)
		each("Mul", func(i int) Real { return o.mul(a[i], b[i]) }, func() V { return v.Mul(w) })
		each("Scale", func(i int) Real { return o.mul(a[i], r) }, func() V { return v.Scale(r) })
		each("Lerp", func(i int) Real { return o.saturate(x[i].plus(d[i].times(raw(r)).down())) }, func() V { return v.Lerp(w, r) })
		if r != 0 {
			each("Div", func(i int) Real { return o.saturate(x[i].up().over(raw(r))) }, func() V { return v.Div(r) })
		}
		scalar("Dot", exactDot(x, y).down(), func() Real { return v.Dot(w) })
		scalar("Length", exactDot(x, x).root(), v.Length)
		scalar("LengthSquared", exactDot(x, x).down(), v.LengthSquared)
		scalar("Distance", exactDot(d, d).root(), func() Real { return v.Distance(w) })
		scalar("DistanceSquared", exactDot(d, d).down(), func() Real { return v.DistanceSquared(w) })

		inside := func(v []exact, r Real) bool { return r >= 0 && exactDot(v, v).Cmp(raw(r).times(raw(r)).Int) <= 0 }
		edge := new(oracle).saturate(exactDot(d, d).root())
		for _, r := range []Real{r, edge - 1, edge, edge + 1} {
			expect(t, &o, "WithinDistance", inside(d, r), func() bool { return v.WithinDistance(w, r) }, v, w, r)
		}
		limited := func(v []exact) []exact {
			o.faulty = r < 0
			if inside(v, max(r, 0)) {
				return v
			}
			return resized(v, max(r, 0))
		}
		unit := resized(x, One)
		each("Normalized", func(i int) Real { return o.saturate(unit[i]) }, v.Normalized)
		clamped := limited(x)
		each("ClampLength", func(i int) Real { return o.saturate(clamped[i]) }, func() V { return v.ClampLength(r) })
		step := limited(d)
		each("MoveToward", func(i int) Real { return o.saturate(x[i].plus(step[i])) }, func() V { return v.MoveToward(w, r) })

		var zero V
		if v != zero {
			near(t, "the length after Normalized", v.Normalized().Length(), One-1, 1)
		}
	}
}

func TestVector2MatchesBig(t *testing.T) { checkVectors(t, vec2) }
func TestVector3MatchesBig(t *testing.T) { checkVectors(t, vec3) }

func TestCrossIsSummedWide(t *testing.T) {
	var o oracle
	s := newSource()
	for range trials(5000) {
		next := s.mix()
		v, w := vec3(next), vec3(next)
		x, y := raws(v), raws(w)
		cross := func(i int) Real {
			j, k := (i+1)%3, (i+2)%3
			return o.saturate(x[j].times(y[k]).minus(x[k].times(y[j])).down())
		}
		expect(t, &o, "Vector3.Cross", build(vec3, cross), func() Vector3 { return v.Cross(w) }, v, w)
		expect(t, &o, "Vector2.Cross", cross(2), func() Real { return Vector2{v.X, v.Y}.Cross(Vector2{w.X, w.Y}) }, v, w)
	}
}

func TestLengthsAtTheEndsOfTheRange(t *testing.T) {
	low, high := Vector2{MinReal, MinReal}, Vector2{MaxReal, MaxReal}
	low3, high3 := Vector3{MinReal, MinReal, MinReal}, Vector3{MaxReal, MaxReal, MaxReal}
	expect(t, &oracle{true}, "Distance", MaxReal, func() Real { return low.Distance(high) })
	expect(t, &oracle{true}, "Distance", MaxReal, func() Real { return low3.Distance(high3) })
	expect(t, &oracle{true}, "DistanceSquared", MaxReal, func() Real { return high.DistanceSquared(low) })
	expect(t, &oracle{true}, "Length", MaxReal, high.Length)
	expect(t, &oracle{true}, "Length", MaxReal, Quaternion{MinReal, MinReal, MinReal, MinReal}.Length)
	expect(t, &oracle{}, "Length", MaxReal, Vector2{X: MaxReal}.Length)
	expect(t, &oracle{}, "Length", 1, Vector2{X: 1}.Length)
	expect(t, &oracle{}, "WithinDistance", false, func() bool { return low.WithinDistance(high, MaxReal) })
	diagonal := Real(math.Floor(math.Sqrt2 * (1 << 31)))
	for v, want := range map[Vector2]Vector2{{}: {}, {Y: -1}: {Y: -One}, {1, 1}: {diagonal, diagonal}, high: {diagonal, diagonal}, low: {-diagonal, -diagonal}} {
		expect(t, &oracle{}, "Normalized", want, v.Normalized, v)
	}
}

func TestRotateAndReflect(t *testing.T) {
	v := Vector2{3 * One, -One}
	near(t, "a quarter turn", v.Rotate(QuarterTurn), Vector2{One, 3 * One}, 0)
	near(t, "Perpendicular", v.Perpendicular(), v.Rotate(QuarterTurn), 0)
	near(t, "Reflect", v.Reflect(Vector2{Y: One}), Vector2{3 * One, One}, 0)
	near(t, "Reflect", Vector3{One, One, One}.Reflect(Vector3{Z: -One}), Vector3{One, One, -One}, 0)
	s := newSource()
	for range 1000 {
		a := s.angle()
		near(t, "the turn made by Rotate", (v.Angle() + a).To(v.Rotate(a).Angle()), 0, 1)
	}
}
