package state_test

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

type Named ecs.Cache[int]

type world struct {
	Space transform.Space2
	Teams [2]struct {
		Score int32
		paths ecs.Cache[int]
	}
	Named
	_ ecs.Cache[int]
}

func planOf(t *testing.T) *state.Plan[world] {
	t.Helper()
	plan, err := state.For[world]()
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestCachesAreNamedByTheirFields(t *testing.T) {
	want := []string{"Space.tracker", "Teams[0].paths", "Teams[1].paths", "Named"}
	if got := planOf(t).Caches(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNoCacheIsBlamedForAFaultThatComesAndGoes(t *testing.T) {
	// The first run, without caches, passes by chance. Then every nth run fails.
	for _, n := range []int{1, 3, 4} {
		runs := 0
		guilty := planOf(t).BlameCaches(func(func(*world)) bool {
			runs++
			return runs > 1 && runs%n == 0
		})
		if guilty != nil {
			t.Errorf("with one run in %d failing, blamed %q", n, guilty)
		}
	}
}
