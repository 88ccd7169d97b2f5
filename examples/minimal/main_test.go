package main

import (
	"testing"

	"github.com/lockstep/lockstep/sim"
)

func TestOnlyLeavingForfeits(t *testing.T) {
	for slot := range 2 {
		var w World
		step := func(p sim.Player[Input]) {
			players := []sim.Player[Input]{{Present: true}, {Present: true}}
			players[slot] = p
			Game.Step(&w, &sim.Tick[Input]{Players: players})
		}
		step(sim.Player[Input]{Change: sim.Dropped})
		step(sim.Player[Input]{})
		step(sim.Player[Input]{Change: sim.Rejoined, Present: true, Input: Input{Pull: true}})
		if Game.Over(&w) || w.Pulls[slot] != 1 || w.Pulls[1-slot] != 0 {
			t.Errorf("slot %d was dropped, came back and pulled once: %+v", slot, w)
		}
		step(sim.Player[Input]{Change: sim.Left})
		if !Game.Over(&w) || w.Pulls[slot] > w.Pulls[1-slot] {
			t.Errorf("slot %d left, and has not lost: %+v", slot, w)
		}
	}
}
