// Package kernel holds the inner loops of transform propagation. Each has a
// reference version, written with package fixed, that defines its result. The
// faster versions give the same bits for all operands.
package kernel

import (
	"unsafe"

	"github.com/lockstep/lockstep/fixed"
)

// Job asks for the global of one row. Parent is a row, or negative for a root.
//
// The jobs of one call have distinct rows, none of which is a parent in that
// call, and they are either all roots or all children.
type Job struct{ Row, Parent int32 }

type local2 = struct {
	Translation fixed.Vector2
	Rotation    fixed.Angle
	Scale       fixed.Vector2
}

type local3 = struct {
	Translation fixed.Vector3
	Rotation    fixed.Quaternion
	Scale       fixed.Vector3
}

// batch is the arrays of a call, all of one length.
type batch[L, M any] struct {
	locals  []L
	globals []M
	stamps  []uint64
	stamp   uint64
}

type (
	batch2 = batch[local2, fixed.Matrix3]
	batch3 = batch[local3, fixed.Matrix4]
)

// Kind names a version of the loops.
type Kind string

// The versions of the loops.
const (
	Reference Kind = "reference"
	Portable  Kind = "portable"
	Wasm      Kind = "wasm" // only in 2D
	AVX2      Kind = "avx2"
	AVX512    Kind = "avx512" // with IFMA; a loop that has no such version runs that of AVX2
)

// Available returns the kinds that this build can run here, fastest first.
func Available() []Kind {
	switch {
	case Checked:
		return []Kind{Reference}
	case hasAVX512:
		return []Kind{AVX512, AVX2, Portable, Reference}
	case hasAVX2:
		return []Kind{AVX2, Portable, Reference}
	case hasWasm:
		return []Kind{Wasm, Portable, Reference}
	}
	return []Kind{Portable, Reference}
}

var active = Available()[0]

// Vector reports whether the kind in use lets loops run AVX2, also those of
// other packages.
func Vector() bool { return active == AVX2 || active == AVX512 }

// Use switches to an available kind and returns the previous one. It is for
// tests and benchmarks, and must not run beside a kernel.
func Use(k Kind) (previous Kind) {
	previous, active = active, k //lockstep:ignore every kind gives the same bits
	return previous
}

// Run2 sets the global of each job to its parent's global times its own matrix.
// It stamps the rows whose bits change, and reports whether there were any.
func Run2[L ~local2, G ~struct{ Matrix fixed.Matrix3 }](jobs []Job, locals []L, globals []G, stamps []uint64, stamp uint64) bool {
	n := len(locals)
	b := batch2{recast[local2](locals), recast[fixed.Matrix3](globals[:n]), stamps[:n], stamp}
	switch active {
	case AVX512:
		return fused2(&b, jobs)
	case AVX2:
		return vector2(&b, jobs)
	case Wasm:
		return narrow2(&b, jobs)
	case Portable:
		return portable2(&b, jobs)
	}
	return reference2(&b, jobs)
}

// Run3 is [Run2] in three dimensions.
func Run3[L ~local3, G ~struct{ Matrix fixed.Matrix4 }](jobs []Job, locals []L, globals []G, stamps []uint64, stamp uint64) bool {
	n := len(locals)
	b := batch3{recast[local3](locals), recast[fixed.Matrix4](globals[:n]), stamps[:n], stamp}
	switch active {
	case AVX512, AVX2:
		return vector3(&b, jobs)
	case Wasm, Portable:
		return portable3(&b, jobs)
	}
	return reference3(&b, jobs)
}

// recast views a slice as one of another type with the same layout.
func recast[To, From any](s []From) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}
