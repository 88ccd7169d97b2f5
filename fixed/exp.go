package fixed

import "github.com/lockstep/lockstep/internal/numeric/explog"

// Exp returns e^a, within one step or 2^-56 of it relatively, whichever is
// more. It saturates above about 21.49, and is 0 below about -22.87.
func (a Real) Exp() Real {
	r, fits := explog.Exp(int64(a))
	if checked && !fits {
		fail(overflow, "Exp", a)
	}
	return Real(r)
}

// Log returns the natural logarithm of a, within one step. It clamps a to at
// least one step, whose logarithm is about -22.18.
func (a Real) Log() Real {
	if checked && a <= 0 {
		fail(domainError, "Log", a)
	}
	return Real(explog.Log(uint64(max(a, 1))))
}

// Pow returns a^b, within one step and saturating. If the exact value is a
// Real, as 10^9 is, that is the result. Any a to the power 0 is One, and 0 to a
// negative power is MaxReal. A negative a needs a whole b, and is otherwise
// clamped to 0.
func (a Real) Pow(b Real) Real {
	if b == 0 {
		return One
	}
	if a == 0 || a < 0 && b != b.Floor() {
		if checked && (a < 0 || b < 0) {
			fail(domainError, "Pow", a, b)
		}
		if b < 0 {
			return MaxReal
		}
		return 0
	}
	// The result is negative if a is and b is odd.
	r, fits := explog.Pow(size(a), int64(b), int64(a&(b<<31)))
	if checked && !fits {
		fail(overflow, "Pow", a, b)
	}
	return Real(r)
}
