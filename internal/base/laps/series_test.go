package laps

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

func TestASeriesAgreesWithASortedList(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 300 {
		var s Series
		var total time.Duration
		all := make([]time.Duration, 1+r.IntN(500))
		for i := range all {
			all[i] = time.Duration(r.Int64N(2 << (round % 50)))
			total += all[i]
			s.Add(all[i], int64(i))
		}
		worstTick := slices.Index(all, slices.Max(all))
		slices.Sort(all)
		got, p99 := s.Timing(""), all[(len(all)*99+99)/100-1]
		if got.Count != int64(len(all)) || got.Mean != total/time.Duration(len(all)) || got.Worst != all[len(all)-1] ||
			got.WorstTick != int64(worstTick) || got.P99 < p99 || got.P99 > p99+p99/32 {
			t.Fatalf("round %d: got %+v, where the 99th percentile is %v", round, got, p99)
		}
	}
}

func TestASeriesMayBeEmptyOrHoldTheLongestDuration(t *testing.T) {
	var s Series
	if got := s.Timing(""); got != (Timing{}) {
		t.Errorf("empty: %+v", got)
	}
	s.Add(math.MaxInt64, 1)
	if got := s.Timing(""); got.P99 != math.MaxInt64 {
		t.Errorf("got %+v", got)
	}
}
