package store

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/paged"
)

// List is a growable array.
type List[T any] struct {
	_     noCopy
	Items paged.Array[T]
}

// Restore accepts any items.
func (*List[T]) Restore(int) error { return nil }

// Events is a queue in two buffers. Events are numbered from 0 as they are sent.
type Events[T any] struct {
	_ noCopy
	// First is the number of Old's first event. New follows Old.
	First    uint64
	Old, New paged.Array[T]
}

// End returns the number that the next event will get.
func (q *Events[T]) End() uint64 { return q.First + uint64(q.Old.Len()) + uint64(q.New.Len()) }

// At returns event n, which must be from First up to End.
func (q *Events[T]) At(n uint64) T {
	i, old := int(n-q.First), q.Old.Rows()
	if i < len(old) {
		return old[i]
	}
	return q.New.Rows()[i-len(old)]
}

// Advance drops the old events, and makes the new ones old.
func (q *Events[T]) Advance() {
	q.First += uint64(q.Old.Len())
	q.Old, q.New = q.New, q.Old
	q.New.Truncate(0)
}

// Restore checks that the numbering has room to go on.
func (q *Events[T]) Restore(int) error {
	if q.First >= 1<<63 {
		return fmt.Errorf("the first event has number %d, which no match can reach", q.First)
	}
	return nil
}
