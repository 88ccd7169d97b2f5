package crew_test

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/lockstep/lockstep/internal/base/crew"
)

// relay has each task wait for the one before it.
type relay struct {
	done  atomic.Int32
	order []int
}

func (r *relay) Do(task int) {
	for int(r.done.Load()) < task {
		runtime.Gosched()
	}
	r.order = append(r.order, task)
	r.done.Add(1)
}

func TestEveryTaskRunsOnceAndMayWaitForEarlierOnes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	var c crew.Crew
	all := []int{0, 1, 2, 3, 4, 5, 6, 7, 8}
	for tasks := range len(all) + 1 {
		for workers := range 6 {
			var r relay
			c.Run(&r, tasks, workers)
			if !slices.Equal(r.order, all[:tasks]) {
				t.Errorf("%d workers ran %v of %d tasks", workers, r.order, tasks)
			}
		}
	}
}
