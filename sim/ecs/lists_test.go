package ecs_test

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type queues struct {
	Entities ecs.Entities
	Orders   ecs.Lists[int64]
}

func itemsOf[T any](l *ecs.Lists[T], e ecs.Entity) (items []T) {
	for _, v := range l.All(e) {
		items = append(items, v)
	}
	return items
}

// editList makes one random change to e's list and to its model.
func editList(w *queues, r *sim.Rand, e ecs.Entity, model []int64) (ecs.Entity, []int64) {
	v, n := int64(r.Uint64()), len(model)
	i := r.IntN(max(n, 1))
	switch op := r.IntN(40); {
	case op < 14 || n == 0:
		w.Orders.Append(e, v)
		return e, append(model, v)
	case op < 22:
		w.Orders.Insert(e, i, v)
		return e, slices.Insert(model, i, v)
	case op < 26:
		w.Orders.Set(e, i, v)
		model[i] = v
		return e, model
	case op < 32:
		i = 0
		fallthrough
	case op < 37:
		w.Orders.Delete(e, i)
		return e, slices.Delete(model, i, i+1)
	case op == 37:
		w.Orders.Truncate(e, i)
		return e, model[:i]
	case op == 38:
		sim.Despawn(w, e)
	default:
		w.Entities.Despawn(e) // which leaves a stale list
	}
	return w.Entities.Spawn(), nil
}

// Each round goes on from a copy or a decoded world, and a twin from neither.
func TestGoldenListsActAsSlicesAcrossSnapshots(t *testing.T) {
	w, spare, twin, r := new(queues), new(queues), new(queues), sim.NewRand(1)
	owners, model := spawn(&w.Entities, 200), make([][]int64, 200)
	spawn(&twin.Entities, 200)
	for round := range 100 {
		for range 1 + round%7*100 {
			i := r.IntN(len(owners))
			same := r
			editList(twin, &same, owners[i], slices.Clone(model[i]))
			owners[i], model[i] = editList(w, &r, owners[i], model[i])
		}
		if round%5 > 0 {
			sim.Copy(spare, w)
		} else if err := sim.Decode(spare, sim.Encode(w)); err != nil {
			t.Fatal(err)
		}
		w, spare = spare, w
		for i, e := range owners {
			if got := itemsOf(&w.Orders, e); !slices.Equal(got, model[i]) {
				t.Fatalf("round %d: %v has %v, want %v", round, e, got, model[i])
			}
		}
		if sim.Checksum(w) != sim.Checksum(twin) {
			t.Fatalf("round %d: %v", round, sim.Diff(w, twin))
		}
	}
	if got := sim.Checksum(w); got != 0x4df0dc8f52c76a6c {
		t.Errorf("checksum %#x", got)
	}
}

func TestDespawnedAndConsumedItemsLeaveTheSnapshot(t *testing.T) {
	var w queues
	empty := len(sim.Encode(&w))
	keeper := w.Entities.Spawn()
	w.Orders.Append(keeper, 0)
	churn := func() {
		for i := range int64(1000) {
			e := w.Entities.Spawn()
			for range 20 {
				w.Orders.Append(e, i)
			}
			sim.Despawn(&w, e)
			w.Orders.Append(keeper, i)
			w.Orders.Delete(keeper, 0)
		}
	}
	if n := testing.AllocsPerRun(2, churn); n != 0 {
		t.Errorf("%v allocations", n)
	}
	if size := len(sim.Encode(&w)); size > empty+1000 || w.Orders.At(keeper, 0) != 999 {
		t.Errorf("%v takes %d bytes", itemsOf(&w.Orders, keeper), size)
	}
	sim.Despawn(&w, keeper)
	if size := len(sim.Encode(&w)); size != empty+2*(8+4) {
		t.Errorf("two free indexes take %d bytes", size-empty)
	}
}

func TestListsKeepGenerationsApart(t *testing.T) {
	var l ecs.Lists[int32]
	old, young := entity(3, 1), entity(3, 2)
	l.Append(old, 1)
	l.Append(young, 2)
	l.Append(old, 3)
	l.Truncate(old, 0)
	l.Truncate(ecs.FromBits(1<<64-1), 0)
	wantEqual(t, "old", itemsOf(&l, old))
	wantEqual(t, "young", itemsOf(&l, young), 2)
	wantEqual(t, "owners", l.AppendOwners(nil), young)

	wantPanic(t, "zero Entity", func() { l.Append(ecs.Entity{}, 0) })
	wantPanic(t, "Insert(2) on the list of entity 3:2, of length 1", func() { l.Insert(young, 2, 0) })
	wantPanic(t, "Set(1)", func() { l.Set(young, 1, 0) })
	wantPanic(t, "Delete(0)", func() { l.Delete(old, 0) })
	wantPanic(t, "Truncate(-1)", func() { l.Truncate(young, -1) })
	wantPanic(t, "out of range", func() { l.At(young, 1) })
}
