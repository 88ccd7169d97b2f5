package main

import (
	"testing"

	"github.com/lockstep/lockstep/sim"
)

// The checksum covers the crowd, the towers, the tasks and every choice of a target.
func TestGoldenWar(t *testing.T) {
	b := newWar(t, 20)
	b.run(20 * tickRate)
	if b.w.losses() == 0 || b.w.Towers.Len() == 0 {
		t.Errorf("%d losses and %d towers pin little", b.w.losses(), b.w.Towers.Len())
	}
	if got := sim.Checksum(&b.w); got != 0x98c43da5a4a102a5 {
		t.Errorf("checksum %#x", got)
	}
}
