package transform

import (
	"math/rand/v2"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// editor does to a space whatever a game and a rollback can do.
type editor[L local[L, G], G global[G]] struct {
	columns[L, G]
	w     *world
	r     *rand.Rand
	known []ecs.Entity // the dead too
	saved [3]world
}

func (ed *editor[L, G]) pick() ecs.Entity {
	if n := ed.locals.Len(); n > 0 && ed.r.IntN(4) > 0 {
		return ed.locals.OwnerAt(ed.r.IntN(n))
	}
	return ed.known[ed.r.IntN(len(ed.known))]
}

// adopt links e to any entity, alive or not, unless that closes a cycle.
func (ed *editor[L, G]) adopt(e, parent ecs.Entity) {
	for p := (ecs.Parent{Entity: parent}); !p.Entity.IsZero(); p, _ = ed.parents.Get(p.Entity) {
		if p.Entity == e {
			return
		}
	}
	ed.parents.Put(e, ecs.Parent{Entity: parent})
}

func (ed *editor[L, G]) edit(t *testing.T) {
	e, r := ed.pick(), ed.r
	switch r.IntN(20) {
	case 0, 1, 2:
		ed.locals.Put(e, ed.random(r))
	case 3, 4, 5:
		child := ed.w.Entities.Spawn()
		ed.known = append(ed.known, child)
		ed.locals.Put(child, ed.random(r))
		if r.IntN(2) == 0 {
			ed.adopt(child, e)
		}
	case 6:
		ed.w.Entities.Despawn(e)
		ed.locals.Remove(e)
		ed.parents.Remove(e)
		ed.globals.Remove(e)
	case 7:
		ed.w.Entities.Despawn(e) // its rows stay until the index is used again
	case 8:
		ed.locals.Remove(e)
	case 9:
		ed.parents.Remove(e)
	case 10, 11:
		ed.adopt(e, ed.pick())
	case 12:
		ed.globals.Put(e, ed.random(r).global())
	case 13:
		ed.globals.Remove(e)
	case 14:
		for _, l := range ed.locals.Each() {
			*l = ed.random(r)
			if r.IntN(20) == 0 {
				break
			}
		}
	case 15:
		ed.markDirty(e)
	case 16, 17:
		sim.Copy(&ed.saved[r.IntN(len(ed.saved))], ed.w)
	case 18:
		sim.Copy(ed.w, &ed.saved[r.IntN(len(ed.saved))])
	case 19:
		if r.IntN(4) == 0 {
			if err := sim.Decode(ed.w, sim.Encode(&ed.saved[r.IntN(len(ed.saved))])); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func randomEdits[L local[L, G], G global[G]](t *testing.T, of func(*world) columns[L, G], seed uint64, size int) {
	w := new(world)
	ed := &editor[L, G]{columns: of(w), w: w, r: seeded(seed)}
	ed.known = ed.plant(w, ed.r, size)
	for i := range ed.saved {
		sim.Copy(&ed.saved[i], w)
	}
	for step := range 100 {
		for range ed.r.IntN(5) {
			ed.edit(t)
		}
		before, cold := snapshot(w), snapshot(w)
		ed.propagate()
		ed.check(t)
		of(cold).propagate()
		if sim.Checksum(w) != sim.Checksum(cold) {
			t.Fatalf("seed %d, step %d: the checksum differs from that of a full pass", seed, step)
		}

		old := of(before).globals
		stamped := map[ecs.Entity]bool{}
		for e := range ed.globals.ChangedSince(old.Version()) {
			stamped[e] = true
		}
		ticks := old.Len() != ed.globals.Len()
		for row := range ed.globals.Len() {
			e := ed.globals.OwnerAt(row)
			g, had := old.Get(e)
			if changed := !had || g != ed.globals.ValueAt(row); changed != stamped[e] {
				t.Fatalf("seed %d, step %d: %v changed: %v, stamped: %v", seed, step, e, changed, stamped[e])
			}
			ticks = ticks || stamped[e] || old.OwnerAt(row) != e
		}
		if got := ed.globals.Version() - old.Version(); got > 1 || (got == 1) != ticks {
			t.Fatalf("seed %d, step %d: the clock ticked %d times; changes: %v", seed, step, got, ticks)
		}
	}
}

func TestRandomEditsEqualAFullPass(t *testing.T) {
	seeds := uint64(40)
	if testing.Short() {
		seeds = 4
	}
	for seed := range seeds {
		size := []int{3, 30, 130, 1100}[seed%4] // up to several pages of every array
		randomEdits(t, flat, seed, size)
		if seed < seeds/4 {
			randomEdits(t, solid, seed, size)
		}
	}
}
