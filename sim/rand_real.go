package sim

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
)

// Real returns a number in [0, 1): the high 32 bits of Uint64() as a fraction.
func (r *Rand) Real() fixed.Real { return fixed.Real(r.Uint64() >> 32) }

// RealBetween returns a number in [lo, hi), drawn from the steps between them
// as in [Rand.Int64N]. If lo == hi, it returns lo and draws nothing. It panics
// if lo > hi.
func (r *Rand) RealBetween(lo, hi fixed.Real) fixed.Real {
	if lo > hi {
		panic(fmt.Sprintf("sim: RealBetween(%v, %v); give the lower bound first", lo, hi))
	}
	if lo == hi {
		return lo
	}
	return lo + fixed.Real(r.below(uint64(hi-lo)))
}

// Angle returns Real() of a turn.
func (r *Rand) Angle() fixed.Angle { return fixed.Angle(r.Real()) }

// Chance reports whether Real() < p: never for 0, always for 1.
func (r *Rand) Chance(p fixed.Real) bool { return r.Real() < p }
