package bind

import (
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/sketch"
	"github.com/lockstep/lockstep/internal/world/store"
)

// Debugged is a world with what only the debugger asks of it. Every world of a
// Runner from [Game] is one.
type Debugged interface {
	match.World
	// Excerpter and Sketch are those of a state.Plan.
	Excerpter(paths []string, owner uint64) func(dst []byte) []byte
	Sketch(to *sketch.Sketch)
}

var _ Debugged = (*world[struct{}, struct{}])(nil)

func (w *world[W, I]) Excerpter(paths []string, owner uint64) func(dst []byte) []byte {
	return w.plan.Excerpter(w.w, paths, store.Handle(owner))
}

func (w *world[W, I]) Sketch(to *sketch.Sketch) { w.plan.Sketch(w.w, to) }
