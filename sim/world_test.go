package sim_test

import (
	"math/rand/v2"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// padded has holes in it, and other holes on a 32-bit machine.
type padded struct {
	Flag  bool
	Wide  int64
	small int8
	Pairs [2]struct {
		A int8
		B uint32
	}
	_ uint16
}

// busyWorld has every kind of state.
type busyWorld struct {
	Round    uint8
	Entities ecs.Entities
	Position ecs.Column[fixed.Vector2]
	Padded   ecs.Column[padded]
	Tags     ecs.Column[struct{}]
	Parents  ecs.Column[ecs.Parent]
	Teams    [2]struct {
		Score   int32
		Members ecs.List[ecs.Entity]
	}
	Hits   ecs.Events[int16]
	Rand   sim.Rand
	Leader padded
	Facing fixed.Angle
}

// churn makes count random changes of every kind.
func churn(w *busyWorld, r *rand.Rand, count int) {
	for range count {
		var e ecs.Entity
		if n := w.Position.Len(); n > 0 {
			e = w.Position.OwnerAt(int(r.Int32N(int32(n))))
		}
		switch op := r.Int32N(12); {
		case op < 4 || e == ecs.Entity{}:
			w.Position.Put(w.Entities.Spawn(), fixed.Vector2{X: fixed.Real(r.Int64()), Y: fixed.Real(r.Int64())})
		case op == 4:
			sim.Despawn(w, e)
		case op == 5:
			p := padded{Flag: r.Int32N(2) == 0, Wide: r.Int64(), small: int8(r.Int32())}
			p.Pairs[1].B = r.Uint32()
			w.Padded.Put(e, p)
			w.Leader = p
		case op == 6:
			w.Tags.Put(e, struct{}{})
		case op == 7:
			w.Position.Put(e, fixed.Vector2{X: fixed.Real(r.Int64())})
		case op == 8:
			w.Teams[r.Int32N(2)].Members.Append(e)
		case op == 9:
			w.Hits.Send(int16(r.Int32()))
		case op == 10:
			w.Parents.Put(e, ecs.Parent{Entity: w.Position.OwnerAt(0)})
		case r.Int32N(40) == 0:
			w.Hits.Advance()
			w.Teams[0].Members.Truncate(w.Teams[0].Members.Len() / 3)
			w.Round++
			w.Facing = fixed.Angle(w.Rand.Uint64())
		}
	}
}

func newBusyWorld(seed uint64, changes int) *busyWorld {
	w := &busyWorld{Rand: sim.NewRand(seed)}
	churn(w, rand.New(rand.NewPCG(seed, 1)), changes)
	return w
}
