package terminal

import (
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/client"
)

const barTime = 100 * time.Millisecond

var bars = []rune("▁▂▃▄▅▆▇█")

// overlay is the line about the network.
type overlay struct {
	stats  client.Stats
	depths [12]int // the deepest rollback of each barTime, the newest last
	barEnd time.Time
	desync int64 // the tick of the first one, or 0
}

func (o *overlay) update(stats client.Stats, now time.Time) {
	if now.After(o.barEnd) {
		copy(o.depths[:], o.depths[1:])
		o.depths[len(o.depths)-1], o.barEnd = 0, now.Add(barTime)
	}
	if newest := &o.depths[len(o.depths)-1]; stats.Rollbacks > o.stats.Rollbacks {
		*newest = max(*newest, stats.RollbackDepth)
	}
	o.stats = stats
}

// lines returns the overlay in several lengths, the longest first.
func (o *overlay) lines() []line {
	var trip, loss, depth, graph, state, brief line
	trip.add(dim, "rtt ")
	trip.add(bright, "%d ms", o.stats.RoundTrip.Milliseconds())
	loss.add(dim, "  loss ")
	loss.add(bright, "%2.0f%%", 100*o.stats.Loss)
	depth.add(dim, "  rollback ")
	depth.add(bright, "%-2d ", slices.Max(o.depths[:]))
	for _, d := range o.depths {
		graph.add(111, "%c", bars[min((d+2)/3, len(bars)-1)])
	}
	switch {
	case o.desync != 0:
		state.add(bad, "  DESYNC at tick %d", o.desync)
		if o.stats.Repairs > 0 {
			state.add(warn, ", repaired")
		}
		brief.add(bad, " DESYNC")
	case o.stats.Agreed == 0:
		state.add(dim, "  no checksums agreed yet")
		brief.add(dim, " unchecked")
	default:
		state.add(good, "  checksums agree to tick %d", o.stats.Agreed)
		brief.add(good, " in sync")
	}
	return []line{
		slices.Concat(trip, loss, depth, graph, state),
		slices.Concat(trip, loss, depth, graph, brief),
		slices.Concat(trip, depth, brief),
	}
}
