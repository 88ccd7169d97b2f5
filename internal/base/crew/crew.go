// Package crew spreads numbered tasks over goroutines that end before the call
// returns. It is the only place where a simulation starts any. That the result
// does not depend on who ran which task is up to the job.
package crew

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Job is work in numbered tasks.
type Job interface {
	// Do runs one task. It must not panic, since another goroutine's panic ends
	// the process.
	Do(task int)
}

// Crew runs one job at a time, and allocates only for its first. The zero value
// is ready, and must not be copied once it is used.
type Crew struct {
	job     Job
	tasks   int
	taken   atomic.Int32
	helpers sync.WaitGroup
	help    func() // made once, since a go statement with arguments allocates
}

// Run does the tasks from 0 up to tasks on at most workers goroutines, of which
// the caller's is one. Tasks are taken in order, so one may wait for earlier ones.
func (c *Crew) Run(job Job, tasks, workers int) {
	if c.help == nil {
		c.help = func() {
			defer c.helpers.Done()
			c.work()
		}
	}
	c.job, c.tasks = job, tasks
	c.taken.Store(0)
	for range min(workers, tasks, runtime.GOMAXPROCS(0)) - 1 { //lockstep:ignore any number of helpers gives the same result
		c.helpers.Add(1)
		go c.help() //lockstep:ignore the tasks of a job share nothing that they write
	}
	c.work()
	c.helpers.Wait()
}

func (c *Crew) work() {
	for next := int(c.taken.Add(1)); next <= c.tasks; next = int(c.taken.Add(1)) {
		c.job.Do(next - 1)
	}
}
