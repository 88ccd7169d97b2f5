// Package fixed is the arithmetic of a deterministic simulation: the Q32.32
// scalar [Real], the [Angle] in turns, and vectors, matrices and a quaternion
// made of them. Every result has the same bits on every machine and in every
// release. Floats, for drawing, belong to package view.
//
// A step is 2^-32, the distance between two neighbouring values.
//
// # Rounding
//
// Products and quotients are truncated toward zero, so negating an operand
// negates the result exactly, and repeated damping arrives at 0. Each
// function's comment gives its formula and its rounding. "Summed wide" means
// that products are added exactly, and that only the total is truncated.
//
// # Overflow
//
// The operators + and -, [Real.Mul], and the vector and matrix operations that
// are defined by them wrap around like Go's integers. Everything else
// saturates at [MinReal] or [MaxReal]. Dividing by zero panics. Any other
// argument outside a function's domain is clamped to it.
//
// With the build tag fixedcheck, every function of this package panics on an
// overflow or a domain error, and names its operands. The tag cannot check
// Go's own operators. Without it the checks are not compiled.
package fixed

//go:generate go run ../internal/numeric/tablegen ../internal/numeric
