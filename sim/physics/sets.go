package physics

import (
	"iter"
	"math/bits"

	"github.com/lockstep/lockstep/sim/ecs"
)

// bitset is a set of rows. The zero value is empty.
type bitset []uint64

func (b *bitset) set(i int) {
	if i>>6 >= len(*b) {
		*b = extend(*b, i>>6+1)
	}
	(*b)[i>>6] |= 1 << (i & 63)
}

func (b bitset) unset(i int) {
	if i>>6 < len(b) {
		b[i>>6] &^= 1 << (i & 63)
	}
}

// all ranges over the rows in rising order.
func (b bitset) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range b {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// drain is all, and then empties the set.
func (b bitset) drain() iter.Seq[int] {
	return func(yield func(int) bool) {
		b.all()(yield)
		clear(b)
	}
}

// mirror is an ecs.Mirror for a list.
type mirror[T comparable] struct {
	watch ecs.Watch
	items []T
}

// update reports each item that differs from the last look: first the old one to
// remove, if there was one, and then the new one to add.
func (m *mirror[T]) update(l *ecs.List[T], remove, add func(int, *T)) (differs bool) {
	now := items(l)
	for i := len(m.items) - 1; i >= len(now); i-- {
		remove(i, &m.items[i])
		m.items, differs = m.items[:i], true
	}
	m.watch.Update(l, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			switch {
			case i == len(m.items):
				m.items = append(m.items, now[i])
			case m.items[i] != now[i]:
				remove(i, &m.items[i])
				m.items[i] = now[i]
			default:
				continue
			}
			add(i, &m.items[i])
			differs = true
		}
	})
	return differs
}

// adjacency lists, for each entity index, the rows of contacts or joints that name
// it. Their order depends on the cache's past.
type adjacency struct {
	first []int32   // by slot
	ends  []listing // row i has ends 2i+2 and 2i+3, so that 0 is none
}

type listing struct{ previous, next int32 }

func (a *adjacency) add(row int, first, second ecs.Entity) {
	a.ends = extend(a.ends, 2*row+4)
	for side, e := range [2]ecs.Entity{first, second} {
		a.first = extend(a.first, int(slot(e))+1)
		end, head := int32(2*row+2+side), &a.first[slot(e)]
		a.ends[end] = listing{0, *head}
		a.ends[*head].previous, *head = end, end
	}
}

func (a *adjacency) remove(row int, first, second ecs.Entity) {
	for side, e := range [2]ecs.Entity{first, second} {
		l := a.ends[2*row+2+side]
		a.ends[l.next].previous = l.previous
		if l.previous == 0 {
			a.first[slot(e)] = l.next
		} else {
			a.ends[l.previous].next = l.next
		}
	}
}

// of ranges over the rows that name e's index.
func (a *adjacency) of(e ecs.Entity) iter.Seq[int] {
	return func(yield func(int) bool) {
		if slot(e) >= uint32(len(a.first)) {
			return
		}
		for end := a.first[slot(e)]; end != 0 && yield(int(end>>1-1)); {
			end = a.ends[end].next
		}
	}
}
