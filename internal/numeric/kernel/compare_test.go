package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAppendDifferences(t *testing.T) {
	defer Use(active)
	r := rand.New(rand.NewPCG(1, 2))
	for n := range 200 {
		a, b, want := make([]uint64, n), make([]uint64, n), []int32{-1}
		for i := range a {
			a[i] = r.Uint64()
			b[i] = a[i]
			if r.IntN(1+n%5*30) == 0 {
				b[i] ^= 1 << r.IntN(64)
				want = append(want, int32(100+i))
			}
		}
		for _, kind := range Available() {
			Use(kind)
			if got := AppendDifferences([]int32{-1}, a, b, 100); !slices.Equal(got, want) {
				t.Fatalf("%s, %d rows: got %v, want %v", kind, n, got, want)
			}
		}
	}
}
