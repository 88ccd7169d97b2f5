package fixed

import (
	"flag"
	"math"
	"math/big"
	"testing"
)

var exhaustive = flag.Bool("exhaustive", false, "check Sincos at all 2^32 angles, which takes a minute or two")

// nearestSincos shares nothing with Sincos or its generator. It takes an angle
// of the first octant. Package math errs by about 2^-20 steps, so it decides
// unless the value lies within 2^-14 steps of a tie. Integer series then do.
func nearestSincos(a Angle) (sin, cos Real) {
	s, c := math.Sincos(float64(a) * (2 * math.Pi / (1 << 32)))
	round := func(x float64, firstPower int) Real {
		whole, fraction := math.Modf(x * (1 << 32))
		if math.Abs(fraction-0.5) < 0x1p-14 {
			return taylor(a, firstPower)
		}
		return Real(whole + math.Round(fraction))
	}
	return round(s, 1), round(c, 0)
}

// taylor sums the series of the sine (from power 1) or the cosine (from power
// 0) with 50 decimals.
func taylor(a Angle, firstPower int) Real {
	pi, _ := new(big.Int).SetString("314159265358979323846264338327950288419716939937511", 10)
	one := exact{new(big.Int).Exp(big.NewInt(10), big.NewInt(50), nil)}
	x := exact{pi}.times(raw(2 * a)).down()
	sum, term := raw(0), [...]exact{one, x}[firstPower]
	for n := firstPower; term.Sign() != 0; n += 2 {
		sum = sum.plus(term)
		term = term.times(x).over(one).times(x).over(one).over(raw(-(n + 1) * (n + 2)))
	}
	return Real(sum.up().times(raw(2)).over(one).Int64()+1) / 2
}

// checkOctants calls Sincos at a and at its seven mirror images.
func checkOctants(t *testing.T, a Angle) {
	sin, cos := nearestSincos(a)
	for quarter := range Angle(4) {
		s1, c1 := (quarter*QuarterTurn + a).Sincos()
		s2, c2 := (-quarter*QuarterTurn - a).Sincos()
		if s1 != sin || c1 != cos || s2 != -sin || c2 != cos {
			t.Fatalf("Sincos(±%d) = %d, %d and %d, %d; want ±%d, %d", quarter*QuarterTurn+a, s1, c1, s2, c2, sin, cos)
		}
		sin, cos = cos, -sin
	}
}

func TestSincosIsNearestOnASample(t *testing.T) {
	s := newSource()
	for i := range Angle(trials(500_000)) {
		checkOctants(t, Angle(s.below(int(Turn/8))))
		checkOctants(t, i)
		checkOctants(t, Turn/8-i)
	}
}

func TestSincosIsNearestEverywhere(t *testing.T) {
	if !*exhaustive {
		t.Skip("run with -exhaustive")
	}
	for a := range Turn/8 + 1 {
		checkOctants(t, a)
	}
}

func TestWholeTurnsDoNotMatter(t *testing.T) {
	s := newSource()
	for range 1000 {
		a := Angle(s.any())
		if sin, cos := a.Normalized().Sincos(); a.Sin() != sin || a.Cos() != cos || a.Direction() != (Vector2{cos, sin}) {
			t.Fatalf("Sin, Cos or Direction differs from Sincos at %v", a)
		}
	}
}
