package ecs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/sim/ecs"
)

func entity(index, generation uint32) ecs.Entity {
	return ecs.FromBits(uint64(generation)<<32 | uint64(index+1))
}

func spawn(es *ecs.Entities, n int) []ecs.Entity {
	spawned := make([]ecs.Entity, n)
	for i := range spawned {
		spawned[i] = es.Spawn()
	}
	return spawned
}

func wantEqual[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func wantPanic(t *testing.T, part string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, part) {
			t.Fatalf("panic = %s, want one with %q", got, part)
		}
	}()
	f()
}

func TestFreedIndexesAreReusedLastFirst(t *testing.T) {
	var es ecs.Entities
	e := spawn(&es, 3)
	wantEqual(t, "first spawns", e, entity(0, 0), entity(1, 0), entity(2, 0))
	if !es.Despawn(e[0]) || !es.Despawn(e[2]) || es.Len() != 1 {
		t.Fatalf("despawning two of three left %d", es.Len())
	}
	wantEqual(t, "survivors", slices.Collect(es.All()), e[1])
	wantEqual(t, "later spawns", spawn(&es, 3), entity(2, 1), entity(0, 1), entity(3, 0))
}

func TestStaleAndUnknownHandlesChangeNothing(t *testing.T) {
	var es ecs.Entities
	e := spawn(&es, 2)
	es.Despawn(e[0])
	es.Spawn()
	es.Despawn(e[1])
	for _, bad := range []ecs.Entity{{}, e[0], e[1], entity(1, 1), entity(0, 2), entity(2, 0), ecs.FromBits(1 << 32), ecs.FromBits(1<<64 - 1)} {
		if es.IsAlive(bad) || es.Despawn(bad) {
			t.Errorf("%v passed for alive", bad)
		}
	}
	wantEqual(t, "next spawns", spawn(&es, 2), entity(1, 1), entity(2, 0))
}

func TestEntityParts(t *testing.T) {
	e := entity(17, 2)
	if e.Index() != 17 || e.Generation() != 2 || e.IsZero() || ecs.FromBits(e.Bits()) != e {
		t.Errorf("%#x has index %d and generation %d", e.Bits(), e.Index(), e.Generation())
	}
	wantEqual(t, "texts", []string{e.String(), ecs.Entity{}.String()}, "entity 17:2", "no entity")
}
