package wide

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func words(w ...uint64) *big.Int {
	n := new(big.Int)
	for _, word := range w {
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(word))
	}
	return n
}

func (x Int) big() *big.Int {
	n := words(x.Hi, x.Mid, x.Lo)
	if x.Negative() {
		n.Sub(n, words(1, 0, 0, 0))
	}
	return n
}

// word favours the values at which carries and quotient estimates go wrong.
func word(r *rand.Rand) uint64 {
	return [...]uint64{0, math.MaxUint64, 1 << 63, 1<<63 - 1, 1, r.Uint64(), r.Uint64(), r.Uint64() >> r.UintN(64)}[r.IntN(8)]
}

func TestQuoIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	random := func() Int {
		x := [...]Int{{0, 0, word(r)}, {0, word(r), word(r)}, {word(r), word(r), word(r)}}[r.IntN(3)]
		if r.IntN(2) == 0 {
			return x.Neg()
		}
		return x
	}
	for range 100_000 {
		x, y, shift := random(), random(), 32*r.UintN(3)
		if y == (Int{}) {
			continue
		}
		want := x.big()
		want.Quo(want.Lsh(want, shift), y.big())
		got, fits := x.Quo(y, shift)
		limit := int64(want.Sign())>>63 ^ math.MaxInt64
		if fits != want.IsInt64() || fits && got != want.Int64() || !fits && got != limit {
			t.Fatalf("%x << %d / %x = %d, %v; want %d", x, shift, y, got, fits, want)
		}
	}
}

func TestSqrtIsTheFloorAroundEverySquare(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300_000 {
		root := max(word(r)>>r.UintN(64), 1)
		square := Mul(root, root)
		last := square.Add(Mul(root, 2))
		if below, at, above := square.Sub(Uint{Lo: 1}).Sqrt(), square.Sqrt(), last.Sqrt(); below != root-1 || at != root || above != root {
			t.Fatalf("roots around %d squared are %d, %d and %d", root, below, at, above)
		}
	}
}

// Settling a root takes an estimate within half a unit, and the longest root
// that is settled has 49 bits. This walks every segment of the table.
func TestRootEstimateHas53Bits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 3))
	for i := uint64(1 << 14); i < 1<<16; i++ {
		m := i<<48 | word(r)>>16
		want := words(m)
		want.Sqrt(want.Lsh(want, 62))
		if miss := Abs(int64(refine(m, inverseRoot(m)) - want.Uint64())); miss >= 1<<10 {
			t.Fatalf("the estimate for %#x is off by %d", m, miss)
		}
	}
}

func TestFractionIsTheFloor(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 100_000 {
		y := max(word(r)>>1, 1<<61+word(r)>>50)
		// Those next to a whole quotient are the hardest.
		near := Mul(y, word(r)>>32).Rsh(32).Lo + r.Uint64N(2)
		for _, x := range []uint64{min(word(r)>>1, y), near} {
			if want, _ := (Uint{Lo: x}).Lsh(32).QuoRem(y); Fraction(x, y) != want.Lo {
				t.Fatalf("Fraction(%#x, %#x) = %#x, want %#x", x, y, Fraction(x, y), want.Lo)
			}
		}
	}
}
