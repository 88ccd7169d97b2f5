package ecs

import (
	"iter"

	"github.com/lockstep/lockstep/internal/world/store"
)

// Column holds one component of type T for each entity that has one, in dense
// rows. Rows are in the order they were added, except as [Column.Remove] says.
// T may be an empty struct, which makes the column a tag.
//
// A column has a clock, and stamps each row with it when the row is written.
// The clock and the stamps are part of the world.
type Column[T any] struct{ s store.Column[T] }

// ComponentKey names a column, or any other part of a world, by the path of its
// field: "Velocity", "Space.Locals", "Rand". The name of a struct covers its
// fields. Systems declare their access by key, and diffs start with one.
type ComponentKey string

// Put sets e's component, ticks the clock and stamps the row. If the row at e's
// index has an older generation, e takes it over. If it has a newer one, Put
// does nothing. Put panics on the zero Entity and on an index of [MaxEntities]
// or more.
func (c *Column[T]) Put(e Entity, v T) { c.s.Put(e.h, v) }

// Get returns e's component, or the zero value and false.
func (c *Column[T]) Get(e Entity) (T, bool) { return c.s.Get(e.h) }

// Has reports whether e has a row.
func (c *Column[T]) Has(e Entity) bool {
	_, ok := c.s.Row(e.h)
	return ok
}

// Remove deletes e's row and ticks the clock. The last row moves into the hole
// and keeps its stamp. If e has no row, it returns false and changes nothing.
func (c *Column[T]) Remove(e Entity) bool { return c.s.Remove(e.h) }

// Len returns the number of rows.
func (c *Column[T]) Len() int { return c.s.Owners.Len() }

// OwnerAt returns the entity of a row, which must be from 0 to Len()-1.
func (c *Column[T]) OwnerAt(row int) Entity { return Entity{c.s.Owners.Rows()[row]} }

// ValueAt returns the component in a row, which must be from 0 to Len()-1.
func (c *Column[T]) ValueAt(row int) T { return c.s.Values.Rows()[row] }

// AppendOwners appends the entity of each row to dst, in row order.
func (c *Column[T]) AppendOwners(dst []Entity) []Entity {
	for _, h := range c.s.Owners.Rows() {
		dst = append(dst, Entity{h})
	}
	return dst
}

// Version returns the column's clock, which starts at 0. Keep it in the world
// for [Column.ChangedSince]: outside, a rollback would make it meaningless.
func (c *Column[T]) Version() uint64 { return c.s.Clock }

// ChangedSince is a [Query] over the rows that were stamped after
// [Column.Version] returned version. It does not report removed rows.
func (c *Column[T]) ChangedSince(version uint64) iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) {
		v := c.s.Open()
		for i, stamp := range v.Stamps {
			if stamp > version && !yield(Entity{v.Owners[i]}, v.Values[i]) {
				break
			}
		}
		c.s.Close(v.Lease)
	}
}
