package playback

import (
	"math"
	"slices"
	"sort"

	"github.com/lockstep/lockstep/internal/match"
)

// checkpoint is a copy of the world of a tick.
type checkpoint struct {
	tick     int64
	world    match.World
	landmark bool
}

// firstAfter returns the index of the first checkpoint after a tick.
func firstAfter(list []checkpoint, tick int64) int {
	return sort.Search(len(list), func(i int) bool { return list[i].tick > tick })
}

// checkpoints are the worlds that a player keeps, of two kinds.
//
// Landmarks are evenly spaced where the source lacks keyframes. They bound the cost of
// a jump to anywhere that has been played.
//
// The trail lies behind the player, dense near it and sparse far away. A walk towards
// a goal leaves a world wherever the ticks still to go are a round number in some
// radix: in radix 10, at 1 to 9, 10 to 90, 100 to 900 and so on. Going backwards
// through one of those gaps takes another such walk, so each tick is simulated about
// once for each digit.
type checkpoints struct {
	source source
	list   []checkpoint // in the order of their ticks
	budget int64        // bytes
	size   int64        // of the largest world so far; any of them may be reused for it
	layout
}

// fit makes the layout suit the source as it is now, and worlds as large as w.
func (c *checkpoints) fit(w match.World) {
	c.size = max(c.size, w.Bytes(), 1)
	first, last := c.source.Span()
	slots := int(min(max(c.budget/c.size-2-maxScouts, 0), maxKept)) // the player shows two
	terms := terms{slots, last - first, c.source.longestRun()}
	if terms == c.terms && c.radix > 0 {
		return
	}
	c.layout = terms.layout()
	for i := range c.list {
		c.list[i].landmark = c.isLandmark(c.list[i].tick)
	}
}

func (c *checkpoints) isLandmark(tick int64) bool {
	return (tick-c.source.keyframeAt(tick))%c.spacing == 0
}

// onTrail reports whether a walk leaves a world with this many ticks to go.
func (c *checkpoints) onTrail(left int64) bool {
	if left <= 0 || left > c.reach {
		return false
	}
	for left%c.radix == 0 {
		left /= c.radix
	}
	return left < c.radix
}

// nearest returns the last tick at or before this one whose world needs no simulation.
func (c *checkpoints) nearest(tick int64) int64 {
	best := c.source.keyframeAt(tick)
	if i := firstAfter(c.list, tick); i > 0 {
		best = max(best, c.list[i-1].tick)
	}
	return best
}

// load copies the world of a tick that nearest gave into dst, which may be nil.
func (c *checkpoints) load(tick int64, dst match.World) (match.World, error) {
	if i := firstAfter(c.list, tick); i > 0 && c.list[i-1].tick == tick {
		return c.list[i-1].world.CopyTo(dst), nil
	}
	w, err := c.source.keyframe(tick)
	if err != nil {
		return nil, err
	}
	return w.CopyTo(dst), nil
}

// pass is shown each world that is simulated, and keeps it if it is a landmark or
// wanted for the trail. The player is at focus, or on its way there.
func (c *checkpoints) pass(tick int64, w match.World, wanted bool, focus int64) {
	landmark := c.isLandmark(tick)
	if !wanted && !landmark || c.slots == 0 || c.nearest(tick) == tick {
		return
	}
	c.fit(w)
	c.list = slices.Insert(c.list, firstAfter(c.list, tick), checkpoint{tick: tick, landmark: c.isLandmark(tick)})
	spare := c.trim(focus)
	if i := firstAfter(c.list, tick) - 1; i >= 0 && c.list[i].tick == tick {
		c.list[i].world = w.CopyTo(spare)
		c.size = max(c.size, c.list[i].world.Bytes())
	}
}

// trim drops what the layout has no room for, and returns a world to reuse, or nil.
func (c *checkpoints) trim(focus int64) (spare match.World) {
	trail := 0
	for _, k := range c.list {
		if !k.landmark {
			trail++
		}
	}
	for ; len(c.list) > c.slots || trail > max(c.trail, 0); trail-- {
		i := c.leastMissed(focus, trail <= 0)
		if w := c.list[i].world; w != nil {
			spare = w
		}
		c.list = slices.Delete(c.list, i, i+1)
	}
	return spare
}

// leastMissed returns the index of a landmark, or of a world of the trail: the
// farthest ahead of the focus, or else the one that leaves the shortest gap for
// its distance.
func (c *checkpoints) leastMissed(focus int64, landmark bool) (index int) {
	least := math.Inf(1)
	for i, k := range slices.Backward(c.list) {
		if k.landmark != landmark {
			continue
		}
		if k.tick > focus {
			return i
		}
		from, to := c.source.keyframeAt(k.tick), focus
		if i > 0 {
			from = max(from, c.list[i-1].tick)
		}
		if i+1 < len(c.list) {
			to = min(to, c.list[i+1].tick)
		}
		if loss := float64(to-from) / float64(focus-to+1); loss < least {
			index, least = i, loss
		}
	}
	return index
}

// keepOnly drops the worlds before first, and from end on.
func (c *checkpoints) keepOnly(first, end int64) {
	c.list = slices.DeleteFunc(c.list, func(k checkpoint) bool { return k.tick < first || k.tick >= end })
}
