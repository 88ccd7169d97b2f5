package wide

import (
	"math/bits"

	"github.com/lockstep/lockstep/internal/cubic"
)

// estimate returns, for m >= 2^62, sqrt(m) * 2^31 to about 55 bits and
// 2^62 / sqrt(m) to about 28.
func estimate(m uint64) (root, inverse uint64) {
	i, d := cubic.Split(m>>35 - 1<<27)
	inverse = uint64(inverseRoots[i].At(d) >> 27)
	root = m >> 32 * inverse >> 30
	// One step of Newton's method. The residual is small, so it may wrap on the way.
	residual := int64(m-root*root) >> 8
	return root<<31 + uint64(residual*int64(inverse)>>24), inverse
}

// SqrtShifted returns the floor of sqrt(a * 2^32), for a > 0.
func SqrtShifted(a uint64) uint64 {
	shift := uint(bits.LeadingZeros64(a)) & 62
	root, _ := estimate(a << shift)
	// Rounding to nearest gives the floor or one more, and the residual says which.
	root = (root>>(14+shift/2) + 1) >> 1
	return root + uint64(int64(a<<32-root*root)>>63)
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
	root, inverse := estimate(x.Hi<<shift | x.Lo>>1>>(63-shift))
	if shift >= 28 {
		// The root has at most 50 bits, so the estimate is good enough.
		root = (root>>(shift/2-2) + 1) >> 1
		return root + uint64(int64(x.Lo-root*root)>>63)
	}
	residual := int64(x.Lsh(shift).Rsh(2).Sub(Mul(root, root)).Rsh(48).Lo)
	root = min(root+uint64(residual*int64(inverse)>>46), 1<<63-1) << 1 >> (shift / 2)
	for x.Less(Mul(root, root)) {
		root--
	}
	for root+1 != 0 && !x.Less(Mul(root+1, root+1)) {
		root++
	}
	return root
}
