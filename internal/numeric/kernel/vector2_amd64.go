//go:build !purego

package kernel

import (
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/cubic"
	"github.com/lockstep/lockstep/internal/numeric/trig"
)

// group2 is four jobs between steps.
//
//lint:ignore U1000 the assembly uses every field
type group2 struct {
	// entry and sign are the local matrix in the order of fixed.Matrix3, as
	// absolute values and masks. The last step but one leaves the global in entry.
	entry, sign [6]vector

	scale   [2]vector // absolute values
	segment vector    // the offset of the angle's row in trig.Sine
	offset  vector    // from the centre of that segment, shifted to the top of the low word
}

func vector2(b *batch2, jobs []Job) (changed bool) {
	whole := len(jobs) &^ (lanes - 1)
	if whole > 0 {
		changed = blocks2(b, jobs[:whole])
	}
	return portable2(b, jobs[whole:]) || changed
}

func blocks2(b *batch2, jobs []Job) (changed bool) {
	var buffer [blockJobs/lanes + 1]group2
	groups := (*[blockJobs / lanes]group2)(aligned(&buffer))
	for len(jobs) > 0 {
		n := min(len(jobs), blockJobs)
		g := groups[:n/lanes]
		load2(g, &jobs[0], &b.locals[0])
		for unsure := rotate2(g, &trig.Sine[0]); unsure != 0; unsure &= unsure - 1 {
			i := bits.TrailingZeros64(unsure)
			m := LocalMatrix2(b.locals[jobs[i].Row])
			for k, v := range [...]fixed.Real{m.X.X, m.X.Y, m.Y.X, m.Y.Y} {
				g[i/lanes].entry[k][i%lanes], g[i/lanes].sign[k][i%lanes] = size(v), uint64(v>>63)
			}
		}
		if jobs[0].Parent < 0 {
			sign2(g)
		} else {
			ahead := &jobs[min(n, len(jobs)-n)]
			multiply2(g, &jobs[0], &b.globals[0], ahead, &b.locals[0])
		}
		changed = store2(g, &jobs[0], &b.globals[0], &b.stamps[0], b.stamp) || changed
		jobs = jobs[n:]
	}
	return changed
}

// load2 fills the groups from the jobs' locals, except for the first four entries.
//
//go:noescape
func load2(groups []group2, jobs *Job, locals *local2)

// rotate2 fills the first four entries. It returns a bit for each job whose
// entries may be wrong: its sine or cosine is too near a tie, or a scale is MinReal.
//
//go:noescape
func rotate2(groups []group2, sine *cubic.Segment) (unsure uint64)

// sign2 turns local matrices into the globals of roots.
//
//go:noescape
func sign2(groups []group2)

// multiply2 turns local matrices into the globals of children. Meanwhile it
// prefetches the locals of as many jobs from ahead on.
//
//go:noescape
func multiply2(groups []group2, jobs *Job, globals *fixed.Matrix3, ahead *Job, locals *local2)

// store2 writes and stamps the globals.
//
//go:noescape
func store2(groups []group2, jobs *Job, globals *fixed.Matrix3, stamps *uint64, stamp uint64) (changed bool)
