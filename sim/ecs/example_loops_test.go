package ecs_test

import (
	"fmt"

	"github.com/lockstep/lockstep/sim/ecs"
)

// army has three units. All have health and speed, the last two have armor, and
// the last one is poisoned.
type army struct {
	Entities                     ecs.Entities
	Health, Speed, Armor, Poison ecs.Column[int32]
}

func newArmy() *army {
	w := new(army)
	for i := range int32(3) {
		e := w.Entities.Spawn()
		w.Health.Put(e, 10*i)
		w.Speed.Put(e, 2)
		if i >= 1 {
			w.Armor.Put(e, 1)
		}
		if i == 2 {
			w.Poison.Put(e, 5)
		}
	}
	return w
}

func ExampleQuery() {
	w := newArmy()
	for e, health := range ecs.Query(&w.Health) {
		if health == 0 {
			w.Health.Remove(e) // the query still visits every row once
		}
		fmt.Println(e, health)
	}
	// Output:
	// entity 0:0 0
	// entity 1:0 10
	// entity 2:0 20
}

func ExampleFilter() {
	w := newArmy()
	for e := range ecs.Query(&w.Health, ecs.With(&w.Armor), ecs.Without(&w.Poison)) {
		fmt.Println(e)
	}
	// Output: entity 1:0
}

func ExamplePairs() {
	w := newArmy()
	for e, r := range ecs.Pairs(&w.Health, &w.Armor) {
		fmt.Println(e, r.First, r.Second)
	}
	// Output:
	// entity 1:0 10 1
	// entity 2:0 20 1
}

func ExampleTriples() {
	w := newArmy()
	for e, r := range ecs.Triples(&w.Poison, &w.Health, &w.Armor) {
		fmt.Println(e, r.First, r.Second, r.Third)
	}
	// Output: entity 2:0 5 20 1
}

func ExampleQuadruples() {
	w := newArmy()
	for e, r := range ecs.Quadruples(&w.Poison, &w.Health, &w.Armor, &w.Speed) {
		fmt.Println(e, r.First, r.Second, r.Third, r.Fourth)
	}
	// Output: entity 2:0 5 20 1 2
}

func ExampleJoin() {
	w := newArmy()
	for _, r := range ecs.Join(&w.Health, &w.Poison) {
		*r.First -= r.Second
	}
	fmt.Println(w.Health.ValueAt(2))
	// Output: 15
}

func ExampleJoin3() {
	w := newArmy()
	for _, r := range ecs.Join3(&w.Health, &w.Poison, &w.Armor) {
		*r.First -= r.Second - r.Third
	}
	fmt.Println(w.Health.ValueAt(2))
	// Output: 16
}

func ExampleJoin4() {
	w := newArmy()
	for _, r := range ecs.Join4(&w.Health, &w.Poison, &w.Armor, &w.Speed) {
		*r.First -= (r.Second - r.Third) * r.Fourth
	}
	fmt.Println(w.Health.ValueAt(2))
	// Output: 12
}

func ExamplePair() {
	w := newArmy()
	for _, r := range ecs.Pairs(&w.Poison, &w.Health) {
		fmt.Printf("%+v\n", r)
	}
	// Output: {First:5 Second:20}
}

func ExampleTriple() {
	w := newArmy()
	for _, r := range ecs.Triples(&w.Poison, &w.Health, &w.Armor) {
		fmt.Printf("%+v\n", r)
	}
	// Output: {First:5 Second:20 Third:1}
}

func ExampleQuadruple() {
	w := newArmy()
	for _, r := range ecs.Quadruples(&w.Poison, &w.Health, &w.Armor, &w.Speed) {
		fmt.Printf("%+v\n", r)
	}
	// Output: {First:5 Second:20 Third:1 Fourth:2}
}
