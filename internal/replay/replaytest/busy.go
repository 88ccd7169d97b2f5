package replaytest

import (
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// BusyWorld has every kind of container, and all of them change.
type BusyWorld struct {
	Entities ecs.Entities
	Units    ecs.Column[Unit]
	UnitsTag ecs.Column[struct{}] // its name begins with that of another
	Bags     ecs.Lists[int16]
	Names    ecs.Map[ecs.Text, int32]
	Teams    [2]struct {
		Log   ecs.List[uint8]
		Score int32
	}
	Deaths ecs.Events[ecs.Entity]
	Flash  bool // is true only in the middle of a tick
	Rand   sim.Rand
}

// Unit has padding in memory.
type Unit struct {
	Health   int8
	Position fixed.Vector2
}

// Busy is a game whose entities come and go.
var Busy = sim.Game[BusyWorld, Input]{
	Name: "busy", Version: "1", TickRate: 60,
	Init: func(w *BusyWorld, m sim.Match) { w.Rand = sim.NewRand(m.Seed) },
	Step: func(w *BusyWorld, t *sim.Tick[Input]) {
		busySchedule.Step(w, t)
		w.Teams[1].Score += int32(w.Rand.IntN(3) - 1)
	},
}

var busySchedule = sim.MustSchedule(sim.Stage[BusyWorld, Input]{Name: "all", Systems: []sim.System[BusyWorld, Input]{
	{Name: "spawn", If: func(w *BusyWorld) bool { return w.Units.Len() < 6 }, Run: func(w *BusyWorld, _ *sim.Tick[Input]) {
		e := w.Entities.Spawn()
		w.Units.Put(e, Unit{Health: 3})
		w.UnitsTag.Put(e, struct{}{})
	}},
	{Name: "hit", Run: func(w *BusyWorld, t *sim.Tick[Input]) {
		row := w.Rand.IntN(w.Units.Len())
		e, u := w.Units.OwnerAt(row), w.Units.ValueAt(row)
		u.Health, u.Position.X, w.Flash = u.Health-1, u.Position.X+fixed.Half, true
		w.Units.Put(e, u)
		w.Bags.Append(e, int16(t.Number))
		w.Names.Put(ecs.NewText([]string{`a].b`, `"[`, "c"}[row%3]), int32(t.Number))
	}},
	{Name: "bury", Run: func(w *BusyWorld, t *sim.Tick[Input]) {
		w.Deaths.Advance()
		w.Flash = false
		for e, u := range ecs.Query(&w.Units) {
			if u.Health == 0 {
				sim.Despawn(w, e)
				w.Deaths.Send(e)
				team := &w.Teams[t.Number%2]
				team.Log.Truncate(team.Log.Len() % 3)
				team.Log.Append(uint8(t.Number))
			}
		}
	}},
}})

// BusyReplay records Busy up to a tick.
func BusyReplay(t testing.TB, last int64) []byte {
	return Play(t, Busy, match.Setup{Seed: 1, Slots: 1}, last, func(*BusyWorld, *sim.Tick[Input]) {})
}
