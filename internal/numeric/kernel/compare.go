package kernel

import (
	"math/bits"
	"unsafe"
)

// words is as many rows as a mask has bits.
type words = [64]uint64

// AppendDifferences appends first+i to rows for each i at which a and b differ.
// They have one length, and T is a uint64 or a struct around one.
func AppendDifferences[T comparable](rows []int32, a, b []T, first int) []int32 {
	if unsafe.Sizeof(a[0]) != 8 {
		panic("kernel: AppendDifferences needs rows of one word")
	}
	x, y := recast[uint64](a), recast[uint64](b[:len(a)])
	for len(x) > 0 {
		n := min(len(x), len(words{}))
		var mask uint64
		if n < len(words{}) {
			mask = differences(x, y)
		} else if Vector() {
			mask = vectorDifferences((*words)(x), (*words)(y))
		} else if *(*words)(x) != *(*words)(y) {
			mask = differences(x[:n], y)
		}
		for ; mask != 0; mask &= mask - 1 {
			rows = append(rows, int32(first+bits.TrailingZeros64(mask)))
		}
		x, y, first = x[n:], y[n:], first+n
	}
	return rows
}

// differences returns a bit for each index of a at which b differs.
func differences(a, b []uint64) (mask uint64) {
	b = b[:len(a)]
	for i := len(a) - 1; i >= 0; i-- {
		x := a[i] ^ b[i]
		mask = mask<<1 | (x|-x)>>63
	}
	return mask
}
