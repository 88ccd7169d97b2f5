package main

import (
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

func TestSync(t *testing.T) {
	script := simtest.Script[World, Input]{Match: sim.Match{Seed: 1, Slots: 2}, Ticks: 600, Chaos: true, Test: t}
	if err := simtest.Sync(Game, script); err != nil {
		t.Fatal(err)
	}
}
