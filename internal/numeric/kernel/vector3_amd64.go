//go:build !purego

package kernel

import (
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
)

// group3 is four jobs between steps. Its fields are as in [group2].
type group3 struct{ entry, sign [12]vector }

// spill holds what does not fit in registers during a step.
type spill [27]vector

func vector3(b *batch3, jobs []Job) (changed bool) {
	whole := len(jobs) &^ (lanes - 1)
	if whole > 0 {
		changed = blocks3(b, jobs[:whole])
	}
	return portable3(b, jobs[whole:]) || changed
}

func blocks3(b *batch3, jobs []Job) (changed bool) {
	var buffer [blockJobs/lanes + 1]group3
	var spare [len(spill{}) + 1]vector
	groups, temp := (*[blockJobs / lanes]group3)(aligned(&buffer)), (*spill)(aligned(&spare))
	for len(jobs) > 0 {
		n := min(len(jobs), blockJobs)
		g := groups[:n/lanes]
		for large := load3(g, &jobs[0], &b.locals[0], temp); large != 0; large &= large - 1 {
			i := bits.TrailingZeros64(large)
			m := LocalMatrix3(b.locals[jobs[i].Row])
			for k, v := range [...]fixed.Real{m.X.X, m.X.Y, m.X.Z, m.Y.X, m.Y.Y, m.Y.Z, m.Z.X, m.Z.Y, m.Z.Z} {
				g[i/lanes].entry[k][i%lanes], g[i/lanes].sign[k][i%lanes] = size(v), uint64(v>>63)
			}
		}
		if jobs[0].Parent < 0 {
			sign3(g)
		} else {
			ahead := &jobs[min(n, len(jobs)-n)]
			multiply3(g, &jobs[0], &b.globals[0], ahead, &b.locals[0], temp)
		}
		changed = store3(g, &jobs[0], &b.globals[0], &b.stamps[0], b.stamp) || changed
		jobs = jobs[n:]
	}
	return changed
}

// load3 fills the groups from the jobs' locals. It returns a bit for each job
// whose axes may be wrong: a component of its rotation is outside [-2, 2), or a
// scale reaches 2^26.
//
//go:noescape
func load3(groups []group3, jobs *Job, locals *local3, temp *spill) (large uint64)

// The other steps are like those in 2D.

//go:noescape
func sign3(groups []group3)

//go:noescape
func multiply3(groups []group3, jobs *Job, globals *fixed.Matrix4, ahead *Job, locals *local3, temp *spill)

//go:noescape
func store3(groups []group3, jobs *Job, globals *fixed.Matrix4, stamps *uint64, stamp uint64) (changed bool)
