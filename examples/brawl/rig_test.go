package brawl

import (
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

const gorge, depot = 0, 1

// match steps a world by hand, and keeps its events.
type match struct {
	World
	tick   sim.Tick[Input]
	cursor ecs.Cursor
	events []Event
}

// newMatch has players in the first slots, and is at tick 1.
func newMatch(t testing.TB, s Settings, seed uint64, players int, profiles ...sim.Profile) *match {
	t.Helper()
	data, err := Game.Load(s.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	m := &match{tick: sim.Tick[Input]{Data: data, Players: make([]sim.Player[Input], Seats)}}
	Game.Init(&m.World, sim.Match{Seed: seed, Slots: Seats, Data: data, Profiles: profiles})
	for slot := range players {
		m.tick.Players[slot] = sim.Player[Input]{Present: true, Change: sim.Joined}
	}
	m.run(1)
	return m
}

// duel is a training match in which two players stand still.
func duel(t testing.TB, stage uint8) (m *match, a, b *Fighter) {
	m = newMatch(t, Settings{Stage: stage, Fighters: 2, Training: true}, 1, 2)
	m.run(10)
	return m, &m.Fighters[0], &m.Fighters[1]
}

// run holds inputs, by slot, for some ticks or until the game is over.
func (m *match) run(ticks int, inputs ...Input) {
	for ; ticks > 0 && !Game.Over(&m.World); ticks-- {
		m.tick.Number++
		for slot, in := range inputs {
			m.tick.Players[slot].Input = in
		}
		Game.Step(&m.World, &m.tick)
		for slot, p := range m.tick.Players {
			m.tick.Players[slot] = sim.Player[Input]{Present: p.Present}
		}
		m.tick.Profiles = nil
		for e := range m.Events.Read(&m.cursor) {
			m.events = append(m.events, e)
		}
	}
}

// until holds inputs until something is so, and returns how many ticks that took.
func (m *match) until(t testing.TB, done func() bool, inputs ...Input) (ticks int) {
	t.Helper()
	for ; !done(); ticks++ {
		if ticks == 10*second {
			t.Fatalf("still waiting on tick %d", m.tick.Number)
		}
		m.run(1, inputs...)
	}
	return ticks
}

// place gives a fighter a new life with its feet at a point, in centimetres.
func (m *match) place(f *Fighter, x, y int64) {
	sim.Despawn(&m.World, f.Body)
	m.appear(f, xy(x, y).Add(fixed.Vector2{Y: FighterHeight / 2}))
	m.run(2)
}

func (m *match) count(kind EventKind) (n int) {
	for _, e := range m.events {
		if e.Kind == kind {
			n++
		}
	}
	return n
}

func (m *match) all(kind Kind) (found []ecs.Entity) {
	for e, thing := range ecs.Query(&m.Things) {
		if thing.Kind == kind {
			found = append(found, e)
		}
	}
	return found
}

func (m *match) remove(kinds ...Kind) {
	for _, kind := range kinds {
		for _, e := range m.all(kind) {
			sim.Despawn(&m.World, e)
		}
	}
}

func feet(f *Fighter) float64 { return (f.Position.Y - FighterHeight/2).Float64() }

func between[T int | int16 | float64](t *testing.T, what string, got, lo, hi T) {
	t.Helper()
	t.Logf("%s: %.4g", what, float64(got))
	if got < lo || got > hi {
		t.Errorf("%s is %v; want %v to %v", what, got, lo, hi)
	}
}
