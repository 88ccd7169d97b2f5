package ecs

import "github.com/lockstep/lockstep/internal/world/store"

// Source is what a [Watch] looks at: a pointer to a [Column] or to a [List].
type Source interface{ look(*store.Watch) bool }

func (c *Column[T]) look(w *store.Watch) bool { return c.s.Look(w) }
func (l *List[T]) look(w *store.Watch) bool   { return l.s.Look(w) }

// Watch tells a [Cache] which pages of a column or a list differ from when it
// last looked, whether by a write, a rollback or a change of snapshot. It costs a
// few bytes for each page. Keep one for each source in the cache's value. The zero
// value has seen an empty source.
type Watch struct{ s store.Watch }

// Update looks at s, and reports whether it may differ from the last look. It
// calls changed, which may be nil and must not write to s, for each run of rows
// from lo up to hi that may differ, in order. A row of a column is its owner and
// its value. Runs are whole pages, of 3 to 6 KiB, and end at or before s.Len():
// rows that are gone from the end show in that length alone.
//
// Update counts as a read of s. Inside [Column.Each] or a join that writes s, the
// first call sees s as it is then. Later calls in the loop see what was written
// through its pointers only after a Put or another such loop over s. So a query in
// the body should answer from what the cache holds, without reading s beside it.
func (w *Watch) Update(s Source, changed func(lo, hi int)) bool {
	differs := s.look(&w.s)
	if differs && changed != nil {
		w.s.Spans(changed)
	}
	return differs
}
