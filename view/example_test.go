package view_test

import (
	"fmt"
	"math"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/transform"
	"github.com/lockstep/lockstep/view"
)

type World struct {
	Entities ecs.Entities
	Space    transform.Space2
}

func ExampleBlend2() {
	previous, current := new(World), new(World)
	ship := previous.Entities.Spawn()
	previous.Space.Locals.Put(ship, transform.Identity2())
	previous.Space.Propagate()
	sim.Copy(current, previous)
	current.Space.Locals.Put(ship, transform.At(fixed.Vector2{X: 8 * fixed.One}))
	current.Space.Propagate()

	blend := view.Blend2{Previous: &previous.Space, Current: &current.Space, Factor: 0.25}
	for _, m := range blend.All() {
		fmt.Println("draw at", m.Origin)
	}

	current.Space.Teleport(ship)
	m, _ := blend.Global(ship)
	fmt.Println("teleported to", m.Origin)
	// Output:
	// draw at {2 0}
	// teleported to {8 0}
}

func ExampleBlend3() {
	var entities ecs.Entities
	var previous, current transform.Space3
	lift := entities.Spawn()
	previous.Locals.Put(lift, transform.Identity3())
	previous.Propagate()
	current.Locals.Put(lift, transform.At3(fixed.Vector3{Y: 3 * fixed.One}))
	current.Propagate()

	m, ok := view.Blend3{Previous: &previous, Current: &current, Factor: 0.5}.Global(lift)
	fmt.Println(m.Origin, ok)
	// Output: {0 1.5 0} true
}

func ExampleVector2() {
	fmt.Println(view.FromVector2(fixed.Vector2{X: fixed.Half, Y: -fixed.One}))
	// Output: {0.5 -1}
}

func ExampleVector3() {
	fmt.Println(view.FromVector3(fixed.Vector3{Z: fixed.Half}))
	// Output: {0 0 0.5}
}

// A camera with 16 pixels to the unit and y pointing up takes the mouse back into the world.
func ExampleMatrix3() {
	camera := view.Place2(view.Vector2{X: 320, Y: 240}, 0, view.Vector2{X: 16, Y: -16})
	toWorld, _ := camera.Inverse()
	fmt.Println(toWorld.TransformPoint(view.Vector2{X: 352, Y: 224}))
	// Output: {2 1}
}

func ExampleMatrix3_Interpolate() {
	one := view.Vector2{X: 1, Y: 1}
	from, to := view.Identity3(), view.Place2(view.Vector2{}, math.Pi/2, one)
	fmt.Printf("%.3f\n", from.Interpolate(to, 0.5).X)
	// Output: {0.707 0.707}
}

func ExampleMatrix3_Pivot() {
	ship := view.Place2(view.Vector2{X: 100, Y: 50}, 0, view.Vector2{X: 2, Y: 2})
	sprite := ship.Pivot(view.Vector2{X: 16, Y: 16}) // the centre of a 32×32 image
	fmt.Println(sprite.TransformPoint(view.Vector2{}), sprite.TransformPoint(view.Vector2{X: 16, Y: 16}))
	// Output: {68 18} {100 50}
}

func ExampleMatrix4() {
	m := view.Place3(view.Vector3{Z: 5}, view.Vector3{Z: 1}, math.Pi/2, view.Vector3{X: 2, Y: 2, Z: 2})
	fmt.Printf("%.0f\n", m.TransformPoint(view.Vector3{X: 1}))
	// Output: {0 2 5}
}

func ExampleStack() {
	body := view.Place2(view.Vector2{X: 10}, 0, view.Vector2{X: 2, Y: 2})
	arm := view.Place2(view.Vector2{Y: 3}, 0, view.Vector2{X: 1, Y: 1})
	outline := []view.Vector3{{X: 0}, {X: 1}}

	var stack view.Stack
	stack.Push2(body)
	stack.Push2(arm)
	stack.TransformPoints(outline, outline)
	stack.Pop() // back in the body's coordinates

	fmt.Println(outline, stack.TransformPoint(view.Vector3{X: 1}))
	// Output: [{10 6 0} {12 6 0}] {12 0 0}
}

func ExampleStack_Composite() {
	var stack view.Stack
	fmt.Println(stack.Composite())
	stack.Push(view.Matrix4{X: view.Vector3{X: 1, Y: 2, Z: 3}, Origin: view.Vector3{X: 7, Y: 8, Z: 9}})
	fmt.Println(stack.Composite())
	// Output:
	// [1 0 0 0 1 0 0 0 1 0 0 0]
	// [1 2 3 0 0 0 0 0 0 7 8 9]
}

func ExampleStack_Load() {
	var scene, worker view.Stack
	scene.Push(view.Identity4())
	worker.Load(&scene)
	worker.Push(view.Identity4())
	fmt.Println(scene.Len(), worker.Len())
	// Output: 1 2
}
