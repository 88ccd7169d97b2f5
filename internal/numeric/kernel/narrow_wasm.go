//go:build !purego

package kernel

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/cubic"
	"github.com/lockstep/lockstep/internal/numeric/trig"
)

const hasWasm = true

// narrow2 leaves to reference2 what halves2 cannot do.
func narrow2(b *batch2, jobs []Job) (changed bool) {
	for len(jobs) > 0 {
		done, wrote := halves2(jobs, &b.locals[0], &b.globals[0], &b.stamps[0], b.stamp, &trig.Sine[0])
		if done == len(jobs) {
			return changed || wrote
		}
		changed = reference2(b, jobs[done:done+1]) || changed || wrote
		jobs = jobs[done+1:]
	}
	return changed
}

// halves2 runs jobs with operands of any size. It stops before one whose sine or
// cosine is too near a tie.
//
//go:noescape
func halves2(jobs []Job, locals *local2, globals *fixed.Matrix3, stamps *uint64, stamp uint64, sine *cubic.Segment) (done int, changed bool)
