// Package scenes has the physics scenes that tests, benchmarks and pictures share.
package scenes

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// Layout is a scene in terms that any engine can build. It runs at 60 Hz, and nothing sleeps.
type Layout struct {
	Gravity               fixed.Real // downward
	Friction, Restitution fixed.Real
	Bodies                []Body
	Hinges                []Hinge
	// Settle is the number of ticks before it is timed.
	Settle int
}

// Body has boxes, or else is a circle.
type Body struct {
	physics.Body
	Boxes  []Box
	Radius fixed.Real
	// Ghost makes it collide with nothing.
	Ghost bool
}

// Box is a rectangle in the frame of its body.
type Box struct{ Center, Size fixed.Vector2 }

// Hinge joins two bodies, by index, at a point of the world.
type Hinge struct {
	A, B int
	At   fixed.Vector2
}

// cm returns a vector in metres.
func cm(x, y int) fixed.Vector2 {
	return fixed.Vector2{X: fixed.Ratio(int64(x), 100), Y: fixed.Ratio(int64(y), 100)}
}

func earth() Layout { return Layout{Gravity: 10 * fixed.One, Friction: fixed.One * 6 / 10} }

// room returns four walls around a square whose side is given in centimetres.
func room(side int) []Box {
	out, long := side/2+50, side+200
	return []Box{{cm(-out, 0), cm(100, long)}, {cm(out, 0), cm(100, long)}, {cm(0, -out), cm(long, 100)}, {cm(0, out), cm(long, 100)}}
}

// Pyramid is unit boxes that touch, in centred rows of so many down to 1.
func Pyramid(rows int) Layout {
	l := earth()
	l.Settle = 30
	l.Bodies = []Body{{Body: physics.Body{Kind: physics.Static}, Boxes: []Box{{cm(0, -100), cm(30000, 200)}}}}
	for row := range rows {
		for i := range rows - row {
			l.Bodies = append(l.Bodies, Body{Body: physics.Body{Position: cm(100*i-50*(rows-row-1), 100*row+50)}, Boxes: []Box{{Size: cm(100, 100)}}})
		}
	}
	return l
}

// Tumbler is 45 × 45 boxes of 25 cm in a square of 20 m that turns 25° a second.
func Tumbler() Layout {
	l := earth()
	l.Settle = 240
	l.Bodies = []Body{{Body: physics.Body{Kind: physics.Kinematic, Spin: fixed.Turn * 25 / 360}, Boxes: room(2000)}}
	for i := range 45 * 45 {
		l.Bodies = append(l.Bodies, Body{Body: physics.Body{Position: cm(40*(i%45-22), 40*(i/45-22))}, Boxes: []Box{{Size: cm(25, 25)}}})
	}
	return l
}

// JointGrid is 32 × 32 circles, hinged to their neighbours, that hang from the middle
// 7 of the top row.
func JointGrid() Layout {
	const n = 32
	l := earth()
	l.Settle = 60
	for i := range n * n {
		x, y := i/n, i%n
		b := Body{Body: physics.Body{Position: cm(100*x, -100*y)}, Radius: fixed.One * 4 / 10, Ghost: true}
		if y == 0 && x >= n/2-3 && x <= n/2+3 {
			b.Kind = physics.Static
		}
		l.Bodies = append(l.Bodies, b)
		if y > 0 {
			l.Hinges = append(l.Hinges, Hinge{i - 1, i, cm(100*x, 50-100*y)})
		}
		if x > 0 && (b.Kind != physics.Static || l.Bodies[i-n].Kind != physics.Static) {
			l.Hinges = append(l.Hinges, Hinge{i - n, i, cm(100*x-50, -100*y)})
		}
	}
	return l
}

// Circles is side × side balls of 1 m that bounce about a closed square for ever.
func Circles(side int) Layout {
	l := Layout{Restitution: fixed.One, Settle: 60}
	l.Bodies = []Body{{Body: physics.Body{Kind: physics.Static}, Boxes: room(200 * side)}}
	r := sim.NewRand(1)
	for i := range side * side {
		velocity := cm(int(r.Uint64()%1001)-500, int(r.Uint64()%1001)-500)
		l.Bodies = append(l.Bodies, Body{Body: physics.Body{Position: cm(200*(i%side)-100*(side-1), 200*(i/side)-100*(side-1)), Velocity: velocity}, Radius: fixed.Half})
	}
	return l
}

// World is a scene and no more.
type World struct {
	Entities ecs.Entities
	Scene    physics.Scene
}

// Build returns the layout as a world, before its first tick.
func (l Layout) Build() *World {
	w := new(World)
	w.Scene.Gravity.Y = -l.Gravity
	var entities []ecs.Entity
	for _, b := range l.Bodies {
		var shapes []physics.Shape
		for _, box := range b.Boxes {
			shapes = append(shapes, physics.Box(box.Size.X, box.Size.Y).At(box.Center))
		}
		if b.Radius > 0 {
			shapes = append(shapes, physics.Circle(b.Radius))
		}
		for i := range shapes {
			shapes[i].Friction, shapes[i].Restitution = l.Friction, l.Restitution
			if b.Ghost {
				shapes[i].Mask = 0
			}
		}
		b.NoSleep = true
		entities = append(entities, w.Entities.Spawn())
		must(w.Scene.Add(entities[len(entities)-1], b.Body, shapes...))
	}
	for _, h := range l.Hinges {
		must(w.Scene.Join(w.Entities.Spawn(), w.Scene.Hinge(entities[h.A], entities[h.B], h.At)))
	}
	return w
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
