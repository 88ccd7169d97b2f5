package transform

import (
	"encoding/binary"
	"runtime"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/internal/numeric/kernel"
	"github.com/lockstep/lockstep/internal/world/unwrap"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// busy edits a large scene for some ticks, and returns a hash of all the state
// of its globals. The ticks alternate between few moves and a move of each root.
func busy[L local[L, G], G global[G]](t *testing.T, start *world, of func(*world) columns[L, G], check bool) uint64 {
	w, r := snapshot(start), seeded(2)
	c := of(w)
	pick := func() ecs.Entity { return c.locals.OwnerAt(int(r.Uint64() % uint64(c.locals.Len()))) }
	for tick := range 4 {
		for range 20 {
			sim.Despawn(w, pick())
			parent, e := pick(), w.Entities.Spawn()
			c.locals.Put(e, c.random(r))
			c.link(e, parent)
			c.locals.Put(pick(), c.random(r))
			_ = c.reparent(pick(), pick()) // a refusal is as repeatable as a success
		}
		if tick == 2 {
			for _, l := range c.locals.Each(ecs.Without(c.parents)) {
				*l = c.random(r)
			}
		}
		c.propagate()
	}
	if check {
		c.check(t)
	}
	globals := unwrap.Column(c.globals)
	return hash(t, globals.Owners.Rows(), globals.Values.Rows(), globals.Stamps.Rows(), globals.Clock)
}

func hash(t *testing.T, values ...any) uint64 {
	h := xxhash.New()
	for _, v := range values {
		if err := binary.Write(h, binary.LittleEndian, v); err != nil {
			t.Fatal(err)
		}
	}
	return h.Sum64()
}

func acrossKernelsAndThreads[L local[L, G], G global[G]](t *testing.T, of func(*world) columns[L, G], want uint64) {
	var start world
	of(&start).plant(&start, seeded(1), 3*rowsPerWorker)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	defer kernel.Use(kernel.Use(kernel.Reference))
	for i, kind := range kernel.Available() {
		kernel.Use(kind)
		for threads := 1; threads <= 3; threads++ {
			if i > 0 && threads != 2 {
				continue
			}
			runtime.GOMAXPROCS(threads)
			if got := busy(t, &start, of, i == 0 && threads == 1); got != want {
				t.Errorf("%s on %d threads: hash %#x, want %#x", kind, threads, got, want)
			}
		}
	}
}

func TestGoldenSpace2(t *testing.T) { acrossKernelsAndThreads(t, flat, 0xd369e5b27548dfaf) }

func TestGoldenSpace3(t *testing.T) { acrossKernelsAndThreads(t, solid, 0x1c81ebd319c2af17) }

func TestGoldenTransformFunctions(t *testing.T) {
	r := seeded(3)
	var results []any
	for range 200 {
		a, b, f := random2(r), random2(r), between(r, 0, one)
		inverse, _ := a.Inverse()
		parts, exact := a.global().times(b.global()).Decompose()
		solved, _, _ := b.under(a.global(), b.global())
		results = append(results, a.Compose(b), a.Interpolate(b, f), inverse, parts, exact, solved)

		c, d := random3(r), random3(r)
		inverse3, _ := c.Inverse()
		parts3, exact := c.global().times(d.global()).Decompose()
		solved3, _, _ := d.under(c.global(), d.global())
		results = append(results, c.Compose(d), c.Interpolate(d, f), inverse3, parts3, exact, solved3)
	}
	if got, want := hash(t, results...), uint64(0x82e08f02f9f146a8); got != want {
		t.Errorf("hash %#x, want %#x", got, want)
	}
}
