package arena

import (
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

func TestChaosAndJoiners(t *testing.T) {
	script := simtest.Script[World, Input]{
		Match: sim.Match{Seed: 1, Slots: 4, Settings: Settings(30)},
		Ticks: 120,
		Chaos: true,
		Test:  t,
		NeverRan: func(system string) {
			if system != "end round" { // which takes minutes
				t.Errorf("%q never ran", system)
			}
		},
	}
	if err := simtest.Sync(Game, script); err != nil {
		t.Error(err)
	}
}
