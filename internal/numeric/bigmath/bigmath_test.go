package bigmath

import (
	"math"
	"math/big"
	"testing"
)

func TestAgreesWithPackageMath(t *testing.T) {
	for x := -3.0; x < 3; x += 0.125 {
		b := big.NewFloat(x)
		for name, c := range map[string]struct {
			got  *big.Float
			want float64
		}{
			"Sin":   {Sin(b), math.Sin(2 * math.Pi * x)},
			"Cos":   {Cos(b), math.Cos(2 * math.Pi * x)},
			"Atan2": {Atan2(b, big.NewFloat(x*x-1)), math.Atan2(x, x*x-1) / (2 * math.Pi)},
			"Exp":   {Exp(b), math.Exp(x)},
			"Log":   {Log(big.NewFloat(x + 4)), math.Log(x + 4)},
		} {
			if got, _ := c.got.Float64(); math.Abs(got-c.want) > 1e-13 {
				t.Errorf("%s at %v = %v, want %v", name, x, got, c.want)
			}
		}
	}
}

func TestIdentitiesHoldTo300Bits(t *testing.T) {
	half := Shift(Int(1), -1)
	for name, difference := range map[string]*big.Float{
		"sin 30° = 1/2":      Sub(Sin(Quo(Int(1), Int(12))), half),
		"atan √3 = 60°":      Sub(Atan2(Sqrt(Int(3)), Int(1)), Quo(Int(1), Int(6))),
		"exp(ln 7/2) = √7":   Sub(Exp(Mul(Log(Int(7)), half)), Sqrt(Int(7))),
		"ln 6 = ln 2 + ln 3": Sub(Log(Int(6)), Add(Ln2, Log(Int(3)))),
	} {
		if Abs(difference).Cmp(Shift(Int(1), -300)) > 0 {
			t.Errorf("%s is off by %g", name, difference)
		}
	}
}
