package physics_test

import (
	"math"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// world is a scene with what tests need around it. They count in floats, which
// become Reals only here.
type world struct {
	Entities ecs.Entities
	physics.Scene
}

func num(f float64) fixed.Real          { return fixed.FromFloat64(f) }
func vec(x, y float64) fixed.Vector2    { return fixed.Vector2{X: num(x), Y: num(y)} }
func box(w, h float64) physics.Shape    { return physics.Box(num(w), num(h)) }
func ball(radius float64) physics.Shape { return physics.Circle(num(radius)) }
func at(x, y float64) physics.Body      { return physics.Body{Position: vec(x, y)} }
func staticAt(x, y float64) physics.Body {
	return physics.Body{Kind: physics.Static, Position: vec(x, y)}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func earth() *world {
	w := new(world)
	w.Gravity = vec(0, -10)
	return w
}

// floored has ground whose top is at y = 0.
func floored() *world {
	w := earth()
	w.add(staticAt(0, -1), box(300, 2))
	return w
}

func (w *world) add(b physics.Body, shapes ...physics.Shape) ecs.Entity {
	e := w.Entities.Spawn()
	must(w.Add(e, b, shapes...))
	return e
}

func (w *world) join(j physics.Joint) ecs.Entity {
	e := w.Entities.Spawn()
	must(w.Join(e, j))
	return e
}

func (w *world) run(ticks int) {
	for range ticks {
		w.Step(nil, 60)
	}
}

func (w *world) body(e ecs.Entity) physics.Body {
	b, ok := w.Body(e)
	if !ok {
		panic(e.String() + " has no body")
	}
	return b
}

func (w *world) change(e ecs.Entity, edit func(*physics.Body)) {
	b := w.body(e)
	edit(&b)
	must(w.SetBody(e, b))
}

func (w *world) x(e ecs.Entity) float64  { return w.body(e).Position.X.Float64() }
func (w *world) y(e ecs.Entity) float64  { return w.body(e).Position.Y.Float64() }
func (w *world) vx(e ecs.Entity) float64 { return w.body(e).Velocity.X.Float64() }
func (w *world) vy(e ecs.Entity) float64 { return w.body(e).Velocity.Y.Float64() }

func (w *world) angle(e ecs.Entity) float64 { return w.body(e).Rotation.Radians().Float64() }
func (w *world) spin(e ecs.Entity) float64  { return w.body(e).Spin.Radians().Float64() }

// pyramid adds touching unit boxes in rows of n down to 1, and returns the top one.
func (w *world) pyramid(n int, like physics.Body) (top ecs.Entity) {
	for row := range n {
		for i := range n - row {
			b := like
			b.Position = b.Position.Add(vec(float64(i)-float64(n-row-1)/2, float64(row)+0.5))
			top = w.add(b, box(1, 1))
		}
	}
	return top
}

func (w *world) copy() *world {
	c := new(world)
	sim.Copy(c, w)
	return c
}

// decoded returns w as a late joiner gets it.
func (w *world) decoded(t testing.TB) *world {
	t.Helper()
	d := new(world)
	if err := sim.Decode(d, sim.Encode(w)); err != nil {
		t.Fatal(err)
	}
	return d
}

// between logs a figure, and fails unless it is from lo to hi.
func between(t *testing.T, what string, got, lo, hi float64) {
	t.Helper()
	t.Logf("%s: %.6g", what, got)
	if !(got >= lo && got <= hi) {
		t.Errorf("%s is %.6g, want %.6g to %.6g", what, got, lo, hi)
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.7g, want %.7g ± %.2g", what, got, want, tolerance)
	}
}

func same(t *testing.T, when string, a, b *world) {
	t.Helper()
	if sim.Checksum(a) != sim.Checksum(b) {
		t.Fatalf("%s, the worlds differ: %v", when, sim.Diff(a, b)[0])
	}
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q does not mention %q", text, word)
		}
	}
}
