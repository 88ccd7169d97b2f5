package store

import (
	"fmt"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/paged"
)

// List is a growable array.
type List[T any] struct {
	_     noCopy
	Items paged.Array[T]

	clock   paged.Scratch[uint64] // counts the edits
	watched paged.Scratch[watched]
}

// Edit returns the items for a write.
func (l *List[T]) Edit() *paged.Array[T] {
	l.clock.V++
	return &l.Items
}

// Overwriter returns what to call before a list gets another's contents. The
// receiver may be nil.
func (*List[T]) Overwriter() func(list unsafe.Pointer) {
	return func(list unsafe.Pointer) { (*List[T])(list).watched.V.endTimeline() }
}

// Restore accepts any items.
func (*List[T]) Restore(int) error { return nil }

// Events is a queue in two buffers. Events are numbered from 0 as they are sent.
type Events[T any] struct {
	_ noCopy
	// First is the number of Old's first event. New follows Old.
	First    uint64
	Old, New paged.Array[T]

	// Recent counts the events sent since it was last set to 0. Unlike a cursor,
	// it stays right when the queue is replaced and its numbering starts again.
	Recent paged.Scratch[uint64]
}

// Send adds an event.
func (q *Events[T]) Send(v T) {
	q.New.Append(v)
	q.Recent.V++
}

// AppendRecent appends to dst the recent events that have not been dropped.
func (q *Events[T]) AppendRecent(dst []T) []T {
	end := q.End()
	for n := end - min(q.Recent.V, end-q.First); n < end; n++ {
		dst = append(dst, q.At(n))
	}
	return dst
}

// Overwriter is [List.Overwriter].
func (*Events[T]) Overwriter() func(queue unsafe.Pointer) {
	return func(queue unsafe.Pointer) { (*Events[T])(queue).Recent.V = 0 }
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
