package ecs

import "github.com/lockstep/lockstep/internal/world/store"

// Filter narrows a query or a join by a column whose values it does not need.
// It goes by the rows that the column had when the ranging started. Make one
// with [With] or [Without].
type Filter struct {
	column indexed
	want   bool
}

// indexed is a column of any type.
type indexed interface {
	OpenIndex() (store.Index, store.Lease)
	Close(store.Lease)
}

// With keeps the entities that have a row in c.
func With[T any](c *Column[T]) Filter { return Filter{&c.s, true} }

// Without keeps the entities that have no row in c.
func Without[T any](c *Column[T]) Filter { return Filter{&c.s, false} }

// sieve is the filters of one running loop. It lives on that loop's stack, and
// allocates only for filters beyond its array.
type sieve struct {
	n     int
	first [8]openFilter
	rest  []openFilter
}

type openFilter struct {
	index store.Index
	lease store.Lease
	want  bool
}

func (s *sieve) at(i int) *openFilter {
	if i < len(s.first) {
		return &s.first[i]
	}
	return &s.rest[i-len(s.first)]
}

func (s *sieve) open(filters []Filter) {
	s.n = len(filters)
	if extra := s.n - len(s.first); extra > 0 {
		s.rest = make([]openFilter, extra)
	}
	for i, f := range filters {
		if f.column == nil {
			panic("ecs: zero Filter; make one with With or Without")
		}
		index, lease := f.column.OpenIndex()
		*s.at(i) = openFilter{index, lease, f.want}
	}
}

func (s *sieve) close(filters []Filter) {
	for i, f := range filters {
		f.column.Close(s.at(i).lease)
	}
}

func (s *sieve) passes(h store.Handle) bool { return s.n == 0 || s.passesAll(h) }

func (s *sieve) passesAll(h store.Handle) bool {
	for i := range s.n {
		f := s.at(i)
		if _, has := f.index.Row(h); has != f.want {
			return false
		}
	}
	return true
}

// passing returns how many of the first handles pass.
func (s *sieve) passing(handles []store.Handle) int {
	if s.n > 0 {
		for i, h := range handles {
			if !s.passesAll(h) {
				return i
			}
		}
	}
	return len(handles)
}
