package kernel

import (
	"math/bits"
	"unsafe"
)

// AppendDifferences appends first+i to rows for each i at which a and b differ.
// They have one length, and T is a uint64 or a struct around one.
func AppendDifferences[T comparable](rows []int32, a, b []T, first int) []int32 {
	if unsafe.Sizeof(a[0]) != 8 {
		panic("kernel: AppendDifferences needs rows of one word")
	}
	return appendDifferences(rows, recast[uint64](a), recast[uint64](b[:len(a)]), int32(first))
}

// appendDifferences is fastest when differences are few. It takes one branch for
// every eight rows, and none to find which of those differ.
func appendDifferences(rows []int32, a, b []uint64, row int32) []int32 {
	for ; len(a) >= 8 && len(b) >= 8; a, b, row = a[8:], b[8:], row+8 {
		if (a[0]^b[0])|(a[1]^b[1])|(a[2]^b[2])|(a[3]^b[3])|(a[4]^b[4])|(a[5]^b[5])|(a[6]^b[6])|(a[7]^b[7]) == 0 {
			continue
		}
		var different uint64
		for i := 7; i >= 0; i-- {
			x := a[i] ^ b[i]
			different = different<<1 | (x|-x)>>63
		}
		for ; different != 0; different &= different - 1 {
			rows = append(rows, row+int32(bits.TrailingZeros64(different)))
		}
	}
	for i := range a {
		if a[i] != b[i] {
			rows = append(rows, row+int32(i))
		}
	}
	return rows
}
