package fixed

import (
	"math/big"
	"testing"

	bm "github.com/lockstep/lockstep/internal/numeric/bigmath"
)

// approximates checks f against want, within steps or relative, whichever is
// more. Out of range it must saturate.
func approximates(t *testing.T, name string, f func() Real, want *big.Float, steps, relative float64, operands ...any) {
	t.Helper()
	var o oracle
	nearest := o.saturate(exact{bm.Round(bm.Shift(want, 32))})
	if o.faulty {
		expect(t, &o, name, nearest, f, operands...)
	} else if got := f(); miss(got, want) > max(steps, relative*float64(size(nearest))) {
		t.Fatalf("%s%v = %v, which is %v steps from %v", name, operands, got, miss(got, want), nearest)
	}
}

func clampedExp(x *big.Float) *big.Float {
	if limit := bm.Int(100); bm.Abs(x).Cmp(limit) > 0 {
		x = bm.Mul(limit, bm.Int(int64(x.Sign())))
	}
	return bm.Exp(x)
}

func TestExpAndLogAreWithinOneStep(t *testing.T) {
	s := newSource()
	for range trials(2000) {
		for _, a := range []Real{s.any(), s.within(24 * One)} {
			approximates(t, "Exp", a.Exp, clampedExp(precise(a)), 1, 0x1p-56, a)
		}
		if a := s.any(); a > 0 {
			approximates(t, "Log", a.Log, bm.Log(precise(a)), 0.51, 0, a)
		} else {
			expect(t, &oracle{true}, "Log", Real(1).Log(), a.Log, a)
		}
	}
	if Real(0).Exp() != One || One.Log() != 0 {
		t.Errorf("e^0 = %v, ln 1 = %v", Real(0).Exp(), One.Log())
	}
}

func TestPowIsWithinOneStep(t *testing.T) {
	s := newSource()
	for i := range trials(3000) {
		a, b := Real(max(size(s.any())>>1, 1)), s.any()
		log := bm.Log(precise(a))
		if i%3 != 0 && a != One {
			// Aim at a result in range, however large the exponent has to be.
			b = new(oracle).saturate(exact{bm.Round(bm.Quo(bm.Int(int64(s.within(22*One))), log))})
		}
		approximates(t, "Pow", func() Real { return a.Pow(b) }, clampedExp(bm.Mul(log, precise(b))), 0.501, 0, a, b)
	}
	for steps := Real(-20); steps <= 20; steps++ {
		a := One + steps
		approximates(t, "Pow", func() Real { return a.Pow(MaxReal) }, bm.Exp(bm.Mul(bm.Log(precise(a)), precise(MaxReal))), 0.501, 0, a)
	}
}

func TestPowIsExactWhereItCanBe(t *testing.T) {
	var o oracle
	for base := -50; base <= 50; base++ {
		want := raw(One)
		for n := range 33 {
			expect(t, &o, "Pow", o.saturate(want), func() Real { return FromInt(base).Pow(FromInt(n)) }, base, n)
			want = want.times(raw(base))
		}
	}
	for _, c := range []struct {
		a, b, want Real
		fault      bool
	}{
		{81 * One, One / 4, 3 * One, false},
		{-2 * One, -3 * One, -One / 8, false},
		{1, -Half, One << 16, false},
		{MaxReal, One, MaxReal, false},
		{MinReal, One, MinReal, false},
		{-One, MinReal, One, false},
		{0, Half, 0, false},
		{0, -One, MaxReal, true},
		{-4 * One, Half, 0, true},
		{-4 * One, -Half, MaxReal, true},
	} {
		expect(t, &oracle{c.fault}, "Pow", c.want, func() Real { return c.a.Pow(c.b) }, c.a, c.b)
	}
}
