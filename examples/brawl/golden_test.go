package brawl

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/simtest"
)

// In each match a player presses keys at random, among three bots.
func TestGolden(t *testing.T) {
	var seen [Won + 1]bool
	for stage, name := range []string{gorge: "gorge", depot: "depot"} {
		game, cursor := Game, ecs.Cursor{}
		game.Step = func(w *World, t *sim.Tick[Input]) {
			step(w, t)
			for e := range w.Events.Read(&cursor) {
				seen[e.Kind] = true
			}
		}
		settings := Settings{Stage: uint8(stage), Lives: 2, Seconds: 20, Bots: Hard}
		start := sim.Match{Seed: 1, Slots: 1, Settings: settings.Bytes(), Profiles: []sim.Profile{{Claimed: "3:Zoë"}}}
		if err := simtest.Golden(game, simtest.Script[World, Input]{Match: start, Ticks: 30 * second}, "testdata/"+name+".replay"); err != nil {
			t.Error(err)
		}
	}
	if kind := slices.Index(seen[:], false); kind >= 0 {
		t.Errorf("the replays have no event of kind %d, and so do not guard it", kind)
	}
}
