package ecs_test

import (
	"fmt"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

type Realm struct {
	Entities ecs.Entities
	Routes   ecs.Lists[Tile]
	Towns    ecs.Map[Tile, ecs.Text]
}

func ExampleLists() {
	w := new(Realm)
	scout := w.Entities.Spawn()
	w.Routes.Append(scout, Tile{4, 2})
	w.Routes.Append(scout, Tile{9, 9})
	w.Routes.Delete(scout, 0) // it has arrived
	fmt.Println(w.Routes.At(scout, 0))
	sim.Despawn(w, scout)
	fmt.Println(w.Routes.Len(scout))
	// Output:
	// {9 9}
	// 0
}

func ExampleMap() {
	w := new(Realm)
	w.Towns.Put(Tile{9, 9}, ecs.NewText("Highgate"))
	w.Towns.Put(Tile{4, 2}, ecs.NewText("Ford"))
	for tile, name := range w.Towns.All() {
		fmt.Println(tile, name)
	}
	// Output:
	// {9 9} Highgate
	// {4 2} Ford
}

func ExampleText() {
	name := ecs.NewText("Zoë")
	fmt.Println(name, name == ecs.NewText("Zoë"))
	// Output: Zoë true
}
