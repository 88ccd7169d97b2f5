package view

import (
	"cmp"
	"math"
	"time"
)

// defaultFade is the longest that leaves under 5% after 250 ms. A runner who turned round 8
// ticks ago, at 60 a second, catches up in it at about twice its speed.
const defaultFade = 263 * time.Millisecond

// amount is what an offset can be made of.
type amount[A any] interface {
	add(A) A
	scale(float64) A
	dot(A) float64
}

// turn is an angle in radians. Sums go the short way round.
type turn float64

func (a turn) add(b turn) turn      { return turn(math.Remainder(float64(a+b), 2*math.Pi)) }
func (a turn) scale(s float64) turn { return a * turn(s) }
func (a turn) dot(b turn) float64   { return float64(a * b) }

// glide is an offset that shrinks to nothing at a constant speed. No other curve is
// done as soon with so low a top speed, and the top speed is what looks like a jump.
type glide[A amount[A]] struct {
	full       A
	start, end time.Duration
}

func (g glide[A]) at(now time.Duration) (left A) {
	if now >= g.end {
		return left
	}
	return g.full.scale(float64(g.end-now) / float64(g.end-g.start))
}

// plus adds the error of the last frame. A glide under way does not slow down for it,
// or a stream of small corrections would keep a large one alive.
func (g glide[A]) plus(miss A, c *clock) glide[A] {
	full, length := g.at(c.last).add(miss), float64(c.fade)
	if size := g.full.dot(g.full); c.last < g.end && size > 0 {
		length = min(length, float64(g.end-g.start)*math.Sqrt(full.dot(full)/size))
	}
	if full.dot(full) == 0 {
		return glide[A]{}
	}
	return glide[A]{full, c.last, c.last + time.Duration(length)}
}

// clock counts from the first frame, and never goes back.
type clock struct {
	wall      time.Time
	last, now time.Duration // of the frame before, and of this one
	fade      time.Duration
}

// fading holds the offsets that are not over. Its zero value is empty.
type fading[K comparable, O interface{ end() time.Duration }] struct {
	clock
	offsets map[K]O
	// spare takes the survivors of each frame. A map that is refilled keeps its
	// memory, while one with deletions grows now and then.
	spare map[K]O
}

// advance begins a frame. It reports whether any of the last frame's error is left to show.
func (f *fading[K, O]) advance(wall time.Time, fade time.Duration, reset bool) bool {
	f.last, f.fade = f.now, cmp.Or(fade, defaultFade)
	passed := max(wall.Sub(f.wall), 0)
	f.wall = wall
	if f.offsets == nil {
		f.offsets, f.spare = map[K]O{}, map[K]O{}
		return false
	}
	if reset || passed >= f.fade {
		clear(f.offsets)
		return false
	}
	f.now += passed
	for key, o := range f.offsets {
		if o.end() > f.last {
			f.spare[key] = o
		}
	}
	clear(f.offsets)
	f.offsets, f.spare = f.spare, f.offsets
	return true
}
