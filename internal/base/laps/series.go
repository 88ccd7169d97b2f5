// Package laps times the parts of a tick, for a live session and for a replay.
package laps

import (
	"math/bits"
	"time"
)

// Timing sums up the runs of one piece of work.
type Timing struct {
	Name      string        `json:"name"`
	Count     int64         `json:"count"`
	Mean      time.Duration `json:"mean_ns"`
	P99       time.Duration `json:"p99_ns"`
	Worst     time.Duration `json:"worst_ns"`
	WorstTick int64         `json:"worst_tick"`
}

// A doubling has 32 buckets, so a percentile is at most 3.2% too high.
const fine = 5

// Series counts durations in constant memory. The zero value is empty.
type Series struct {
	count, worstTick int64
	total, worst     time.Duration
	buckets          [(64 - fine) << fine]int64
}

// Add counts a run on this tick.
func (s *Series) Add(d time.Duration, tick int64) {
	if s.count == 0 || d > s.worst {
		s.worst, s.worstTick = d, tick
	}
	s.count++
	s.total += d
	coarse := max(bits.Len64(uint64(d))-fine-1, 0)
	s.buckets[coarse<<fine+int(d>>coarse)]++
}

// Timing sums the series up.
func (s *Series) Timing(name string) Timing {
	t := Timing{Name: name, Count: s.count, Mean: s.total / time.Duration(max(s.count, 1)), Worst: s.worst, WorstTick: s.worstTick}
	left := s.count - s.count/100
	for i := 0; left > 0; i++ {
		left -= s.buckets[i]
		coarse := max(i>>fine-1, 0)
		t.P99 = min(time.Duration(i-coarse<<fine+1)<<coarse-1, s.worst)
	}
	return t
}
