//go:build !purego

package kernel

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

var hasAVX2 = cpu.X86.HasAVX2

// The vector loops give each job a lane. They take a block of jobs through one
// short step after another, because the processor cannot overlap long ones.
const (
	lanes     = 4
	blockJobs = 64 // one bit each in a mask
)

type vector [lanes]uint64

// aligned returns the first address in a buffer that is a multiple of 32, so
// that no vector straddles two cache lines.
func aligned[T any](buffer *T) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(buffer), -uintptr(unsafe.Pointer(buffer))&31)
}

//go:noescape
func vectorDifferences(a, b *words) uint64
