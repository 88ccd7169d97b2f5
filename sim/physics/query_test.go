package physics_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

type dice struct{ *rand.Rand }

func roll(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) span(lo, hi float64) float64 { return lo + (hi-lo)*d.Float64() }
func (d dice) point(reach float64) fixed.Vector2 {
	return vec(d.span(-reach, reach), d.span(-reach, reach))
}
func (d dice) angle() fixed.Angle { return fixed.Angle(d.Uint32()) }

func (d dice) shape() physics.Shape {
	size := d.span(0.2, 1)
	switch d.IntN(5) {
	case 0:
		return ball(size)
	case 1:
		return physics.Capsule(vec(-size, 0), vec(size, 0), num(size/3))
	case 2:
		return physics.Polygon(vec(-size, 0), vec(size, 0), vec(d.span(-1, 1), size))
	case 3:
		return box(size, 1).Rounded(num(0.1))
	}
	return box(2*size, 1)
}

// gap is the distance between two shapes that are apart, in floats and by brute force.
func gap(a, b physics.Shape) float64 {
	least := math.Inf(1)
	for _, pair := range [][2]physics.Shape{{a, b}, {b, a}} {
		edges := pair[1].AppendPoints(nil)
		for _, p := range pair[0].AppendPoints(nil) {
			for i, start := range edges {
				run, to := edges[(i+1)%len(edges)].Sub(start), p.Sub(start)
				rx, ry, x, y := run.X.Float64(), run.Y.Float64(), to.X.Float64(), to.Y.Float64()
				along := max(0, min(1, (x*rx+y*ry)/(rx*rx+ry*ry+1e-30)))
				least = min(least, math.Hypot(x-along*rx, y-along*ry))
			}
		}
	}
	return least - a.Radius().Float64() - b.Radius().Float64()
}

func TestGeometryAgreesWithFloats(t *testing.T) {
	d, apart, hits := roll(1), 0, 0
	for range 4000 {
		a, b := d.shape().Rotated(d.angle()), d.shape().Rotated(fixed.QuarterTurn*fixed.Angle(d.IntN(4))).At(d.point(3))
		if d.IntN(3) == 0 {
			a = d.shape().Mirrored() // with faces that are parallel
		}
		got, point, normal := physics.Gap(a, b)
		if physics.Overlaps(a, b) != (got <= 0) {
			t.Fatalf("Overlaps disagrees with a gap of %v", got)
		}
		if got <= 0 {
			near(t, "the gap after the move that parts them", gap(a, b.At(normal.Scale(num(0.01)-got))), 0.01, 2e-5)
			continue
		}
		apart++
		near(t, "the gap", got.Float64(), gap(a, b), 1e-5)
		near(t, "the point's gap to a", gap(a, ball(0).At(point)), 0, 1e-5)
		near(t, "the normal's end", gap(b, ball(0).At(point.Add(normal.Scale(got)))), 0, 2e-5)

		move := d.point(6)
		hit, ok := physics.Cast(a, move, b)
		if ok {
			hits++
			near(t, "the gap at a hit", gap(a.At(move.Scale(hit.Fraction)), b), 0, 2e-5)
			move = move.Scale(hit.Fraction)
		}
		for i := range int64(20) {
			if g, _, _ := physics.Gap(a.At(move.Scale(fixed.Ratio(i, 19))), b); g < num(-2e-5) {
				t.Fatalf("a cast (hit: %v) passed through an overlap of %v", ok, g)
			}
		}
	}
	if apart < 1000 || apart > 3700 || hits < 300 {
		t.Errorf("%d pairs were apart, and %d casts hit", apart, hits)
	}
}

func TestGeometryWorksInAnyUnit(t *testing.T) {
	fist, body := box(40, 20).At(vec(50_000, 900)), box(3000, 2000).At(vec(51_600, 0))
	g, _, _ := physics.Gap(fist, body)
	near(t, "a gap in pixels", g.Float64(), 80, 0.001)
	g, _, _ = physics.Gap(ball(1), ball(1).At(vec(-3e8, 4e8)))
	near(t, "a gap across the world", g.Float64(), 5e8-2, 4)
	hit, _ := physics.Cast(ball(0), vec(1e9, 0), box(2, 2).At(vec(1e6, 0)))
	near(t, "where a long ray hits", hit.Point.X.Float64(), 1e6-1, 1e-5)
	if physics.Overlaps(fist, body) || !physics.Overlaps(fist.At(vec(80, 0)), body) {
		t.Error("the fist overlaps too early, or not when it touches")
	}
}

// checkQueries compares queries with a look at every outline.
func checkQueries(t *testing.T, when string, w *world, d dice) (hits int) {
	before, outlines := sim.Checksum(w), w.decoded(t).AppendOutlines(nil, vec(-1e3, -1e3), vec(1e3, 1e3))
	for range 6 {
		probe, move := d.shape().At(d.point(12)), d.point(25)
		var want []string
		best := physics.CastHit{Fraction: fixed.MaxReal}
		for _, o := range outlines {
			if hit, ok := physics.Cast(probe, move, o.Shape); ok && hit.Fraction < best.Fraction {
				best, best.Entity, best.Shape = hit, o.Entity, o.Number
			}
			if physics.Overlaps(o.Shape, probe) {
				want = append(want, fmt.Sprint(o.Entity, o.Number))
			}
		}
		var got []string
		for _, o := range w.AppendOverlaps(nil, probe, physics.Filter{}) {
			got = append(got, fmt.Sprint(o.Entity, o.Shape))
		}
		hit, ok := w.CastShape(probe, move, physics.Filter{})
		if !slices.Equal(got, want) || ok != (best.Fraction != fixed.MaxReal) ||
			ok && (hit.Entity != best.Entity || hit.Shape != best.Shape || (hit.Fraction-best.Fraction).Abs() > num(1e-4)) {
			t.Fatalf("%s: the overlaps are %v, want %v; the hit is %+v, want %+v", when, got, want, hit, best)
		}
		if ok {
			hits++
		}
	}
	if sim.Checksum(w) != before {
		t.Fatalf("%s: a query changed the checksum", when)
	}
	return hits
}

func TestQueriesEqualBruteForceRightAfterEveryChange(t *testing.T) {
	w, old, d := new(world), new(world), roll(2)
	level := w.Entities.Spawn()
	must(w.AddTiles(level, physics.TileMap{Position: vec(-20, -20), Width: 40, Height: 40, Size: fixed.One}, box(0.8, 0.8), ball(0.3)))
	sim.Copy(old, w)
	hits := 0
	for round := range 300 {
		bodies := slices.Collect(w.Entities.All())
		e := bodies[d.IntN(len(bodies))]
		what := []string{"spawn", "spawn", "tile", "teleport", "despawn", "step", "keep", "Copy", "Decode"}[d.IntN(9)]
		switch {
		case what == "spawn":
			for range 2 {
				w.add(physics.Body{Kind: physics.Kind(d.IntN(3)), Position: d.point(12), Rotation: d.angle(), Velocity: d.point(1).Scale(num(float64(d.IntN(2))))}, d.shape(), d.shape().At(d.point(1)))
			}
		case what == "tile":
			must(w.SetTile(level, d.Int32N(40), d.Int32N(40), uint8(d.IntN(3))))
		case what == "teleport":
			w.change(e, func(b *physics.Body) { b.Position = b.Position.Add(d.point(5)) })
		case what == "despawn" && e != level:
			sim.Despawn(w, e)
		case what == "step":
			w.run(d.IntN(40))
		case what == "keep":
			sim.Copy(old, w)
		case what == "Copy":
			sim.Copy(w, old)
		case what == "Decode":
			must(sim.Decode(w, sim.Encode(w)))
		}
		hits += checkQueries(t, fmt.Sprint(what, " in round ", round), w, d)
	}
	between(t, "casts that hit", float64(hits), 500, 1700)
}

func TestRaysTiesAndFilters(t *testing.T) {
	w, sensor, layered := new(world), box(1, 1), box(1, 1)
	sensor.Sensor, layered.Layers = true, 4
	first, second := w.Entities.Spawn(), w.Entities.Spawn()
	must(w.Add(second, staticAt(5, 0), box(1, 1), box(1, 1)))
	must(w.Add(first, at(5, 0), box(1, 1)))
	inside, sensed, deep := w.add(staticAt(0, 0), box(1, 1)), w.add(staticAt(2, 0), sensor), w.add(staticAt(9, 0), layered)
	for f, want := range map[physics.Filter]ecs.Entity{{}: first, {Except: first}: second, {Sensors: true}: sensed, {Mask: 4}: deep, {Mask: 2}: {}} {
		if hit, ok := w.CastRay(vec(0, 0), vec(1e6, 0), f); hit.Entity != want || hit.Shape != 0 || ok == want.IsZero() {
			t.Errorf("with %+v the ray from inside %v hits %+v, want %v", f, inside, hit, want)
		}
	}

	w = new(world)
	w.tiled(box(1, 1))
	w.add(staticAt(0, 5), physics.Chain(vec(0, 0), vec(3, 0), vec(9, 0))...)
	w.add(staticAt(20, 4.5), oneWay(box(4, 1)))
	for _, c := range []struct{ x, y, dx, dy, want float64 }{
		{3, 9, 0, -20, 5}, {3, 2, 0, 20, -1}, {20, 9, 0, -20, 5}, {20, 2, 0, 20, -1}, // from each side
		{3, 2, 0, -20, 0}, {1, 2, 4, -4, 0}, {5, 2, -4, -4, 0}, {-900, 1, 2000, -2, 0}, // at seams
	} {
		hit, ok := w.CastRay(vec(c.x, c.y), vec(c.dx, c.dy), physics.Filter{})
		if ok != (c.want >= 0) || ok && (hit.Normal != vec(0, 1) || math.Abs(hit.Point.Y.Float64()-c.want) > 1e-5) {
			t.Errorf("%+v: %+v, %v", c, hit, ok)
		}
	}
	for name, shape := range riders() {
		if hit, ok := w.CastShape(shape.At(vec(0, 0.5)), vec(100, 0), physics.Filter{}); ok {
			t.Errorf("a %s that is cast along the floor hits %+v", name, hit)
		}
	}
	var found [8]physics.Overlap
	if n := testing.AllocsPerRun(10, func() {
		w.CastRay(vec(0, 9), vec(30, -20), physics.Filter{})
		w.AppendOverlaps(found[:0], ball(1), physics.Filter{})
	}); n != 0 {
		t.Errorf("queries allocate %v times", n)
	}
}
