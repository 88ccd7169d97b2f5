package store

import (
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
)

// guard tracks the loops that are running over a column. Readers may run in
// parallel, so the counts that they change are atomic. Everything else changes
// only under exclusive access to the column.
//
// Loops release their guards without defer, which would keep the compiler from
// inlining them. What a panic leaves behind is cleared by EndLoops or Overwritten.
//
// A loop's body may replace the whole column, as a game does to restart a round.
// That zeroes the counts, so a release never takes one below 0: it would stay
// there until a rollback, which only some peers have.
type guard[T any] struct {
	readers atomic.Int32 // views of the live arrays; always 0 while writers > 0
	locks   atomic.Int32 // in-place loops, which forbid adding and removing rows
	writers int32        // in-place loops that hand out pointers
	live    Lease        // names the live arrays
	issued  Lease
	frozen  []*frozen[T]
}

// frozen is storage that only views read. Without readers it is a spare.
type frozen[T any] struct {
	lease   Lease
	readers atomic.Int32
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
	f.lease = g.issued
	f.readers.Store(1)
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
		release(&g.readers)
		return
	}
	for _, f := range g.frozen {
		if f.lease == l {
			release(&f.readers)
		}
	}
}

func release(count *atomic.Int32) {
	if count.Add(-1) < 0 {
		count.Add(1)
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
	f.lease = g.live
	f.readers.Store(g.readers.Swap(0))
	g.issued++
	g.live = g.issued
	f.owners = c.Owners.Detach(f.owners)
	f.values = c.Values.Detach(f.values)
	f.stamps = c.Stamps.Detach(f.stamps)
	f.sparse = c.sparse.V.Detach(f.sparse)
}

func (g *guard[T]) spare() *frozen[T] {
	for _, f := range g.frozen {
		if !f.inUse() {
			return f
		}
	}
	g.frozen = append(g.frozen, new(frozen[T]))
	return g.frozen[len(g.frozen)-1]
}

func (f *frozen[T]) inUse() bool { return f.readers.Load() > 0 }

// OpenLocked is Open for a join: until CloseLocked, adding or removing a row
// panics.
func (c *Column[T]) OpenLocked() (Index, []T, Lease) {
	c.guard.V.locks.Add(1)
	v := c.Open()
	return v.Index, v.Values, v.Lease
}

// CloseLocked ends a view from OpenLocked.
func (c *Column[T]) CloseLocked(l Lease) {
	release(&c.guard.V.locks)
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

// Sealed must follow a copy or a hash of the column. Those seal its pages, and a
// loop whose body took them goes on writing without recording it again.
func (c *Column[T]) Sealed() {
	if c.Writing() {
		c.Values.TouchRange(0, c.Values.Len())
		c.Stamps.TouchRange(0, c.Stamps.Len())
	}
}

// EndWrite ends a loop that BeginWrite started.
func (c *Column[T]) EndWrite() {
	c.guard.V.writers = max(c.guard.V.writers-1, 0)
	release(&c.guard.V.locks)
}

// Overwritten forgets all loops over the column. It is called before the column
// gets another's contents, which is how a world recovers from a panic. The
// loops may instead still be running, so they are left their storage.
func (c *Column[T]) Overwritten() {
	c.watched.V.endTimeline()
	g := &c.guard.V
	if g.readers.Load() != 0 || g.locks.Load() != 0 {
		c.detach()
		g.frozen, g.writers = nil, 0
		g.locks.Store(0)
	}
	if len(g.frozen) > 0 {
		g.frozen = slices.DeleteFunc(g.frozen, (*frozen[T]).inUse)
	}
}

// Overwriter returns Overwritten as [Column.Remover] does Remove.
func (*Column[T]) Overwriter() func(column unsafe.Pointer) {
	return func(column unsafe.Pointer) { (*Column[T])(column).Overwritten() }
}

// EndLoops forgets the loops that a panic has left. None may be running.
func (c *Column[T]) EndLoops() {
	g := &c.guard.V
	if g.readers.Load() != 0 || g.locks.Load() != 0 {
		g.readers.Store(0)
		g.locks.Store(0)
		g.writers = 0
	}
	for _, f := range g.frozen {
		f.readers.Store(0)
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
