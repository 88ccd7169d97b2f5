package brawl

import (
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

func TestSync(t *testing.T) {
	for stage := range Stages {
		settings := Settings{Stage: uint8(stage), Bots: Hard}
		script := simtest.Script[World, Input]{Match: sim.Match{Seed: 1, Slots: 2, Settings: settings.Bytes()}, Ticks: 600}
		if err := simtest.Sync(Game, script); err != nil {
			t.Error(err)
		}
	}
}
