// Package arena is a dogfight among asteroids for up to eight ships. It uses
// only the engine's public API, and leaves drawing and the keyboard to others.
//
// A ship is a hull that carries a turret, around which a shield orbits. Bullets
// that meet a shield fly back and change sides. Destroying a ship scores
// [KillScore] and breaking an asteroid 1, and the first to [RoundScore] wins
// the round. Rounds follow each other for as long as the match lasts.
package arena

import (
	"encoding/binary"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Game is the declaration that clients, referees and replay tools take.
var Game = sim.Game[World, Input]{
	Name: "arena", Version: "1", TickRate: tickRate,
	Init: start,
	Step: schedule.Step,
}

const tickRate = 60

type (
	stage  = sim.Stage[World, Input]
	system = sim.System[World, Input]
	tick   = sim.Tick[Input]
	keys   = []ecs.ComponentKey
)

// Entities come and go only before "propagate", so that in every finished
// world each one has a global transform. Collisions therefore only do damage,
// and the next tick clears up.
var schedule = sim.MustSchedule(
	stage{Name: "settle", Systems: []system{
		{Name: "forget hits", Run: forgetHits, Writes: keys{"Hits"}},
		{Name: "seat players", Run: seatPlayers, Writes: spawning("Ships")},
		{Name: "wreck and launch", Run: wreckAndLaunch, Writes: spawning("Ships", "Rand")},
		{Name: "break asteroids", Run: breakAsteroids, Writes: spawning("Rand")},
		{Name: "expire", Run: expire, Writes: spawning()},
		{Name: "end round", Run: endRound, If: roundIsWon, Writes: keys{"Ships", "Round"}},
	}},
	stage{Name: "act", Systems: []system{
		{Name: "steer", Run: steer, Writes: keys{"Ships", "Motions", "Space.Locals"}},
		{Name: "aim", Run: aim, Reads: keys{"Ships"}, Writes: keys{"Space.Locals"}},
		{Name: "fire", Run: fire, Writes: spawning("Ships")},
	}},
	stage{Name: "move", Systems: []system{
		{Name: "bounce", Run: bounce, Reads: keys{"Fenced", "Space.Locals"}, Writes: keys{"Motions"}},
		{Name: "move", Run: move, Reads: keys{"Motions"}, Writes: keys{"Space.Locals"}},
		{Name: "propagate", Run: propagate, Writes: keys{"Space"}},
	}},
	stage{Name: "collide", Systems: []system{
		{Name: "collide", Run: collide, Reads: keys{"Space.Globals"},
			Writes: keys{"Ships", "Asteroids", "Lifetimes", "Bodies", "Motions", "Hits"}},
	}},
)

// spawning lists what a system writes if it spawns or despawns, and more.
func spawning(more ...ecs.ComponentKey) keys {
	return append(more, "Entities", "Space", "Bodies", "Motions", "Fenced", "Lifetimes", "Asteroids")
}

// MaxEntities is the most that [Settings] can ask for.
const MaxEntities = 100_000

// Settings returns the Match.Settings of a field that starts with this many
// moving entities. Clouds of harmless dust make up the number. They are there
// to load the engine, and the same inputs play the same game with or without.
func Settings(entities int) []byte {
	return binary.LittleEndian.AppendUint32(nil, uint32(min(max(entities, 0), MaxEntities)))
}

func start(w *World, m sim.Match) {
	w.Rand = sim.NewRand(m.Seed)
	w.Round = Round{Number: 1, LastWinner: Nobody}
	for range fewestAsteroids {
		w.spawnLargeAsteroid()
	}
	if len(m.Settings) == 4 {
		w.fillWithDust(int(min(binary.LittleEndian.Uint32(m.Settings), MaxEntities)), sim.NewRand(^m.Seed))
	}
	w.Space.Propagate()
}
