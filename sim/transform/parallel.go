package transform

import (
	"runtime"
	"sync/atomic"

	"github.com/lockstep/lockstep/internal/base/crew"
	"github.com/lockstep/lockstep/internal/numeric/kernel"
)

const (
	rowsPerWorker = 16384 // fewer do not pay for waking a thread
	rowsPerTask   = 1024
)

// kernelFunc is kernel.Run2 or kernel.Run3.
type kernelFunc[L, G any] func(jobs []kernel.Job, locals []L, globals []G, stamps []uint64, stamp uint64) bool

// pass is a kernel with the arrays that it works on.
type pass[L, G any] struct {
	kernel  kernelFunc[L, G]
	locals  []L
	globals []G
	stamps  []uint64
	stamp   uint64
}

func (p *pass[L, G]) run(jobs []kernel.Job) bool {
	return p.kernel(jobs, p.locals, p.globals, p.stamps, p.stamp)
}

// task is a piece of one level. It may start once all the tasks of the levels
// above it are done, of which there are after.
type task struct {
	jobs  []kernel.Job
	after int32
}

// parallel spreads a large pass over a crew. Each row is written by one of its
// goroutines, from rows that are finished.
type parallel[L, G any] struct {
	crew    crew.Crew
	pass    pass[L, G]
	tasks   []task
	done    atomic.Int32
	changed atomic.Bool
}

// run computes the levels in order, and reports whether any global changed.
func (c *parallel[L, G]) run(levels [][]kernel.Job, p pass[L, G]) (changed bool) {
	workers := workersFor(levels)
	if workers < 2 {
		for _, jobs := range levels {
			changed = p.run(jobs) || changed
		}
		return changed
	}

	c.pass, c.tasks = p, c.tasks[:0]
	for _, jobs := range levels {
		after := int32(len(c.tasks))
		for lo := 0; lo < len(jobs); lo += rowsPerTask {
			c.tasks = append(c.tasks, task{jobs[lo:min(lo+rowsPerTask, len(jobs))], after})
		}
	}
	c.done.Store(0)
	c.changed.Store(false)
	c.crew.Run(c, len(c.tasks), workers)
	c.pass = pass[L, G]{}
	return c.changed.Load()
}

// Do runs one task, for the crew.
func (c *parallel[L, G]) Do(i int) {
	for c.done.Load() < c.tasks[i].after {
		runtime.Gosched()
	}
	if c.pass.run(c.tasks[i].jobs) {
		c.changed.Store(true)
	}
	c.done.Add(1)
}

func workersFor(levels [][]kernel.Job) int {
	rows := 0
	for _, jobs := range levels {
		rows += len(jobs)
	}
	// The panic of a checked build has to reach the caller, so it works alone.
	if rows < 2*rowsPerWorker || kernel.Checked {
		return 1
	}
	return min(rows/rowsPerWorker, rows/len(levels)/rowsPerTask)
}
