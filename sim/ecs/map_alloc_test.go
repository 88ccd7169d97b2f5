//go:build !purego

// With that tag, hash/maphash reads a key by reflection.

package ecs_test

import (
	"testing"

	"github.com/lockstep/lockstep/sim/ecs"
)

func TestAMapOfSteadySizeAllocatesNothing(t *testing.T) {
	var m ecs.Map[paddedKey, int32]
	if n := testing.AllocsPerRun(3, func() {
		m.Clear()
		for i := range int64(100) {
			m.Put(paddedKey{High: i}, 1)
			m.Delete(paddedKey{High: i - 50})
		}
	}); n != 0 || m.Len() != 50 {
		t.Errorf("%v allocations for %d entries", n, m.Len())
	}
}
