package ecs_test

import (
	"iter"
	"testing"

	"github.com/lockstep/lockstep/sim/ecs"
)

// column returns a column in which entity i:0 has the value i, for each i.
func column(indexes ...int32) *ecs.Column[int32] {
	c := new(ecs.Column[int32])
	for _, i := range indexes {
		c.Put(entity(uint32(i), 0), i)
	}
	return c
}

func indexes[T any](seq iter.Seq2[ecs.Entity, T]) (out []uint32) {
	for e := range seq {
		out = append(out, e.Index())
	}
	return out
}

func values[T any](seq iter.Seq2[ecs.Entity, T]) (out []T) {
	for _, v := range seq {
		out = append(out, v)
	}
	return out
}

func TestRemoveMovesOnlyTheLastRow(t *testing.T) {
	c := column(5, 3, 9, 1)
	if !c.Remove(entity(3, 0)) || c.Remove(entity(3, 0)) {
		t.Fatal("Remove must succeed once")
	}
	for row, want := range []int32{5, 1, 9} {
		e := entity(uint32(want), 0)
		if got, ok := c.Get(e); c.OwnerAt(row) != e || c.ValueAt(row) != want || !ok || got != want {
			t.Errorf("row %d is %v = %d, and Get gives %d, %v; want %d", row, c.OwnerAt(row), c.ValueAt(row), got, ok, want)
		}
	}
}

func TestPutAcrossGenerations(t *testing.T) {
	c := column(0, 1)
	old, current := entity(0, 0), entity(0, 1)
	c.Put(current, 10)
	version := c.Version()
	c.Put(old, 20)
	if c.Has(old) || c.Remove(old) || c.Version() != version {
		t.Error("the stale handle reached the row")
	}
	wantEqual(t, "owners", c.AppendOwners(nil), current, entity(1, 0))
	wantEqual(t, "values", values(ecs.Query(c)), 10, 1)
}

func TestLookupsAcceptAnyBits(t *testing.T) {
	c := column(0, 2)
	edges := []uint64{0, 1, 2, 3, 4, 1 << 31, 1<<32 - 2, 1<<32 - 1}
	for _, high := range edges {
		for _, low := range edges {
			e := ecs.FromBits(high<<32 | low)
			want := e == entity(0, 0) || e == entity(2, 0)
			if _, ok := c.Get(e); ok != want || c.Has(e) != want || !want && c.Remove(e) {
				t.Errorf("look-up of %#x: want %v", e.Bits(), want)
			}
		}
	}
	wantPanic(t, "zero Entity", func() { c.Put(ecs.Entity{}, 1) })
	wantPanic(t, "entity 4194304:0", func() { c.Put(entity(ecs.MaxEntities, 0), 1) })
	wantEqual(t, "rows", values(ecs.Query(c)), 0, 2)
}

func TestChangedSince(t *testing.T) {
	c := column(0, 1, 2, 3)
	wantEqual(t, "since 0", indexes(c.ChangedSince(0)), 0, 1, 2, 3)
	start := c.Version()
	wantEqual(t, "since now", indexes(c.ChangedSince(start)))

	c.Put(entity(2, 0), 2)
	wantEqual(t, "after Put", indexes(c.ChangedSince(start)), 2)

	beforeRemove := c.Version()
	c.Remove(entity(0, 0))
	if c.Version() != beforeRemove+1 {
		t.Error("Remove must tick the clock")
	}
	wantEqual(t, "after Remove", indexes(c.ChangedSince(beforeRemove)))
	wantEqual(t, "stamps after Remove", indexes(c.ChangedSince(start-1)), 3, 2)

	beforeEach := c.Version()
	for e := range c.Each() {
		if e.Index() == 1 {
			break
		}
	}
	if c.Version() != beforeEach+1 {
		t.Error("Each must tick the clock once")
	}
	wantEqual(t, "after Each", indexes(c.ChangedSince(beforeEach)), 3, 1)
}

func TestTags(t *testing.T) {
	var tags ecs.Column[struct{}]
	for i := range uint32(10_000) {
		tags.Put(entity(i, 0), struct{}{})
	}
	for e := range ecs.Query(&tags) {
		if e.Index() > 1 {
			tags.Remove(e)
		}
	}
	wantEqual(t, "tagged", indexes(tags.Each()), 0, 1)
}
