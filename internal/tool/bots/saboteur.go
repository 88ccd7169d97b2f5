package bots

import (
	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/sim"
)

// A saboteur stands in for a bug that strikes one machine once. It makes the
// smallest change there is: an asteroid moves by 2^-32 of a unit.
type saboteur struct {
	tick int64 // 0: never
}

func (s *saboteur) wrap(g sim.Game[arena.World, arena.Input]) sim.Game[arena.World, arena.Input] {
	step := g.Step
	g.Step = func(w *arena.World, t *sim.Tick[arena.Input]) {
		step(w, t)
		if t.Number == s.tick {
			e := w.Asteroids.OwnerAt(0)
			local, _ := w.Space.Locals.Get(e)
			local.Translation.X++
			w.Space.Locals.Put(e, local)
		}
	}
	return g
}

// standDown ends the sabotage once it is in a confirmed world. A repair from
// an earlier snapshot would otherwise meet it again.
func (s *saboteur) standDown(verified int64) {
	if verified >= s.tick {
		s.tick = 0
	}
}
