package transform_test

import (
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
)

type World struct {
	Entities ecs.Entities
	Space    transform.Space2
}

func xy(x, y int) fixed.Vector2 { return fixed.Vector2{X: fixed.FromInt(x), Y: fixed.FromInt(y)} }

func xyz(x, y, z int) fixed.Vector3 {
	return fixed.Vector3{X: fixed.FromInt(x), Y: fixed.FromInt(y), Z: fixed.FromInt(z)}
}

// newTank returns a world with a hull at (100, 0) and a turret 2 ahead of it.
func newTank() (w *World, hull, turret ecs.Entity) {
	w = new(World)
	hull, turret = w.Entities.Spawn(), w.Entities.Spawn()
	w.Space.Locals.Put(hull, transform.At(xy(100, 0)))
	w.Space.Locals.Put(turret, transform.At(xy(2, 0)))
	w.Space.Parents.Put(turret, ecs.Parent{Entity: hull})
	return w, hull, turret
}

func ExampleSpace2() {
	w, hull, turret := newTank()
	t, _ := w.Space.Locals.Get(hull)
	t.Rotation += fixed.QuarterTurn
	w.Space.Locals.Put(hull, t)

	w.Space.Propagate()
	g, _ := w.Space.Globals.Get(turret)
	fmt.Println(g.Position()) // (100, 2)
	// Output: (100, 2)
}

func ExampleSpace2_Propagate() {
	w, _, turret := newTank()
	w.Space.Propagate()
	before := w.Space.Globals.Version()

	w.Space.Locals.Put(turret, transform.At(xy(3, 0)))
	w.Space.Propagate()
	for e, g := range w.Space.Globals.ChangedSince(before) {
		fmt.Println(e, "moved to", g.Position())
	}
	// Output: entity 1:0 moved to (103, 0)
}

func ExampleSpace2_Pose() {
	w, hull, turret := newTank()
	w.Space.Locals.Put(hull, transform.At(xy(0, 50)))
	pose, _ := w.Space.Pose(turret) // no Propagate is needed
	fmt.Println(pose.Position())
	// Output: (2, 50)
}

func ExampleSpace2_SetPose() {
	w, _, turret := newTank()
	exact, err := w.Space.SetPose(turret, transform.At(xy(90, 5)))
	local, _ := w.Space.Locals.Get(turret)
	fmt.Println(local.Translation, exact, err)
	// Output: (-10, 5) true <nil>
}

func ExampleSpace2_Reparent() {
	w, hull, turret := newTank()
	err := w.Space.Reparent(hull, turret)
	fmt.Println(errors.Is(err, transform.ErrCycle), err)
	// Output: true transform: entity 0:0: parent cycle
}

func ExampleSpace2_ReparentKeepingPose() {
	w, _, turret := newTank()

	// The turret is blown off, and stays where it is.
	exact, err := w.Space.ReparentKeepingPose(turret, ecs.Entity{})
	local, _ := w.Space.Locals.Get(turret)
	fmt.Println(local.Translation, exact, err) // (102, 0) true <nil>
	// Output: (102, 0) true <nil>
}

func ExampleSpace2_Children() {
	w, hull, _ := newTank()
	for child := range w.Space.Children(hull) {
		fmt.Println(child)
	}
	// Output: entity 1:0
}

func ExampleDepth() {
	w, hull, turret := newTank()
	w.Space.Depths.Put(hull, transform.Depth{Z: 10 * fixed.One})
	w.Space.Depths.Put(turret, transform.Depth{Z: fixed.Half})
	fmt.Println(w.Space.GlobalDepth(turret))
	// Output: 10.5
}

func ExampleTeleports() {
	w, hull, turret := newTank()
	var previous World
	sim.Copy(&previous, w)

	w.Space.Locals.Put(hull, transform.At(xy(-100, 0)))
	w.Space.Teleport(hull)
	fmt.Println(w.Space.Teleported(&previous.Space, turret))
	// Output: true
}

func ExamplePropagate2() {
	var (
		entities ecs.Entities
		locals   ecs.Column[transform.Transform2]
		parents  ecs.Column[ecs.Parent]
		globals  ecs.Column[transform.GlobalTransform2]
	)
	moon, planet := entities.Spawn(), entities.Spawn()
	locals.Put(moon, transform.At(xy(0, 1)))
	locals.Put(planet, transform.At(xy(40, 0)))
	parents.Put(moon, ecs.Parent{Entity: planet})

	order := ecs.DepthOrder(locals.AppendOwners(nil), &parents)
	transform.Propagate2(order, &locals, &parents, &globals)
	g, _ := globals.Get(moon)
	fmt.Println(g.Position())
	// Output: (40, 1)
}

func ExampleTransform2() {
	t := transform.At(xy(10, 0))
	t.Rotation = fixed.QuarterTurn
	t.Scale = xy(2, 2)
	fmt.Println(t)
	fmt.Println(t.Matrix())
	// Output:
	// {at (10, 0), rotated 90°, scaled (2, 2)}
	// [(0, 2) (-2, 0) (10, 0)]
}

func ExampleTransform2_Compose() {
	mirror := transform.Transform2{Translation: xy(10, 0), Scale: xy(-1, 1)}
	arm := transform.Transform2{Translation: xy(3, 0), Rotation: fixed.QuarterTurn, Scale: xy(1, 1)}
	fmt.Println(mirror.Compose(arm))
	// Output: {at (7, 0), rotated -90°, scaled (-1, 1)}
}

func ExampleTransform2_Inverse() {
	t := transform.Transform2{Translation: xy(10, 0), Rotation: fixed.QuarterTurn, Scale: xy(2, 2)}
	inverse, ok := t.Inverse()
	fmt.Println(ok, t.Compose(inverse) == transform.Identity2())
	// Output: true true
}

func ExampleTransform2_Interpolate() {
	from, to := transform.At(xy(0, 0)), transform.At(xy(8, 4))
	to.Rotation = 3 * fixed.QuarterTurn // a quarter turn the other way
	fmt.Println(from.Interpolate(to, fixed.Half))
	// Output: {at (4, 2), rotated -45°, scaled (1, 1)}
}

func ExampleGlobalTransform2() {
	t := transform.Transform2{Translation: xy(10, 0), Rotation: fixed.QuarterTurn, Scale: xy(1, 1)}
	g := transform.GlobalTransform2{Matrix: t.Matrix()}
	muzzle, aim := g.TransformPoint(xy(3, 0)), g.TransformDirection(xy(1, 0))
	fmt.Println(muzzle, aim)
	// Output: (10, 3) (0, 1)
}

func ExampleGlobalTransform2_Decompose() {
	sheared := transform.GlobalTransform2{Matrix: fixed.Matrix3{X: xy(2, 0), Y: xy(1, 1), Origin: xy(5, 5)}}
	t, exact := sheared.Decompose()
	fmt.Println(t.Translation, exact)
	// Output: (5, 5) false
}

func ExampleSpace3() {
	var w struct {
		Entities ecs.Entities
		Space    transform.Space3
	}
	ship, wing := w.Entities.Spawn(), w.Entities.Spawn()
	t := transform.At3(xyz(0, 0, 50))
	t.Rotation = fixed.AxisAngle(xyz(0, 0, 1), fixed.QuarterTurn)
	w.Space.Locals.Put(ship, t)
	w.Space.Locals.Put(wing, transform.At3(xyz(4, 0, 0)))
	w.Space.Parents.Put(wing, ecs.Parent{Entity: ship})

	w.Space.Propagate()
	g, _ := w.Space.Globals.Get(wing)
	fmt.Println(g.Position())
	// Output: (0, 4, 50)
}

func ExamplePropagate3() {
	var (
		entities ecs.Entities
		locals   ecs.Column[transform.Transform3]
		parents  ecs.Column[ecs.Parent]
		globals  ecs.Column[transform.GlobalTransform3]
	)
	planet, moon := entities.Spawn(), entities.Spawn()
	locals.Put(planet, transform.At3(xyz(40, 0, 0)))
	locals.Put(moon, transform.At3(xyz(0, 0, 1)))
	parents.Put(moon, ecs.Parent{Entity: planet})

	transform.Propagate3([]ecs.Entity{planet, moon}, &locals, &parents, &globals)
	g, _ := globals.Get(moon)
	fmt.Println(g.Position())
	// Output: (40, 0, 1)
}

func ExampleTransform3() {
	t := transform.Identity3()
	t.Scale = xyz(2, 2, 2)
	fmt.Println(t.Compose(transform.At3(xyz(1, 2, 3))))
	// Output: {at (2, 4, 6), rotated (0, 0, 0, 1), scaled (2, 2, 2)}
}

func ExampleGlobalTransform3() {
	g := transform.GlobalTransform3{Matrix: transform.At3(xyz(0, 5, 0)).Matrix()}
	fmt.Println(g.TransformPoint(xyz(1, 0, 0)), g.TransformDirection(xyz(1, 0, 0)))
	// Output: (1, 5, 0) (1, 0, 0)
}
