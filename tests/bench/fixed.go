package main

import (
	"math"

	"github.com/lockstep/lockstep/fixed"
)

// arithmetic compares two loops over operands in [lo, hi).
func arithmetic(name, against string, target float64, lo, hi fixed.Real, subject func(a, b, out []fixed.Real), baseline func(a, b, out []float64)) Case {
	return Case{
		Name: "fixed/" + name, Against: against, Target: target, Unit: "call",
		Subject: func(n int) Work {
			return loop(n, lo, hi, func(x fixed.Real) fixed.Real { return x }, subject)
		},
		Baseline: func(n int) Work { return loop(n, lo, hi, fixed.Real.Float64, baseline) },
	}
}

func loop[T fixed.Real | float64](n int, lo, hi fixed.Real, convert func(fixed.Real) T, body func(a, b, out []T)) Work {
	r := NewRand()
	a, b, out := make([]T, n), make([]T, n), make([]T, n)
	for i := range a {
		a[i], b[i] = convert(RandomReal(r, lo, hi)), convert(RandomReal(r, lo, hi))
	}
	return Work{Items: n, Run: func() { body(a, b, out) }}
}

func init() {
	const far = 1000 * fixed.One
	Register(
		arithmetic("Sincos", "math.Sincos", 0.4, 0, fixed.One, realSincos, floatSincos),
		arithmetic("Atan2", "math.Atan2", 0.8, -far, far, realAtan2, floatAtan2),
		arithmetic("Mul", "float64 *", 5, -far, far, realMul, floatMul),
		arithmetic("Div", "float64 /", 4, -far, far, realDiv, floatDiv),
		arithmetic("Sqrt", "math.Sqrt", 4, 0, far, realSqrt, floatSqrt),
	)
}

func realSincos(a, _, out []fixed.Real) {
	out = out[:len(a)]
	for i, x := range a {
		sin, cos := fixed.Angle(x).Sincos()
		out[i] = sin + cos
	}
}

func floatSincos(a, _, out []float64) {
	out = out[:len(a)]
	for i, x := range a {
		sin, cos := math.Sincos(x * (2 * math.Pi))
		out[i] = sin + cos
	}
}

func realAtan2(a, b, out []fixed.Real) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = fixed.Real(fixed.Atan2(x, b[i]))
	}
}

func floatAtan2(a, b, out []float64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = math.Atan2(x, b[i])
	}
}

func realMul(a, b, out []fixed.Real) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = x.Mul(b[i])
	}
}

func floatMul(a, b, out []float64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = x * b[i]
	}
}

func realDiv(a, b, out []fixed.Real) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = x.Div(b[i])
	}
}

func floatDiv(a, b, out []float64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = x / b[i]
	}
}

func realSqrt(a, _, out []fixed.Real) {
	out = out[:len(a)]
	for i, x := range a {
		out[i] = x.Sqrt()
	}
}

func floatSqrt(a, _, out []float64) {
	out = out[:len(a)]
	for i, x := range a {
		out[i] = math.Sqrt(x)
	}
}
