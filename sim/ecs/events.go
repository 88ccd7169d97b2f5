package ecs

import (
	"iter"

	"github.com/lockstep/lockstep/internal/world/store"
)

// Events is a queue that any number of consumers read, each with a [Cursor] of
// its own. Call [Events.Advance] once a tick. An event then lasts for the rest
// of its tick and all of the next, so a consumer that reads on every tick sees
// it once, whether it runs before or after the sender.
type Events[T any] struct{ s store.Events[T] }

// Cursor is a consumer's place in one [Events]. It is plain data, and a system's
// cursor belongs in the world. The zero value is before all events.
type Cursor struct{ next uint64 }

// Send adds an event.
func (q *Events[T]) Send(v T) { q.s.Send(v) }

// Advance drops the events that were sent before the previous Advance.
func (q *Events[T]) Advance() { q.s.Advance() }

// Len returns the number of events that have not been dropped.
func (q *Events[T]) Len() int { return q.s.Old.Len() + q.s.New.Len() }

// End returns a cursor that is past all events sent so far.
func (q *Events[T]) End() Cursor { return Cursor{q.s.End()} }

// Read ranges over the events after cur, oldest first, and moves cur past each
// one as it yields it. It skips events that were dropped, and leaves those that
// the body sends for the next Read. It changes nothing in q.
func (q *Events[T]) Read(cur *Cursor) iter.Seq[T] {
	return func(yield func(T) bool) {
		for end := q.s.End(); ; {
			n := max(cur.next, q.s.First)
			if n >= end {
				return
			}
			cur.next = n + 1
			if !yield(q.s.At(n)) {
				return
			}
		}
	}
}
