package ecs_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type watchedWorld[T any] struct {
	Entities ecs.Entities
	Column   ecs.Column[T]
	List     ecs.List[T]
}

type ownedRow[T any] struct {
	owner ecs.Entity
	value T
}

func rowsOf[T any](c *ecs.Column[T]) []ownedRow[T] {
	rows := make([]ownedRow[T], c.Len())
	for i := range rows {
		rows[i] = ownedRow[T]{c.OwnerAt(i), c.ValueAt(i)}
	}
	return rows
}

// follower rebuilds a world's containers from nothing but what it is told.
type follower[T comparable] struct {
	column, list ecs.Watch
	mirror       ecs.Mirror[T]

	rows, mirrored []ownedRow[T]
	items          []T
}

// follow copies the runs that a watch reports from now into then.
func follow[R comparable](t *testing.T, w *ecs.Watch, s ecs.Source, then, now []R) []R {
	t.Helper()
	same, end := slices.Equal(then, now), -1
	then = append(then, make([]R, max(len(now)-len(then), 0))...)[:len(now)]
	differs := w.Update(s, func(lo, hi int) {
		if lo <= end || hi <= lo {
			t.Fatalf("the run %d to %d follows one that ends at %d", lo, hi, end)
		}
		copy(then[lo:hi], now[lo:hi])
		end = hi
	})
	if !slices.Equal(then, now) || !differs && !same {
		t.Fatalf("a watch missed a change of %T; it returned %v", s, differs)
	}
	return then
}

func (f *follower[T]) check(t *testing.T, w *watchedWorld[T]) {
	t.Helper()
	rows, items := rowsOf(&w.Column), make([]T, w.List.Len())
	for i, v := range w.List.All() {
		items[i] = v
	}
	f.rows = follow(t, &f.column, &w.Column, f.rows, rows)
	f.items = follow(t, &f.list, &w.List, f.items, items)

	var wantGone, wantCome, gone, come []int
	for i := range max(len(rows), len(f.mirrored)) {
		if i < len(f.mirrored) && (i >= len(rows) || rows[i] != f.mirrored[i]) {
			wantGone = append(wantGone, i)
		}
		if i < len(rows) && (i >= len(f.mirrored) || rows[i] != f.mirrored[i]) {
			wantCome = append(wantCome, i)
		}
	}
	differs := f.mirror.Update(&w.Column, func(row int, e ecs.Entity, v T) {
		if len(come) > 0 || f.mirrored[row] != (ownedRow[T]{e, v}) {
			t.Fatalf("row %d was removed late, or with what it never held", row)
		}
		gone = append(gone, row)
	}, func(row int, e ecs.Entity, v T) {
		if rows[row] != (ownedRow[T]{e, v}) {
			t.Fatalf("row %d was added with what it does not hold", row)
		}
		come = append(come, row)
	})
	if !slices.Equal(gone, wantGone) || !slices.Equal(come, wantCome) || differs != (len(gone)+len(come) > 0) {
		t.Fatalf("removed %v and added %v, want %v and %v; returned %v", gone, come, wantGone, wantCome, differs)
	}
	f.mirrored = rows
}

// followRandomEdits has two followers look at different times, and at any of
// several worlds, so that neither can lean on a mark that the other moves.
func followRandomEdits[T comparable](t *testing.T, seed uint64, value func(uint64) T) {
	r := rand.New(rand.NewPCG(seed, 0))
	var worlds [3]watchedWorld[T]
	var followers [2]follower[T]
	w := &worlds[0]
	for range 250 {
		other, v := &worlds[r.IntN(len(worlds))], value(r.Uint64N(3))
		rows, items := w.Column.Len(), w.List.Len()
		switch op := r.IntN(16); {
		case op == 0 || rows == 0 || items == 0:
			for range 1 + r.IntN(700) {
				w.Column.Put(w.Entities.Spawn(), v)
				w.List.Append(v)
			}
		case op == 1:
			w.Column.Put(w.Column.OwnerAt(r.IntN(rows)), v)
		case op == 2:
			sim.Despawn(w, w.Column.OwnerAt(r.IntN(rows)))
		case op == 3: // to the end of a page, where no page in use shows the loss
			for w.Column.Len() > (rows-1)&^511 {
				sim.Despawn(w, w.Column.OwnerAt(w.Column.Len()-1))
			}
			w.List.Truncate((items - 1) &^ 511)
		case op == 4: // a newer generation takes the row over
			e := w.Column.OwnerAt(r.IntN(rows))
			w.Entities.Despawn(e)
			w.Column.Put(w.Entities.Spawn(), v)
		case op == 5:
			look, left := r.IntN(rows), r.IntN(rows)
			for _, p := range w.Column.Each() {
				if look == 0 {
					followers[0].check(t, w)
				}
				*p = v
				if left == 0 {
					break
				}
				look, left = look-1, left-1
			}
		case op == 6:
			w.List.Set(r.IntN(items), v)
		case op == 7:
			w.List.Insert(r.IntN(items), v)
		case op == 8:
			w.List.Delete(r.IntN(items))
		case op == 9, op == 10:
			sim.Copy(other, w)
		case op == 11, op == 12:
			sim.Copy(w, other)
		case op == 13:
			if err := sim.Decode(w, sim.Encode(other)); err != nil {
				t.Fatal(err)
			}
		case op == 14:
			followers[1].check(t, other)
		case r.IntN(4) == 0:
			*w = watchedWorld[T]{}
		}
		for i := range followers {
			if r.IntN(2) == 0 {
				followers[i].check(t, w)
			}
		}
	}
}

func TestWatchesAndMirrorsMissNothing(t *testing.T) {
	// The values have larger pages than the owners, equal ones, smaller ones, and no bytes.
	for seed := range uint64(3) {
		followRandomEdits(t, seed, func(n uint64) int32 { return int32(n) })
		followRandomEdits(t, seed+10, func(n uint64) uint64 { return n })
		followRandomEdits(t, seed+20, func(n uint64) [5]uint64 { return [5]uint64{4: n} })
		followRandomEdits(t, seed+30, func(uint64) struct{} { return struct{}{} })
	}
}

// A column's clock reads the same on both timelines here.
func TestAWatchSeesAnotherWriteAfterARollback(t *testing.T) {
	var w, saved watchedWorld[int32]
	var f follower[int32]
	e := w.Entities.Spawn()
	w.Column.Put(e, 1)
	w.List.Append(1)
	sim.Copy(&saved, &w)
	for v := range int32(3) {
		sim.Copy(&w, &saved)
		w.Column.Put(e, v)
		w.List.Set(0, v)
		f.check(t, &w)
	}
}
