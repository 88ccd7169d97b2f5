package physics_test

import (
	"math"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// rooms each close off the square from -5 to 5.
var rooms = map[string]func(*world){
	"thin boxes": func(w *world) {
		w.add(staticAt(0, 0), box(11, 0.05).At(vec(0, -5)), box(11, 0.05).At(vec(0, 5)), box(0.05, 11).At(vec(-5, 0)), box(0.05, 11).At(vec(5, 0)))
	},
	"a loop": func(w *world) {
		w.add(staticAt(0, 0), physics.Loop(vec(-5, -5), vec(-2, -5), vec(-1, -4), vec(0, -5), vec(2, -4.9), vec(5, -5), vec(5, 0), vec(5, 5), vec(0, 3.5), vec(-5, 5))...)
	},
	"tiles": func(w *world) {
		e := w.Entities.Spawn()
		must(w.AddTiles(e, physics.TileMap{Position: vec(-5.5, -5.5), Width: 22, Height: 22, Size: fixed.Half},
			box(0.5, 0.5), physics.Polygon(vec(-0.25, -0.25), vec(0.25, -0.25), vec(0.25, 0.25))))
		for i := range int32(22) {
			for _, cell := range [][2]int32{{i, 0}, {i, 21}, {0, i}, {21, i}} {
				must(w.SetTile(e, cell[0], cell[1], 1))
			}
		}
		must(w.SetTile(e, 10, 1, 2))
		must(w.SetTile(e, 11, 1, 1))
	},
}

func TestNothingEscapesFromARoom(t *testing.T) {
	for name, build := range rooms {
		w, d := earth(), roll(3)
		build(w)
		var bodies []ecs.Entity
		for range 200 {
			shape := []physics.Shape{d.shape(), ball(0.03), box(0.1, 0.1), box(1, 0.05)}[d.IntN(4)]
			shape.Restitution, shape.Layers, shape.Mask = num(float64(d.IntN(3))/2), 2, 1
			shapes := []physics.Shape{shape, shape.Rotated(fixed.QuarterTurn).At(vec(0.5, 0.4))}[:1+d.IntN(4)/3]
			bodies = append(bodies, w.add(physics.Body{Position: d.point(2), Velocity: d.point([]float64{5, 40, 250}[d.IntN(3)]), Spin: d.angle() * 10}, shapes...))
		}
		w.run(290)
		before := w.copy()
		w.run(10)
		for _, e := range bodies {
			if b := w.body(e); b.Position == before.body(e).Position && b.Velocity.Length() > fixed.One {
				t.Errorf("%s: %v is stuck: %+v", name, e, b)
			}
			if c := w.Center(e); max(c.X.Abs(), c.Y.Abs()) > num(5) {
				s, _ := w.Shape(e, 0)
				_, two := w.Shape(e, 1)
				t.Errorf("%s: %v is at %.1f: %.2f, radius %.2f, restitution %v, two shapes: %v", name, e, c, s.AppendPoints(nil), s.Radius(), s.Restitution, two)
			}
		}
	}
}

func TestAHeapOfAllShapesComesToRest(t *testing.T) {
	for name, build := range rooms {
		w, d := earth(), roll(5)
		build(w)
		for i := range 20 {
			w.add(physics.Body{Position: vec(float64(i%5)*1.8-3.6, float64(i/5)*1.8-2.8), SpinDamping: fixed.Half}, d.shape())
		}
		w.run(900)
		for e, b := range w.Bodies() {
			if b.Kind == physics.Dynamic && !w.Asleep(e) {
				t.Fatalf("%s: %v is awake: %+v", name, e, b)
			}
		}
		deepest := 0.0
		for _, c := range w.AppendContacts(nil, ecs.Entity{}) {
			deepest = max(deepest, -c.Gap.Float64())
		}
		between(t, name+": the deepest overlap, mm", 1000*deepest, 0, 30)
	}
}

func TestARagdollAndABridgeHoldTogether(t *testing.T) {
	w, d := floored(), roll(6)
	post := w.add(staticAt(0, 0))
	last := post
	for i := range 20 {
		plank := w.add(at(float64(i)-9.5, 6), box(1, 0.2))
		w.join(w.Hinge(last, plank, vec(float64(i)-10, 6)))
		last = plank
	}
	w.join(w.Hinge(last, post, vec(10, 6)))
	for doll := range 5 {
		x := float64(3*doll - 6)
		torso := w.add(physics.Body{Position: vec(x, 12), Velocity: d.point(3), Spin: d.angle()}, box(0.4, 0.8))
		for _, corner := range [][2]float64{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}} {
			parent := torso
			for part := range 2 {
				from := vec(x+corner[0]*(0.2+0.4*float64(part)), 12+0.35*corner[1])
				limb := w.add(physics.Body{Position: from}, physics.Capsule(vec(0, 0), vec(0.4*corner[0], 0), num(0.06)))
				j := w.Hinge(parent, limb, from)
				j.Limit, j.MinAngle, j.MaxAngle, j.MaxTorque = true, -fixed.Turn/6, fixed.Turn/6, num(0.02)
				w.join(j)
				parent = limb
			}
		}
	}
	apart, fastest := 0.0, 0.0
	for tick := range 1800 {
		w.run(1)
		for _, j := range w.Joints() {
			a, b := w.body(j.A), w.body(j.B)
			apart = max(apart, a.Position.Add(j.AnchorA.Rotate(a.Rotation)).Distance(b.Position.Add(j.AnchorB.Rotate(b.Rotation))).Float64())
			if tick >= 1500 {
				fastest = max(fastest, math.Abs(w.vy(j.B)))
			}
		}
	}
	between(t, "the most that a hinge opens, mm", 1000*apart, 0, 100)
	between(t, "the greatest speed in the last 5 s", fastest, 0, 0.3)
}
