package playback

import (
	"math"
	"math/bits"
)

const (
	// DefaultKeepBytes is the memory for a player's worlds: 68 of arena with 10,000
	// entities. Going backwards through an hour at stepsPerTick needs 66.
	DefaultKeepBytes = 224 << 20

	maxKept     = 256 // worlds, however small, since choosing one to drop scans them all
	minSpacing  = 64  // ticks between landmarks
	usualRadix  = 8   // for runs so short that any would do
	usualDigits = 3   // fewer would need far more worlds, to save one step a tick
)

// terms are what a layout follows from.
type terms struct {
	slots      int   // the most checkpoints
	length     int64 // of the source, in ticks
	longestRun int64 // without a keyframe
}

// layout shares a player's checkpoints between landmarks and the trail.
type layout struct {
	terms
	spacing int64 // of landmarks: a power of two, so that when it grows, some stay landmarks
	reach   int64 // the longest gap between landmarks or keyframes
	radix   int64 // of the trail
	trail   int   // the most checkpoints on it
}

// layout gives landmarks up to half of the slots, and less where that makes going
// backwards cheaper.
func (t terms) layout() layout {
	densest := max(int64(1)<<bits.Len64(uint64(t.length/int64(max(t.slots/2, 1)))), minSpacing)
	best, least := t.withSpacing(densest)
	for spacing := densest; least > usualDigits && spacing < t.longestRun; {
		spacing *= 2
		if l, steps := t.withSpacing(spacing); steps < least {
			best, least = l, steps
		}
	}
	return best
}

// withSpacing returns the layout with the largest radix that fits, and the steps that
// its scouts make for each tick.
func (t terms) withSpacing(spacing int64) (l layout, steps float64) {
	l = layout{terms: t, spacing: spacing, reach: min(t.longestRun, spacing)}
	room := t.slots
	if t.longestRun > spacing {
		room -= int(t.length / spacing)
	}
	usual := min(max(int64(math.Ceil(math.Pow(float64(l.reach), 1.0/usualDigits))), usualRadix), maxKept)
	for l.radix = usual; ; l.radix-- {
		worlds, steps := l.cost()
		if l.trail = min(room, worlds+worlds/4); worlds <= room {
			return l, steps
		}
		if l.radix == 2 {
			return l, math.Inf(1)
		}
	}
}

// cost returns the worlds of a trail that has every digit in every place, and the
// steps for each tick that keep it so.
func (l layout) cost() (worlds int, steps float64) {
	for n := l.reach; n > 1; n = (n + l.radix - 1) / l.radix {
		digits := min(n, l.radix)
		worlds, steps = worlds+int(digits), steps+1-1/float64(digits)
	}
	return worlds, steps
}
