package trig

import (
	"math"
	"testing"

	"github.com/lockstep/lockstep/internal/numeric/wide"
)

// Kernels may spend up to 2^16 of the margin on their own rounding.
func TestSineTableLeavesRoomInItsMargin(t *testing.T) {
	const bias, margin, spare = 1<<29 + 1<<18, 1 << 18, 1 << 16
	for i := range Sine {
		for d := int64(-1 << 20); d <= 1<<20; d += 1 << 14 {
			want := math.Sin(float64(int64(i)<<21+d) * (2 * math.Pi / (1 << 32)))
			if miss := Sine[i].At(d) - bias - int64(want*(1<<62)); max(miss, -miss) > margin-spare {
				t.Fatalf("segment %d at %d is off by %d", i, d, miss)
			}
		}
	}
}

// This sums the polynomials as the AVX-512 kernel does, whose margin is 8.
func TestPolynomialsKeepToTheirMargin(t *testing.T) {
	high := func(a, b uint64) uint64 { return wide.Mul(a, b).Rsh(52).Lo }
	for x := uint64(0); x <= quarter; x += 1<<15 - 1 {
		u := 1<<51 - x*x>>9
		var sin, cos uint64
		for i := len(SineOverX) - 1; i >= 0; i-- {
			sin, cos = uint64(SineOverX[i])+high(sin, u), uint64(CosineOverU[i])+high(cos, u)
		}
		wantSin, wantCos := math.Sincos(float64(x) * (math.Pi / 2 / quarter))
		for _, miss := range []float64{float64(high(sin, x<<21)) - wantSin*(1<<50), float64(high(cos, u)) - wantCos*(1<<50)} {
			if math.Abs(miss) > 4 {
				t.Fatalf("at %d, a polynomial is off by %v", x, miss)
			}
		}
	}
}
