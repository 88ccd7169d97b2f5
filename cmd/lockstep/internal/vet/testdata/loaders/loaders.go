// Package loaders has games with read-only data.
package loaders

import (
	"os"
	"slices"
	"time"

	"github.com/lockstep/lockstep/sim"
)

type World struct{ N int32 }

type (
	Tick = sim.Tick[bool]
	Game = sim.Game[World, bool]
)

type Level struct {
	Tiles  []uint8
	Spawns []Spawn
	Script func(w *World)
}

type Spawn struct{ X int32 }

func (l *Level) dig(i int)      { l.Tiles[i] = 0 }
func (l *Level) at(i int) uint8 { return l.Tiles[i] }

var loads int

// A loader may do all that a Step must not.
func load([]byte) (*Level, uint64, error) {
	loads++
	go os.Getenv("MAPS")
	return &Level{Script: script}, uint64(time.Now().Unix()), nil
}

// A function in the data is simulation code.
func script(w *World) {
	w.N = int32(os.Getpid()) // want "differs between machines"
}

var levels = sim.NewLoader(load)

var game = Game{Load: levels.Load, Step: step}

func step(w *World, t *Tick) {
	level := levels.From(t.Data)
	level.Script(w)
	w.N += int32(level.at(0))
	spawn, own := level.Spawns[0], slices.Clone(level.Tiles)
	spawn.X++
	own[0]++

	level.Tiles[0] = 1                // want "read-only data"
	levels.From(t.Data).Spawns[0].X++ // want "read-only data"
	level.dig(1)                      // want "read-only data"
	slices.Sort(level.Tiles)          // want "read-only data"
	level.Script = nil                // want "read-only data"
	levels.Load(nil)                  // want "use From"
}

func inFolder(dir string) Game {
	tiles := sim.NewLoader(func([]byte) ([]byte, uint64, error) {
		data, err := os.ReadFile(os.ExpandEnv(dir))
		return data, 1, err
	})
	return Game{Load: tiles.Load, Init: func(w *World, m sim.Match) {
		w.N = int32(tiles.From(m.Data)[0])
		clear(tiles.From(m.Data)) // want "read-only data"
	}}
}
