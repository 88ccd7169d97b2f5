package state_test

import (
	"bytes"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/internal/world/unwrap"
	"github.com/lockstep/lockstep/sim/ecs"
)

type kept struct {
	Count    int64
	Entities ecs.Entities
	Values   ecs.Column[int64]
	Still    ecs.Column[[40]int64]
}

func TestSnapshotsThatShareArraysStayWhatTheyWere(t *testing.T) {
	plan, err := state.For[kept]()
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(4) {
		r, keeper, live := rand.New(rand.NewPCG(seed, 0)), plan.NewKeeper(), new(kept)
		var worlds [6]kept
		var want [len(worlds)][]byte
		var sums [len(worlds)]uint64
		for round := range 150 {
			switch n := live.Values.Len(); r.IntN(6) {
			case 0: // across the size from which arrays are shared, in both directions
				for range r.IntN(700) {
					e := live.Entities.Spawn()
					if live.Values.Put(e, r.Int64()); r.IntN(20) == 0 {
						live.Still.Put(e, [40]int64{r.Int64()})
					}
				}
			case 1:
				for range r.IntN(n/2 + 1) {
					live.Values.Remove(live.Values.OwnerAt(r.IntN(live.Values.Len())))
				}
			case 2:
				if n > 0 {
					live.Values.Put(live.Values.OwnerAt(r.IntN(n)), r.Int64())
				}
			case 3:
				plan.Copy(live, &worlds[r.IntN(len(worlds))])
			}
			live.Count++
			i, like := r.IntN(len(worlds)), &worlds[r.IntN(len(worlds))]
			if like == &worlds[i] {
				like = nil
			}
			keeper.Keep(&worlds[i], live, like)
			want[i] = plan.Encode(live)
			fresh, err := plan.Decode(want[i])
			if err != nil {
				t.Fatal(err)
			}
			sums[i] = plan.Checksum(fresh, fresh)
			for i := range worlds {
				w := &worlds[i]
				if want[i] != nil && (!bytes.Equal(plan.Encode(w), want[i]) || plan.Checksum(w, w) != sums[i]) {
					t.Fatalf("seed %d, round %d: snapshot %d has changed", seed, round, i)
				}
				for row := 0; row < w.Values.Len(); row += 97 {
					if at, ok := unwrap.Column(&w.Values).Row(unwrap.Column(&w.Values).Owners.Rows()[row]); !ok || at != row {
						t.Fatalf("seed %d, round %d: the index of snapshot %d has row %d as %d", seed, round, i, row, at)
					}
				}
			}
		}
	}
}

func TestOnlyArraysThatChangeTakeMemoryAndOnlyOnce(t *testing.T) {
	plan, _ := state.For[kept]()
	keeper, live := plan.NewKeeper(), new(kept)
	for range 5000 {
		live.Values.Put(live.Entities.Spawn(), 1)
	}
	var worlds [4]kept
	tick := 0
	keep := func() {
		if tick++; tick%16 < 8 {
			live.Values.Put(live.Values.OwnerAt(0), int64(tick))
		}
		keeper.Keep(&worlds[tick%4], live, &worlds[(tick-1)%4])
	}
	keep()
	keep()
	a, b := unwrap.Column(&worlds[1].Values), unwrap.Column(&worlds[2].Values)
	if &a.Owners.Rows()[0] != &b.Owners.Rows()[0] || &a.Values.Rows()[0] == &b.Values.Rows()[0] {
		t.Error("the owners are not shared, or the values are")
	}
	if n := testing.AllocsPerRun(2, func() {
		for range 32 {
			keep()
		}
	}); n != 0 {
		t.Errorf("%v allocations, as the values start and stop changing", n)
	}
}

// A game may hash one of a frame's worlds while it hashes or copies the other. This
// seldom fails without the race detector.
func TestSnapshotsThatShareArraysCanBeHashedAndCopiedAtOnce(t *testing.T) {
	plan, _ := state.For[kept]()
	keeper, live := plan.NewKeeper(), new(kept)
	for i := range int64(5000) {
		live.Values.Put(live.Entities.Spawn(), i)
	}
	var worlds [3]kept
	keeper.Keep(&worlds[0], live, nil)
	keeper.Keep(&worlds[1], live, &worlds[0])
	keeper.Keep(&worlds[2], live, &worlds[1])
	var copied kept
	var sums [len(worlds)]uint64
	var all sync.WaitGroup
	all.Go(func() { sums[0] = plan.Checksum(&worlds[0], &worlds[0]) })
	all.Go(func() { sums[1] = plan.Checksum(&worlds[1], &worlds[1]) })
	all.Go(func() { plan.Copy(&copied, &worlds[2]) })
	all.Wait()
	sums[2] = plan.Checksum(&copied, &copied)
	if want := plan.Checksum(live, live); sums != [...]uint64{want, want, want} {
		t.Errorf("the checksums are %x, want %x", sums, want)
	}
}
