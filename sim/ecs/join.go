package ecs

import "iter"

// Each ranges over the rows that pass the filters, in row order, and hands out
// a pointer to each value. It ticks the clock once and stamps every row that it
// visits, written or not. A pointer is valid only for its turn of the loop.
//
// The body may overwrite rows with Put, but adding or removing a row of c
// panics: use [Query] for that. After a panic has left the loop, this holds
// until sim.Copy or sim.Decode restores the world.
func (c *Column[T]) Each(filters ...Filter) iter.Seq2[Entity, *T] {
	return func(yield func(Entity, *T) bool) {
		owners, values, stamps, stamp := c.s.BeginWrite()
		var s sieve
		s.open(filters)
		touched := 0
		for i, h := range owners {
			if !s.passes(h) {
				continue
			}
			if i >= touched {
				touched = c.s.TouchFrom(i)
			}
			stamps[i] = stamp
			if !yield(Entity{h}, &values[i]) {
				break
			}
		}
		s.close(filters)
		c.s.EndWrite()
	}
}

// Join is [Column.Each] over the rows of a whose entity is in b too. It writes
// a in place, and reads b as it was when the ranging started. Adding or
// removing a row of either column in the body panics: use [Pairs] for that.
func Join[A, B any](a *Column[A], b *Column[B], filters ...Filter) iter.Seq2[Entity, Pair[*A, B]] {
	return func(yield func(Entity, Pair[*A, B]) bool) {
		owners, values, stamps, stamp := a.s.BeginWrite()
		var s sieve
		s.open(filters)
		vb := b.s.OpenLocked()
		touched := 0
		for i, h := range owners {
			j, inB := vb.Row(h)
			if !inB || !s.passes(h) {
				continue
			}
			if i >= touched {
				touched = a.s.TouchFrom(i)
			}
			stamps[i] = stamp
			if !yield(Entity{h}, Pair[*A, B]{&values[i], vb.Values[j]}) {
				break
			}
		}
		b.s.CloseLocked(vb.Lease)
		s.close(filters)
		a.s.EndWrite()
	}
}

// Join3 is a [Join] that writes a and reads b and c.
func Join3[A, B, C any](a *Column[A], b *Column[B], c *Column[C], filters ...Filter) iter.Seq2[Entity, Triple[*A, B, C]] {
	return func(yield func(Entity, Triple[*A, B, C]) bool) {
		owners, values, stamps, stamp := a.s.BeginWrite()
		var s sieve
		s.open(filters)
		vb, vc := b.s.OpenLocked(), c.s.OpenLocked()
		touched := 0
		for i, h := range owners {
			j, inB := vb.Row(h)
			k, inC := vc.Row(h)
			if !inB || !inC || !s.passes(h) {
				continue
			}
			if i >= touched {
				touched = a.s.TouchFrom(i)
			}
			stamps[i] = stamp
			if !yield(Entity{h}, Triple[*A, B, C]{&values[i], vb.Values[j], vc.Values[k]}) {
				break
			}
		}
		b.s.CloseLocked(vb.Lease)
		c.s.CloseLocked(vc.Lease)
		s.close(filters)
		a.s.EndWrite()
	}
}

// Join4 is a [Join] that writes a and reads b, c and d.
func Join4[A, B, C, D any](a *Column[A], b *Column[B], c *Column[C], d *Column[D], filters ...Filter) iter.Seq2[Entity, Quadruple[*A, B, C, D]] {
	return func(yield func(Entity, Quadruple[*A, B, C, D]) bool) {
		owners, values, stamps, stamp := a.s.BeginWrite()
		var s sieve
		s.open(filters)
		vb, vc, vd := b.s.OpenLocked(), c.s.OpenLocked(), d.s.OpenLocked()
		touched := 0
		for i, h := range owners {
			j, inB := vb.Row(h)
			k, inC := vc.Row(h)
			l, inD := vd.Row(h)
			if !inB || !inC || !inD || !s.passes(h) {
				continue
			}
			if i >= touched {
				touched = a.s.TouchFrom(i)
			}
			stamps[i] = stamp
			if !yield(Entity{h}, Quadruple[*A, B, C, D]{&values[i], vb.Values[j], vc.Values[k], vd.Values[l]}) {
				break
			}
		}
		b.s.CloseLocked(vb.Lease)
		c.s.CloseLocked(vc.Lease)
		d.s.CloseLocked(vd.Lease)
		s.close(filters)
		a.s.EndWrite()
	}
}
