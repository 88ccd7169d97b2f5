package view

import (
	"time"

	"github.com/lockstep/lockstep/rollback"
)

// vector is the arithmetic that Vector2 and Vector3 share.
type vector[V any] interface {
	Vector2 | Vector3
	amount[V]
	sub(V) V
	lerp(V, float64) V
}

// PointSmoother blends and smooths positions that a game keeps anywhere in its
// world, such as in an array of fighters or a 3D space. K names a thing, and V is
// [Vector2] or [Vector3].
//
// It looks only at the keys that it is asked for, so what is off the screen costs
// nothing, and its corrections snap. A thing also snaps when its key is new: put a count of its
// lives or teleports in the key, if its place in the world is reused.
//
// It is not safe for concurrent use.
type PointSmoother[W any, K comparable, V vector[V]] struct {
	// Fade is as in [Smoother2].
	Fade time.Duration

	position func(*W, K) (V, bool)
	limit    float64

	previous, current *W
	blend, lastBlend  float64
	correction        rollback.Correction[W]
	frame             uint64
	fading            fading[K, pointOffset[V]]
}

type pointOffset[V amount[V]] struct {
	glide glide[V]
	frame uint64 // whose correction is the last one in it
}

func (o pointOffset[V]) end() time.Duration { return o.glide.end }

// NewPointSmoother returns a smoother of the positions that the function looks up.
// That returns false for a key that a world does not have. A thing snaps if its
// offset would be longer than limit, or if it moves further than that in a tick.
// It panics unless limit is positive.
func NewPointSmoother[W any, K comparable, V vector[V]](position func(w *W, key K) (V, bool), limit float64) *PointSmoother[W, K, V] {
	checkLimit(limit)
	return &PointSmoother[W, K, V]{position: position, limit: limit}
}

// Update is like [Smoother2.Update].
func (s *PointSmoother[W, K, V]) Update(previous, current *W, blend float64, c rollback.Correction[W], now time.Time) {
	if !s.fading.advance(now, s.Fade, c.Reset || current == nil || s.current == nil) {
		c = rollback.Correction[W]{}
	}
	s.previous, s.current, s.correction = previous, current, c
	s.lastBlend, s.blend = s.blend, blend
	s.frame++
}

// Position returns where to draw a thing: between its places in the two worlds, plus
// its offset. It returns false if the current world does not have it.
func (s *PointSmoother[W, K, V]) Position(key K) (V, bool) {
	at, offset, ok := s.find(key)
	return at.add(offset), ok
}

// Offset returns the part of Position that fades, to add to something that is placed
// by other means. It is zero unless a rollback has lately moved the thing.
func (s *PointSmoother[W, K, V]) Offset(key K) V {
	_, offset, _ := s.find(key)
	return offset
}

func (s *PointSmoother[W, K, V]) find(key K) (at, offset V, ok bool) {
	var none V
	at, ok, continuous := s.between(s.previous, s.current, s.blend, key)
	old := s.fading.offsets[key]
	g := old.glide
	if continuous && s.correction.Depth > 0 && old.frame != s.frame {
		var miss V
		miss, continuous = s.miss(key)
		if miss != none {
			g = g.plus(miss, &s.fading.clock)
		}
	}
	offset = g.at(s.fading.now)
	if !continuous || s.tooLong(offset) {
		g, offset = glide[V]{}, none
	}
	if g != old.glide {
		// An empty one is stored too, so that asking again does not apply the correction again.
		s.fading.offsets[key] = pointOffset[V]{g, s.frame}
	}
	return at, offset, ok
}

// miss returns how far off the last frame was, or false if that cannot be told.
func (s *PointSmoother[W, K, V]) miss(key K) (miss V, ok bool) {
	c := &s.correction
	drawn, _, wasContinuous := s.between(c.OldPrevious, c.OldCurrent, s.lastBlend, key)
	right, _, continuous := s.between(c.NewPrevious, c.NewCurrent, s.lastBlend, key)
	if _, old := s.position(c.Common, key); !old || !wasContinuous || !continuous {
		return miss, false
	}
	return drawn.sub(right), true
}

// between returns a thing's place between two worlds, whether the later one has it,
// and whether it has moved there from the earlier one.
func (s *PointSmoother[W, K, V]) between(previous, current *W, t float64, key K) (at V, ok, continuous bool) {
	if current == nil {
		return at, false, false
	}
	now, ok := s.position(current, key)
	switch {
	case !ok:
		return at, false, false
	case previous == nil:
		return now, true, true
	}
	before, ok := s.position(previous, key)
	continuous = ok && !s.tooLong(now.sub(before))
	if continuous && t < 1 {
		now = before.lerp(now, max(t, 0))
	}
	return now, true, continuous
}

func (s *PointSmoother[W, K, V]) tooLong(v V) bool { return !(v.dot(v) <= s.limit*s.limit) }
