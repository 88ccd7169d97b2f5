package view

import (
	"math"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

// world keeps every entity in both spaces.
type world struct {
	Entities ecs.Entities
	Plane    transform.Space2
	Space    transform.Space3
}

func (w *world) spawn(parent ecs.Entity, x fixed.Real) ecs.Entity {
	e := w.Entities.Spawn()
	w.place(e, x, 0)
	if parent != (ecs.Entity{}) {
		w.Plane.Parents.Put(e, ecs.Parent{Entity: parent})
		w.Space.Parents.Put(e, ecs.Parent{Entity: parent})
	}
	return e
}

func (w *world) place(e ecs.Entity, x fixed.Real, a fixed.Angle) {
	flat, solid := transform.At(fixed.Vector2{X: x}), transform.At3(fixed.Vector3{X: x})
	flat.Rotation, solid.Rotation = a, fixed.AxisAngle(fixed.Vector3{Z: fixed.One}, a)
	w.Plane.Locals.Put(e, flat)
	w.Space.Locals.Put(e, solid)
}

func (w *world) propagate() {
	w.Plane.Propagate()
	w.Space.Propagate()
}

func TestOnlyContinuousMotionIsBlended(t *testing.T) {
	var previous, w world
	var root ecs.Entity
	mover, jumper, gone := w.spawn(root, 0), w.spawn(root, 0), w.spawn(root, 0)
	rider := w.spawn(jumper, fixed.One)
	w.place(mover, 0, fixed.Degrees(170*fixed.One))
	w.propagate()
	sim.Copy(&previous, &w)

	w.place(mover, 8*fixed.One, fixed.Degrees(-170*fixed.One))
	w.place(jumper, 100*fixed.One, 0)
	w.Plane.Teleport(jumper)
	w.Space.Teleport(jumper)
	sim.Despawn(&w, gone)
	heir, fresh := w.spawn(root, 200*fixed.One), w.spawn(root, 300*fixed.One)
	w.propagate()
	if heir.Index() != gone.Index() {
		t.Fatal("no index was reused")
	}

	at := func(x, radians float64) Matrix4 { return Place2(Vector2{X: x}, radians, Vector2{1, 1}).Lift() }
	want := map[ecs.Entity]Matrix4{mover: at(4, math.Pi), jumper: at(100, 0), rider: at(101, 0), heir: at(200, 0), fresh: at(300, 0)}
	before := sim.Checksum(&w)
	plane, space := Blend2{&previous.Plane, &w.Plane, 0.5}, Blend3{&previous.Space, &w.Space, 0.5}
	drawn := 0
	draw := func() {
		drawn = 0
		for e, m := range plane.All() {
			near(t, "2D", m.Lift(), want[e], 1e-8)
			drawn++
		}
		for e, m := range space.All() {
			near(t, "3D", m, want[e], 1e-8)
			drawn++
		}
	}
	draw()
	_, ok2 := plane.Global(gone)
	_, ok3 := space.Global(gone)
	if drawn != 2*len(want) || ok2 || ok3 || sim.Checksum(&w) != before {
		t.Errorf("drew %d matrices, the despawned entity (%v, %v), or changed the world", drawn, ok2, ok3)
	}
	if n := testing.AllocsPerRun(5, func() {
		for range plane.All() {
		}
		for range space.All() {
		}
	}); n != 0 {
		t.Errorf("a frame allocates %v times", n)
	}

	plane.Previous, space.Previous = nil, nil
	want[mover] = at(8, -170*math.Pi/180)
	draw()
	plane.Current, space.Current = nil, nil
	_, ok2 = plane.Global(mover)
	_, ok3 = space.Global(mover)
	if draw(); drawn != 0 || ok2 || ok3 {
		t.Error("something is drawn without a current world")
	}
}

// The tolerance is the one in docs/drawing.md.
func TestFloatAndFixedHierarchiesAgree(t *testing.T) {
	const depth, tolerance = 8, 1e-4
	s := newSource()
	between := func(lo, hi float64) fixed.Real { return fixed.FromFloat64(lo + (hi-lo)*s.Float64()) }
	vector := func(lo, hi float64) fixed.Vector3 {
		return fixed.Vector3{X: between(lo, hi), Y: between(lo, hi), Z: between(lo, hi)}
	}
	for range 300 {
		var w world
		var plane, space Stack
		var e ecs.Entity
		for range depth {
			e = w.spawn(e, 0)
			p, scale, axis, a := vector(-100, 100), vector(0.5, 2), vector(-1, 1), fixed.Angle(s.Uint32())
			radians := float64(a) / float64(fixed.Turn) * 2 * math.Pi
			flat := transform.Transform2{Translation: fixed.Vector2{X: p.X, Y: p.Y}, Rotation: a, Scale: fixed.Vector2{X: scale.X, Y: scale.Y}}
			w.Plane.Locals.Put(e, flat)
			w.Space.Locals.Put(e, transform.Transform3{Translation: p, Rotation: fixed.AxisAngle(axis, a), Scale: scale})
			w.propagate()
			plane.Push2(Place2(FromVector2(flat.Translation), radians, FromVector2(flat.Scale)))
			space.Push(Place3(FromVector3(p), FromVector3(axis), radians, FromVector3(scale)))
			m3, _ := Blend2{Current: &w.Plane}.Global(e)
			m4, _ := Blend3{Current: &w.Space}.Global(e)
			near(t, "2D", m3.Lift(), plane.Top(), tolerance)
			near(t, "3D", m4, space.Top(), tolerance)
		}
	}
}
