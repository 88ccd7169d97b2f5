package bind

import (
	"fmt"
	"runtime/debug"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/state"
	"github.com/lockstep/lockstep/sim"
)

// Init returns the world of tick 0, and whether it is over. The data of s is loaded.
func Init[W any, I comparable](g *sim.Game[W, I], s match.Setup) (w *W, over bool, err error) {
	if s.Slots < 1 || s.Slots > match.MaxSlots {
		return nil, false, fmt.Errorf("Match.Slots is %d; use 1 to %d", s.Slots, match.MaxSlots)
	}
	if err := match.CheckProfiles(s.Profiles, s.Slots); err != nil {
		return nil, false, fmt.Errorf("Match.Profiles: %w", err)
	}
	defer catch(0, &err)
	w = new(W)
	if g.Init != nil {
		g.Init(w, Match(s))
	}
	return w, g.Over != nil && g.Over(w), nil
}

// Step applies t to a world that is not over, and reports whether it is now.
// After an error, w is half written.
func Step[W any, I comparable](g *sim.Game[W, I], w *W, t *sim.Tick[I]) (over bool, err error) {
	defer catch(t.Number, &err)
	plan, _ := state.For[W]() // g was validated
	plan.EndLoops(w)
	g.Step(w, t)
	return g.Over != nil && g.Over(w), nil
}

// Over reports whether a world that was loaded for this tick is over.
func Over[W any, I comparable](g *sim.Game[W, I], w *W, tick int64) (over bool, err error) {
	defer catch(tick, &err)
	return g.Over != nil && g.Over(w), nil
}

// Predict returns a game's guess of an input for this tick.
func Predict[I comparable](predict func(I, int) I, last I, ahead int, tick int64) (guess I, err error) {
	defer catch(tick, &err)
	return predict(last, ahead), nil
}

func catch(tick int64, err *error) {
	if v := recover(); v != nil {
		*err = &sim.PanicError{Tick: tick, Value: fmt.Sprint(v), Stack: string(debug.Stack())}
	}
}
