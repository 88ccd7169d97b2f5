package ecs

import (
	"fmt"
	"iter"

	"github.com/lockstep/lockstep/internal/world/store"
)

// Lists holds a [List] for each entity, such as its orders or its inventory. Every
// list starts empty, an empty one takes no space, and sim.Despawn empties it. An
// index out of range panics.
//
// As in a [Column], a newer generation of an entity replaces the list of an older
// one, and an older one cannot add to a newer one's.
type Lists[T any] struct{ s store.Lists[T] }

// Len returns the number of e's items.
func (l *Lists[T]) Len(e Entity) int { return len(l.s.Of(e.h)) }

// At returns e's item i.
func (l *Lists[T]) At(e Entity, i int) T { return l.s.Of(e.h)[i] }

// Set replaces e's item i.
func (l *Lists[T]) Set(e Entity, i int, v T) {
	l.check("Set", e, i, l.Len(e)-1)
	l.s.Edit(e.h, i, i+1)[0] = v
}

// Append adds an item at the end of e's list. It panics for the same entities as
// [Column.Put].
func (l *Lists[T]) Append(e Entity, v T) { l.s.Insert(e.h, int32(l.Len(e)), v) }

// Insert puts v at i, from 0 to Len(e), and moves e's later items up.
func (l *Lists[T]) Insert(e Entity, i int, v T) {
	l.check("Insert", e, i, l.Len(e))
	l.s.Insert(e.h, int32(i), v)
}

// Delete removes e's item i and moves the later items down. For the first item
// that takes constant time, so a list serves as a queue.
func (l *Lists[T]) Delete(e Entity, i int) {
	l.check("Delete", e, i, l.Len(e)-1)
	l.s.Cut(e.h, int32(i), int32(i+1))
}

// Truncate keeps e's first n items, from 0 to Len(e).
func (l *Lists[T]) Truncate(e Entity, n int) {
	l.check("Truncate", e, n, l.Len(e))
	l.s.Cut(e.h, int32(n), int32(l.Len(e)))
}

// All ranges over e's items as [List.All] does.
func (l *Lists[T]) All(e Entity) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for i := range l.Len(e) {
			if items := l.s.Of(e.h); i >= len(items) || !yield(i, items[i]) {
				return
			}
		}
	}
}

// AppendOwners appends the entities that have items to dst. Their order is that of
// a [Column] in which an entity has a row while its list is not empty.
func (l *Lists[T]) AppendOwners(dst []Entity) []Entity {
	for _, h := range l.s.Spans.Owners.Rows() {
		dst = append(dst, Entity{h})
	}
	return dst
}

func (l *Lists[T]) check(method string, e Entity, i, highest int) {
	if i < 0 || i > highest {
		panic(fmt.Sprintf("ecs: %s(%d) on the list of %v, of length %d", method, i, e, l.Len(e)))
	}
}
