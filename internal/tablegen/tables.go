package main

import (
	"math/big"

	bm "github.com/lockstep/lockstep/internal/bigmath"
)

func files() []*file { return []*file{wideTables(), trigTables()} }

func power(n int) *big.Float { return bm.Shift(bm.Int(1), n) }

func factorial(n int64) *big.Float { return new(big.Float).SetInt(new(big.Int).MulRange(1, n)) }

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
		x := power(127)
		for range 2*i + 1 {
			x = bm.Mul(x, bm.Shift(bm.Tau, -2))
		}
		return bm.Quo(x, factorial(2*i+1))
	})
	f.segments("Sine", "holds the sine of x/2^32 turns, plus 2^-33 for rounding and the margin 2^-44.", 513, func(x *big.Float) *big.Float {
		return bm.Add(bm.Sin(bm.Shift(x, -32)), bm.Add(power(-33), power(-44)))
	})
	f.segments("arctangent", "holds the arctangent of x/2^29 in turns.", 257, func(x *big.Float) *big.Float {
		return bm.Quo(bm.Atan(bm.Shift(x, -29)), bm.Tau)
	})
	return f
}
