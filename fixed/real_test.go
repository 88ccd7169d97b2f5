package fixed

import (
	"math"
	"math/big"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	bm "github.com/lockstep/lockstep/internal/numeric/bigmath"
)

func floorOver(x, y exact) exact {
	if y.Sign() < 0 {
		x, y = x.neg(), y.neg()
	}
	return exact{new(big.Int).Div(x.Int, y.Int)}
}

func checkArithmetic(t *testing.T, a, b, c Real) {
	var o oracle
	x, y := raw(a), raw(b)
	check := func(name string, want Real, got func() Real) {
		t.Helper()
		expect(t, &o, name, want, got, a, b, c)
	}
	check("Mul", o.mul(a, b), func() Real { return a.Mul(b) })
	check("MulInt", o.saturate(x.times(y)), func() Real { return a.MulInt(int64(b)) })
	if b != 0 {
		check("Div", o.saturate(x.up().over(y)), func() Real { return a.Div(b) })
		check("Ratio", o.saturate(x.up().over(y)), func() Real { return Ratio(int64(a), int64(b)) })
		check("DivInt", o.saturate(x.over(y)), func() Real { return a.DivInt(int64(b)) })
		check("Mod", o.saturate(x.minus(y.times(floorOver(x, y)))), func() Real { return a.Mod(b) })
	}
	check("Lerp", o.saturate(x.plus(y.minus(x).times(raw(c)).down())), func() Real { return a.Lerp(b, c) })
	check("Abs", o.saturate(x.times(raw(x.Sign()))), a.Abs)
	check("Sign", o.saturate(raw(x.Sign()).up()), a.Sign)
	check("Floor", o.saturate(floorOver(x, raw(One)).up()), a.Floor)
	check("Ceil", o.saturate(floorOver(x.neg(), raw(One)).neg().up()), a.Ceil)
	check("Round", o.saturate(exact{bm.Round(precise(a))}.up()), a.Round)
	check("Int", o.saturate(x.down()), func() Real { return Real(a.Int()) })
	check("FromInt", o.saturate(x.up()), func() Real { return FromInt(int64(a)) })
	o.faulty = a < 0
	check("Sqrt", o.saturate(raw(max(a, 0)).up().root()), a.Sqrt)
	o.faulty = b > c
	check("Clamp", max(b, min(a, c)), func() Real { return a.Clamp(b, c) })
}

func TestArithmeticMatchesBig(t *testing.T) {
	s := newSource()
	for _, a := range edges {
		for _, b := range edges {
			checkArithmetic(t, a, b, s.any())
			checkArithmetic(t, -a, b, Half)
			checkArithmetic(t, a, -b, One)
			checkArithmetic(t, -a, -b, 0)
		}
	}
	for range trials(10_000) {
		checkArithmetic(t, s.any(), s.any(), s.any())
	}
}

func FuzzArithmetic(f *testing.F) {
	f.Add(int64(MinReal), int64(-One), int64(Half))
	f.Add(int64(-1), int64(1), int64(MaxReal))
	f.Fuzz(func(t *testing.T, a, b, c int64) { checkArithmetic(t, Real(a), Real(b), Real(c)) })
}

func TestDampingReachesZeroFromBothSides(t *testing.T) {
	right, left, factor := 500*One, -500*One, MustParse("0.99")
	for range 3000 {
		right, left = right.Mul(factor), left.Mul(factor)
		if right != -left {
			t.Fatalf("%v and %v are no longer mirrored", right, left)
		}
	}
	if right != 0 {
		t.Errorf("damping stopped at %v", right)
	}
}

func TestDividingByZeroPanics(t *testing.T) {
	for _, a := range []Real{0, One, MinReal} {
		for name, f := range map[string]func(){
			"Div":         func() { a.Div(0) },
			"DivInt":      func() { a.DivInt(0) },
			"Mod":         func() { a.Mod(0) },
			"Ratio":       func() { Ratio(int64(a), 0) },
			"Vector2.Div": func() { Vector2{a, a}.Div(0) },
		} {
			if message := panicOf(f); !strings.Contains(message, "divide by zero") {
				t.Errorf("%s of %v: panic %q", name, a, message)
			}
		}
	}
}

func TestFromIntTakesEveryIntegerType(t *testing.T) {
	if got := FromInt(int8(-128)) + FromInt(uint8(255)) + FromInt(3) + FromInt(int32(math.MinInt32)); got != MinReal+130*One {
		t.Errorf("sum = %v", got)
	}
	expect(t, &oracle{true}, "FromInt", MaxReal, func() Real { return FromInt(uint64(math.MaxUint64)) })
	expect(t, &oracle{true}, "FromInt", MaxReal, func() Real { return FromInt(uint64(1 << 63)) })
	expect(t, &oracle{true}, "FromInt", MaxReal, func() Real { return FromInt(uint32(1 << 31)) })
}

func TestFloatConversions(t *testing.T) {
	var o oracle
	s := newSource()
	for range trials(5000) {
		a := s.any()
		if want, _ := precise(a).Float64(); a.Float64() != want {
			t.Fatalf("%v.Float64() = %v", a, a.Float64())
		}
		f := math.Ldexp(float64(a), -s.below(70))
		want := o.saturate(exact{bm.Round(bm.Shift(big.NewFloat(f), 32))})
		expect(t, &o, "FromFloat64", want, func() Real { return FromFloat64(f) }, f)
	}
	for f, want := range map[float64]Real{math.NaN(): 0, math.Inf(1): MaxReal, math.Inf(-1): MinReal, 1 << 31: MaxReal} {
		expect(t, &oracle{true}, "FromFloat64", want, func() Real { return FromFloat64(f) }, f)
	}
}

func TestPiIsNearest(t *testing.T) {
	if steps := miss(Pi, bm.Shift(bm.Tau, -1)); steps > 0.5 {
		t.Errorf("Pi is off by %v steps", steps)
	}
}

func TestMulInlines(t *testing.T) {
	tool, err := exec.LookPath("go")
	if err != nil || testing.Short() || runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		t.Skip("needs the go command, a 64-bit multiply and no -short")
	}
	out, err := exec.Command(tool, "build", "-tags=", "-gcflags=-m", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, name := range []string{"Real.Mul", "Vector2.Add", "Vector3.Add"} {
		if !strings.Contains(string(out), "can inline "+name+"\n") {
			t.Errorf("%s does not inline", name)
		}
	}
}

func TestArithmeticDoesNotAllocate(t *testing.T) {
	if checked {
		t.Skip("the checks may allocate")
	}
	for _, g := range pinned {
		s := newSource()
		results := make([]Real, 0, 32)
		moderate := s.moderate
		if n := testing.AllocsPerRun(20, func() { g.run(moderate, results) }); n != 0 {
			t.Errorf("%s allocates %v times", g.name, n)
		}
	}
}
