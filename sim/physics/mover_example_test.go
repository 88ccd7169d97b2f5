package physics_test

import (
	"fmt"
	"log"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// A character runs up a step to a wall, and jumps onto that.
func ExampleMover() {
	var w struct {
		Entities ecs.Entities
		Scene    physics.Scene
	}
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	block := func(left, top fixed.Real) physics.Shape {
		return physics.Box(20*fixed.One, 4*fixed.One).At(fixed.Vector2{X: left + 10*fixed.One, Y: top - 2*fixed.One})
	}
	level := []physics.Shape{block(-fixed.One, 0), block(2*fixed.One, fixed.One/4), block(4*fixed.One, 2*fixed.One)}
	check(w.Scene.Add(w.Entities.Spawn(), physics.Body{Kind: physics.Static}, level...))

	w.Scene.Gravity = fixed.Vector2{Y: -20 * fixed.One}
	hero, radius := w.Entities.Spawn(), fixed.Ratio(3, 10)
	figure := physics.Capsule(fixed.Vector2{Y: radius}, fixed.Vector2{Y: 5 * radius}, radius)
	check(w.Scene.Add(hero, physics.Body{}, figure))
	check(w.Scene.SetMover(hero, physics.Mover{}))

	tick := func(stick fixed.Real, jump, down bool) {
		m, _ := w.Scene.Mover(hero)
		m.Velocity.X = stick * 5
		if jump && m.Grounded {
			m.Velocity.Y = 10 * fixed.One
		}
		m.DropThrough = down
		check(w.Scene.SetMover(hero, m))
		w.Scene.Step(nil, 60)
	}

	for i := 1; i <= 120; i++ {
		tick(fixed.One, i == 61, false)
		if i%30 == 0 {
			b, _ := w.Scene.Body(hero)
			m, _ := w.Scene.Mover(hero)
			fmt.Printf("at %.2f, %.2f: grounded %v, wall %v\n", b.Position.X, b.Position.Y, m.Grounded, m.Wall.X < 0)
		}
	}
	// Output:
	// at 2.48, 0.25: grounded true, wall false
	// at 3.70, 0.25: grounded true, wall true
	// at 5.22, 2.73: grounded false, wall false
	// at 7.72, 2.00: grounded true, wall false
}
