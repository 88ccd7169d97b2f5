package brawl

import (
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

func TestChaosAndJoiners(t *testing.T) {
	script := simtest.Script[World, Input]{
		Match: sim.Match{Seed: 1, Slots: 4, Settings: Settings{Bots: Hard}.Bytes()},
		Ticks: 300,
		Chaos: true,
		Test:  t,
	}
	if err := simtest.Sync(Game, script); err != nil {
		t.Error(err)
	}
}
