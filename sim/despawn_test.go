package sim_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// forest spawns one entity for each index of a parent, with -1 for none.
func forest(parents ...int) (*busyWorld, []ecs.Entity) {
	w := new(busyWorld)
	var all []ecs.Entity
	for range parents {
		all = append(all, w.Entities.Spawn())
	}
	for i, e := range all {
		w.Position.Put(e, fixed.Vector2{})
		w.Tags.Put(e, struct{}{})
		if parents[i] >= 0 {
			w.Parents.Put(e, ecs.Parent{Entity: all[parents[i]]})
		}
	}
	return w, all
}

func TestDespawnClearsEveryColumnOnce(t *testing.T) {
	w, e := forest(-1, 0, 1)
	if !sim.Despawn(w, e[1]) || w.Entities.IsAlive(e[1]) || w.Position.Has(e[1]) || w.Tags.Has(e[1]) || w.Parents.Has(e[1]) {
		t.Error("the entity left something behind")
	}
	if !w.Position.Has(e[2]) {
		t.Error("its child went with it")
	}
	before := sim.Checksum(w)
	for _, stale := range []ecs.Entity{e[1], {}, ecs.FromBits(1<<64 - 1)} {
		if sim.Despawn(w, stale) || sim.DespawnTree(w, stale) != 0 || sim.Checksum(w) != before {
			t.Errorf("despawning %v did something", stale)
		}
	}
}

func TestDespawnTreeGoesBreadthFirst(t *testing.T) {
	w, e := forest(3, -1, 1, 1, 2, -1, 5)
	if n := sim.DespawnTree(w, e[1]); n != 5 || w.Position.Len() != 2 || w.Parents.Len() != 1 {
		t.Fatalf("despawned %d, and left %d", n, w.Position.Len())
	}
	var reused []uint32 // last freed first
	for range 5 {
		reused = append(reused, w.Entities.Spawn().Index())
	}
	if want := []uint32{0, 4, 3, 2, 1}; !slices.Equal(reused, want) {
		t.Errorf("indexes came back as %v, want %v", reused, want)
	}
}

func TestDespawnTreeSparesTheChildrenOfAnEarlierGeneration(t *testing.T) {
	w, e := forest(-1, 0)
	sim.Despawn(w, e[0])
	if n := sim.DespawnTree(w, w.Entities.Spawn()); n != 1 || !w.Entities.IsAlive(e[1]) {
		t.Errorf("despawned %d", n)
	}
}

func TestDespawnTreeEndsOnALongCycle(t *testing.T) {
	parents := make([]int, 100_000)
	for i := range parents {
		parents[i] = (i + 1) % len(parents)
	}
	w, e := forest(parents...)
	if n := sim.DespawnTree(w, e[7]); n != len(parents) || w.Entities.Len() != 0 {
		t.Errorf("despawned %d", n)
	}
}

func TestDespawnNeedsOneAllocator(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "has 2 fields of type ecs.Entities") {
			t.Errorf("panic %q", got)
		}
	}()
	sim.Despawn(new(struct{ A, B ecs.Entities }), ecs.Entity{})
}
