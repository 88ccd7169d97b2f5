package ecs

import "github.com/lockstep/lockstep/internal/world/store"

// Mirror is a [Watch] with a copy of the column, so that it can name exactly the
// rows that differ, and what they held. The zero value has seen an empty column.
type Mirror[T comparable] struct {
	watch   Watch
	owners  []store.Handle
	values  []T
	changed []int32
}

// Update looks at c, on the terms of [Watch.Update], and reports whether any row
// differs from the last look. It first calls remove with the old owner and value
// of every row that differs or is gone, and then add with those of every row that
// differs or is new, each in row order. So an entity that changed its value or its
// row is removed and then added. Either function may be nil; neither may write to c.
func (m *Mirror[T]) Update(c *Column[T], remove, add func(row int, e Entity, v T)) bool {
	owners, values := c.s.Owners.Rows(), c.s.Values.Rows()
	had, has := len(m.owners), len(owners)
	common := min(had, has)
	m.changed = m.changed[:0]
	m.watch.Update(c, func(lo, hi int) {
		for row := lo; row < min(hi, common); row++ {
			if values[row] != m.values[row] || owners[row] != m.owners[row] {
				m.changed = append(m.changed, int32(row))
			}
		}
	})
	if len(m.changed) == 0 && had == has {
		return false
	}
	m.report(remove, common)
	for _, row := range m.changed {
		m.owners[row], m.values[row] = owners[row], values[row]
	}
	m.owners = append(m.owners[:common], owners[common:]...)
	m.values = append(m.values[:common], values[common:]...)
	m.report(add, common)
	return true
}

// report passes on the copy's changed rows, and those from tail on.
func (m *Mirror[T]) report(to func(row int, e Entity, v T), tail int) {
	if to == nil {
		return
	}
	for _, row := range m.changed {
		to(int(row), Entity{m.owners[row]}, m.values[row])
	}
	for row := tail; row < len(m.owners); row++ {
		to(row, Entity{m.owners[row]}, m.values[row])
	}
}
