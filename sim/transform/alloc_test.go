package transform

import (
	"runtime"
	"testing"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func steadyState[L local[L, G], G global[G]](t *testing.T, of func(*world) columns[L, G]) {
	w, r := new(world), seeded(1)
	c := of(w)
	entities := c.plant(w, r, 2000)
	saved := snapshot(w)
	values := [...]L{c.random(r), c.random(r)}
	ticks := 0
	moveOne := func() { c.locals.Put(entities[r.IntN(200)*10], values[r.IntN(2)]) }
	moveAll := func() {
		for _, l := range c.locals.Each() {
			*l = values[ticks%2]
		}
	}
	var spawned [10]ecs.Entity
	restructure := func() {
		for i := range spawned {
			sim.Despawn(w, spawned[i])
			spawned[i] = w.Entities.Spawn()
			c.locals.Put(spawned[i], values[0])
			c.link(spawned[i], entities[r.IntN(200)*10+i])
			c.link(entities[r.IntN(200)*10+1], entities[r.IntN(200)*10])
		}
	}
	for name, edit := range map[string]func(){
		"nothing moves":   func() {},
		"one tree moves":  moveOne,
		"all move":        moveAll,
		"restructuring":   restructure,
		"after rollbacks": func() { sim.Copy(w, saved); spawned = [10]ecs.Entity{}; restructure() },
	} {
		// One run of many ticks, since AllocsPerRun rounds its average down.
		run := func() {
			for range 50 {
				ticks++
				edit()
				c.propagate()
			}
		}
		equal(t, "allocations in 50 ticks of "+name, testing.AllocsPerRun(1, run), 0)
	}
	c.check(t)
}

func TestPropagateDoesNotAllocate(t *testing.T) {
	steadyState(t, flat)
	steadyState(t, solid)
}

func TestThreadsDoNotAllocate(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	if testing.Short() || kernel.Checked || runtime.GOMAXPROCS(0) < 2 {
		t.Skip("needs threads and some time")
	}
	var w world
	flat(&w).plant(&w, seeded(1), 2*rowsPerWorker)
	const passes = 150
	var before, after runtime.MemStats
	for range 2 { // the first round fills the runtime's pool of goroutines
		runtime.ReadMemStats(&before)
		for range passes {
			for _, l := range w.Flat.Locals.Each() {
				l.Rotation++
			}
			w.Flat.Propagate()
		}
		runtime.ReadMemStats(&after)
	}
	equal(t, "the workers", workersFor(w.Flat.tracker.Get(nil).levels), 2)
	equal(t, "allocations per pass", (after.Mallocs-before.Mallocs)/passes, 0)
	flat(&w).check(t)
}

func TestPoseEditsDoNotAllocate(t *testing.T) {
	w, root, child, grandchild := family()
	w.Flat.Depths.Put(root, Depth{one})
	equal(t, "allocations", testing.AllocsPerRun(10, func() {
		w.Flat.Pose(grandchild)
		w.Flat.SetPose(grandchild, Identity2())
		w.Flat.ReparentKeepingPose(grandchild, root)
		w.Flat.Reparent(grandchild, child)
		w.Flat.Teleport(child)
		w.Flat.Teleported(&w.Flat, grandchild)
		w.Flat.GlobalDepth(grandchild)
		for range w.Flat.Children(root) {
		}
	}), 0)
}
