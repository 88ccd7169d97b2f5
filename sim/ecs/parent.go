package ecs

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/lockstep/lockstep/internal/base/spare"
)

// Parent is the component that places an entity below another in a hierarchy.
type Parent struct{ Entity Entity }

// DepthOrder reorders entities in place so that every parent comes before its
// children, drops repeats, and returns the slice, shortened by those.
//
// Entities keep their order, except that a parent which came too late moves to
// just before the first of its descendants. A parent that is not in the slice
// counts as none. The cost is linear at any depth. On a cycle, DepthOrder
// panics, naming an entity on it, and leaves the slice as it was.
func DepthOrder(entities []Entity, parents *Column[Parent]) []Entity {
	s := sorters.Get()
	s.reset(entities)
	for _, e := range entities {
		// Climb to the first ancestor that is placed, then turn the chain around.
		start := len(s.order)
		for m := s.find(e); m.state != absent && m.state != placed; m = s.find(e) {
			if m.state == climbing {
				panic(fmt.Sprintf("ecs: parent cycle through %v", e))
			}
			m.state = climbing
			s.order = append(s.order, e)
			p, ok := parents.Get(e)
			if !ok {
				break
			}
			e = p.Entity
		}
		chain := s.order[start:]
		slices.Reverse(chain)
		for _, link := range chain {
			s.find(link).state = placed
		}
	}
	n := copy(entities, s.order)
	sorters.Put(s)
	return entities[:n]
}

// sorter is the working memory of DepthOrder. Its marks are a hash table, not
// an array by index, so that its size follows the input whatever the handles.
type sorter struct {
	marks []mark
	shift int
	order []Entity
}

type mark struct {
	entity Entity
	state  progress
}

type progress uint8

const (
	absent progress = iota
	waiting
	climbing
	placed
)

var sorters spare.List[sorter]

func (s *sorter) reset(entities []Entity) {
	width := bits.Len(uint(len(entities))) + 1
	s.shift = 64 - width
	s.marks = slices.Grow(s.marks[:0], 1<<width)[:1<<width]
	clear(s.marks)
	s.order = slices.Grow(s.order[:0], len(entities))
	for _, e := range entities {
		*s.find(e) = mark{e, waiting}
	}
}

// find returns e's mark, or the absent one where it would go.
func (s *sorter) find(e Entity) *mark {
	for i := int(e.Bits() * 0x9e3779b97f4a7c15 >> s.shift); ; i = (i + 1) & (len(s.marks) - 1) {
		if m := &s.marks[i]; m.state == absent || m.entity == e {
			return m
		}
	}
}
