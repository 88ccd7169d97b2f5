package physics

import (
	"github.com/lockstep/lockstep/internal/world/store"
	"github.com/lockstep/lockstep/internal/world/unwrap"
	"github.com/lockstep/lockstep/sim/ecs"
)

// A scene's containers are its own, so it reads and writes their rows in place.
// It leaves the stamps alone, which nobody can ask for and which would only be
// more bytes to copy and hash.

func handle(e ecs.Entity) store.Handle { return store.Handle(e.Bits()) }

func rowOf[T any](c *ecs.Column[T], e ecs.Entity) (int, bool) { return unwrap.Column(c).Row(handle(e)) }

// values and items are for reading.
func values[T any](c *ecs.Column[T]) []T { return unwrap.Column(c).Values.Rows() }

func items[T any](l *ecs.List[T]) []T { return unwrap.List(l).Items.Rows() }

// edit returns a row for writing, until the cache next looks.
func edit[T any](c *ecs.Column[T], row int) *T {
	column := unwrap.Column(c)
	column.Clock++
	column.Values.Touch(row)
	return &column.Values.Rows()[row]
}

// replace gives a list other items.
func replace[T any](l *ecs.List[T], with []T) {
	if l.Len() > 0 || len(with) > 0 {
		list := unwrap.List(l).Edit()
		list.Resize(len(with))
		copy(list.Rows(), with)
		list.TouchRange(0, len(with))
	}
}
