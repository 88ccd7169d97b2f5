package store

import (
	"fmt"
	"unsafe"

	"github.com/lockstep/lockstep/internal/paged"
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

	// Mark is for a cache over the column, which sets it to recognise copies
	// whose stamps come from its own timeline. The column never reads it.
	Mark paged.Derived[uint64]

	// sparse has generation<<32 | row+1 at each owner's index, and 0 elsewhere.
	// With the generation in it, a look-up does not have to read Owners.
	sparse paged.Derived[paged.Array[uint64]]
	guard  paged.Scratch[guard[T]]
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
	if row := candidate(c.sparse.V.Rows(), h); row < MaxEntities {
		return c.Values.Rows()[row], true
	}
	return
}

// Put writes h's row, unless a newer generation of h has one.
func (c *Column[T]) Put(h Handle, v T) {
	i := h.Index()
	if uint(i) >= uint(c.sparse.V.Len()) {
		c.reach(h)
	}
	old := c.sparse.V.Rows()[i]
	if old == 0 {
		// Open views end before the new row, so they need no copy.
		c.checkUnlocked("add", h)
		c.Clock++
		c.sparse.V.Set(int(i), entry(h, c.Owners.Len()))
		c.Owners.Append(h)
		c.Values.Append(v)
		c.Stamps.Append(c.Clock)
		return
	}
	row, generation := int(uint32(old)-1), uint32(old>>32)
	if h.Generation() < generation {
		return
	}
	c.Own()
	if h.Generation() > generation {
		c.checkUnlocked("add", h)
		c.sparse.V.Set(int(i), entry(h, row))
		c.Owners.Set(row, h)
	}
	c.Clock++
	c.Values.Set(row, v)
	c.Stamps.Set(row, c.Clock)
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
	row, ok := c.Row(h)
	if !ok {
		return false
	}
	c.checkUnlocked("remove", h)
	c.Own()
	last := c.Owners.Len() - 1
	if row != last {
		moved := c.Owners.Rows()[last]
		c.Owners.Set(row, moved)
		c.Values.Set(row, c.Values.Rows()[last])
		c.Stamps.Set(row, c.Stamps.Rows()[last])
		c.sparse.V.Set(int(moved.Index()), entry(moved, row))
	}
	c.sparse.V.Set(int(h.Index()), 0)
	c.Owners.Truncate(last)
	c.Values.Truncate(last)
	c.Stamps.Truncate(last)
	c.Clock++
	return true
}

// Swap exchanges two rows, stamps included. It leaves the clock alone.
func (c *Column[T]) Swap(i, j int) {
	a, b := c.Owners.Rows()[i], c.Owners.Rows()[j]
	c.checkUnlocked("move", a)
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
