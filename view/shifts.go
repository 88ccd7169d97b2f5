package view

import (
	"math"
	"slices"
	"time"

	"github.com/lockstep/lockstep/sim/ecs"
)

// shifts are what one frame's offsets do in the world: for each entity the turn and
// the move, with those of its ancestors, from where it is to where it is drawn.
// They take linear time to find, however deep the hierarchy is.
type shifts struct {
	matrices []Matrix3
	of       []shift // by entity index; empty if there are no offsets

	// These are set only during find.
	blend   Blend2
	jumps   *jumps
	offsets map[ecs.Entity]poseOffset
	now     time.Duration
	limit   float64
}

// shift counts the matrices from 1. A child without an offset shares its parent's.
type shift int32

const (
	unvisited shift = 0
	unshifted shift = -1
)

func (s *shifts) apply(e ecs.Entity, m Matrix3) Matrix3 {
	if i := e.Index(); uint(i) < uint(len(s.of)) && s.of[i] > 0 {
		return s.matrices[s.of[i]-1].Mul(m)
	}
	return m
}

// find also deletes the offsets of the entities that snap.
func (s *shifts) find(b Blend2, offsets map[ecs.Entity]poseOffset, now time.Duration, limit float64) {
	*s = shifts{matrices: s.matrices[:0], of: s.of[:0]}
	if len(offsets) == 0 {
		return
	}
	s.blend, s.offsets, s.now, s.limit = b, offsets, now, limit
	if b.Previous != nil {
		s.jumps = findJumps(&b.Current.Locals, &b.Current.Parents, &b.Current.Teleports, &b.Previous.Teleports)
		defer s.jumps.release()
	}
	for e := range offsets {
		if b.Current.Locals.Has(e) {
			s.visit(e)
		} else {
			delete(offsets, e)
		}
	}
	for row := range b.Current.Parents.Len() {
		s.visit(b.Current.Parents.OwnerAt(row))
	}
}

func (s *shifts) visit(e ecs.Entity) shift {
	if !s.blend.Current.Locals.Has(e) {
		return unshifted
	}
	i := int(e.Index())
	if n := len(s.of); i >= n {
		s.of = slices.Grow(s.of, i+1-n)[:i+1]
		clear(s.of[n:])
	}
	if s.of[i] == unvisited {
		s.of[i] = unshifted // which ends the climb in a cycle of parents
		parent, _ := s.blend.Current.Parents.Get(e)
		found := s.visit(parent.Entity)
		if own, ok := s.own(e); ok {
			if found != unshifted {
				own = s.matrices[found-1].Mul(own)
			}
			s.matrices = append(s.matrices, own)
			found = shift(len(s.matrices))
		}
		s.of[i] = found
	}
	return s.of[i]
}

// own returns what e's own offset does in the world, if it has one.
func (s *shifts) own(e ecs.Entity) (Matrix3, bool) {
	o, ok := s.offsets[e]
	if !ok || o.end() <= s.now {
		return Matrix3{}, false
	}
	blended := s.jumps != nil
	move, radians := o.move.at(s.now), float64(o.turn.at(s.now))
	if parent, ok := s.blend.global(o.footing.parent.Entity, blended); ok {
		move, radians = parent.TransformDirection(move), radians*float64(parent.handedness())
	}
	m, ok := s.blend.global(e, blended)
	if !ok || footingOf(s.blend.Current, e) != o.footing || blended && s.jumps.teleported(e) || math.Hypot(move.X, move.Y) > s.limit {
		delete(s.offsets, e)
		return Matrix3{}, false
	}
	return Place2(m.Origin.add(move), radians, Vector2{1, 1}).Pivot(m.Origin), true
}
