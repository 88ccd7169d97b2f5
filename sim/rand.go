package sim

import (
	"fmt"
	"math/bits"
)

// Rand is a random number generator that is plain data, so that as a field of a
// world it is rolled back and hashed with the rest. Every player can foresee
// its numbers. The zero value works, and gives one fixed sequence.
//
// The algorithm is PCG with 128 bits of state and the DXSM output function, as
// in math/rand/v2. What each method returns for a state is fixed for good.
type Rand struct{ hi, lo uint64 }

// NewRand returns the generator whose state is the first two outputs of
// SplitMix64 from seed, high word first.
func NewRand(seed uint64) Rand {
	next := func() uint64 {
		seed += 0x9e3779b97f4a7c15
		z := (seed ^ seed>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		return z ^ z>>31
	}
	hi := next()
	return Rand{hi, next()}
}

// Uint64 returns 64 random bits.
func (r *Rand) Uint64() uint64 {
	const (
		multiplierHi, multiplierLo = 0x2360ed051fc65da4, 0x4385df649fccf645
		incrementHi, incrementLo   = 0x5851f42d4c957f2d, 0x14057b7ef767814f
		mixer                      = 0xda942042e4dd58b5
	)
	hi, lo := bits.Mul64(r.lo, multiplierLo)
	hi += r.hi*multiplierLo + r.lo*multiplierHi
	lo, carry := bits.Add64(lo, incrementLo, 0)
	hi += incrementHi + carry
	r.hi, r.lo = hi, lo

	hi = (hi ^ hi>>32) * mixer
	return (hi ^ hi>>48) * (lo | 1)
}

// Int64N returns a number from 0 to n-1 without bias, and panics unless n > 0.
// It is the high word of n × Uint64(), drawn again while the low word is less
// than 2^64 mod n (Lemire's method).
func (r *Rand) Int64N(n int64) int64 {
	if n <= 0 {
		panic(fmt.Sprintf("sim: random number from 0 up to %d, which is an empty range", n))
	}
	return int64(r.below(uint64(n)))
}

// IntN is [Rand.Int64N] for an int. It is the same for every size of int.
func (r *Rand) IntN(n int) int { return int(r.Int64N(int64(n))) }

func (r *Rand) below(n uint64) uint64 {
	hi, lo := bits.Mul64(r.Uint64(), n)
	if lo < n {
		for biased := -n % n; lo < biased; {
			hi, lo = bits.Mul64(r.Uint64(), n)
		}
	}
	return hi
}

// Shuffle puts n items in a random order, by Fisher and Yates: for i from n-1
// down to 1 it calls swap(i, IntN(i+1)). It panics if n is negative.
func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	if n < 0 {
		panic(fmt.Sprintf("sim: Shuffle of %d items", n))
	}
	for i := n - 1; i > 0; i-- {
		swap(i, r.IntN(i+1))
	}
}
