package store

import (
	"fmt"
	"unsafe"

	"github.com/lockstep/lockstep/internal/world/paged"
)

// Column is a sparse set: three arrays with one row per owner, and an index
// from entity to row.
type Column[T any] struct {
	_      noCopy
	Owners paged.Array[Handle]
	Values paged.Array[T]
	// Stamps has the Clock of each row's last write.
	Stamps paged.Array[uint64]
	Clock  uint64

	// sparse has generation<<32 | row+1 at each owner's index, and 0 elsewhere.
	// With the generation in it, a look-up does not have to read Owners.
	sparse  paged.Derived[paged.Array[uint64]]
	guard   paged.Scratch[guard[T]]
	watched paged.Scratch[watched]
}

// Index finds rows in a column. It is valid until the column is next changed.
type Index struct {
	sparse []uint64
	rows   int
}

// Row returns the row that h owns. Any h is safe.
func (ix Index) Row(h Handle) (int, bool) {
	row := candidate(ix.sparse, h)
	return int(row), row < uint64(ix.rows)
}

// Candidate returns h's row, or a number that is not below the number of rows.
// It lets one comparison serve as the bounds check too.
func (ix Index) Candidate(h Handle) uint64 { return candidate(ix.sparse, h) }

// candidate returns h's row, or at least 2^32-1 if h has none.
func candidate(sparse []uint64, h Handle) uint64 {
	if i := uint(h.Index()); i < uint(len(sparse)) {
		return sparse[i] - uint64(h&generationBits) - 1
	}
	return 1 << 32
}

func entry(h Handle, row int) uint64 { return uint64(h&generationBits) | uint64(row+1) }

// Index returns the column's index.
func (c *Column[T]) Index() Index { return Index{c.sparse.V.Rows(), c.Owners.Len()} }

// Row returns the row that h owns. Any h is safe.
func (c *Column[T]) Row(h Handle) (int, bool) {
	row := candidate(c.sparse.V.Rows(), h)
	return int(row), row < MaxEntities
}

// Get returns h's value.
func (c *Column[T]) Get(h Handle) (v T, ok bool) {
	// This repeats candidate in order to stay small enough to inline.
	if sparse := c.sparse.V.Rows(); uint(uint32(h)-1) < uint(len(sparse)) {
		h = Handle(sparse[uint32(h)-1]) - h&generationBits - 1
		if h < MaxEntities {
			return c.Values.Rows()[h], true
		}
	}
	return
}

// Put writes h's row, unless a newer generation of h has one.
func (c *Column[T]) Put(h Handle, v T) {
	sparse, i := c.sparse.V.Rows(), uint(h.Index())
	if i >= uint(len(sparse)) || sparse[i] != 0 || c.Locked() || c.Owners.Full() || c.Values.Full() || c.Stamps.Full() {
		c.putSlowly(h, v)
		return
	}
	// Open views end before the new row, so they need no copy.
	row := c.Owners.Len()
	sparse[i] = entry(h, row)
	c.sparse.V.TouchPage(int(i >> paged.WordShift))
	c.Clock++
	c.Stamps.Push(c.Clock)
	c.Owners.Push(h)
	c.Values.Push(v)
	c.touch(row)
}

// putSlowly is Put for all but a new row that there is room for.
func (c *Column[T]) putSlowly(h Handle, v T) {
	i := uint(h.Index())
	if i >= uint(c.sparse.V.Len()) {
		c.reach(h)
	}
	old := c.sparse.V.Rows()[i]
	row, generation := int(uint32(old)-1), uint32(old>>32)
	switch {
	case old != 0 && h.Generation() == generation:
		c.Own()
	case h.Generation() < generation:
		return
	case c.Locked():
		panic(lockedMessage[T]("add", h))
	case old == 0:
		c.Owners.MakeRoom()
		c.Values.MakeRoom()
		c.Stamps.MakeRoom()
		c.Put(h, v)
		return
	default:
		c.Own()
		c.sparse.V.Set(int(i), entry(h, row))
		c.Owners.Set(row, h)
	}
	c.Clock++
	c.Values.Set(row, v)
	c.Stamps.Set(row, c.Clock)
}

// touch records a write to a row of all three arrays.
func (c *Column[T]) touch(row int) {
	c.Owners.TouchPage(row >> paged.WordShift)
	c.Stamps.TouchPage(row >> paged.WordShift)
	c.Values.Touch(row)
}

// reach grows the index to cover h.
func (c *Column[T]) reach(h Handle) {
	if h == 0 {
		panic("ecs: Put of the zero Entity; use one from Entities.Spawn")
	}
	if h.Index() >= MaxEntities {
		panic(fmt.Sprintf("ecs: Put of %v, which was never spawned; check entities from outside with Entities.IsAlive", h))
	}
	c.sparse.V.Resize(int(h.Index()) + 1)
}

// Remove moves the last row into h's, and reports whether h had one.
func (c *Column[T]) Remove(h Handle) bool {
	sparse, i := c.sparse.V.Rows(), uint(h.Index())
	if i >= uint(len(sparse)) || sparse[i]-uint64(h&generationBits)-1 >= MaxEntities {
		return false
	}
	if c.guard.V.locks.Load()|c.guard.V.readers.Load() != 0 {
		return c.removeGuarded(h)
	}
	row := int(uint32(sparse[i]) - 1)
	sparse[i] = 0
	c.sparse.V.TouchPage(int(i >> paged.WordShift))
	c.Clock++
	moved, stamp, v := c.Owners.Pop(), c.Stamps.Pop(), c.Values.Pop()
	c.touch(c.Owners.Len())
	if owners := c.Owners.Rows(); uint(row) < uint(len(owners)) {
		owners[row], c.Stamps.Rows()[row], c.Values.Rows()[row] = moved, stamp, v
		c.touch(row)
		sparse[moved.Index()] = entry(moved, row)
		c.sparse.V.TouchPage(int(moved.Index() >> paged.WordShift))
	}
	return true
}

// removeGuarded is Remove while a loop ranges over the column.
func (c *Column[T]) removeGuarded(h Handle) bool {
	if c.guard.V.locks.Load() != 0 {
		panic(lockedMessage[T]("remove", h))
	}
	c.detach()
	return c.Remove(h)
}

// Swap exchanges two rows, stamps included. It leaves the clock alone, so the
// caller must tick it before a watch next looks.
func (c *Column[T]) Swap(i, j int) {
	a, b := c.Owners.Rows()[i], c.Owners.Rows()[j]
	if c.Locked() {
		panic(lockedMessage[T]("move", a))
	}
	c.Own()
	swap(&c.Owners, i, j)
	swap(&c.Values, i, j)
	swap(&c.Stamps, i, j)
	c.sparse.V.Set(int(a.Index()), entry(a, j))
	c.sparse.V.Set(int(b.Index()), entry(b, i))
}

func swap[T any](a *paged.Array[T], i, j int) {
	rows := a.Rows()
	rows[i], rows[j] = rows[j], rows[i]
	a.Touch(i)
	a.Touch(j)
}

// Remover returns Remove for callers that know the column's type only by
// reflection. The receiver may be nil.
func (*Column[T]) Remover() func(column unsafe.Pointer, h Handle) bool {
	return func(column unsafe.Pointer, h Handle) bool { return (*Column[T])(column).Remove(h) }
}

// Restore checks the rows and rebuilds the index.
func (c *Column[T]) Restore(maxIndex int) error {
	c.Overwritten()
	owners, stamps := c.Owners.Rows(), c.Stamps.Rows()
	if c.Values.Len() != len(owners) || len(stamps) != len(owners) {
		return fmt.Errorf("%d owners, %d values and %d stamps", len(owners), c.Values.Len(), len(stamps))
	}
	if c.Clock >= 1<<63 {
		return fmt.Errorf("the clock is %d, which no match can reach", c.Clock)
	}
	limit, size := max(min(maxIndex, MaxEntities), 0), 0
	for row, h := range owners {
		if h.Index() >= uint32(limit) {
			return fmt.Errorf("row %d belongs to %v, but indexes end before %d", row, h, limit)
		}
		if stamps[row] == 0 || stamps[row] > c.Clock {
			return fmt.Errorf("row %d has stamp %d, but the clock is %d", row, stamps[row], c.Clock)
		}
		size = max(size, int(h.Index())+1)
	}
	c.sparse.V.Truncate(0)
	c.sparse.V.Resize(size)
	sparse := c.sparse.V.Rows()
	for row, h := range owners {
		if other := sparse[h.Index()]; other != 0 {
			return fmt.Errorf("rows %d and %d both belong to index %d", uint32(other)-1, row, h.Index())
		}
		sparse[h.Index()] = entry(h, row)
	}
	return nil
}
