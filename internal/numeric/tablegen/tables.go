package main

import (
	"fmt"
	"math/big"

	bm "github.com/lockstep/lockstep/internal/numeric/bigmath"
)

func files() []*file { return []*file{wideTables(), trigTables(), explogTables()} }

func power(n int) *big.Float { return bm.Shift(bm.Int(1), n) }

// seriesTerm returns x^n / n!, scaled by 2^scale.
func seriesTerm(x *big.Float, n int64, scale int) *big.Float {
	term := power(scale)
	for i := range n {
		term = bm.Quo(bm.Mul(term, x), bm.Int(i+1))
	}
	return term
}

func wideTables() *file {
	f := newFile("wide", "cubic")
	f.segments("inverseRoots", "holds 1/(32 sqrt(1/4 + x/2^29)).", 193, func(x *big.Float) *big.Float {
		return bm.Quo(power(-5), bm.Sqrt(bm.Add(power(-2), bm.Shift(x, -29))))
	})
	return f
}

func trigTables() *file {
	f := newFile("trig", "cubic", "wide")
	f.constant("tau", "is 2π, scaled by 2^125.", bm.Shift(bm.Tau, 125))
	f.constant("inverseTau", "is 1/2π, scaled by 2^128.", bm.Quo(power(128), bm.Tau))
	f.constants("sineSeries", "holds (π/2)^(2i+1) / (2i+1)!, scaled by 2^127.", 15, func(i int64) *big.Float {
		return seriesTerm(bm.Shift(bm.Tau, -2), 2*i+1, 127)
	})
	f.segments("Sine", "holds the sine of x/2^32 turns, plus 2^-33 for rounding and the margin 2^-44.", 1024, func(x *big.Float) *big.Float {
		return bm.Add(bm.Sin(bm.Shift(x, -32)), bm.Add(power(-33), power(-44)))
	})
	x := func(u *big.Float) *big.Float { return bm.Sqrt(bm.Sub(bm.Int(1), bm.Shift(u, 1))) }
	f.polynomial("SineOverX", "is sin(x quarter turns) / x, as a polynomial in u = (1 - x²)/2, scaled by 2^51.", func(u *big.Float) *big.Float {
		return bm.Shift(bm.Quo(bm.Sin(bm.Shift(x(u), -2)), x(u)), 51)
	})
	f.polynomial("CosineOverU", "is cos(x quarter turns) / u in the same form, scaled by 2^50.", func(u *big.Float) *big.Float {
		return bm.Shift(bm.Quo(bm.Cos(bm.Shift(x(u), -2)), u), 50)
	})
	f.segments("arctangent", "holds the arctangent of x/2^29 in turns.", 257, func(x *big.Float) *big.Float {
		return bm.Quo(bm.Atan(bm.Shift(x, -29)), bm.Tau)
	})
	return f
}

func explogTables() *file {
	f := newFile("explog", "wide")
	f.constant("ln2", "is the natural logarithm of 2, scaled by 2^120.", bm.Shift(bm.Ln2, 120))
	f.constant("log2e", "is 1/ln 2, scaled by 2^127.", bm.Quo(power(127), bm.Ln2))
	f.constants("powers", "holds 2^(i/128), scaled by 2^126.", 128, func(i int64) *big.Float {
		return bm.Shift(bm.Exp(bm.Mul(bm.Shift(bm.Int(i), -7), bm.Ln2)), 126)
	})
	f.constants("powerSeries", "holds (ln 2)^(i+1) / (i+1)!, scaled by 2^128.", 8, func(i int64) *big.Float {
		return seriesTerm(bm.Ln2, i+1, 128)
	})
	reciprocal := func(i int64) *big.Int {
		n := new(big.Int).Lsh(big.NewInt(128), 63)
		return n.Quo(n.Add(n, big.NewInt(127+i)), big.NewInt(128+i))
	}
	f.array("reciprocals", "holds 1/(1 + i/128), scaled by 2^63 and rounded up.", "uint64", 128, func(i int64) string {
		return fmt.Sprintf("%#x", reciprocal(i))
	})
	f.constants("logarithms", "holds the negated logarithms of reciprocals, scaled by 2^120.", 128, func(i int64) *big.Float {
		return bm.Shift(bm.Log(bm.Quo(power(63), new(big.Float).SetInt(reciprocal(i)))), 120)
	})
	f.constants("logSeries", "holds 1/(i+2), scaled by 2^128.", 14, func(i int64) *big.Float {
		return bm.Quo(power(128), bm.Int(i+2))
	})
	return f
}
