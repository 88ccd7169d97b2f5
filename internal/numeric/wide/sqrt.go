package wide

import (
	"math/bits"

	"github.com/lockstep/lockstep/internal/numeric/cubic"
)

// inverseRoot returns 2^62 / sqrt(m) to about 28 bits, for m >= 2^62.
func inverseRoot(m uint64) uint64 {
	i, d := cubic.Split(m>>35 - 1<<27)
	return uint64(inverseRoots[i].At(d) >> 27)
}

// refine returns sqrt(m) * 2^31 to about 55 bits, by one step of Newton's method.
func refine(m, inverse uint64) uint64 {
	root := m >> 32 * inverse >> 30
	// The residual is small, so it may wrap on the way.
	return root<<31 + uint64(int64(m-root*root)>>8*int64(inverse)>>24)
}

// settle takes twice a root of under 50 bits, give or take a fraction, and the
// low word of its square. It returns the floor of the root: rounding to nearest
// gives that or one more, and the residual says which.
func settle(twice, square uint64) uint64 {
	root := (twice + 1) >> 1
	return root + uint64(int64(square-root*root)>>63)
}

// SqrtShifted returns the floor of sqrt(a * 2^32), for a > 0.
func SqrtShifted(a uint64) uint64 {
	shift := uint(bits.LeadingZeros64(a|1)) & 62
	m := a << shift
	return settle(refine(m, inverseRoot(m))>>(14+shift/2), a<<32)
}

// Sqrt returns the floor of the square root of x.
func (x Uint) Sqrt() uint64 {
	if x.Hi == 0 {
		if x.Lo == 0 {
			return 0
		}
		return SqrtShifted(x.Lo) >> 16
	}
	shift := uint(bits.LeadingZeros64(x.Hi)) & 62
	m := x.Hi<<shift | x.Lo>>1>>(63-shift)
	inverse := inverseRoot(m)
	root := refine(m, inverse)
	if shift >= 30 {
		return settle(root>>((shift/2-2)&63), x.Lo)
	}
	// A second step, on all 128 bits, leaves an error of 1 or 2.
	residual := int64(Uint{m, x.Lo << shift}.Rsh(2).Sub(Mul(root, root)).Rsh(48).Lo)
	root = min(root+uint64(residual*int64(inverse)>>46), 1<<63-1) << 1 >> (shift / 2)
	for x.Less(Mul(root, root)) {
		root--
	}
	for root+1 != 0 && !x.Less(Mul(root+1, root+1)) {
		root++
	}
	return root
}
