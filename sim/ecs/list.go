package ecs

import (
	"fmt"
	"iter"

	"github.com/lockstep/lockstep/internal/world/store"
)

// List takes the place of a slice inside a world. As with a slice, an index out
// of range panics.
type List[T any] struct{ s store.List[T] }

// Len returns the number of items.
func (l *List[T]) Len() int { return l.s.Items.Len() }

// At returns item i.
func (l *List[T]) At(i int) T { return l.s.Items.Rows()[i] }

// Set replaces item i.
func (l *List[T]) Set(i int, v T) { l.s.Edit().Set(i, v) }

// Append adds an item at the end.
func (l *List[T]) Append(v T) { l.s.Edit().Append(v) }

// Insert puts v at i, from 0 to Len(), and moves the later items up.
func (l *List[T]) Insert(i int, v T) {
	l.check("Insert", i, l.Len())
	l.s.Edit().Append(v)
	items := l.s.Items.Rows()
	copy(items[i+1:], items[i:])
	items[i] = v
	l.s.Items.TouchRange(i, len(items))
}

// Delete removes item i and moves the later items down.
func (l *List[T]) Delete(i int) {
	l.check("Delete", i, l.Len()-1)
	items := l.s.Items.Rows()
	copy(items[i:], items[i+1:])
	l.s.Items.TouchRange(i, len(items))
	l.s.Edit().Truncate(len(items) - 1)
}

// Truncate keeps the first n items, from 0 to Len().
func (l *List[T]) Truncate(n int) {
	l.check("Truncate", n, l.Len())
	l.s.Edit().Truncate(n)
}

// All ranges over the items in order. It reads each when its turn comes, and
// goes no further than the length that the list had at the start.
func (l *List[T]) All() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for i := range l.Len() {
			if i >= l.Len() || !yield(i, l.At(i)) {
				return
			}
		}
	}
}

func (l *List[T]) check(method string, i, highest int) {
	if i < 0 || i > highest {
		panic(fmt.Sprintf("ecs: %s(%d) on a List of length %d", method, i, l.Len()))
	}
}
