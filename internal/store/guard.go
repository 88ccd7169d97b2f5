package store

import (
	"fmt"
	"reflect"
	"sync/atomic"
)

// guard tracks the loops that are running over a column. Readers may run in
// parallel, so the counts that they change are atomic. Everything else changes
// only under exclusive access to the column.
//
// Loops release their guards without defer, which would keep the compiler from
// inlining them. What a panic leaves behind is cleared by Overwritten.
type guard[T any] struct {
	readers atomic.Int32 // views of the live arrays; always 0 while writers > 0
	locks   atomic.Int32 // in-place loops, which forbid adding and removing rows
	writers int32        // in-place loops that hand out pointers
	live    Lease        // names the live arrays
	issued  Lease
	frozen  []frozen[T]
}

// frozen is storage that only views read. Without readers it is a spare.
type frozen[T any] struct {
	lease   Lease
	readers int32 // atomic
	owners  []Handle
	values  []T
	stamps  []uint64
	sparse  []uint64
}

// Lease names the storage that a view reads.
type Lease uint64

// noLease matches no storage.
const noLease = ^Lease(0)

// View is a column as it was when it was opened.
type View[T any] struct {
	Index
	Owners []Handle
	Values []T
	Stamps []uint64
	Lease  Lease
}

// Open returns a view that no change to the column affects until it is closed.
// The first change pays for a copy. Views may be opened in parallel.
func (c *Column[T]) Open() View[T] {
	g := &c.guard.V
	if g.writers == 0 {
		g.readers.Add(1)
		return View[T]{c.Index(), c.Owners.Rows(), c.Values.Rows(), c.Stamps.Rows(), g.live}
	}
	// Pointers into the live arrays are in use, so it is the view that moves.
	f := g.spare()
	g.issued++
	f.lease, f.readers = g.issued, 1
	f.owners = append(f.owners[:0], c.Owners.Rows()...)
	f.values = append(f.values[:0], c.Values.Rows()...)
	f.stamps = append(f.stamps[:0], c.Stamps.Rows()...)
	f.sparse = append(f.sparse[:0], c.sparse.V.Rows()...)
	return View[T]{Index{f.sparse, len(f.owners)}, f.owners, f.values, f.stamps, f.lease}
}

// OpenIndex is Open for a reader that only asks who has a row.
func (c *Column[T]) OpenIndex() (Index, Lease) {
	g := &c.guard.V
	if g.writers > 0 {
		return c.Index(), noLease // the writer's lock keeps the index as it is
	}
	g.readers.Add(1)
	return c.Index(), g.live
}

// Close ends a view.
func (c *Column[T]) Close(l Lease) {
	g := &c.guard.V
	if l == g.live {
		g.readers.Add(-1)
		return
	}
	for i := range g.frozen {
		if f := &g.frozen[i]; f.lease == l {
			atomic.AddInt32(&f.readers, -1)
		}
	}
}

// Own must precede a write to an existing row. If views are open, it leaves
// them the arrays and moves the column to a copy.
func (c *Column[T]) Own() {
	if c.guard.V.readers.Load() > 0 {
		c.detach()
	}
}

func (c *Column[T]) detach() {
	g := &c.guard.V
	f := g.spare()
	f.lease, f.readers = g.live, g.readers.Swap(0)
	g.issued++
	g.live = g.issued
	f.owners = c.Owners.Detach(f.owners)
	f.values = c.Values.Detach(f.values)
	f.stamps = c.Stamps.Detach(f.stamps)
	f.sparse = c.sparse.V.Detach(f.sparse)
}

func (g *guard[T]) spare() *frozen[T] {
	for i := range g.frozen {
		if g.frozen[i].readers == 0 {
			return &g.frozen[i]
		}
	}
	g.frozen = append(g.frozen, frozen[T]{})
	return &g.frozen[len(g.frozen)-1]
}

// OpenLocked is Open for a join: until CloseLocked, adding or removing a row
// panics.
func (c *Column[T]) OpenLocked() (Index, []T, Lease) {
	c.guard.V.locks.Add(1)
	v := c.Open()
	return v.Index, v.Values, v.Lease
}

// CloseLocked ends a view from OpenLocked.
func (c *Column[T]) CloseLocked(l Lease) {
	c.guard.V.locks.Add(-1)
	c.Close(l)
}

// BeginWrite starts a loop that writes in place, and ticks the clock. Until
// EndWrite the arrays do not move, and adding or removing a row panics.
func (c *Column[T]) BeginWrite() (stamp uint64) {
	c.Own()
	c.guard.V.writers++
	c.guard.V.locks.Add(1)
	c.Clock++
	return c.Clock
}

// TouchFrom records writes from row up to the row that it returns, which is
// where the first of the pages that hold row ends.
func (c *Column[T]) TouchFrom(row int) (end int) {
	c.Values.Touch(row)
	c.Stamps.Touch(row)
	last := row | (1<<min(c.Values.Shift(), c.Stamps.Shift()) - 1)
	return min(last+1, c.Owners.Len())
}

// EndWrite ends a loop that BeginWrite started.
func (c *Column[T]) EndWrite() {
	c.guard.V.writers--
	c.guard.V.locks.Add(-1)
}

// Overwritten forgets all loops over the column. It is called when the column
// gets another's contents, which is how a world recovers from a panic.
func (c *Column[T]) Overwritten() {
	g := &c.guard.V
	if g.readers.Load() != 0 || g.locks.Load() != 0 {
		g.readers.Store(0)
		g.locks.Store(0)
		g.writers = 0
		g.issued++
		g.live = g.issued
	}
	for i := range g.frozen {
		g.frozen[i].lease, g.frozen[i].readers = noLease-1, 0
	}
}

// Locked reports whether Each or a join is ranging over the column.
func (c *Column[T]) Locked() bool { return c.guard.V.locks.Load() > 0 }

// Writing reports whether a loop holds pointers into the column.
func (c *Column[T]) Writing() bool { return c.guard.V.writers > 0 }

func lockedMessage[T any](verb string, h Handle) string {
	return fmt.Sprintf("ecs: cannot %s %v while Each or a join ranges over its Column[%v]; use a query, whose body may add and remove rows",
		verb, h, reflect.TypeFor[T]())
}
