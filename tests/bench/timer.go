package main

import (
	"math"
	"runtime"
	"time"
)

// Timer measures work in rounds.
type Timer struct {
	Rounds int
	// Round is how long each work runs before the next has its turn.
	Round time.Duration
}

// sampleTime is long against reading the clock, and short enough that some
// samples escape being descheduled on a busy machine.
const sampleTime = 100 * time.Microsecond

// Best runs the works alternately and returns the best time of each, in
// nanoseconds per item.
func (t Timer) Best(works ...Work) []float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	runtime.GC()
	best := make([]float64, len(works))
	for i := range best {
		best[i] = math.Inf(1)
	}
	for range t.Rounds {
		for i, w := range works {
			best[i] = min(best[i], w.round(t.Round))
		}
	}
	return best
}

// round warms the caches, takes at least one sample and returns the best.
func (w Work) round(length time.Duration) float64 {
	runtime.GOMAXPROCS(max(w.Threads, 1))
	runs := 1
	for w.sample(runs) < sampleTime && w.Before == nil {
		runs *= 2
	}
	start := time.Now()
	best := w.sample(runs)
	for time.Since(start) < length {
		best = min(best, w.sample(runs))
	}
	return float64(best.Nanoseconds()) / float64(runs) / float64(w.Items)
}

func (w Work) sample(runs int) time.Duration {
	if w.Before != nil {
		w.Before()
	}
	start, used := time.Now(), time.Duration(0)
	if w.Long {
		used = cpuTime()
	}
	for range runs {
		w.Run()
	}
	if w.Long {
		return cpuTime() - used
	}
	return time.Since(start)
}
