package main

import (
	"runtime"
	"slices"
	"time"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

const rollbackDepth = 8

func init() {
	const floats = "8 float64 passes, each with a copy"
	Register(
		Case{Name: "rollback/8-ticks", Against: floats, Target: 1.25, Scales: true, Subject: rollBack, Baseline: floatRollBack},
		Case{Name: "rollback/8-ticks-seldom", Against: floats, Scales: true, Subject: rollBackSeldom, Baseline: floatRollBack},
		Case{Name: "rollback/none", Scales: true, Subject: predictWell},
	)
	RegisterFigures(
		Figure{Name: "rollback/largest-scene-in-a-frame", Unit: "entities", Measure: largestScene},
		Figure{Name: "rollback/memory-per-kept-tick", Unit: "bytes per entity", Measure: keptTick(0)},
		Figure{Name: "rollback/memory-per-kept-tick-with-spawns", Unit: "bytes per entity", Measure: keptTick(1)},
	)
}

// player drives a real session of the moving scene, as a client does.
type player struct {
	*rollback.Session[movingWorld, bool]
	tick sim.Tick[bool]
}

// newPlayer replaces so many leaves of the scene on every tick.
func newPlayer(n, spawns int) *player {
	session, err := rollback.New(sim.Game[movingWorld, bool]{
		Name: "scene", Version: "1", TickRate: 60,
		Init: func(w *movingWorld, _ sim.Match) { w.fill(n) },
		Step: func(w *movingWorld, _ *sim.Tick[bool]) {
			for range spawns {
				w.replaceLast()
			}
			w.move(n)
		},
	}, sim.Match{Slots: 1}, rollback.Config{Slot: -1, Window: rollbackDepth})
	if err != nil {
		panic(err)
	}
	p := &player{session, sim.Tick[bool]{Players: []sim.Player[bool]{{Present: true}}}}
	p.advance(false)
	return p
}

func (w *movingWorld) replaceLast() {
	old := w.Velocity.OwnerAt(w.Velocity.Len() - 1)
	local, _ := w.Space.Locals.Get(old)
	parent, _ := w.Space.Parents.Get(old)
	velocity, _ := w.Velocity.Get(old)
	sim.Despawn(w, old)
	e := w.Entities.Spawn()
	w.Space.Locals.Put(e, local)
	w.Space.Parents.Put(e, parent)
	w.Velocity.Put(e, velocity)
}

// draw takes from the session what a frame does.
var draw = func(p *player) { p.Worlds() }

// advance confirms a tick, and returns the number of ticks that were then simulated.
func (p *player) advance(surprise bool) int {
	p.tick.Number++
	p.tick.Players[0].Input = p.tick.Players[0].Input != surprise
	if err := p.Confirm(&p.tick); err != nil {
		panic(err)
	}
	progress, err := p.Advance(p.tick.Number + rollbackDepth - 1)
	if err != nil {
		panic(err)
	}
	draw(p)
	return progress.Depth + progress.Stepped
}

func (p *player) frame(surprise bool) {
	if ticks := p.advance(surprise); surprise && ticks != rollbackDepth || !surprise && ticks != 1 {
		panic("the session simulated the wrong number of ticks")
	}
	p.Agree(p.tick.Number)
}

// rollBack has every prediction wrong, as analog sticks do. A run is a restore,
// 8 steps with their snapshots, and one checksum.
func rollBack(n int) Work {
	p := newPlayer(n, 0)
	for range 2 * rollbackDepth {
		p.frame(true)
	}
	return Work{Items: n, Run: func() { p.frame(true) }}
}

// rollBackSeldom has a right prediction before each wrong one.
func rollBackSeldom(n int) Work {
	p := newPlayer(n, 0)
	return Work{Items: n, Before: func() { p.frame(false) }, Run: func() { p.frame(true) }}
}

// predictWell runs a step, a snapshot and a checksum.
func predictWell(n int) Work {
	p := newPlayer(n, 0)
	return Work{Items: n, Run: func() { p.frame(false) }}
}

func floatRollBack(n int) Work {
	s, r := NewFloatScene(n), NewRand()
	var snapshots [rollbackDepth]FloatScene
	return Work{Items: n, Before: func() { s.Turn(r) }, Run: func() {
		for i := range snapshots {
			s.Move()
			s.Propagate()
			into := &snapshots[i]
			into.Parents, into.Locals = append(into.Parents[:0], s.Parents...), append(into.Locals[:0], s.Locals...)
			into.Velocities, into.Globals = append(into.Velocities[:0], s.Velocities...), append(into.Globals[:0], s.Globals...)
		}
	}}
}

// largestScene bisects, to 1,000 entities, for the scene whose rollback takes a
// frame at 60 Hz in the median, on one thread.
func largestScene(Timer) float64 {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	fits, tooLarge := 0, 256_000
	for tooLarge-fits > 1000 {
		n := (fits + tooLarge) / 2
		run, times := rollBack(n).Run, make([]time.Duration, 15)
		for i := range times {
			start := time.Now()
			run()
			times[i] = time.Since(start)
		}
		if slices.Sort(times); times[len(times)/2] <= time.Second/60 {
			fits = n
		} else {
			tooLarge = n
		}
	}
	return float64(fits)
}

// keptTick measures what a tick that waits for the others' checksums adds to the heap.
func keptTick(spawns int) func(Timer) float64 {
	return func(Timer) float64 {
		const ticks = 16
		p := newPlayer(Entities, spawns)
		defer runtime.KeepAlive(p)
		p.advance(false)
		before := heap()
		for range ticks {
			p.advance(false)
		}
		return (heap() - before) / ticks / Entities
	}
}
