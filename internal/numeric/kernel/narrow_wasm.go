//go:build !purego

package kernel

import (
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/cubic"
	"github.com/lockstep/lockstep/internal/numeric/trig"
)

const hasWasm = true

// narrow2 takes a block of jobs through two short loops, whose values fit in the
// registers of the engine's processor.
func narrow2(b *batch2, jobs []Job) (changed bool) {
	if len(jobs) < 4 { // too few to pay for clearing the block
		return portable2(b, jobs)
	}
	var axes [32]fixed.Matrix2
	for len(jobs) > 0 {
		n := min(len(jobs), len(axes))
		for unsure := narrowAxes2(jobs[:n], &axes[0], &b.locals[0], &trig.Sine[0]); unsure != 0; unsure &= unsure - 1 {
			i := n - 1 - bits.TrailingZeros64(unsure)
			axes[i] = LocalMatrix2(b.locals[jobs[i].Row]).Linear()
		}
		changed = narrowMultiply2(jobs[:n], &axes[0], &b.locals[0], &b.globals[0], &b.stamps[0], b.stamp) || changed
		jobs = jobs[n:]
	}
	return changed
}

// narrowAxes2 fills in the axes of the jobs' local matrices. It returns a bit for
// each job, the last one lowest, whose sine or cosine is too near a tie.
//
//go:noescape
func narrowAxes2(jobs []Job, axes *fixed.Matrix2, locals *local2, sine *cubic.Segment) (unsure uint64)

// narrowMultiply2 writes and stamps the globals.
//
//go:noescape
func narrowMultiply2(jobs []Job, axes *fixed.Matrix2, locals *local2, globals *fixed.Matrix3, stamps *uint64, stamp uint64) (changed bool)
