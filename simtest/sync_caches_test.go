package simtest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
	"github.com/lockstep/lockstep/simtest"
)

type cell struct{ X, Y int32 }

// meadow has sheep that wander, and two systems that each find those in a cell
// through a hash of their own.
type meadow struct {
	Entities ecs.Entities
	Rand     sim.Rand
	Space    transform.Space2
	Flock    struct {
		Cells  ecs.Column[cell]
		Hashes [2]ecs.Cache[spatialHash]
	}
	Met [2]uint64
}

type spatialHash struct {
	seen  ecs.Mirror[cell]
	sheep map[cell][]uint64
}

// flaws says what is wrong with the second hash.
type flaws struct {
	staleEntry bool // one sheep is never taken out of a cell that it left
	unsorted   bool // a cell lists its sheep as they came
	versioned  bool // it trusts the column's version, which repeats after a rollback
}

type flock struct {
	flaws
	versions map[*spatialHash]uint64
}

func (f flock) in(w *meadow, which int, c cell) []uint64 {
	flawed := which == 1
	return w.Flock.Hashes[which].Get(func(h *spatialHash) {
		if h.sheep == nil {
			h.sheep = map[cell][]uint64{}
		}
		if flawed && f.versioned {
			if f.versions[h] >= w.Flock.Cells.Version() {
				return
			}
			f.versions[h] = w.Flock.Cells.Version()
		}
		h.seen.Update(&w.Flock.Cells, func(_ int, e ecs.Entity, c cell) {
			if !flawed || !f.staleEntry || e.Bits() != 3 {
				h.sheep[c] = slices.DeleteFunc(h.sheep[c], func(bits uint64) bool { return bits == e.Bits() })
			}
		}, func(_ int, e ecs.Entity, c cell) {
			h.sheep[c] = append(h.sheep[c], e.Bits())
			if !flawed || !f.unsorted {
				slices.Sort(h.sheep[c])
			}
		})
	}).sheep[c]
}

func meadowGame(wrong flaws) sim.Game[meadow, Input] {
	f := flock{wrong, map[*spatialHash]uint64{}}
	spawn := func(w *meadow) {
		e := w.Entities.Spawn()
		w.Flock.Cells.Put(e, cell{int32(w.Rand.IntN(4)), int32(w.Rand.IntN(4))})
		w.Space.Locals.Put(e, transform.At(fixed.Vector2{}))
	}
	wander := func(w *meadow, t *sim.Tick[Input]) {
		sim.Despawn(w, w.Flock.Cells.OwnerAt(10+w.Rand.IntN(20)))
		spawn(w)
		w.Space.Propagate()
		for _, c := range w.Flock.Cells.Each() {
			if len(f.in(w, 0, *c)) > 2 || w.Rand.IntN(4) == 0 {
				c.X, c.Y = (c.X+int32(t.Players[0].Input.Heal))&3, (c.Y+1)&3
			}
		}
	}
	meet := func(which int, name string) sim.System[meadow, Input] {
		return sim.System[meadow, Input]{Name: name, Parallel: true, Reads: []ecs.ComponentKey{"Flock"},
			Run: func(w *meadow, _ *sim.Tick[Input]) {
				for _, c := range ecs.Query(&w.Flock.Cells) {
					for _, bits := range f.in(w, which, c) {
						w.Met[which] = w.Met[which]*31 + bits
					}
				}
			}}
	}
	schedule := sim.MustSchedule(sim.Stage[meadow, Input]{Name: "all", Systems: []sim.System[meadow, Input]{
		{Name: "wander", Run: wander}, meet(0, "count"), meet(1, "bump"),
	}})
	return sim.Game[meadow, Input]{Name: "meadow", Version: "1", TickRate: 60, Step: schedule.Step,
		Init: func(w *meadow, m sim.Match) {
			w.Rand = sim.NewRand(m.Seed)
			for range 30 {
				spawn(w)
			}
		}}
}

var meadowScript = simtest.Script[meadow, Input]{Match: sim.Match{Seed: 1, Slots: 2}, Ticks: 150}

func TestSyncPassesAGameWithASpatialHash(t *testing.T) {
	if err := simtest.Sync(meadowGame(flaws{}), meadowScript); err != nil {
		t.Error(err)
	}
}

func TestSyncNamesTheCacheThatChangesAResult(t *testing.T) {
	for _, wrong := range []flaws{{staleEntry: true}, {unsorted: true}, {versioned: true}} {
		err := simtest.Sync(meadowGame(wrong), meadowScript)
		if err == nil || !strings.HasPrefix(err.Error(), "the cache Flock.Hashes[1] changes a result: tick ") ||
			!strings.Contains(err.Error(), `system "bump"`) || !strings.Contains(err.Error(), "Met[1]: ") {
			t.Errorf("%+v: got %v", wrong, err)
		}
	}
}

func TestSyncBlamesNoCacheForAnotherFault(t *testing.T) {
	g, counter := meadowGame(flaws{}), uint64(0)
	step := g.Step
	g.Step = func(w *meadow, t *sim.Tick[Input]) {
		step(w, t)
		if t.Number == 10 {
			counter++
			w.Met[0] = counter
		}
	}
	if err := simtest.Sync(g, meadowScript); err == nil || !strings.HasPrefix(err.Error(), "tick 10: ") {
		t.Errorf("got %v", err)
	}
}

type twins struct {
	Apart       bool
	A, Spare, B ecs.Cache[int64]
}

// Two caches that are both warm or both cold agree here, so only emptying one of
// them shows the fault.
func TestSyncEmptiesSomeCachesAndKeepsOthers(t *testing.T) {
	count := func(steps *int64) { *steps++ }
	g := sim.Game[twins, Input]{Name: "twins", Version: "1", TickRate: 60, Step: func(w *twins, _ *sim.Tick[Input]) {
		w.Apart = *w.A.Get(count) > *w.B.Get(count)
	}}
	script := simtest.Script[twins, Input]{Match: sim.Match{Slots: 1}, Ticks: 300}
	err := simtest.Sync(g, script)
	if err == nil || !strings.HasPrefix(err.Error(), "the cache A changes a result") {
		t.Fatalf("got %v", err)
	}
	if again := simtest.Sync(g, script); again == nil || again.Error() != err.Error() {
		t.Errorf("the same seed gave %v, and then %v", err, again)
	}
}

func TestSyncNamesCachesThatAreWrongOnlyTogether(t *testing.T) {
	count := func(steps *int64) { *steps++ }
	g := sim.Game[twins, Input]{Name: "twins", Version: "1", TickRate: 60, Step: func(w *twins, _ *sim.Tick[Input]) {
		w.Apart = min(*w.A.Get(count), *w.B.Get(count)) > 1
	}}
	err := simtest.Sync(g, simtest.Script[twins, Input]{Match: sim.Match{Slots: 1}, Ticks: 10})
	if err == nil || !strings.HasPrefix(err.Error(), "the caches A and B together change a result") {
		t.Errorf("got %v", err)
	}
}
