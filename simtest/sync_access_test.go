package simtest_test

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/simtest"
)

type keys = []ecs.ComponentKey

type herd struct {
	Entities ecs.Entities
	Body     struct {
		Health, Shield ecs.Column[int32]
		Bonus          ecs.Cache[int32]
	}
	Speed       ecs.Column[int32]
	Tally       [2]int32
	wind, spare int32
}

type (
	herdSystem = sim.System[herd, Input]
	herdTick   = sim.Tick[Input]
)

// herdGame runs a sound parallel system beside one that declares to write Speed,
// and that does more from tick 20.
func herdGame(reads keys, more func(w *herd)) sim.Game[herd, Input] {
	schedule := sim.MustSchedule(sim.Stage[herd, Input]{Systems: []herdSystem{
		{Name: "prepare", Run: func(w *herd, t *herdTick) { *w.Body.Bonus.Get(nil) = int32(t.Number) }},
		{Name: "heal", Parallel: true, Writes: keys{"Body.Health"}, Run: func(w *herd, _ *herdTick) {
			for _, health := range w.Body.Health.Each() {
				*health += *w.Body.Bonus.Get(nil)
			}
		}},
		{Name: "hurry", Parallel: true, Reads: reads, Writes: keys{"Speed"}, Run: func(w *herd, t *herdTick) {
			for _, speed := range w.Speed.Each() {
				*speed++
			}
			if t.Number >= 20 {
				more(w)
			}
		}},
	}})
	return sim.Game[herd, Input]{Name: "herd", Version: "1", TickRate: 60, Step: schedule.Step, Init: func(w *herd, _ sim.Match) {
		e := w.Entities.Spawn()
		w.Body.Health.Put(e, 10)
		w.Body.Shield.Put(e, 5)
		w.Speed.Put(e, 1)
		w.wind, w.spare = 3, 3
	}}
}

var herdScript = simtest.Script[herd, Input]{Match: sim.Match{Slots: 1}, Ticks: 40}

func setSpeed(w *herd, speed int32) { w.Speed.Put(w.Speed.OwnerAt(0), speed) }

func TestSyncChecksWhatParallelSystemsDeclare(t *testing.T) {
	const hurry = `tick 20: system "hurry" is parallel, and `
	const wrote = hurry + "changed what is not in its Writes:\n\t"
	shield := func(w *herd) { w.Body.Shield.Put(w.Speed.OwnerAt(0), 6) }
	for _, c := range []struct {
		reads keys
		more  func(w *herd)
		want  string
	}{
		{nil, shield, wrote + "Body.Shield[entity 0:0]: 5 != 6"},
		{keys{"Body.Shield"}, shield, wrote + "Body.Shield[entity 0:0]: 5 != 6"},
		{nil, func(w *herd) { w.wind++ }, wrote + "wind: 3 != 4"},
		{nil, func(w *herd) { w.Tally[1]++ }, wrote + "Tally[1]: 0 != 1"},
		{nil, func(w *herd) { w.Entities.Spawn() }, wrote + "Entities"},
		{nil, func(w *herd) {
			for range w.Body.Shield.Each() { // it stamps the rows
			}
		}, wrote + "Body.Shield"},
		{nil, func(w *herd) { setSpeed(w, w.wind) }, hurry + `uses "wind", which is not in its Reads or Writes`},
		{nil, func(w *herd) { setSpeed(w, max(w.wind, w.spare)) }, hurry + `uses "wind" "spare", which`},
		{keys{"Body.Shield"}, func(w *herd) { setSpeed(w, w.Body.Health.ValueAt(0)) }, hurry + `uses "Body.Health", which`},
	} {
		wantText(t, simtest.Sync(herdGame(c.reads, c.more), herdScript), c.want)
	}
	sound := herdGame(keys{"wind", "Body.Shield"}, func(w *herd) { setSpeed(w, w.wind+w.Body.Shield.ValueAt(0)) })
	if err := simtest.Sync(sound, herdScript); err != nil {
		t.Error(err)
	}
}

func TestParallelSystemsMayShareAnArrayButNoElement(t *testing.T) {
	game := func(second int) sim.Game[herd, Input] {
		count := func(name string, i int) herdSystem {
			return herdSystem{Name: name, Parallel: true, Reads: keys{"Speed"}, Run: func(w *herd, _ *herdTick) { w.Tally[i]++ }}
		}
		g := herdGame(nil, nil)
		g.Step = sim.MustSchedule(sim.Stage[herd, Input]{Systems: []herdSystem{count("a", 0), count("b", second)}}).Step
		return g
	}
	if err := simtest.Sync(game(1), herdScript); err != nil {
		t.Error(err)
	}
	wantText(t, simtest.Sync(game(0), herdScript), "tick 1: system \"b\" is parallel, and changed what is not in its Writes:\n\tTally[0]: 1 != 2")
}

func TestSyncSeesAScheduleThatIsGivenAPartOrACopy(t *testing.T) {
	type farm struct{ Herd herd }
	inner := herdGame(nil, func(w *herd) { w.wind++ })
	part := sim.Game[farm, Input]{Name: "farm", Version: "1", TickRate: 60, Step: func(w *farm, t *herdTick) { inner.Step(&w.Herd, t) }}
	wantText(t, simtest.Sync(part, simtest.Script[farm, Input]{Match: herdScript.Match, Ticks: 20}), "not in its Writes:\n\tHerd.wind: 0 != 1")
	copied := inner
	copied.Step = func(w *herd, t *herdTick) { inner.Step(w, new(*t)) }
	wantText(t, simtest.Sync(copied, herdScript), "not in its Writes:\n\twind: 3 != 4")
}

func TestSyncNamesTheSystemsThatNeverRan(t *testing.T) {
	count := func(w *herd, t *herdTick) { w.Tally[0], w.Tally[1] = w.Tally[0]+1, w.Tally[1]+int32(len(t.Commands)) }
	g := herdGame(nil, nil)
	g.Step = sim.MustSchedule(sim.Stage[herd, Input]{Systems: []herdSystem{
		{Name: "always", Run: count},
		{Name: "late", Run: count, If: func(w *herd) bool { return w.Tally[0] > 1000 }},
		{Name: "once", Run: count, If: func(w *herd) bool { return w.Tally[0] == 7 }},
		{Name: "on command", Run: count, If: func(w *herd) bool { return w.Tally[1] > 0 }},
	}}).Step
	for chaos, want := range map[bool][]string{false: {"late", "on command"}, true: {"late"}} {
		var got []string
		s := herdScript
		s.Chaos, s.NeverRan = chaos, func(system string) { got = append(got, system) }
		if err := simtest.Sync(g, s); err != nil || !slices.Equal(got, want) {
			t.Errorf("chaos %v: got %q, %v", chaos, got, err)
		}
	}
}
