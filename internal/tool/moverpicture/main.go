// Command moverpicture runs a mover through a course, and draws its way:
//
//	go run ./internal/tool/moverpicture > docs/images/mover.svg
package main

import (
	"fmt"
	"log"
	"strings"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

const (
	width, height = 1040, 250
	perMeter      = 32
)

func num(f float64) fixed.Real       { return fixed.FromFloat64(f) }
func vec(x, y float64) fixed.Vector2 { return fixed.Vector2{X: num(x), Y: num(y)} }

func pixel(v fixed.Vector2) (x, y float64) {
	return (v.X.Float64() + 1) * perMeter, height - (v.Y.Float64()+1.4)*perMeter
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// draw prints a shape. One with a radius is a line of that width with round ends.
func draw(s physics.Shape, colour string, opacity float64) {
	var path []string
	for _, p := range s.AppendPoints(nil) {
		x, y := pixel(p)
		path = append(path, fmt.Sprintf("%.1f %.1f", x, y))
	}
	fmt.Printf(`<path d="M%sZ" fill="%s" stroke="%[2]s" stroke-width="%.1f" opacity="%g"/>`+"\n",
		strings.Join(path, "L"), colour, max(2*s.Radius().Float64()*perMeter, 1), opacity)
}

func main() {
	var entities ecs.Entities
	scene := physics.Scene{Gravity: vec(0, -20)}
	add := func(b physics.Body, shapes ...physics.Shape) ecs.Entity {
		e := entities.Spawn()
		check(scene.Add(e, b, shapes...))
		return e
	}
	block := func(x0, x1, top float64) physics.Shape {
		return physics.Polygon(vec(x0, -0.5), vec(x1, -0.5), vec(x1, top), vec(x0, top))
	}
	plank := physics.Box(num(3.4), num(0.15)).At(vec(13, 1.9))
	plank.OneWay = true
	add(physics.Body{Kind: physics.Static}, block(-1, 17, 0), block(2, 6, 0.35), block(2.8, 6, 0.7), block(3.6, 6, 1.05),
		physics.Polygon(vec(6, 0), vec(8.5, 0), vec(6, 1.05)), plank, block(21, 32, 2))
	lift := add(physics.Body{Kind: physics.Kinematic, Position: vec(18, -0.15)}, physics.Box(num(2), num(0.3)))
	add(physics.Body{Position: vec(25, 2.5)}, physics.Box(num(1), num(1)))
	figure := physics.Capsule(vec(0, 0.3), vec(0, 1.3), num(0.3))
	hero := add(physics.Body{}, figure)
	check(scene.SetMover(hero, physics.Mover{}))

	fmt.Printf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" stroke-linejoin="round" stroke-linecap="round" font-family="sans-serif" font-size="14" text-anchor="middle">`+"\n", width, height)
	fmt.Println(`<rect width="100%" height="100%" fill="#fff"/>`)
	for tick := range 600 {
		m, _ := scene.Mover(hero)
		b, _ := scene.Body(hero)
		deck, _ := scene.Body(lift)
		x := b.Position.X.Float64()
		if x > 28 {
			break
		}
		m.Velocity.X, m.DropThrough, deck.Velocity = num(4), x > 13.8, fixed.Vector2{}
		switch {
		case m.Grounded && x > 9.6 && x < 10:
			m.Velocity.Y = num(10)
		case x > 18 && deck.Position.Y < num(1.84):
			m.Velocity.X, deck.Velocity = 0, vec(2, 2)
		}
		check(scene.SetMover(hero, m))
		check(scene.SetBody(lift, deck))
		if tick%13 == 0 {
			colour := "#d97706"
			if m.Grounded || tick == 0 {
				colour = "#2563eb"
			}
			draw(figure.At(b.Position), colour, 0.35)
			for _, o := range scene.AppendOutlines(nil, vec(-1, -1), vec(32, 9)) {
				if o.Kind != physics.Static && o.Entity != hero && (tick == 0 || !o.Asleep) {
					draw(o.Shape, "#059669", 0.15)
				}
			}
		}
		scene.Step(nil, 60)
	}
	for _, o := range scene.AppendOutlines(nil, vec(-1, -1), vec(32, 9)) {
		if o.Kind == physics.Static {
			draw(o.Shape, "#64748b", 1)
		} else if o.Entity != hero {
			draw(o.Shape, "#059669", 1)
		}
	}
	for i, label := range []string{"steps", "a slope", "up through a plank, and down", "a lift", "a crate"} {
		x, y := pixel(vec([]float64{3, 7.2, 13, 19, 27}[i], -1.1))
		fmt.Printf(`<text x="%.0f" y="%.0f" fill="#334155">%s</text>`+"\n", x, y, label)
	}
	fmt.Println("</svg>")
}
