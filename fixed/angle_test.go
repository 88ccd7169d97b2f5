package fixed

import (
	"testing"

	bm "github.com/lockstep/lockstep/internal/numeric/bigmath"
)

func TestAngleConversionsRoundOnce(t *testing.T) {
	var o oracle
	s := newSource()
	for range trials(5000) {
		r := s.any()
		a, steps := Angle(r), bm.Int(int64(r))
		expect(t, &o, "Degrees", Angle(bm.Round(bm.Quo(steps, bm.Int(360))).Int64()), func() Angle { return Degrees(r) }, r)
		expect(t, &o, "Radians", Angle(bm.Round(bm.Quo(steps, bm.Tau)).Int64()), func() Angle { return Radians(r) }, r)
		expect(t, &o, "Angle.Degrees", o.saturate(raw(a).times(raw(360))), a.Degrees, a)
		expect(t, &o, "Angle.Radians", o.saturate(exact{bm.Round(bm.Mul(steps, bm.Tau))}), a.Radians, a)
	}
	if Degrees(90*One) != QuarterTurn || Degrees(180) != 1 || Degrees(-180) != -1 || Degrees(179) != 0 {
		t.Error("a quarter turn or a tie is wrong")
	}
}

func TestShortestDifference(t *testing.T) {
	s := newSource()
	for range trials(10_000) {
		a, b := Angle(s.any()), Angle(s.any())
		if d := a.To(b); d <= -HalfTurn || d > HalfTurn || uint32(a+d) != uint32(b) {
			t.Fatalf("%v.To(%v) = %v", a, b, d)
		}
	}
	from, to := Turn*7/16, -Turn*7/16
	if (-HalfTurn).Normalized() != HalfTurn || from.Lerp(to, Half) != HalfTurn || from.Lerp(to, 0) != from || from.Lerp(to, One) != to+Turn {
		t.Error("the half turn is crossed the wrong way")
	}
}

func TestTanIsWithinOneStep(t *testing.T) {
	s := newSource()
	for range trials(1500) {
		a := Angle(s.any()) + Angle(s.below(4))*QuarterTurn
		if n := a.Normalized(); n.Abs() != QuarterTurn {
			approximates(t, "Tan", a.Tan, bm.Quo(bm.Sin(precise(n)), bm.Cos(precise(n))), 1, 0x1p-56, a)
		}
	}
	expect(t, &oracle{}, "Tan", -One, (Turn * 3 / 8).Tan)
	expect(t, &oracle{true}, "Tan", MaxReal, QuarterTurn.Tan)
	expect(t, &oracle{true}, "Tan", MinReal, (-QuarterTurn).Tan)
}

func TestAtan2IsWithinOneStep(t *testing.T) {
	s := newSource()
	for range trials(4000) {
		v := vec2(s.mix())
		got := v.Angle()
		limit := 0.51
		if got == -HalfTurn+1 {
			limit = 1 // the nearest step may be -HalfTurn, which is out of range
		}
		if steps := miss(got, bm.Atan2(precise(v.Y), precise(v.X))); steps > limit || got != got.Normalized() {
			t.Fatalf("the angle of %v is %v, off by %v steps", v, got, steps)
		}
	}
}

func TestAtan2IsExactOnAxesAndDiagonals(t *testing.T) {
	for _, n := range []Real{1, 7, One, MaxReal} {
		for i, v := range []Vector2{{-n, -n}, {0, -n}, {n, -n}, {n, 0}, {n, n}, {0, n}, {-n, n}, {-n, 0}} {
			if want := Angle(i-3) * Turn / 8; v.Angle() != want {
				t.Errorf("the angle of %v is %v, want %v", v, v.Angle(), want)
			}
		}
	}
	if a := Atan2(0, 0); a != 0 {
		t.Errorf("Atan2(0, 0) = %v", a)
	}
}

func TestAsinAndAcosAreWithinOneStep(t *testing.T) {
	s := newSource()
	for i := range trials(1000) {
		x := [...]Real{s.within(One), One - Real(i/3), Real(i/3) - One}[i%3]
		leg := bm.Sqrt(bm.Sub(bm.Int(1), bm.Mul(precise(x), precise(x))))
		if miss(Asin(x), bm.Atan2(precise(x), leg)) > 0.51 || miss(Acos(x), bm.Atan2(leg, precise(x))) > 0.51 {
			t.Fatalf("Asin(%v) = %v, Acos = %v", x, Asin(x), Acos(x))
		}
	}
	expect(t, &oracle{true}, "Asin", QuarterTurn, func() Angle { return Asin(One + 1) })
	expect(t, &oracle{true}, "Acos", HalfTurn, func() Angle { return Acos(MinReal) })
}
