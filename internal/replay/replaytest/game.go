// Package replaytest has a small game, and makes replays and desync reports of
// it for the tests of the packages that read them.
package replaytest

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// World is a row of moving pairs, each a root and its child.
type World struct {
	Entities ecs.Entities
	Space    transform.Space2
	Speeds   ecs.Column[fixed.Real] // of the roots
	Rand     sim.Rand
	Total    int64 // of all inputs
}

// Input adds to the total.
type Input struct{ Add int8 }

type (
	tick   = sim.Tick[Input]
	system = sim.System[World, Input]
)

// Game runs at 2 ticks a second, so a keyframe is due every 60 ticks. A command
// spawns a pair.
var Game = sim.Game[World, Input]{
	Name: "pairs", Version: "1", TickRate: 2,
	Init: func(w *World, m sim.Match) {
		w.Rand = sim.NewRand(m.Seed)
		for range 10 {
			w.SpawnPair()
		}
		w.Space.Propagate()
	},
	Step: sim.MustSchedule(sim.Stage[World, Input]{Name: "all", Systems: []system{
		{Name: "spawn", Run: func(w *World, t *tick) {
			for range t.Commands {
				w.SpawnPair()
			}
		}},
		{Name: "count", Run: func(w *World, t *tick) {
			for _, p := range t.Players {
				w.Total += int64(p.Input.Add)
			}
		}},
		{Name: "move", Run: func(w *World, _ *tick) {
			for _, row := range ecs.Join(&w.Space.Locals, &w.Speeds) {
				row.First.Translation.X += row.Second
			}
		}},
		{Name: "propagate", Run: func(w *World, _ *tick) { w.Space.Propagate() }},
	}}).Step,
}

// SpawnPair adds a root that starts at x = 0 and moves a quarter on each tick,
// and its child.
func (w *World) SpawnPair() {
	root, child := w.Entities.Spawn(), w.Entities.Spawn()
	w.Space.Locals.Put(root, transform.At(fixed.Vector2{Y: fixed.FromInt(w.Rand.IntN(100))}))
	w.Speeds.Put(root, fixed.One/4)
	w.Space.Locals.Put(child, transform.At(fixed.Vector2{X: 5 * fixed.One}))
	w.Space.Parents.Put(child, ecs.Parent{Entity: root})
}

// Nudge moves the third root, entity 4:0, by the smallest step.
func Nudge(w *World) {
	root := w.Speeds.OwnerAt(2)
	local, _ := w.Space.Locals.Get(root)
	local.Translation.X++
	w.Space.Locals.Put(root, local)
	w.Space.Propagate()
}

// Sabotaged returns Game with a change to the world at the end of one tick.
func Sabotaged(at int64, change func(*World)) sim.Game[World, Input] {
	g := Game
	g.Step = func(w *World, t *tick) {
		if Game.Step(w, t); t.Number == at {
			change(w)
		}
	}
	return g
}
