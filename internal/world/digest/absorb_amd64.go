//go:build !purego

package digest

import "golang.org/x/sys/cpu"

var vector = cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL

// absorb takes length bytes from each start into its four accumulators.
//
//go:noescape
func absorb(lanes *[Batch][4]uint64, starts *[Batch]*byte, length int)
