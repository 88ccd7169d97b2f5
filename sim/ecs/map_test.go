package ecs_test

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// paddedKey has holes, which must not count.
type paddedKey struct {
	Low  int8
	_    int16
	High int64
}

type atlas struct{ Marks ecs.Map[paddedKey, int32] }

func TestGoldenMapKeepsItsOrderAcrossSnapshots(t *testing.T) {
	w, spare, r := new(atlas), new(atlas), sim.NewRand(2)
	var order []paddedKey
	model := map[paddedKey]int32{}
	for round := range 100 {
		for range 1 + round%5*100 {
			key, v := paddedKey{Low: int8(r.IntN(30)), High: r.Int64N(30) << 40}, int32(r.Uint64())
			want, had := model[key]
			if got, ok := w.Marks.Get(key); got != want || ok != had || w.Marks.Has(key) != had {
				t.Fatalf("round %d: %v has %d, %v; want %d, %v", round, key, got, ok, want, had)
			}
			if r.IntN(5) > 1 {
				w.Marks.Put(key, v)
				model[key] = v
				if !had {
					order = append(order, key)
				}
			} else if w.Marks.Delete(key) {
				delete(model, key)
				order[slices.Index(order, key)] = order[len(order)-1]
				order = order[:len(order)-1]
			}
		}
		if round == 50 {
			w.Marks.Clear()
			clear(model)
			order = nil
		}
		if round%5 > 0 {
			sim.Copy(spare, w)
		} else if err := sim.Decode(spare, sim.Encode(w)); err != nil {
			t.Fatal(err)
		}
		w, spare = spare, w
		var keys []paddedKey
		for key := range w.Marks.All() {
			keys = append(keys, key)
		}
		wantEqual(t, "keys", keys, order...)
	}
	if got := sim.Checksum(w); got != 0xcaa0e649b8f3325c {
		t.Errorf("checksum %#x", got)
	}
}

func TestMapLoops(t *testing.T) {
	var m ecs.Map[int32, struct{}]
	for key := range int32(3) {
		m.Put(key, struct{}{})
	}
	for key := range m.All() {
		m.Put(key+3, struct{}{})
	}
	var asked, left []int32
	m.DeleteFunc(func(key int32, _ struct{}) bool {
		asked = append(asked, key)
		return key%2 == 0
	})
	for key := range m.All() {
		left = append(left, key)
	}
	wantEqual(t, "asked", asked, 5, 4, 3, 2, 1, 0)
	wantEqual(t, "left", left, 3, 1, 5)
	for key := range m.All() {
		m.Delete(key)
		break
	}
	wantPanic(t, "use DeleteFunc", func() {
		for key := range m.All() {
			m.Delete(key)
		}
	})
}
