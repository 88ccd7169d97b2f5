package load

import (
	"math"
	"sync/atomic"
	"time"
)

// arrivals turns one bot's view of the confirmed ticks into their lateness. The
// bot cannot see the server's clock, so the fastest tick so far counts as on time.
type arrivals struct {
	tickRate int
	late     *histogram

	confirmed int64
	looked    time.Time // the previous observation
	start     time.Time // when tick 0 would have arrived, going by the fastest
}

func (a *arrivals) observe(now time.Time, confirmed int64, heard time.Time) {
	offset := func(tick int64) time.Duration { return time.Duration(tick) * time.Second / time.Duration(a.tickRate) }
	if confirmed > a.confirmed {
		if start := heard.Add(-offset(confirmed)); a.start.IsZero() || start.Before(a.start) {
			a.start = start
		}
		// Of the ticks before the newest it is only known that they had not
		// arrived at the previous observation.
		for tick := a.confirmed + 1; tick < confirmed; tick++ {
			a.late.add(a.looked.Sub(a.start.Add(offset(tick))))
		}
		a.late.add(heard.Sub(a.start.Add(offset(confirmed))))
		a.confirmed = confirmed
	}
	a.looked = now
}

// histogram counts durations to the nearest step, up to 10 s.
type histogram struct{ counts [100_000]atomic.Int64 }

const step = 100 * time.Microsecond

func (h *histogram) add(d time.Duration) {
	h.counts[min(max(d.Round(step)/step, 0), time.Duration(len(h.counts)-1))].Add(1)
}

// quantile returns, in milliseconds, the least duration that a share q of those
// counted do not exceed.
func (h *histogram) quantile(q float64) float64 {
	var total int64
	for i := range h.counts {
		total += h.counts[i].Load()
	}
	left := int64(math.Ceil(q * float64(total)))
	for i := range h.counts {
		left -= h.counts[i].Load()
		if left <= 0 {
			return float64(i) / float64(time.Millisecond/step)
		}
	}
	return 0
}
