package load

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// arrivals turns one bot's view of the confirmed ticks into their lateness. The
// bot cannot see the server's clock, so the fastest tick so far counts as on time.
type arrivals struct {
	tickRate int
	late     *histogram

	// repeats has, by tick, whether no input changed. The server may withhold such a
	// tick on purpose, so it does not count.
	repeats [256]bool
	players []sim.Player[input] // of the last tick

	confirmed int64
	looked    time.Time // the previous observation
	start     time.Time // when tick 0 would have arrived, going by the fastest
}

func (a *arrivals) note(c rollback.Confirmation[world, input]) {
	a.repeats[uint8(c.Tick.Number)] = slices.Equal(a.players, c.Tick.Players)
	a.players = append(a.players[:0], c.Tick.Players...)
}

func (a *arrivals) observe(now time.Time, confirmed int64, heard time.Time) {
	offset := func(tick int64) time.Duration { return time.Duration(tick) * time.Second / time.Duration(a.tickRate) }
	if confirmed > a.confirmed {
		if start := heard.Add(-offset(confirmed)); a.start.IsZero() || start.Before(a.start) {
			a.start = start
		}
		// Of the ticks before the newest it is only known that they had not
		// arrived at the previous observation.
		for tick := a.confirmed + 1; tick <= confirmed; tick++ {
			came := a.looked
			if tick == confirmed {
				came = heard
			}
			if !a.repeats[uint8(tick)] {
				a.late.add(came.Sub(a.start.Add(offset(tick))))
			}
		}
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
