package ecs

import "iter"

// Pair is one entity's components from two columns.
type Pair[A, B any] struct {
	First  A
	Second B
}

// Triple is one entity's components from three columns.
type Triple[A, B, C any] struct {
	First  A
	Second B
	Third  C
}

// Quadruple is one entity's components from four columns.
type Quadruple[A, B, C, D any] struct {
	First  A
	Second B
	Third  C
	Fourth D
}

// Query ranges over the rows of a that pass the filters, in row order.
//
// It sees its columns as they were when the ranging started. The body may
// spawn, put, remove and run other loops: the columns change at once, and the
// query goes on undisturbed. The first time that the body overwrites or removes
// a row, that column is copied, into memory that it keeps for the next time.
func Query[A any](a *Column[A], filters ...Filter) iter.Seq2[Entity, A] {
	return func(yield func(Entity, A) bool) {
		var s sieve
		s.open(filters)
		va := a.s.Open()
		for i, h := range va.Owners {
			if s.passes(h) && !yield(Entity{h}, va.Values[i]) {
				break
			}
		}
		a.s.Close(va.Lease)
		s.close(filters)
	}
}

// Pairs is a [Query] over the entities that are in both columns, in a's order.
// It visits every row of a, so it is fastest with the smaller column first.
func Pairs[A, B any](a *Column[A], b *Column[B], filters ...Filter) iter.Seq2[Entity, Pair[A, B]] {
	return func(yield func(Entity, Pair[A, B]) bool) {
		var s sieve
		s.open(filters)
		va, vb := a.s.Open(), b.s.Open()
		for i, h := range va.Owners {
			j, inB := vb.Row(h)
			if inB && s.passes(h) && !yield(Entity{h}, Pair[A, B]{va.Values[i], vb.Values[j]}) {
				break
			}
		}
		a.s.Close(va.Lease)
		b.s.Close(vb.Lease)
		s.close(filters)
	}
}

// Triples is a [Query] over the entities that are in all three columns, in a's
// order.
func Triples[A, B, C any](a *Column[A], b *Column[B], c *Column[C], filters ...Filter) iter.Seq2[Entity, Triple[A, B, C]] {
	return func(yield func(Entity, Triple[A, B, C]) bool) {
		var s sieve
		s.open(filters)
		va, vb, vc := a.s.Open(), b.s.Open(), c.s.Open()
		for i, h := range va.Owners {
			j, inB := vb.Row(h)
			k, inC := vc.Row(h)
			if inB && inC && s.passes(h) && !yield(Entity{h}, Triple[A, B, C]{va.Values[i], vb.Values[j], vc.Values[k]}) {
				break
			}
		}
		a.s.Close(va.Lease)
		b.s.Close(vb.Lease)
		c.s.Close(vc.Lease)
		s.close(filters)
	}
}

// Quadruples is a [Query] over the entities that are in all four columns, in
// a's order.
func Quadruples[A, B, C, D any](a *Column[A], b *Column[B], c *Column[C], d *Column[D], filters ...Filter) iter.Seq2[Entity, Quadruple[A, B, C, D]] {
	return func(yield func(Entity, Quadruple[A, B, C, D]) bool) {
		var s sieve
		s.open(filters)
		va, vb, vc, vd := a.s.Open(), b.s.Open(), c.s.Open(), d.s.Open()
		for i, h := range va.Owners {
			j, inB := vb.Row(h)
			k, inC := vc.Row(h)
			l, inD := vd.Row(h)
			if inB && inC && inD && s.passes(h) &&
				!yield(Entity{h}, Quadruple[A, B, C, D]{va.Values[i], vb.Values[j], vc.Values[k], vd.Values[l]}) {
				break
			}
		}
		a.s.Close(va.Lease)
		b.s.Close(vb.Lease)
		c.s.Close(vc.Lease)
		d.s.Close(vd.Lease)
		s.close(filters)
	}
}
