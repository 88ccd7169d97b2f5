package netsim

import (
	"container/heap"
	"time"
)

// clock runs events in the order of their times, and then of their making.
type clock struct {
	now    time.Duration
	made   int64
	events eventHeap
}

type event struct {
	at    time.Duration
	order int64
	run   func()
}

func (c *clock) after(d time.Duration, run func()) {
	c.made++
	c.events = append(c.events, event{c.now + max(d, 0), c.made, run})
	heap.Fix(&c.events, len(c.events)-1)
}

// step runs the next event, and reports whether there was one.
func (c *clock) step() bool {
	if len(c.events) == 0 {
		return false
	}
	e := c.events[0]
	heap.Pop(&c.events)
	c.now = e.at
	e.run()
	return true
}

// eventHeap passes no event through Push or Pop, where it would be allocated.
type eventHeap []event

func (h *eventHeap) Len() int      { return len(*h) }
func (h *eventHeap) Swap(i, j int) { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *eventHeap) Push(e any)    { *h = append(*h, e.(event)) }

func (h *eventHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}

func (h *eventHeap) Less(i, j int) bool {
	a, b := &(*h)[i], &(*h)[j]
	return a.at < b.at || a.at == b.at && a.order < b.order
}
