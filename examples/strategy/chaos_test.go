package main

import (
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

func TestChaosAndJoiners(t *testing.T) {
	newGame := func() sim.Game[World, Input] { return mustRules(t, unitsJSON).game() }
	script := simtest.Script[World, Input]{
		Match: sim.Match{Seed: 1, Slots: 2, Settings: []byte("10")},
		Ticks: 2 * tickRate,
		Play: func(_ *World, t *sim.Tick[Input]) {
			if t.Number <= 2 {
				t.Commands = commands(int(t.Number-1), raid(int(t.Number-1))...)
			}
		},
		Chaos:   true,
		NewGame: newGame,
		Test:    t,
	}
	if err := simtest.Sync(newGame(), script); err != nil {
		t.Error(err)
	}
}
