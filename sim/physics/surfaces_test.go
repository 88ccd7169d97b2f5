package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// riders are each 1 m high.
func riders() map[string]physics.Shape {
	return map[string]physics.Shape{
		"box": box(1, 1), "circle": ball(0.5),
		"lying capsule":    physics.Capsule(vec(-0.5, 0), vec(0.5, 0), num(0.5)),
		"standing capsule": physics.Capsule(vec(0, -0.25), vec(0, 0.25), num(0.25)),
	}
}

func oneWay(s physics.Shape) physics.Shape {
	s.OneWay = true
	return s
}

// tiled adds a floor of 210 tiles, two deep, whose top is at y = 0.
func (w *world) tiled(kind physics.Shape) ecs.Entity {
	e := w.Entities.Spawn()
	must(w.AddTiles(e, physics.TileMap{Position: vec(-5, -2), Width: 210, Height: 4, Size: fixed.One}, kind))
	for i := range int32(420) {
		must(w.SetTile(e, i%210, i/210, 1))
	}
	return e
}

func TestNothingSnagsAtASeam(t *testing.T) {
	floors := map[string]func(*world){
		"tiles":         func(w *world) { w.tiled(box(1, 1)) },
		"one-way tiles": func(w *world) { w.tiled(oneWay(box(1, 1))) },
		"edited tiles": func(w *world) {
			e := w.tiled(box(1, 1))
			for _, kinds := range [][2]uint8{{0, 1}, {1, 0}} { // holes and walls, which go again
				for x := int32(8); x < 209; x += 3 {
					must(w.SetTile(e, x, 1, kinds[0]))
					must(w.SetTile(e, x+1, 2, kinds[1]))
				}
				w.run(1)
			}
		},
		"chain": func(w *world) {
			var points []fixed.Vector2
			for x := range 211 {
				points = append(points, vec(float64(x-5), 0))
			}
			w.add(staticAt(0, 0), physics.Chain(points...)...)
		},
	}
	for floor, build := range floors {
		for name, shape := range riders() {
			for _, speed := range []float64{1, 7.3, 30} {
				if speed == 1 && (floor != "tiles" || testing.Short()) {
					continue
				}
				w := earth()
				build(w)
				shape.Friction = 0
				e := w.add(physics.Body{Position: vec(0, 0.5), Velocity: vec(speed, 0), FixedRotation: name == "standing capsule"}, shape)
				hop := 0.0
				for range int(200 / speed * 60) {
					w.run(1)
					hop = max(hop, math.Abs(w.y(e)-0.5))
				}
				what := fmt.Sprintf("a %s on %s at %v m/s", name, floor, speed)
				near(t, what+": its speed", w.vx(e), speed, speed/1000)
				near(t, what+": its distance", w.x(e), 200, 0.3)
				near(t, what+": its hop", hop, 0, 0.001)
			}
		}
	}
}

func TestTilesFormSlopesWallsAndLedges(t *testing.T) {
	for name, shape := range riders() {
		w := earth()
		level := w.Entities.Spawn()
		must(w.AddTiles(level, physics.TileMap{Width: 12, Height: 8, Size: fixed.One},
			box(1, 1), physics.Polygon(vec(-0.5, -0.5), vec(0.5, -0.5), vec(-0.5, 0.5))))
		for y, row := range []string{"111111111111", "111112000001", "111120000001", "111200000001", "000000000001"} {
			for x, kind := range row {
				must(w.SetTile(level, int32(x), int32(y), uint8(kind-'0')))
			}
		}
		shape.Friction = 0
		e := w.add(physics.Body{Position: vec(1, 4.5), Velocity: vec(1.5, 0), FixedRotation: true}, shape)
		fastest := 0.0
		for range 300 {
			w.run(1)
			fastest = max(fastest, w.body(e).Velocity.Length().Float64())
		}
		width := 2*shape.Radius().Float64() + 2*shape.AppendPoints(nil)[0].X.Abs().Float64()
		near(t, name+": its speed at the foot", fastest, math.Sqrt(1.5*1.5+2*10*3), 0.4)
		near(t, name+": where the wall stops it", w.x(e), 11-width/2, 0.01)
		near(t, name+": its height", w.y(e), 1.5, 0.01)

		// Pressed against the wall, it falls freely past the seams.
		w.change(e, func(b *physics.Body) { b.Position.Y = num(4.6) })
		for range 40 {
			w.ApplyForce(e, vec(50, 0), w.Center(e))
			w.run(1)
		}
		near(t, name+": its fall along the wall", w.vy(e), -10*40.0/60, 0.01)
	}
}

func TestASleeperFallsWhenItsSupportGoes(t *testing.T) {
	for name, remove := range map[string]func(w *world, ground ecs.Entity){
		"SetTile": func(w *world, e ecs.Entity) { must(w.SetTile(e, 5, 1, 0)) },
		"Despawn": func(w *world, e ecs.Entity) { sim.Despawn(w, e) },
		"SetBody": func(w *world, e ecs.Entity) { w.change(e, func(b *physics.Body) { b.Position.X = num(50) }) },
		"SetShape": func(w *world, e ecs.Entity) {
			s, _ := w.Shape(e, 0)
			s.Mask = 2
			must(w.SetShape(e, 0, s))
		},
		"Gravity": func(w *world, _ ecs.Entity) { w.Gravity = vec(0, 10) },
	} {
		w := earth()
		ground := w.tiled(box(1, 1))
		w.add(at(0.5, 0.25), box(0.5, 0.5))
		top := w.add(at(0.5, 0.75), box(0.5, 0.5))
		if w.run(60); !w.Asleep(top) {
			t.Fatal("the boxes are awake")
		}
		remove(w, ground)
		w.run(20)
		near(t, name+": how far the top box has gone", math.Abs(w.y(top)-0.75), 0.56, 0.02)
	}
}

func TestOneWayPlatforms(t *testing.T) {
	platforms := map[string]func(*world){
		"two boxes": func(w *world) {
			w.add(staticAt(-2, -0.1), oneWay(box(4, 0.2)))
			w.add(staticAt(2, -0.1), oneWay(box(4, 0.2)))
		},
		"a kinematic segment": func(w *world) {
			w.add(physics.Body{Kind: physics.Kinematic, NoSleep: true}, oneWay(physics.Segment(vec(-4, 0), vec(4, 0))))
		},
		"tiles": func(w *world) {
			e := w.Entities.Spawn()
			must(w.AddTiles(e, physics.TileMap{Position: vec(-4, -1), Width: 8, Height: 1, Size: fixed.One}, oneWay(box(1, 0.2).At(vec(0, 0.4)))))
			for x := range int32(8) {
				must(w.SetTile(e, x, 0, 1))
			}
		},
	}
	for platform, build := range platforms {
		for name, shape := range riders() {
			for _, c := range []struct {
				name  string
				body  physics.Body
				free  int // ticks for which nothing may touch it
				lands bool
			}{
				{"from below", physics.Body{Position: vec(0, -1), Velocity: vec(0, 7)}, 60, true},
				{"from below at 100 m/s", physics.Body{Position: vec(0, -3), Velocity: vec(0, 100)}, 90, false},
				{"from the side", physics.Body{Position: vec(-6, 0.3), Velocity: vec(8, 0), NoGravity: true}, 90, false},
				{"a half jump", physics.Body{Position: vec(0.3, -1), Velocity: vec(0, 5.4)}, 90, false},
				{"landing on a seam", physics.Body{Position: vec(0, 3)}, 30, true},
				{"landing at 100 m/s", physics.Body{Position: vec(0, 7.7), Velocity: vec(0, -100)}, 3, true},
			} {
				what := fmt.Sprintf("a %s and %s, %s", name, platform, c.name)
				w, alone := earth(), earth()
				c.body.FixedRotation = true
				e := w.add(c.body, shape)
				alone.add(c.body, shape)
				build(w)
				for tick := range 150 {
					kept := w.copy()
					w.run(1 + tick%2*3) // a rollback on every tick
					sim.Copy(w, kept)
					w.run(1)
					if alone.run(1); tick < c.free && w.body(e) != alone.body(e) {
						t.Fatalf("%s: on tick %d it is %+v", what, tick, w.body(e))
					}
					if c.lands && tick >= c.free && w.vy(e) > 0.01 {
						t.Fatalf("%s: it pops at %v m/s", what, w.vy(e))
					}
				}
				if !c.lands {
					continue
				}
				near(t, what+": its height", w.y(e), 0.5, 0.002)
				w.change(e, func(b *physics.Body) { b.DropThrough = true })
				w.run(4)
				w.change(e, func(b *physics.Body) { b.DropThrough = false })
				w.run(56)
				near(t, what+": its speed after dropping through", w.vy(e), -10, 0.01)
			}
		}
	}
}

func TestAConveyorCarriesAndAPlatformLifts(t *testing.T) {
	w, belt := earth(), box(40, 1)
	belt.Conveyor = num(2)
	early := w.add(at(0, 1), box(1, 1)) // the order of the two must not matter
	w.add(staticAt(0, 0), belt)
	late := w.add(at(5, 1), box(1, 1))
	lift := w.add(physics.Body{Kind: physics.Kinematic, Position: vec(50, 0)}, box(4, 1))
	rider := w.add(at(50, 1), box(1, 1))
	w.run(60)
	near(t, "the first box's speed", w.vx(early), 2, 0.001)
	near(t, "the second box's speed", w.vx(late), 2, 0.001)
	if !w.Asleep(rider) || !w.Asleep(lift) {
		t.Fatal("the lift or its rider is awake")
	}
	w.change(lift, func(b *physics.Body) { b.Velocity = vec(0, 0.01) })
	w.run(600)
	near(t, "the lift's height", w.y(lift), 0.1, 1e-6)
	near(t, "the rider's height", w.y(rider), 1.1, 0.001)
}

func TestAFastBallClearsACorner(t *testing.T) {
	for _, speed := range []float64{5, 30, 200} {
		for phase := range 10 {
			w, corner := new(world), box(2, 2)
			corner.Report = true
			w.add(staticAt(0, 0), corner)
			way := vec(1, -1).Normalized()
			start := vec(1, 1).Add(vec(1, 1).Normalized().Scale(num(0.28))).Sub(way.Scale(num(4 + speed/600*float64(phase))))
			e := w.add(physics.Body{Position: start, Velocity: way.Scale(num(speed)), Bullet: true}, ball(0.25))
			w.run(1)
			before := w.body(e).Velocity
			w.run(120)
			near(t, "its distance", w.body(e).Position.Distance(start).Float64(), speed*121/60, 1e-4)
			if w.body(e).Velocity != before || w.Begins.End() != (ecs.Cursor{}) {
				t.Errorf("at %v m/s it touched: %v", speed, w.body(e).Velocity)
			}
		}
	}
}

func TestAThinWallStopsABullet(t *testing.T) {
	for name, shape := range map[string]physics.Shape{"ball": ball(0.02), "grain": ball(0.005), "box": box(0.1, 0.05), "dart": physics.Capsule(vec(-0.2, 0), vec(0.2, 0), num(0.02))} {
		for _, kind := range []physics.Kind{physics.Static, physics.Kinematic, physics.Dynamic} {
			for phase := range 24 {
				w := new(world)
				wall := w.add(physics.Body{Kind: kind, Mass: num(1e4), NoSleep: phase%2 == 0}, box(0.05, 200))
				w.run(phase % 4 * 20)
				e := w.add(physics.Body{
					Position: vec(-5-0.137*float64(phase), 0), Velocity: vec(200, float64(phase%3)*20), Rotation: fixed.Turn / 24 * fixed.Angle(phase),
					Spin: fixed.Turn * fixed.Angle(phase%5), Bullet: kind == physics.Dynamic,
				}, shape)
				if w.run(20); w.x(e) > w.x(wall) {
					t.Errorf("a %s passed a %v wall in phase %d: %v", name, kind, phase, w.body(e).Position)
				}
			}
		}
	}
}

// A step sweeps a dynamic body by its own speed, so the manual bounds that of a kinematic one.
func TestAPaddleWithinItsSpeedMeetsABallAtRest(t *testing.T) {
	const speed = (0.2 + 0.5) / 2 * 60 * 0.95
	for phase := range 10 {
		w := new(world)
		e := w.add(at(0, 0), ball(0.25))
		paddle := w.add(physics.Body{Kind: physics.Kinematic, Position: vec(-15-speed/600*float64(phase), 0), Velocity: vec(speed, 0)}, box(0.2, 4))
		if w.run(90); w.x(e) < w.x(paddle) {
			t.Errorf("in phase %d the paddle is at %v, past the ball at %v", phase, w.x(paddle), w.x(e))
		}
	}
}

func TestAFastBodyRidesInAFastVehicle(t *testing.T) {
	w := earth()
	van := w.add(physics.Body{Kind: physics.Kinematic, Velocity: vec(60, 0)}, box(4, 0.2), box(0.2, 2).At(vec(-2, 1)), box(0.2, 2).At(vec(2, 1)))
	e := w.add(physics.Body{Position: vec(-1.4, 0.35), Velocity: vec(60, 0)}, box(0.5, 0.5))
	w.run(120)
	near(t, "its place in the van", w.x(e)-w.x(van), -1.4, 0.001)
}
