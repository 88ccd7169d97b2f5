package trig

import (
	"math"
	"testing"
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
