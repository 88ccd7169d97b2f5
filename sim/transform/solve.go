package transform

import "github.com/lockstep/lockstep/fixed"

// vector is what fixed.Vector2 and fixed.Vector3 have in common.
type vector[V any] interface {
	comparable
	Add(V) V
	Sub(V) V
	Length() fixed.Real
	WithinDistance(V, fixed.Real) bool
}

// linear is what fixed.Matrix3 and fixed.Matrix4 have in common.
type linear[V any] interface{ TransformDirection(V) V }

// preimage returns the vector that m takes to v. The inverse of a large matrix
// has few significant bits, so the first answer is corrected by what it misses.
func preimage[V vector[V], M linear[V]](m, inverse M, v V) V {
	var zero V
	x := inverse.TransformDirection(v)
	for range 4 {
		correction := inverse.TransformDirection(v.Sub(m.TransformDirection(x)))
		if correction == zero {
			break
		}
		x = x.Add(correction)
	}
	return x
}

// near reports whether two axes differ by rounding alone: by at most 2^-16 of
// the length of want, plus 2^-24.
func near[V vector[V]](got, want V) bool {
	return got.WithinDistance(want, want.Length()>>16+fixed.One>>24)
}

// reaches reports whether a solved position is as close to want as can be
// expected below a parent whose longest axis has the given length.
func reaches[V vector[V]](got, want V, axis fixed.Real) bool {
	return got.WithinDistance(want, axis>>28+fixed.One>>12)
}

// chooseSigns turns the scales of a model into one sign per axis, 1 or -1, with
// a negative product exactly if mirrored. Where the model's signs do not fit,
// its first negative axis is flipped, or else x.
func chooseSigns(scales []fixed.Real, mirrored, flat bool) {
	flip, odd := 0, false
	for i := len(scales) - 1; i >= 0; i-- {
		if scales[i] < 0 {
			scales[i], flip, odd = -fixed.One, i, !odd
		} else {
			scales[i] = fixed.One
		}
	}
	if odd != mirrored && !flat {
		scales[flip] = -scales[flip]
	}
}

// reciprocal returns 1/s, or false if a Real cannot hold that.
func reciprocal(s fixed.Real) (fixed.Real, bool) {
	const largestFlat = fixed.One >> 31
	if -largestFlat <= s && s <= largestFlat {
		return 0, false
	}
	return fixed.One.Div(s), true
}
