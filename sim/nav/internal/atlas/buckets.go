package atlas

import (
	"cmp"
	"slices"
)

type entry struct {
	cost uint32
	cell int32
}

// ringSize is more buckets than the dearest step spans.
const ringSize = 512

// buckets is the queue of a field. A bucket is as wide as the cheapest step, so
// its cells cannot improve each other, and need no order among themselves.
type buckets struct {
	current uint32          // no entry is in an earlier bucket
	ring    [ringSize]int32 // the first slot of each coming bucket; 0 ends a list
	slots   []slot
	free    int32
	inRing  int
	// waiting has entries of any cost, as a repair leaves them, the cheapest last.
	waiting []entry
}

type slot struct {
	entry
	next int32
}

func (q *buckets) empty() bool { return q.inRing == 0 && len(q.waiting) == 0 }

// add queues an entry that is at most one step beyond the current bucket.
func (q *buckets) add(e entry) {
	at, head := q.free, &q.ring[e.cost/Straight%ringSize]
	if at == 0 {
		at, q.slots = int32(len(q.slots)), append(q.slots, slot{})
	}
	q.free = q.slots[at].next
	q.slots[at], *head = slot{e, *head}, at
	q.inRing++
}

// take unlinks the current bucket, and returns its first slot.
func (q *buckets) take() int32 {
	for n := len(q.waiting); n > 0 && q.waiting[n-1].cost/Straight == q.current; n-- {
		q.add(q.waiting[n-1])
		q.waiting = q.waiting[:n-1]
	}
	first := q.ring[q.current%ringSize]
	q.ring[q.current%ringSize] = 0
	return first
}

// release frees a slot of a bucket that was taken, and returns its entry and the next slot.
func (q *buckets) release(at int32) (entry, int32) {
	s := q.slots[at]
	q.slots[at].next, q.free = q.free, at
	q.inRing--
	return s.entry, s.next
}

// advance goes on to the next bucket that may hold an entry.
func (q *buckets) advance() {
	q.current++
	if q.inRing == 0 && len(q.waiting) > 0 {
		q.current = q.waiting[len(q.waiting)-1].cost / Straight
	}
}

// reopen moves the entries to waiting, where more may be appended before a sort.
func (q *buckets) reopen(keep func(entry) bool) {
	for i, at := range q.ring {
		for ; at != 0; at = q.slots[at].next {
			q.waiting = append(q.waiting, q.slots[at].entry)
		}
		q.ring[i] = 0
	}
	q.waiting = slices.DeleteFunc(q.waiting, func(e entry) bool { return !keep(e) })
	q.slots, q.free, q.inRing = append(q.slots[:0], slot{}), 0, 0
}

func (q *buckets) sort() {
	slices.SortFunc(q.waiting, func(a, b entry) int {
		return cmp.Compare(uint64(b.cost)<<32|uint64(b.cell), uint64(a.cost)<<32|uint64(a.cell))
	})
	q.waiting = slices.Compact(q.waiting)
	q.advance()
}
