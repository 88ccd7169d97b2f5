package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/fixed"
)

func TestGoldenRandSeeding(t *testing.T) {
	// The first outputs of SplitMix64 from seed 0.
	if got, want := NewRand(0), (Rand{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4}); got != want {
		t.Fatalf("NewRand(0) = %#x, want %#x", got, want)
	}
}

// The standard library is the oracle for the generator, and for ranges other
// than powers of two, where it takes low bits.
func TestGoldenRandIsPCG(t *testing.T) {
	for _, r := range []Rand{{}, NewRand(1), {math.MaxUint64, math.MaxUint64}} {
		oracle := rand.New(rand.NewPCG(r.hi, r.lo))
		for range 500 {
			if got, want := r.Uint64(), oracle.Uint64(); got != want {
				t.Fatalf("Uint64 = %#x, want %#x", got, want)
			}
			for _, n := range []int64{3, 1000, 1<<40 + 1, 3 << 61, math.MaxInt64} {
				if got, want := r.Int64N(n), oracle.Int64N(n); got != want {
					t.Fatalf("Int64N(%d) = %d, want %d", n, got, want)
				}
			}
			if got, want := r.IntN(8), int(oracle.Uint64()>>61); got != want {
				t.Fatalf("IntN(8) = %d, want %d", got, want)
			}
			if got, want := r.Real(), fixed.Real(oracle.Uint64()>>32); got != want {
				t.Fatalf("Real = %v, want %v", got, want)
			}
			if got, want := r.Angle(), fixed.Angle(oracle.Uint64()>>32); got != want {
				t.Fatalf("Angle = %v, want %v", got, want)
			}
			if got, want := r.Chance(fixed.Half), oracle.Uint64()>>63 == 0; got != want {
				t.Fatalf("Chance = %v, want %v", got, want)
			}
			got := r.RealBetween(fixed.MinReal, fixed.MaxReal)
			if want := fixed.MinReal + fixed.Real(oracle.Uint64N(math.MaxUint64)); got != want {
				t.Fatalf("RealBetween = %v, want %v", got, want)
			}
		}
	}
}

func TestShuffleReachesEveryOrderEqually(t *testing.T) {
	r := NewRand(7)
	counts := map[[3]int]int{}
	for range 6000 {
		items := [3]int{1, 2, 3}
		r.Shuffle(3, func(i, j int) { items[i], items[j] = items[j], items[i] })
		counts[items]++
	}
	for items, n := range counts {
		if len(counts) != 6 || n < 900 || n > 1100 {
			t.Errorf("%v came up %d times, among %d orders", items, n, len(counts))
		}
	}
}

func TestRandBounds(t *testing.T) {
	r := NewRand(3)
	var seen []fixed.Real
	for range 100 {
		seen = append(seen, r.RealBetween(-1, 2))
		if r.Chance(0) || !r.Chance(fixed.One) || r.IntN(1) != 0 {
			t.Fatal("a certain outcome did not happen")
		}
	}
	slices.Sort(seen)
	if seen = slices.Compact(seen); !slices.Equal(seen, []fixed.Real{-1, 0, 1}) {
		t.Errorf("RealBetween gave %v", seen)
	}
	if before := r; r.RealBetween(5, 5) != 5 || r != before {
		t.Error("equal bounds must give the bound and draw nothing")
	}
	for name, misuse := range map[string]func(){
		"IntN(0)":     func() { r.IntN(0) },
		"Int64N(-1)":  func() { r.Int64N(-1) },
		"RealBetween": func() { r.RealBetween(2, 1) },
		"Shuffle(-1)": func() { r.Shuffle(-1, nil) },
	} {
		func() {
			defer func() {
				if _, explained := recover().(string); !explained {
					t.Errorf("%s did not panic with a message", name)
				}
			}()
			misuse()
		}()
	}
}
