package ecs_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/sim/ecs"
)

func TestDepthOrder(t *testing.T) {
	e := spawn(new(ecs.Entities), 6)
	var parents ecs.Column[ecs.Parent]
	parents.Put(e[2], ecs.Parent{Entity: e[1]})
	parents.Put(e[1], ecs.Parent{Entity: e[0]})
	parents.Put(e[4], ecs.Parent{Entity: entity(3, 1)})
	parents.Put(e[5], ecs.Parent{})
	order := func(in ...ecs.Entity) []ecs.Entity { return ecs.DepthOrder(in, &parents) }
	wantEqual(t, "nothing", order())
	wantEqual(t, "reversed", order(e[5], e[2], e[3], e[1], e[0]), e[5], e[0], e[1], e[2], e[3])
	wantEqual(t, "already in order", order(e[0], e[1], e[3], e[2]), e[0], e[1], e[3], e[2])
	wantEqual(t, "repeats", order(e[1], e[0], e[1], e[0]), e[0], e[1])
	wantEqual(t, "an unlisted parent", order(e[2], e[0]), e[2], e[0])
	wantEqual(t, "a parent of another generation", order(e[4], e[3]), e[4], e[3])
}

func TestDepthOrderOfAShuffledChain(t *testing.T) {
	chain := spawn(new(ecs.Entities), 100_001)
	var parents ecs.Column[ecs.Parent]
	for i, e := range chain[1:] {
		parents.Put(e, ecs.Parent{Entity: chain[i]})
	}
	order := slices.Clone(chain)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	if !slices.Equal(ecs.DepthOrder(order, &parents), chain) {
		t.Fatal("the chain is out of order")
	}
}

func TestACycleNamesOneOfItsEntities(t *testing.T) {
	e := spawn(new(ecs.Entities), 3)
	var parents ecs.Column[ecs.Parent]
	parents.Put(e[0], ecs.Parent{Entity: e[1]}) // hangs off the cycle
	parents.Put(e[1], ecs.Parent{Entity: e[2]})
	parents.Put(e[2], ecs.Parent{Entity: e[1]})
	wantPanic(t, "cycle through entity 1:0", func() { ecs.DepthOrder(e, &parents) })
	parents.Put(e[2], ecs.Parent{Entity: e[2]})
	wantPanic(t, "cycle through entity 2:0", func() { ecs.DepthOrder(e, &parents) })
	wantEqual(t, "the input", e, entity(0, 0), entity(1, 0), entity(2, 0))
}
