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
	// A large branch predictor learns operands that repeat, and then flatters code with branches.
	draw := func() {
		for i := range a {
			a[i], b[i] = convert(RandomReal(r, lo, hi)), convert(RandomReal(r, lo, hi))
		}
	}
	return Work{Items: n, Before: draw, Run: func() { body(a, b, out) }}
}

func init() {
	const far = 1000 * fixed.One
	Register(
		arithmetic("Sincos", "math.Sincos", 0.4, 0, fixed.One, realSincos, floatSincos),
		arithmetic("Atan2", "math.Atan2", 0.8, -far, far, realAtan2, floatAtan2),
		arithmetic("Mul", "float64 *", 5, -far, far, realMul, floatMul),
		arithmetic("Div", "float64 /", 4, -far, far, realDiv, floatDiv),
		arithmetic("Sqrt", "math.Sqrt", 4, 0, far, realSqrt, floatSqrt),
		arithmetic("Exp", "math.Exp", 0, -20*fixed.One, 20*fixed.One, realExp, floatExp),
		arithmetic("Log", "math.Log", 0, 1, far, realLog, floatLog),
		arithmetic("Pow", "math.Pow", 0, 1, 8*fixed.One, realPow, floatPow),
		arithmetic("Dot", "float64 dot product", 0, -far, far, realDot, floatDot),
		arithmetic("Length", "math.Sqrt of the squares", 0, -far, far, realLength, floatLength),
		arithmetic("Normalized", "float64 root and divisions", 0, -far, far, realNormalized, floatNormalized),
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

func realExp(a, _, out []fixed.Real) {
	out = out[:len(a)]
	for i, x := range a {
		out[i] = x.Exp()
	}
}

func floatExp(a, _, out []float64) {
	out = out[:len(a)]
	for i, x := range a {
		out[i] = math.Exp(x)
	}
}

func realLog(a, _, out []fixed.Real) {
	out = out[:len(a)]
	for i, x := range a {
		out[i] = x.Log()
	}
}

func floatLog(a, _, out []float64) {
	out = out[:len(a)]
	for i, x := range a {
		out[i] = math.Log(x)
	}
}

func realPow(a, b, out []fixed.Real) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = x.Pow(b[i])
	}
}

func floatPow(a, b, out []float64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = math.Pow(x, b[i])
	}
}

func realDot(a, b, out []fixed.Real) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = fixed.Vector2{X: x, Y: b[i]}.Dot(fixed.Vector2{X: b[0], Y: a[0]})
	}
}

func floatDot(a, b, out []float64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = x*b[0] + b[i]*a[0]
	}
}

func realLength(a, b, out []fixed.Real) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = fixed.Vector2{X: x, Y: b[i]}.Length()
	}
}

func floatLength(a, b, out []float64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		out[i] = math.Sqrt(x*x + b[i]*b[i])
	}
}

func realNormalized(a, b, out []fixed.Real) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		v := fixed.Vector2{X: x, Y: b[i]}.Normalized()
		out[i] = v.X + v.Y
	}
}

func floatNormalized(a, b, out []float64) {
	b, out = b[:len(a)], out[:len(a)]
	for i, x := range a {
		length := math.Sqrt(x*x + b[i]*b[i])
		out[i] = x/length + b[i]/length
	}
}
