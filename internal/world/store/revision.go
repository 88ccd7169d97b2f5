package store

import (
	"sync"
	"sync/atomic"
)

// Revision names what a column or a list holds at one moment, so that a watch
// knows in constant time that nothing has changed. Unlike a column's clock, it
// never repeats. Like a page id, it may decide how work is done, never its
// result. No container has the zero Revision.
//
// Writes through the pointers of a running loop count once when the loop starts
// and once when it ends, and not in between.
type Revision struct {
	// Timeline is new whenever the container has got another's contents. Within
	// one, the clock and the stamps only grow.
	Timeline uint64
	Clock    uint64
	writers  int32
}

// watched is what a container keeps for its watches, which may look in parallel.
type watched struct {
	timeline atomic.Uint64 // 0 until a watch asks
	sealing  sync.Mutex
}

var lastTimeline atomic.Uint64

func (w *watched) currentTimeline() uint64 {
	if timeline := w.timeline.Load(); timeline != 0 {
		return timeline
	}
	w.timeline.CompareAndSwap(0, lastTimeline.Add(1)) //lockstep:ignore a timeline only says what need not be looked at again
	return w.timeline.Load()
}

func (w *watched) endTimeline() {
	if w.timeline.Load() != 0 {
		w.timeline.Store(0)
	}
}

// Revision returns the column's revision. Readers may call it in parallel.
func (c *Column[T]) Revision() Revision {
	return Revision{c.watched.V.currentTimeline(), c.Clock, c.guard.V.writers}
}

// Seal gives ids to the pages of the owners and the values. Readers may call it
// in parallel, and then read the ids: only the first of them writes any.
//
// It does nothing while a loop writes the column. That loop has recorded its
// writes ahead of time, and an id would hide those that are still to come.
func (c *Column[T]) Seal() {
	if c.Writing() {
		return
	}
	c.watched.V.sealing.Lock()
	c.Owners.Seal()
	c.Values.Seal()
	c.watched.V.sealing.Unlock()
}

// Revision is [Column.Revision].
func (l *List[T]) Revision() Revision {
	return Revision{Timeline: l.watched.V.currentTimeline(), Clock: l.clock.V}
}

// Seal is [Column.Seal].
func (l *List[T]) Seal() {
	l.watched.V.sealing.Lock()
	l.Items.Seal()
	l.watched.V.sealing.Unlock()
}
