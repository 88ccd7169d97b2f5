package ecs

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/lockstep/lockstep/internal/world/store"
)

// Each ranges over the rows that pass the filters, in row order, and hands out
// a pointer to each value. It ticks the clock once and stamps every row that it
// visits, written or not. A pointer is valid only for its turn of the loop.
//
// The body may overwrite rows with Put, but adding or removing a row of c
// panics: use [Query] for that. After a panic has left the loop, this holds
// until the engine starts the next tick, or sim.Copy or sim.Decode restores the
// world. A body that replaces c or its whole world must then leave the loop,
// which otherwise ends in a panic.
func (c *Column[T]) Each(filters ...Filter) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		var w writer[T]
		stamp := w.begin(c, filters)
	runs:
		for w.advance() {
			owners, values, stamps := w.run()
			for i, h := range owners {
				stamps[i] = stamp
				if !yield(Entity{h}, &values[i]) {
					break runs
				}
			}
		}
		w.end(filters)
	}
}

// Join is [Column.Each] over the rows of a whose entity is in b too. It writes
// a in place, and reads b as it was when the ranging started. Adding or
// removing a row of either column in the body panics: use [Pairs] for that.
func Join[A, B any](a *Column[A], b *Column[B], filters ...Filter) iter.Seq2[Entity, Pair[*A, B]] {
	return func(yield func(Entity, Pair[*A, B]) bool) {
		var w writer[A]
		stamp := w.begin(a, filters)
		ib, vb, lb := b.s.OpenLocked()
	runs:
		for w.advance(ib) {
			owners, values, stamps := w.run()
			for i, h := range owners {
				if j := ib.Candidate(h); j < uint64(len(vb)) {
					stamps[i] = stamp
					if !yield(Entity{h}, Pair[*A, B]{&values[i], vb[j]}) {
						break runs
					}
				}
			}
		}
		b.s.CloseLocked(lb)
		w.end(filters)
	}
}

// Join3 is a [Join] that writes a and reads b and c.
func Join3[A, B, C any](a *Column[A], b *Column[B], c *Column[C], filters ...Filter) iter.Seq2[Entity, Triple[*A, B, C]] {
	return func(yield func(Entity, Triple[*A, B, C]) bool) {
		var w writer[A]
		stamp := w.begin(a, filters)
		ib, vb, lb := b.s.OpenLocked()
		ic, vc, lc := c.s.OpenLocked()
	runs:
		for w.advance(ib, ic) {
			owners, values, stamps := w.run()
			for i, h := range owners {
				if j, k := ib.Candidate(h), ic.Candidate(h); j < uint64(len(vb)) && k < uint64(len(vc)) {
					stamps[i] = stamp
					if !yield(Entity{h}, Triple[*A, B, C]{&values[i], vb[j], vc[k]}) {
						break runs
					}
				}
			}
		}
		b.s.CloseLocked(lb)
		c.s.CloseLocked(lc)
		w.end(filters)
	}
}

// Join4 is a [Join] that writes a and reads b, c and d.
func Join4[A, B, C, D any](a *Column[A], b *Column[B], c *Column[C], d *Column[D], filters ...Filter) iter.Seq2[Entity, Quadruple[*A, B, C, D]] {
	return func(yield func(Entity, Quadruple[*A, B, C, D]) bool) {
		var w writer[A]
		stamp := w.begin(a, filters)
		ib, vb, lb := b.s.OpenLocked()
		ic, vc, lc := c.s.OpenLocked()
		id, vd, ld := d.s.OpenLocked()
	runs:
		for w.advance(ib, ic, id) {
			owners, values, stamps := w.run()
			for i, h := range owners {
				j, k, l := ib.Candidate(h), ic.Candidate(h), id.Candidate(h)
				if j < uint64(len(vb)) && k < uint64(len(vc)) && l < uint64(len(vd)) {
					stamps[i] = stamp
					if !yield(Entity{h}, Quadruple[*A, B, C, D]{&values[i], vb[j], vc[k], vd[l]}) {
						break runs
					}
				}
			}
		}
		b.s.CloseLocked(lb)
		c.s.CloseLocked(lc)
		d.s.CloseLocked(ld)
		w.end(filters)
	}
}

// writer cuts the written column into runs: adjacent rows that pass the filters
// and share their pages. That keeps calls out of the loop over a run, and
// leaves clean the pages in which no row is visited.
type writer[T any] struct {
	column *store.Column[T]
	sieve  sieve
	lo, hi int
}

func (w *writer[T]) begin(c *Column[T], filters []Filter) (stamp uint64) {
	w.column = &c.s
	stamp = c.s.BeginWrite()
	w.sieve.open(filters)
	return stamp
}

func (w *writer[T]) end(filters []Filter) {
	w.sieve.close(filters)
	w.column.EndWrite()
}

// advance finds the next run, whose first row is in all the joined columns, and
// records the writes to it ahead of time, in case the body panics.
func (w *writer[T]) advance(joined ...store.Index) bool {
	if !w.column.Writing() {
		panic(replacedMessage[T]())
	}
	owners := w.column.Owners.Rows()
	lo := w.hi
	for lo < len(owners) && !(inAll(joined, owners[lo]) && w.sieve.passes(owners[lo])) {
		lo++
	}
	if lo == len(owners) {
		return false
	}
	hi := w.column.TouchFrom(lo)
	w.lo, w.hi = lo, lo+1+w.sieve.passing(owners[lo+1:hi])
	return true
}

func replacedMessage[T any]() string {
	return fmt.Sprintf("ecs: a Column[%v] was replaced while Each or a join writes it; leave the loop after that", reflect.TypeFor[T]())
}

func (w *writer[T]) run() (owners []store.Handle, values []T, stamps []uint64) {
	owners = w.column.Owners.Rows()[w.lo:w.hi]
	return owners, w.column.Values.Rows()[w.lo:][:len(owners)], w.column.Stamps.Rows()[w.lo:][:len(owners)]
}

func inAll(indexes []store.Index, h store.Handle) bool {
	for _, index := range indexes {
		if _, ok := index.Row(h); !ok {
			return false
		}
	}
	return true
}
