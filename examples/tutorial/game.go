package main

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

const (
	width, height = 30, 15 // in metres, each a cell of the screen
	tickRate      = 60
	coins         = 5
	thrust        = 240 * fixed.One // newtons
)

type World struct {
	Runners  [2]Runner            // by slot
	Coins    ecs.Column[struct{}] // marks the bodies that are coins
	Entities ecs.Entities
	Scene    physics.Scene
	Rand     sim.Rand
}

type Runner struct {
	Body     ecs.Entity
	Position fixed.Vector2 // of its body, after the last step
	Score    int32
}

// Input is the direction in which a player runs.
type Input struct{ X, Y int8 }

var Game = sim.Game[World, Input]{
	Name: "coins", Version: "2", TickRate: tickRate,
	Init: start,
	Step: step,
}

func start(w *World, m sim.Match) {
	w.Rand = sim.NewRand(m.Seed)
	walls := physics.Loop(cell(-1, -1), cell(width, -1), cell(width, height), cell(-1, height))
	w.spawn(physics.Body{Kind: physics.Static}, walls...)
	for slot, x := range []int{3, width - 4} {
		runner := physics.Body{Position: cell(x, height/2), Mass: 4 * fixed.One, Damping: 5 * fixed.One}
		w.Runners[slot] = Runner{Body: w.spawn(runner, physics.Circle(fixed.One)), Position: runner.Position}
	}
}

func step(w *World, t *sim.Tick[Input]) {
	for w.Coins.Len() < coins {
		place := cell(width/2-3+w.Rand.IntN(6), 1+w.Rand.IntN(height-2))
		disc := physics.Circle(fixed.One)
		disc.Restitution = fixed.Ratio(9, 10)
		w.Coins.Put(w.spawn(physics.Body{Position: place, Mass: fixed.One, Damping: fixed.One}, disc), struct{}{})
	}
	for slot, runner := range w.Runners {
		direction := w.botDirection(slot, t.Number)
		if slot < len(t.Players) && t.Players[slot].Present {
			in := t.Players[slot].Input
			direction = cell(int(in.X), int(in.Y))
		}
		w.Scene.ApplyForce(runner.Body, direction.Normalized().Scale(thrust), runner.Position)
	}

	w.Scene.Step(nil, tickRate)

	for slot, runner := range w.Runners {
		w.Runners[slot].Position = w.Scene.Center(runner.Body)
	}
	for coin := range ecs.Query(&w.Coins) {
		if x := w.Scene.Center(coin).X; x > (width-2)*fixed.One {
			w.Runners[0].Score++
			sim.Despawn(w, coin)
		} else if x < fixed.One {
			w.Runners[1].Score++
			sim.Despawn(w, coin)
		}
	}
}

// botDirection leads a runner behind a coin and then through it. Every 3 s it tries another.
func (w *World) botDirection(slot int, tick int64) fixed.Vector2 {
	coin := w.Coins.OwnerAt(int(tick / (3 * tickRate) % coins))
	forward := cell(1-2*slot, 0)
	toCoin := w.Scene.Center(coin).Sub(w.Runners[slot].Position)
	if toCoin.Dot(forward) > toCoin.Y.Abs() {
		return toCoin
	}
	return forward.Neg()
}

func (w *World) spawn(body physics.Body, shapes ...physics.Shape) ecs.Entity {
	e := w.Entities.Spawn()
	if err := w.Scene.Add(e, body, shapes...); err != nil {
		panic(err)
	}
	return e
}

func cell(x, y int) fixed.Vector2 {
	return fixed.Vector2{X: fixed.FromInt(x), Y: fixed.FromInt(y)}
}
