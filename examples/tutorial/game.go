package main

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

const (
	width, height = 30, 15
	speed         = fixed.One / 8 // cells per tick
)

type World struct {
	Runners  [2]Runner // by slot
	Entities ecs.Entities
	Coins    ecs.Column[fixed.Vector2]
	Rand     sim.Rand
}

type Runner struct {
	Position fixed.Vector2
	Score    int32
}

// Input is the direction in which a player runs.
type Input struct{ X, Y int8 }

var Game = sim.Game[World, Input]{
	Name: "coins", Version: "1", TickRate: 60,
	Init: func(w *World, m sim.Match) {
		w.Rand = sim.NewRand(m.Seed)
		w.Runners[1].Position = cell(width-1, height-1)
	},
	Step: step,
}

func cell(x, y int) fixed.Vector2 {
	return fixed.Vector2{X: fixed.FromInt(x), Y: fixed.FromInt(y)}
}

func step(w *World, t *sim.Tick[Input]) {
	for w.Coins.Len() < 5 {
		w.Coins.Put(w.Entities.Spawn(), cell(w.Rand.IntN(width), w.Rand.IntN(height)))
	}
	for slot := range min(len(t.Players), len(w.Runners)) {
		runner, in := &w.Runners[slot], t.Players[slot].Input
		p := runner.Position.Add(cell(int(in.X), int(in.Y)).Normalized().Scale(speed))
		runner.Position.X = p.X.Clamp(0, (width-1)*fixed.One)
		runner.Position.Y = p.Y.Clamp(0, (height-1)*fixed.One)

		for coin, place := range ecs.Query(&w.Coins) {
			if runner.Position.WithinDistance(place, fixed.One*3/4) {
				runner.Score++
				sim.Despawn(w, coin)
			}
		}
	}
}
