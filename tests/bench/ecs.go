package main

import (
	ark "github.com/mlange-42/ark/ecs"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func init() {
	Register(
		Case{Name: "ecs/join-aligned", Against: "Ark, query with Next", Target: 1.4, Scales: true,
			Subject: func(n int) Work { return ecsJoin(n, false) }, Baseline: arkJoin},
		Case{Name: "ecs/join-shuffled", Against: "Ark, query with Next", Target: 2, Scales: true,
			Subject: func(n int) Work { return ecsJoin(n, true) }, Baseline: arkJoin},
		Case{Name: "ecs/get", Against: "Ark", Target: 1, Scales: true, Subject: ecsGet, Baseline: arkGet},
		Case{Name: "ecs/spawn-despawn", Against: "Ark, two components", Target: 0.5, Scales: true, Subject: ecsRespawn, Baseline: arkRespawn},
		Case{Name: "ecs/spawn-despawn-bare", Against: "Ark, no components", Target: 0.5, Subject: ecsRespawnBare, Baseline: arkRespawnBare},
		Case{Name: "ecs/add-remove", Against: "Ark", Target: 0.5, Scales: true, Subject: ecsAddRemove, Baseline: arkAddRemove},
	)
}

// Both sides hold a position and a velocity for each entity of the scene. Ark
// tells components apart by type.
type (
	ecsPosition struct{ fixed.Vector2 }
	ecsVelocity struct{ fixed.Vector2 }
	ecsHealth   struct{ Points int64 }
)

type ecsWorld struct {
	Entities ecs.Entities
	Position ecs.Column[ecsPosition]
	Velocity ecs.Column[ecsVelocity]
	Health   ecs.Column[ecsHealth]
}

// ecsChurn is the number of entities, picked at random, that a structural case
// changes in one run.
const ecsChurn = 1000

// RealSink keeps the compiler from dropping the timed work.
var RealSink fixed.Real

// ecsShuffle applies the same permutation on every call.
func ecsShuffle[T any](s []T) []T {
	NewRand().Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] })
	return s
}

// newECSWorld returns a world and its entities in random order.
func newECSWorld(n int, shuffleVelocities bool) (*ecsWorld, []ecs.Entity) {
	w, scene := new(ecsWorld), Scene(n)
	for _, node := range scene {
		w.Position.Put(w.Entities.Spawn(), ecsPosition{node.Translation})
	}
	order := w.Position.AppendOwners(nil)
	if shuffleVelocities {
		ecsShuffle(order)
	}
	for _, e := range order {
		w.Velocity.Put(e, ecsVelocity{scene[e.Index()].Velocity})
	}
	return w, ecsShuffle(w.Position.AppendOwners(nil))
}

func newArkWorld(n int) (*ark.World, []ark.Entity) {
	w := ark.NewWorld()
	moving := ark.NewMap2[ecsPosition, ecsVelocity](w)
	var entities []ark.Entity
	for _, node := range Scene(n) {
		entities = append(entities, moving.NewEntity(&ecsPosition{node.Translation}, &ecsVelocity{node.Velocity}))
	}
	return w, ecsShuffle(entities)
}

func ecsJoin(n int, shuffled bool) Work {
	w, _ := newECSWorld(n, shuffled)
	return Work{Items: n, Run: w.move}
}

func (w *ecsWorld) move() {
	for _, r := range ecs.Join(&w.Position, &w.Velocity) {
		r.First.Vector2 = r.First.Add(r.Second.Vector2)
	}
}

func arkJoin(n int) Work {
	w, _ := newArkWorld(n)
	filter := ark.NewFilter2[ecsPosition, ecsVelocity](w).Register()
	return Work{Items: n, Run: func() {
		query := filter.Query()
		for query.Next() {
			p, v := query.Get()
			p.Vector2 = p.Add(v.Vector2)
		}
	}}
}

func ecsGet(n int) Work {
	w, entities := newECSWorld(n, false)
	return Work{Items: n, Run: func() {
		var sum fixed.Real
		for _, e := range entities {
			p, _ := w.Position.Get(e)
			sum += p.X + p.Y
		}
		RealSink = sum
	}}
}

func arkGet(n int) Work {
	w, entities := newArkWorld(n)
	positions := ark.NewMap[ecsPosition](w)
	return Work{Items: n, Run: func() {
		var sum fixed.Real
		for _, e := range entities {
			p := positions.Get(e)
			sum += p.X + p.Y
		}
		RealSink = sum
	}}
}

// ecsRespawn despawns entities with their components, and spawns as many with
// a position and a velocity. Each run takes the next part of the random order.
func ecsRespawn(n int) Work {
	w, entities := newECSWorld(n, false)
	next := ecsBatches(entities)
	return Work{Items: ecsChurn, Run: func() {
		batch := next()
		for _, e := range batch {
			sim.Despawn(w, e)
		}
		for i := range batch {
			e := w.Entities.Spawn()
			w.Position.Put(e, ecsPosition{})
			w.Velocity.Put(e, ecsVelocity{})
			batch[i] = e
		}
	}}
}

func arkRespawn(n int) Work {
	w, entities := newArkWorld(n)
	moving, next := ark.NewMap2[ecsPosition, ecsVelocity](w), ecsBatches(entities)
	return Work{Items: ecsChurn, Run: func() {
		batch := next()
		for _, e := range batch {
			w.RemoveEntity(e)
		}
		for i := range batch {
			batch[i] = moving.NewEntity(&ecsPosition{}, &ecsVelocity{})
		}
	}}
}

// ecsRespawnBare is ecsRespawn for entities without components.
func ecsRespawnBare(n int) Work {
	var es ecs.Entities
	entities := make([]ecs.Entity, n)
	for i := range entities {
		entities[i] = es.Spawn()
	}
	next := ecsBatches(ecsShuffle(entities))
	return Work{Items: ecsChurn, Run: func() {
		batch := next()
		for _, e := range batch {
			es.Despawn(e)
		}
		for i := range batch {
			batch[i] = es.Spawn()
		}
	}}
}

func arkRespawnBare(n int) Work {
	w, entities := ark.NewWorld(), make([]ark.Entity, n)
	for i := range entities {
		entities[i] = w.NewEntity()
	}
	next := ecsBatches(ecsShuffle(entities))
	return Work{Items: ecsChurn, Run: func() {
		batch := next()
		for _, e := range batch {
			w.RemoveEntity(e)
		}
		for i := range batch {
			batch[i] = w.NewEntity()
		}
	}}
}

func ecsAddRemove(n int) Work {
	w, entities := newECSWorld(n, false)
	next := ecsBatches(entities)
	return Work{Items: ecsChurn, Run: func() {
		batch := next()
		for _, e := range batch {
			w.Health.Put(e, ecsHealth{100})
		}
		for _, e := range batch {
			w.Health.Remove(e)
		}
	}}
}

func arkAddRemove(n int) Work {
	w, entities := newArkWorld(n)
	health, next := ark.NewMap[ecsHealth](w), ecsBatches(entities)
	return Work{Items: ecsChurn, Run: func() {
		batch := next()
		for _, e := range batch {
			health.Add(e, &ecsHealth{100})
		}
		for _, e := range batch {
			health.Remove(e)
		}
	}}
}

// ecsBatches returns a function that goes round entities, ecsChurn at a time.
func ecsBatches[T any](entities []T) func() []T {
	start := 0
	return func() []T {
		start = (start + ecsChurn) % (len(entities) / ecsChurn * ecsChurn)
		return entities[start:][:ecsChurn]
	}
}
