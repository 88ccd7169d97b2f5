package rollback_test

import (
	"fmt"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func hits(w *world) *ecs.Events[hit] { return &w.Hits }

func TestEffectsAreToldOnce(t *testing.T) {
	still, moving := input{}, input{Move: 1}
	for _, c := range []struct {
		name         string
		local        input   // predicted on tick 7
		remote       []input // confirmed one by one, from tick 1
		keepLocal    bool    // whether the server had the local input in time
		all, settled string
	}{
		{
			"re-simulated five times", input{Hits: 1}, []input{still, moving, still, moving, still, moving, moving}, true,
			"[{7 {0} predicted} {7 {0} confirmed}]", "[{7 {0} confirmed}]",
		},
		{
			"disappears", input{Hits: 1}, make([]input, 7), false,
			"[{7 {0} predicted} {7 {0} cancelled}]", "[]",
		},
		{
			"first appears in a re-simulation", still, append(make([]input, 6), input{Hits: 1}), true,
			"[{7 {1} predicted} {7 {1} confirmed}]", "[{7 {1} confirmed}]",
		},
		{
			"two equal ones share a tick", input{Hits: 2}, []input{still, moving, still, still, still, still, still}, true,
			"[{7 {0} predicted} {7 {0} predicted} {7 {0} confirmed} {7 {0} confirmed}]", "[{7 {0} confirmed} {7 {0} confirmed}]",
		},
	} {
		s := start(t, game, rollback.Config{Window: 8})
		all, settled := rollback.NewEffects(hits, rollback.All), rollback.NewEffects(hits, rollback.ConfirmedOnly)
		s.Watch(all)
		s.Watch(settled)
		s.SetInput(7, c.local)
		for i, remote := range c.remote {
			next := tickOf(int64(i+1), still, remote)
			if next.Number == 7 && c.keepLocal {
				next.Players[0].Input = c.local
			}
			if err := s.Confirm(next); err != nil {
				t.Fatal(err)
			}
			advance(t, s, 7)
		}
		if a, b := fmt.Sprint(all.Drain()), fmt.Sprint(settled.Drain()); a != c.all || b != c.settled {
			t.Errorf("%s: told %s and %s", c.name, a, b)
		}
		if again := all.Drain(); len(again) != 0 {
			t.Errorf("%s: told again: %v", c.name, again)
		}
	}
}

func TestLoadRepeatsNoEffectAndLeavesNoneOpen(t *testing.T) {
	s := start(t, game, rollback.Config{Window: 1})
	effects := rollback.NewEffects(hits, rollback.All)
	s.Watch(effects)
	confirm(t, s, input{}, input{Hits: 1})
	advance(t, s, 3)
	load := func(tick int64, w *world) {
		if err := s.Load(tick, sim.Encode(w), sim.Checksum(w)); err != nil {
			t.Fatal(err)
		}
	}
	load(1, s.World(1))
	confirm(t, s, input{Hits: 1})
	advance(t, s, 3)
	load(10, s.World(2))
	want := "[{2 {1} predicted} {2 {1} confirmed} {3 {1} predicted} {3 {1} cancelled}]"
	if got := fmt.Sprint(effects.Drain()); got != want {
		t.Errorf("told %s", got)
	}
}

func TestRewindTellsOfTheTicksAgain(t *testing.T) {
	for mode, want := range map[rollback.Mode]string{
		rollback.All:           "[{3 {0} cancelled} {3 {1} cancelled} {2 {1} predicted} {2 {1} confirmed} {3 {1} predicted}]",
		rollback.ConfirmedOnly: "[{2 {1} confirmed}]",
	} {
		s := start(t, game, rollback.Config{Window: 1})
		effects := rollback.NewEffects(hits, mode)
		s.Watch(effects)
		confirm(t, s, input{}, input{Hits: 1})
		s.SetInput(3, input{Hits: 1}) // belongs to the future that is given up
		advance(t, s, 3)
		effects.Drain()
		saved, sum := sim.Encode(s.World(1)), sim.Checksum(s.World(1))
		if err := s.Rewind(1, saved, sum+1); err == nil || s.Tick() != 3 || len(effects.Drain()) > 0 {
			t.Fatalf("a wrong checksum gave %v, and left tick %d", err, s.Tick())
		}
		if err := s.Rewind(1, saved, sum); err != nil {
			t.Fatal(err)
		}
		confirm(t, s, input{Hits: 1})
		advance(t, s, 3)
		if got := fmt.Sprint(effects.Drain()); got != want {
			t.Errorf("mode %d told %s", mode, got)
		}
	}
}

func TestEffectsOutliveARestartOfTheWorld(t *testing.T) {
	for name, restart := range map[string]func(*world){
		"assignment": func(w *world) { *w = world{} },
		"Copy": func(w *world) {
			var saved world
			saved.Hits.Send(hit{9})
			sim.Copy(w, &saved)
		},
	} {
		g := game
		g.Step = func(w *world, t *tick) {
			w.Hits.Advance()
			if t.Number%2 == 0 {
				w.Hits.Send(hit{8}) // goes with the old world
				restart(w)
			}
			w.Hits.Send(hit{uint8(t.Number)})
		}
		s := start(t, g, rollback.Config{})
		effects := rollback.NewEffects(hits, rollback.ConfirmedOnly)
		s.Watch(effects)
		confirm(t, s, make([]input, 4)...)
		advance(t, s, 4)
		if got := fmt.Sprint(effects.Drain()); got != "[{1 {1} confirmed} {2 {2} confirmed} {3 {3} confirmed} {4 {4} confirmed}]" {
			t.Errorf("%s: told %s", name, got)
		}
	}
}
