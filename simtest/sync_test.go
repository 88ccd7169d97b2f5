package simtest_test

import (
	"strings"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/simtest"
)

type World struct {
	Entities ecs.Entities
	Health   ecs.Column[int32]
	Shield   ecs.Column[int32]
	Target   int32
}

type Input struct{ Heal int8 }

type system = sim.System[World, Input]

func heal(w *World, t *sim.Tick[Input]) {
	for _, health := range w.Health.Each() {
		*health += int32(t.Players[0].Input.Heal)
	}
}

// planted returns a sound game with one more system, which runs from tick 20.
func planted(fault func(w *World)) sim.Game[World, Input] {
	schedule := sim.MustSchedule(sim.Stage[World, Input]{Name: "all", Systems: []system{
		{Name: "heal", Run: heal},
		{Name: "planted", Run: func(w *World, t *sim.Tick[Input]) {
			if t.Number >= 20 {
				fault(w)
			}
		}},
		{Name: "last", Run: heal},
	}})
	return sim.Game[World, Input]{
		Name: "test", Version: "1", TickRate: 60, Step: schedule.Step,
		Init: func(w *World, _ sim.Match) {
			for range 3 {
				e := w.Entities.Spawn()
				w.Health.Put(e, 10)
				w.Shield.Put(e, 5)
			}
		},
	}
}

var script = simtest.Script[World, Input]{Match: sim.Match{Seed: 1, Slots: 2}, Ticks: 100}

func TestSyncPassesASoundGame(t *testing.T) {
	calls, changed := 0, false
	err := simtest.Sync(planted(func(w *World) { calls, changed = calls+1, changed || w.Health.ValueAt(0) != 10 }), script)
	if err != nil || calls < 4*80 || !changed {
		t.Errorf("%v after %d steps; inputs changed the world: %v", err, calls, changed)
	}
}

func TestSyncCatchesPlantedFaults(t *testing.T) {
	targets := map[int32]bool{}
	for i := range int32(100) {
		targets[i] = true
	}
	var counter int32
	var kept, last *int32
	for name, c := range map[string]struct {
		fault func(w *World)
		want  []string
	}{
		"map range": {func(w *World) {
			for target := range targets {
				w.Target = w.Target*31 + target
			}
		}, []string{"Target: "}},
		"package-level counter": {func(w *World) { counter++; w.Target = counter }, []string{"tick 20:", "Target: 1 != 2"}},
		"kept pointer": {func(w *World) {
			if kept == nil {
				for _, kept = range w.Shield.Each() {
				}
			}
			*kept++
		}, []string{"tick 20:", "Shield[entity 2:0]: "}},
		"pointer kept until the next tick": {func(w *World) {
			if last != nil {
				*last++
			}
			for _, last = range w.Shield.Each() {
			}
		}, []string{"tick 20:", "kept pointer", "Shield[entity 2:0]: 5 != 6"}},
		"dead owner": {func(w *World) {
			e := w.Shield.OwnerAt(1)
			w.Entities.Despawn(e)
			w.Health.Remove(e)
		}, []string{"tick 20:", "Shield[entity 1:0], whose owner is dead"}},
	} {
		err := simtest.Sync(planted(c.fault), script)
		for _, want := range append(c.want, `system "planted"`) {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", name, err, want)
			}
		}
	}
}

// Each world keeps a pointer of its own here, so every run computes the same.
func TestSyncCatchesAWriteThatOnlySnapshotsMiss(t *testing.T) {
	kept := map[*World]*int32{}
	g := planted(nil)
	g.Step = func(w *World, t *sim.Tick[Input]) {
		for _, kept[w] = range w.Shield.Each() {
		}
		t.AfterSystem("keep")
		*kept[w]++
		t.AfterSystem("write")
	}
	want := "tick 1: system \"write\" ran with a write through a kept pointer, which snapshots miss:\n\tShield[entity 2:0]: 6 != 5"
	if err := simtest.Sync(g, script); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestSyncCatchesStateThatARollbackLeavesBehind(t *testing.T) {
	seen := map[*World]int64{}
	g := planted(nil)
	g.Step = func(w *World, t *sim.Tick[Input]) {
		if t.Number <= seen[w] {
			w.Target++
		}
		seen[w] = t.Number
	}
	if err := simtest.Sync(g, script); err == nil || !strings.Contains(err.Error(), "after a rollback:\n\tTarget: 0 != 1") {
		t.Errorf("got %v", err)
	}
}

func TestSyncChecksInitPanicsAndTheScript(t *testing.T) {
	sound := planted(func(*World) {})
	unstable, runs := sound, int32(0)
	unstable.Init = func(w *World, _ sim.Match) { runs++; w.Target = runs }
	foreign := script
	foreign.Play = func(_ *World, t *sim.Tick[Input]) { t.Commands = []sim.Command{{Slot: 2}} }
	for want, err := range map[string]error{
		`tick 0: system "Init"`:     simtest.Sync(unstable, script),
		"panicked on tick 20: oops": simtest.Sync(planted(func(*World) { panic("oops") }), script),
		"Script.Ticks is 0":         simtest.Sync(sound, simtest.Script[World, Input]{}),
		"Match.Slots is 0":          simtest.Sync(sound, simtest.Script[World, Input]{Ticks: 1}),
		"from slot 2 of 2":          simtest.Sync(sound, foreign),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
