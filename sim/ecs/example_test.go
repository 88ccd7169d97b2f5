package ecs_test

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Motion is a group of columns, such as a package could ship with its systems.
type Motion struct {
	Position ecs.Column[fixed.Vector2]
	Velocity ecs.Column[fixed.Vector2]
}

type World struct {
	Entities ecs.Entities
	Motion   Motion
	Lifetime ecs.Column[int32]
	Frozen   ecs.Column[struct{}]
}

func move(position, velocity *ecs.Column[fixed.Vector2], frozen *ecs.Column[struct{}]) {
	for _, r := range ecs.Join(position, velocity, ecs.Without(frozen)) {
		*r.First = r.First.Add(r.Second)
	}
}

func expire(w *World) {
	for e, left := range ecs.Query(&w.Lifetime) {
		if left > 1 {
			w.Lifetime.Put(e, left-1)
		} else {
			sim.Despawn(w, e)
		}
	}
}

func Example() {
	var w World
	bullet := w.Entities.Spawn()
	w.Motion.Position.Put(bullet, fixed.Vector2{})
	w.Motion.Velocity.Put(bullet, fixed.Vector2{X: 2 * fixed.One})
	w.Lifetime.Put(bullet, 2)

	for w.Entities.IsAlive(bullet) {
		move(&w.Motion.Position, &w.Motion.Velocity, &w.Frozen)
		p, _ := w.Motion.Position.Get(bullet)
		fmt.Println(p.X)
		expire(&w)
	}
	// Output:
	// 2
	// 4
}

func ExampleEntity() {
	var es ecs.Entities
	e := es.Spawn()
	received := ecs.FromBits(e.Bits())
	fmt.Println(received, received == e, ecs.Entity{})
	// Output: entity 0:0 true no entity
}

func ExampleEntities() {
	var es ecs.Entities
	first := es.Spawn()
	es.Despawn(first)
	fmt.Println(es.Spawn(), es.IsAlive(first), es.Len())
	// Output: entity 0:1 false 1
}

func ExampleColumn() {
	var es ecs.Entities
	var health ecs.Column[int32]
	e := es.Spawn()
	health.Put(e, 100)
	fmt.Println(health.Get(e))
	health.Remove(e)
	fmt.Println(health.Get(e))
	// Output:
	// 100 true
	// 0 false
}

func ExampleColumn_Each() {
	var es ecs.Entities
	var health ecs.Column[int32]
	health.Put(es.Spawn(), 40)
	for _, h := range health.Each() {
		*h += 5
	}
	fmt.Println(health.ValueAt(0))
	// Output: 45
}

func ExampleColumn_ChangedSince() {
	var es ecs.Entities
	var health ecs.Column[int32]
	health.Put(es.Spawn(), 40)
	seen := health.Version()
	health.Put(es.Spawn(), 70)
	for e, h := range health.ChangedSince(seen) {
		fmt.Println(e, h)
	}
	// Output: entity 1:0 70
}

func ExampleComponentKey() {
	type System = sim.System[World, bool]
	_, err := sim.NewSchedule(sim.Stage[World, bool]{Systems: []System{{
		Name:   "move",
		Run:    func(w *World, _ *sim.Tick[bool]) { move(&w.Motion.Position, &w.Motion.Velocity, &w.Frozen) },
		Reads:  []ecs.ComponentKey{"Motion.Speed", "Frozen"},
		Writes: []ecs.ComponentKey{"Motion.Position"},
	}}})
	fmt.Println(err)
	// Output: sim: system "move" uses "Motion.Speed", but ecs_test.Motion has no field "Speed"
}

func ExampleList() {
	var route ecs.List[int16]
	route.Append(20)
	route.Insert(0, 10)
	for i, stop := range route.All() {
		fmt.Println(i, stop)
	}
	// Output:
	// 0 10
	// 1 20
}

func ExampleEvents() {
	var w struct {
		Hits       ecs.Events[int32]
		ScoredHits ecs.Cursor
		Score      int32
	}
	for range 3 {
		w.Hits.Advance()
		w.Hits.Send(10)
		for damage := range w.Hits.Read(&w.ScoredHits) {
			w.Score += damage
		}
	}
	fmt.Println(w.Score, w.Hits.Len())
	// Output: 30 2
}

func ExampleCursor() {
	var hits ecs.Events[int32]
	hits.Send(1)
	fromNow := hits.End()
	hits.Send(2)
	for hit := range hits.Read(&fromNow) {
		fmt.Println(hit)
	}
	// Output: 2
}

func ExampleParent() {
	var es ecs.Entities
	var parents ecs.Column[ecs.Parent]
	hull, turret := es.Spawn(), es.Spawn()
	parents.Put(turret, ecs.Parent{Entity: hull})
	fmt.Println(parents.Get(turret))
	// Output: {entity 0:0} true
}

func ExampleDepthOrder() {
	var es ecs.Entities
	var parents ecs.Column[ecs.Parent]
	barrel, turret, hull := es.Spawn(), es.Spawn(), es.Spawn()
	parents.Put(barrel, ecs.Parent{Entity: turret})
	parents.Put(turret, ecs.Parent{Entity: hull})
	fmt.Println(ecs.DepthOrder([]ecs.Entity{barrel, turret, hull}, &parents))
	// Output: [entity 2:0 entity 1:0 entity 0:0]
}
