package simtest

import (
	"fmt"
	"strings"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
)

// cacheEmptier returns a function that empties caches at random. It has a
// generator of its own, so that adding a cache does not change a script's inputs.
func cacheEmptier[W any, I comparable](seed uint64) func(match.World) {
	plan, _ := state.For[W]() // the game was validated
	r := sim.NewRand(^seed)
	return func(w match.World) { plan.EmptySomeCaches(bind.Typed[W, I](w), r.Uint64) }
}

// blameCaches adds to the failure of these ticks the caches that caused it, if any did.
func blameCaches[W any, I comparable](g sim.Game[W, I], m sim.Match, ticks []played, failure error) error {
	plan, _ := state.For[W]() // the game was validated
	guilty := plan.BlameCaches(func(beforeStep func(*W)) bool {
		hooked := g
		hooked.Step = func(w *W, t *sim.Tick[I]) {
			beforeStep(w)
			g.Step(w, t)
		}
		c, err := newChecker(hooked, m, new(census))
		for i := 0; i < len(ticks) && err == nil; i++ {
			err = c.check(ticks[i])
		}
		return err != nil
	})
	switch len(guilty) {
	case 0:
		return failure
	case 1:
		return fmt.Errorf("the cache %s changes a result: %w", guilty[0], failure)
	}
	return fmt.Errorf("the caches %s together change a result: %w", strings.Join(guilty, " and "), failure)
}
