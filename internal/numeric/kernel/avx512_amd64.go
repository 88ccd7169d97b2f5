//go:build !purego

package kernel

import (
	"golang.org/x/sys/cpu"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/trig"
)

var hasAVX512 = hasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512IFMA

// fusedLanes is the number of jobs in a vector of AVX-512.
const fusedLanes = 8

// series holds the sine's polynomial and the cosine's where one register reaches both.
var series = [2][8]int64{trig.SineOverX, trig.CosineOverU}

// fused2 leaves to vector2 what eights2 cannot do. It hands over a whole block,
// so that a scene of such jobs is hardly slower than it is there.
func fused2(b *batch2, jobs []Job) (changed bool) {
	for len(jobs) >= fusedLanes {
		done, wrote := eights2(jobs, &b.locals[0], &b.globals[0], &b.stamps[0], b.stamp, &series)
		if done == len(jobs) {
			return changed || wrote
		}
		end := min(done+blockJobs, len(jobs))
		changed = vector2(b, jobs[done:end]) || changed || wrote
		jobs = jobs[end:]
	}
	return vector2(b, jobs) || changed
}

// eights2 runs at least eight jobs, eight at a time. It stops before a group in
// which a sine or cosine is too near a tie, a scale reaches 2^18 or an axis of a
// parent 2^20. Translations may have any size.
//
//go:noescape
func eights2(jobs []Job, locals *local2, globals *fixed.Matrix3, stamps *uint64, stamp uint64, series *[2][8]int64) (done int, changed bool)
