// Package bigmath computes elementary functions slowly and to about 300 bits,
// for the table generator and as an oracle in tests. No function changes its
// arguments.
package bigmath

import "math/big"

const precision = 320

func zero() *big.Float { return new(big.Float).SetPrec(precision) }

// Int returns n.
func Int(n int64) *big.Float { return zero().SetInt64(n) }

// Shift returns x * 2^n.
func Shift(x *big.Float, n int) *big.Float { return zero().SetMantExp(x, n) }

// Add returns x + y.
func Add(x, y *big.Float) *big.Float { return zero().Add(x, y) }

// Sub returns x - y.
func Sub(x, y *big.Float) *big.Float { return zero().Sub(x, y) }

// Mul returns x * y.
func Mul(x, y *big.Float) *big.Float { return zero().Mul(x, y) }

// Quo returns x / y.
func Quo(x, y *big.Float) *big.Float { return zero().Quo(x, y) }

// Neg returns -x.
func Neg(x *big.Float) *big.Float { return zero().Neg(x) }

// Abs returns |x|.
func Abs(x *big.Float) *big.Float { return zero().Abs(x) }

// Sqrt returns the square root of x.
func Sqrt(x *big.Float) *big.Float { return zero().Sqrt(x) }

// Round returns the nearest integer, with ties away from zero.
func Round(x *big.Float) *big.Int {
	n, _ := Add(x, Shift(Int(int64(x.Sign())), -1)).Int(nil)
	return n
}

// Tau is 2π and Ln2 the natural logarithm of 2.
var (
	Tau = Shift(Atan(Int(1)), 3)
	Ln2 = Shift(oddSeries(Quo(Int(1), Int(3)), 1), 1)
)

// series sums first and the terms that follow, until they no longer matter.
func series(first *big.Float, next func(term *big.Float, n int64) *big.Float) *big.Float {
	sum, term := first, first
	for n := int64(1); term.Sign() != 0 && term.MantExp(nil) > -precision; n++ {
		term = next(term, n)
		sum = Add(sum, term)
	}
	return sum
}

// oddSeries returns atanh x if sign is 1, and atan x if it is -1.
func oddSeries(x *big.Float, sign int64) *big.Float {
	square := Mul(x, x)
	return series(x, func(term *big.Float, n int64) *big.Float {
		return Quo(Mul(Mul(term, square), Int(sign*(2*n-1))), Int(2*n+1))
	})
}

// Sin returns the sine of an angle of a few turns at most, given in turns.
func Sin(turns *big.Float) *big.Float {
	x := Mul(turns, Tau)
	square := Mul(x, x)
	return series(x, func(term *big.Float, n int64) *big.Float {
		return Quo(Mul(term, square), Int(-2*n*(2*n+1)))
	})
}

// Cos is like Sin, for the cosine.
func Cos(turns *big.Float) *big.Float { return Sin(Add(turns, Shift(Int(1), -2))) }

// Atan returns the arctangent in radians.
func Atan(x *big.Float) *big.Float {
	const halvings = 4
	for range halvings {
		x = Quo(x, Add(Int(1), Sqrt(Add(Int(1), Mul(x, x)))))
	}
	return Shift(oddSeries(x, -1), halvings)
}

// Atan2 returns the direction of (x, y) in turns, in (-1/2, 1/2].
func Atan2(y, x *big.Float) *big.Float {
	if x.Sign() == 0 {
		return Shift(Int(int64(y.Sign())), -2)
	}
	turns := Quo(Atan(Quo(y, x)), Tau)
	switch {
	case x.Sign() > 0:
		return turns
	case y.Sign() < 0:
		return Sub(turns, Shift(Int(1), -1))
	}
	return Add(turns, Shift(Int(1), -1))
}

// Exp returns e^x, for |x| up to a few hundred.
func Exp(x *big.Float) *big.Float {
	k := Round(Quo(x, Ln2)).Int64()
	rest := Sub(x, Mul(Int(k), Ln2))
	return Shift(series(Int(1), func(term *big.Float, n int64) *big.Float {
		return Quo(Mul(term, rest), Int(n))
	}), int(k))
}

// Log returns the natural logarithm of x > 0.
func Log(x *big.Float) *big.Float {
	k := x.MantExp(nil)
	m := Shift(x, -k)
	atanh := oddSeries(Quo(Sub(m, Int(1)), Add(m, Int(1))), 1)
	return Add(Shift(atanh, 1), Mul(Int(int64(k)), Ln2))
}
