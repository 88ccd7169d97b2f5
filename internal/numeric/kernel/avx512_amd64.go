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

// cachedRows is the most rows that are taken to be in the caches, where prefetching only costs.
const cachedRows = 1 << 14

// series holds the sine's polynomial and the cosine's where one register reaches both.
var series = [2][8]int64{trig.SineOverX, trig.CosineOverU}

// fused2 leaves to vector2 what eights2 cannot do. It hands over more each time
// that eights2 gets nowhere, so that a scene of such jobs is hardly slower than there.
func fused2(b *batch2, jobs []Job) (changed bool) {
	for handed := fusedLanes; len(jobs) >= fusedLanes; {
		done, wrote := eights2(jobs, &b.locals[0], &b.globals[0], &b.stamps[0], b.stamp, &series, len(b.locals) > cachedRows)
		if done == len(jobs) {
			return changed || wrote
		}
		if done >= blockJobs {
			handed = fusedLanes
		}
		end := min(done+handed, len(jobs))
		changed = vector2(b, jobs[done:end]) || changed || wrote
		jobs, handed = jobs[end:], min(4*handed, 1024)
	}
	return few2(b, jobs) || changed
}

// few2 fills a vector by repeating a job.
func few2(b *batch2, jobs []Job) bool {
	if len(jobs) < 3 {
		return portable2(b, jobs)
	}
	var padded [fusedLanes]Job
	for i := range padded {
		padded[i] = jobs[min(i, len(jobs)-1)]
	}
	done, changed := eights2(padded[:], &b.locals[0], &b.globals[0], &b.stamps[0], b.stamp, &series, false)
	if done == 0 {
		return vector2(b, jobs)
	}
	return changed
}

// eights2 runs at least eight jobs, eight at a time. It stops before a group in
// which a sine or cosine is too near a tie, a scale reaches 2^18 or an axis of a
// parent 2^20. Translations may have any size.
//
//go:noescape
func eights2(jobs []Job, locals *local2, globals *fixed.Matrix3, stamps *uint64, stamp uint64, series *[2][8]int64, prefetch bool) (done int, changed bool)
