package physics_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// figures are shapes for a mover, with their feet at the origin. Those that are 1.8 m
// high take steps of 45 cm, and the ball of 20.
var figures = []struct {
	name  string
	shape physics.Shape
}{
	{"capsule", physics.Capsule(vec(0, 0.3), vec(0, 1.5), num(0.3))},
	{"box", box(0.6, 1.8).At(vec(0, 0.9))},
	{"ball", ball(0.4).At(vec(0, 0.4))},
}

func forFigures(t *testing.T, test func(t *testing.T, shape physics.Shape)) {
	for _, f := range figures {
		t.Run(f.name, func(t *testing.T) { test(t, f.shape) })
	}
}

// hero is a mover and its world.
type hero struct {
	*world
	e ecs.Entity
}

func (w *world) hero(x, y float64, shape physics.Shape) hero {
	h := hero{w, w.add(at(x, y), shape)}
	must(w.SetMover(h.e, physics.Mover{}))
	return h
}

func (h hero) state() physics.Mover {
	m, _ := h.Mover(h.e)
	return m
}

func (h hero) steer(edit func(*physics.Mover)) {
	m := h.state()
	edit(&m)
	must(h.SetMover(h.e, m))
}

func (h hero) jump(speed float64) { h.steer(func(m *physics.Mover) { m.Velocity.Y = num(speed) }) }

// walk holds a sideways speed, and returns how many of the ticks ended in the air.
func (h hero) walk(speed float64, ticks int) (airborne int) {
	for range ticks {
		h.steer(func(m *physics.Mover) { m.Velocity.X = num(speed) })
		if h.run(1); !h.state().Grounded {
			airborne++
		}
	}
	return airborne
}

func (h hero) stride(t *testing.T, speed float64, ticks int) {
	t.Helper()
	if n := h.walk(speed, ticks); n > 0 {
		t.Errorf("at %v m/s it was in the air for %d of %d ticks, and ended at %v", speed, n, ticks, h.body(h.e).Position)
	}
}

func (h hero) isAt(t *testing.T, what string, x, y, tolerance float64) {
	t.Helper()
	near(t, what+", x", h.x(h.e), x, tolerance)
	near(t, what+", y", h.y(h.e), y, tolerance)
}

// block adds a static box between two corners.
func (w *world) block(x0, y0, x1, y1 float64) ecs.Entity {
	return w.add(staticAt((x0+x1)/2, (y0+y1)/2), box(x1-x0, y1-y0))
}

// profile adds ground along pairs of x and y, as a chain or as a polygon under each stretch.
func (w *world) profile(chain bool, xy ...float64) {
	var points []fixed.Vector2
	for i := 0; i < len(xy); i += 2 {
		points = append(points, vec(xy[i], xy[i+1]))
	}
	if chain {
		w.add(staticAt(0, 0), physics.Chain(points...)...)
		return
	}
	for i, b := range points[1:] {
		if a, deep := points[i], num(-100); a.X != b.X {
			w.add(staticAt(0, 0), physics.Polygon(a, b, fixed.Vector2{X: b.X, Y: deep}, fixed.Vector2{X: a.X, Y: deep}))
		}
	}
}

func forGrounds(t *testing.T, test func(t *testing.T, shape physics.Shape, chain bool)) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		t.Run("polygons", func(t *testing.T) { test(t, shape, false) })
		t.Run("chain", func(t *testing.T) { test(t, shape, true) })
	})
}

func oneWayPlank(width float64) physics.Shape {
	s := box(width, 0.1).At(vec(0, -0.05))
	s.OneWay = true
	return s
}

func drivenAt(x, y, vx, vy float64) physics.Body {
	return physics.Body{Kind: physics.Kinematic, Position: vec(x, y), Velocity: vec(vx, vy)}
}

func TestMoverJumpsAsABodyFlies(t *testing.T) {
	for _, rate := range []int{10, 60, 240} {
		w := floored()
		h, stone := w.hero(0, 0, figures[0].shape), w.add(physics.Body{Position: vec(9, 5), Velocity: vec(2, 8)}, ball(0.1))
		w.change(stone, func(b *physics.Body) { b.Position.Y = num(0.1) })
		h.steer(func(m *physics.Mover) { m.Velocity = vec(2, 8) })
		for range rate {
			w.Step(nil, rate)
		}
		h.isAt(t, fmt.Sprint("after a second at ", rate, " Hz"), w.x(stone)-9, w.y(stone)-0.1, 0.001)
		for range rate {
			w.Step(nil, rate)
		}
		if m := h.state(); !m.Grounded || m.GroundNormal != vec(0, 1) || m.Velocity != vec(2, 0) {
			t.Errorf("after landing at %d Hz it is %+v", rate, m)
		}
		h.isAt(t, "after landing", 4, 0, 0.002)
	}
}

func TestMoverMeetsWallsAndCeilings(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		w := floored()
		w.block(3, 0, 3.05, 9)
		w.block(-9, 2.5, 9, 2.55)
		h := w.hero(0, 0, shape)
		h.stride(t, 300, 3)
		if m := h.state(); m.Wall.Distance(vec(-1, 0)) > num(0.001) || m.Velocity != vec(0, 0) || m.Ceiling {
			t.Errorf("at a wall it is %+v", m)
		}
		between(t, "x", w.x(h.e), 2.599, 2.701)
		h.jump(300)
		h.walk(1, 1)
		if m := h.state(); !m.Ceiling || m.Grounded || m.Velocity.Y != 0 {
			t.Errorf("at a ceiling it is %+v", m)
		}
		h.walk(-1, 60)
		if m := h.state(); m.Wall != vec(0, 0) || m.Ceiling || !m.Grounded {
			t.Errorf("in the open it is %+v", m)
		}
	})
}

func TestMoverKeepsToSlopes(t *testing.T) {
	forGrounds(t, func(t *testing.T, shape physics.Shape, chain bool) {
		for _, speed := range []float64{1, 7, 30} {
			w := earth()
			w.profile(chain, -40, 0, 1, 0, 3, 2, 5, 0, 7, -2.3, 9, 0, 10, 0.3, 11, 0, 60, 0)
			h := w.hero(0, 0, shape)
			ticks := int(18 * 60 / speed)
			h.stride(t, speed, ticks)
			between(t, "x after 18 m, of which 3.8 are lost to slopes", w.x(h.e), 13.9, 15.1)
			h.stride(t, -speed, ticks)
			h.isAt(t, "back again", 0, 0, 0.02+speed/60)
		}
		w := earth()
		w.profile(chain, -9, -9, 9, 9)
		h := w.hero(0, 0.5, shape)
		w.run(60)
		rest := w.body(h.e).Position
		h.stride(t, 0, 600)
		if now := w.body(h.e).Position; now != rest {
			t.Errorf("on a slope it crept from %v to %v", rest, now)
		}
	})
}

func TestMoverSlidesOffSteepSlopes(t *testing.T) {
	forGrounds(t, func(t *testing.T, shape physics.Shape, chain bool) {
		w := earth()
		w.profile(chain, -40, 0, 1, 0, 11, 10*math.Tan(55*math.Pi/180))
		h := w.hero(0, 0, shape)
		h.stride(t, 6, 60)
		near(t, "y at the foot", w.y(h.e), 0, 0.001)
		highest := 0.0
		for range 400 {
			if h.state().Grounded {
				h.jump(5)
			}
			h.walk(6, 1)
			highest = max(highest, w.y(h.e))
		}
		between(t, "the height reached by jumps of 1.25 m", highest, 0.9, 1.26)

		h.steer(func(m *physics.Mover) { m.MaxSlope = fixed.Degrees(num(55)) })
		h.walk(6, 60)
		h.stride(t, 6, 60)
		between(t, "y with a MaxSlope of 55°", w.y(h.e), 5, 11)
		h.steer(func(m *physics.Mover) { m.MaxSlope = 0 })
		h.walk(6, 110)
		near(t, "y after sliding down, though it pressed on", w.y(h.e), 0, 0.001)
	})
}

func TestMoverCanJumpOutOfAWedge(t *testing.T) {
	forGrounds(t, func(t *testing.T, shape physics.Shape, chain bool) {
		w := earth()
		w.profile(chain, -3, 9, 0, 0, 2, 9)
		h := w.hero(0.3, 5, shape)
		w.run(90)
		rest := w.y(h.e)
		for _, speed := range []float64{0, 5, -5} {
			h.stride(t, speed, 30)
			near(t, "y", w.y(h.e), rest, 0.002)
		}
		h.jump(6)
		h.walk(0, 36)
		near(t, "the height of the jump", w.y(h.e)-rest, 1.8, 0.05)
	})
}

func TestMoverTakesStairs(t *testing.T) {
	forGrounds(t, func(t *testing.T, shape physics.Shape, chain bool) {
		for _, speed := range []float64{0.5, 4, 20} {
			for _, c := range []struct{ rise, tread, limit float64 }{{0.18, 0.28, 0}, {0.5, 0.8, 0.5}, {0.25, 0.25, 0.25}} {
				xy := []float64{-9, 0}
				for i := range 5 {
					x := 1 + float64(i)*c.tread
					xy = append(xy, x, float64(i)*c.rise, x, float64(i+1)*c.rise)
				}
				w := earth()
				w.profile(chain, append(xy, 20, 5*c.rise)...)
				h := w.hero(0, 0, shape)
				h.steer(func(m *physics.Mover) { m.StepHeight = num(c.limit) })
				ticks := int(6 * 60 / speed)
				h.stride(t, speed, ticks)
				what := fmt.Sprintf("steps of %v at %v m/s", c, speed)
				near(t, what+", x", w.x(h.e), 6, 0.3)
				near(t, what+", y", w.y(h.e), 5*c.rise, 0.001)
				h.stride(t, -speed, ticks)
				near(t, what+", y after coming down", w.y(h.e), 0, 0.001)
			}
			w := earth()
			w.profile(chain, -9, 0, 1, 0, 1, 0.31, 9, 0.31)
			h := w.hero(0, 0, shape)
			h.steer(func(m *physics.Mover) { m.StepHeight = num(0.3) })
			h.stride(t, speed, 120)
			near(t, "y before a step that is too high", w.y(h.e), 0, 0.001)
		}
	})
}

func TestMoverFallsOffALedge(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		w := floored()
		w.block(-9, 0, 1, 1.25)
		h := w.hero(0, 1.25, shape)
		between(t, "ticks in the air", float64(h.walk(3, 90)), 24, 31)
		h.isAt(t, "below", 4.5, 0, 0.001)
	})
}

func TestMoverPassesSeams(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		for _, tiled := range []bool{true, false} {
			// A floor of 200 cells, and a wall of 60 at its end.
			w := earth()
			tiles := w.Entities.Spawn()
			must(w.AddTiles(tiles, physics.TileMap{Position: vec(0, -1), Width: 201, Height: 61, Size: fixed.One}, box(1, 1)))
			for i := range int32(261) {
				if x, y := min(i, 200), max(i-200, 0); tiled {
					must(w.SetTile(tiles, x, y, 1))
				} else {
					w.block(float64(x), float64(y-1), float64(x+1), float64(y))
				}
			}
			h := w.hero(0, 0, shape)
			h.steer(func(m *physics.Mover) { m.StepHeight = 1 }) // steps must not hide a snag
			for _, speed := range []float64{1, 7.3, 30} {
				w.change(h.e, func(b *physics.Body) { b.Position = vec(1, 0) })
				ticks := min(int(198*60/speed), 600)
				for i := range ticks {
					if i == 100 && tiled {
						must(w.SetTile(tiles, int32(w.x(h.e))+1, 0, 0))
						must(w.SetTile(tiles, int32(w.x(h.e))+1, 0, 1))
					}
					h.stride(t, speed, 1)
					near(t, "y", w.y(h.e), 0, 1e-4)
				}
				near(t, "x", w.x(h.e), 1+speed*float64(ticks)/60, 0.001)
			}
			h.stride(t, 30, 10)
			h.jump(30)
			between(t, "ticks of a 6 s jump along the wall", float64(h.walk(5, 400)), 358, 360)
		}
	})
}

func TestMoverWithAPointStandsOnASeam(t *testing.T) {
	for _, tiled := range []bool{true, false} {
		w := earth()
		if tiles := w.Entities.Spawn(); tiled {
			must(w.AddTiles(tiles, physics.TileMap{Position: vec(-1, -1), Width: 2, Height: 1, Size: fixed.One}, box(1, 1)))
			must(w.SetTile(tiles, 0, 0, 1))
			must(w.SetTile(tiles, 1, 0, 1))
		} else {
			w.profile(true, -1, 0, 0, 0, 1, 0)
		}
		h := w.hero(0, 1, physics.Polygon(vec(0, 0), vec(0.3, 1), vec(-0.3, 1)))
		w.run(30)
		h.stride(t, 0, 30)
		h.isAt(t, "on its point", 0, 0, 2e-4)
	}
}

func TestMoverFitsAGapOfItsOwnSize(t *testing.T) {
	w := floored()
	w.block(2, 1, 9, 2)
	h := w.hero(0, 0, box(1, 1).At(vec(0, 0.5)))
	h.stride(t, 6, 120)
	h.isAt(t, "beyond the tunnel", 12, 0, 0.001)
}

func TestMoverRidesALiftThatReverses(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		for _, c := range []struct {
			vx, vy float64
			deck   physics.Shape
		}{{0, 5, box(8, 1).At(vec(0, -0.5))}, {5, 0, oneWayPlank(8)}, {3, -4, oneWayPlank(8)}} {
			w := earth()
			lift, h := w.add(drivenAt(0, 0, 0, 0), c.deck), w.hero(0, 0, shape)
			w.run(1)
			slip := 0.0
			for tick := range 3600 + 120 {
				way := float64(1 - tick/47%2*2)
				w.change(lift, func(b *physics.Body) { b.Velocity = vec(way*c.vx, way*c.vy) })
				walked := float64(max(tick+1-3600, 0))
				h.stride(t, min(walked, 1)*1.5, 1)
				slip = max(slip, math.Hypot(w.x(h.e)-w.x(lift)-walked*1.5/60, w.y(h.e)-w.y(lift)))
			}
			between(t, "slip in mm", slip*1000, 0, 1)
			if m := h.state(); m.Ground != lift || m.Velocity != vec(1.5, 0) {
				t.Errorf("on the lift it is %+v", m)
			}
		}
	})
}

func TestMoverIsCarried(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		for _, vy := range []float64{0, 5} {
			w := earth()
			lift, h := w.add(drivenAt(0, 0, 6, vy), oneWayPlank(2)), w.hero(0, 0, shape)
			h.walk(0, 5)
			x := w.x(h.e) - w.x(lift)
			h.jump(4)
			between(t, "ticks of a jump of 0.8 s", float64(h.walk(0, 60)), 46, 48)
			h.isAt(t, "after a jump on a platform", w.x(lift)+x, w.y(lift), 0.11)

			x = w.x(h.e)
			w.change(lift, func(b *physics.Body) { b.Position.X -= num(50) })
			w.run(1)
			near(t, "x after its platform was teleported", w.x(h.e), x, 0.11)
		}

		w, belt := earth(), box(40, 2)
		belt.Conveyor = num(2)
		w.add(staticAt(0, -1), belt)
		h := w.hero(0, 0, shape)
		h.stride(t, 0, 61)
		h.isAt(t, "on a conveyor", 2, 0, 0.001)

		w = earth()
		w.add(physics.Body{Kind: physics.Kinematic, Spin: fixed.Degrees(num(15))}, box(12, 0.2).At(vec(0, -0.1)))
		h = w.hero(4, 0, shape)
		h.stride(t, 0, 120)
		near(t, "the distance from the axle of a turning platform", math.Hypot(w.x(h.e), w.y(h.e)), 4, 0.35)
		near(t, "y at 30°", w.y(h.e), 2, 0.2)

		w = earth()
		lift := w.add(drivenAt(0, -0.5, 1, 3), box(8, 1))
		crate := w.add(physics.Body{Position: vec(0, 0.5), Velocity: vec(1, 3)}, box(1, 1))
		h = w.hero(0, 1, shape)
		h.walk(0, 30)
		h.stride(t, 0, 200)
		near(t, "y on a crate on a lift", w.y(h.e)-w.y(lift), 1.5, 0.01)
		near(t, "x on a crate on a lift", w.x(h.e), w.x(crate), 0.1)
	})
}

func TestMoverAndOneWayPlatforms(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		// The planks are at y = 2 from x = -2 to 2, with a seam at 0.
		setup := func(x, y float64) hero {
			w := floored()
			w.add(staticAt(-1, 2), oneWayPlank(2))
			w.add(staticAt(1, 2), oneWayPlank(2))
			h := w.hero(x, y, shape)
			w.run(1)
			return h
		}
		// flies compares each tick with that of a mover who has no planks.
		flies := func(what string, h hero, vx, vy float64, ticks int) {
			free := floored().hero(h.x(h.e), h.y(h.e), shape)
			free.run(1)
			h.jump(vy)
			free.jump(vy)
			for range ticks {
				h.walk(vx, 1)
				free.walk(vx, 1)
				h.isAt(t, what, free.x(free.e), free.y(free.e), 1e-4)
			}
		}
		h := setup(0, 0)
		flies("from below", h, 0, 7, 55)
		h.walk(0, 30)
		h.isAt(t, "landed on the seam", 0, 2, 1e-4)
		h.stride(t, 3, 30)
		h.stride(t, -3, 60)
		h.isAt(t, "walked over the seam", -1.5, 2, 1e-4)

		flies("a half jump", setup(0.5, 0), 0, 6.2, 90)
		flies("from the side", setup(-4, 0), 6, 5, 90)

		h = setup(0, 30)
		h.jump(-100)
		h.walk(0, 30)
		h.isAt(t, "landed at 100 m/s", 0, 2, 1e-4)

		h.steer(func(m *physics.Mover) { m.DropThrough = true })
		h.run(1)
		h.steer(func(m *physics.Mover) { m.DropThrough = false })
		h.run(5)
		joiner, rolled := h.decoded(t), h.copy()
		rolled.run(50)
		sim.Copy(rolled, h.world)
		for range 50 {
			y := h.y(h.e)
			h.run(1)
			joiner.run(1)
			rolled.run(1)
			same(t, "decoded halfway through", h.world, joiner)
			same(t, "rolled back halfway through", h.world, rolled)
			if h.y(h.e) > y {
				t.Errorf("while dropping it rose from %v", y)
			}
		}
		h.isAt(t, "dropped through", 0, 0, 1e-4)
		h.steer(func(m *physics.Mover) { m.DropThrough = true })
		h.stride(t, 0, 5)

		for _, speed := range []float64{1, 100} {
			w := floored()
			lift := w.add(drivenAt(0, -0.5, 0, speed), oneWayPlank(2))
			h = w.hero(0, 0, shape)
			h.walk(0, 60)
			h.isAt(t, "picked up by a rising plank", 0, w.y(lift), 1e-4)
		}
	})
}

func TestMoverPushesByItsMass(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		push := func(mass float64) (moved float64) {
			w := floored()
			crate := w.add(physics.Body{Position: vec(2, 0.5), Mass: num(mass)}, box(2, 1))
			h := w.hero(0, 0, shape)
			w.change(h.e, func(b *physics.Body) { b.Mass = num(70) })
			for range 180 {
				// 70 kg at 20 m/s² are 1,400 N, the friction of 233 kg.
				h.steer(func(m *physics.Mover) { m.Velocity.X = min(m.Velocity.X+num(20.0/60), num(3)) })
				w.run(1)
				if gap := w.x(crate) - w.x(h.e); gap < 1.29 || !h.state().Grounded {
					t.Fatalf("pushing %v kg it is %v m from the crate's middle, and %+v", mass, gap, h.state())
				}
			}
			return w.x(crate) - 2
		}
		between(t, "metres that 10 kg move", push(10), 7.5, 8.5)
		between(t, "metres that 150 kg move", push(150), 4, 8)
		between(t, "metres that 400 kg move", push(400), 0, 0.1)
	})
}

func TestMoverIsHitAndKnockedBack(t *testing.T) {
	w, shape := floored(), figures[0].shape
	shape.Report = true
	h := w.hero(0, 0, shape)
	w.change(h.e, func(b *physics.Body) { b.Mass = num(70) })
	shot := w.add(physics.Body{Position: vec(-20, 1), Velocity: vec(200, 0), Mass: num(0.35), Bullet: true, NoGravity: true}, ball(0.05))
	hits, seen := 0, w.Hits.End()
	for range 20 {
		w.run(1)
		for hit := range w.Hits.Read(&seen) {
			if other, _ := hit.Other(h.e); other == shot {
				hits++
			}
		}
	}
	if hits == 0 || w.x(shot) > w.x(h.e) {
		t.Errorf("a bullet made %d hits, and is at %v", hits, w.x(shot))
	}
	near(t, "the speed that it gave", h.state().Velocity.X.Float64(), 1, 0.02)

	w.ApplyImpulse(h.e, vec(-140, 350), w.Center(h.e))
	w.run(30)
	near(t, "y after a blast", w.y(h.e), 1.25, 0.02)
	near(t, "its speed", h.state().Velocity.X.Float64(), -1, 0.02)
}

func TestMoversMeetEachOther(t *testing.T) {
	w := floored()
	a, b, top := w.hero(0, 0, figures[1].shape), w.hero(2, 0, figures[1].shape), w.hero(2, 2, figures[1].shape)
	for range 120 {
		b.steer(func(m *physics.Mover) { m.Velocity.X = 0 })
		a.stride(t, 4, 1)
		if gap := w.x(b.e) - w.x(a.e); gap < 0.599 {
			t.Fatalf("they are %v m apart", gap)
		}
	}
	between(t, "how far one pushed the other", w.x(b.e)-2, 1, 4)
	top.isAt(t, "on the head of that", w.x(b.e), 1.8, 0.1)
}

func TestMoverCrossesARopeBridge(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		for _, mass := range []float64{5, 70} {
			w := earth()
			last, far := w.block(-9, -1, 0, 0), w.block(8, -1, 19, 0)
			var middle ecs.Entity
			for i := range 16 {
				plank := w.add(physics.Body{Position: vec(0.25+float64(i)/2, -0.1), Mass: num(5), Damping: fixed.One}, box(0.5, 0.2))
				w.join(w.Hinge(last, plank, vec(float64(i)/2, -0.1)))
				if last = plank; i == 8 {
					middle = plank
				}
			}
			w.join(w.Hinge(last, far, vec(8, -0.1)))
			h := w.hero(-1, 0, shape)
			w.change(h.e, func(b *physics.Body) { b.Mass = num(mass) })
			w.run(180)
			empty := w.y(middle)
			h.stride(t, 4, 78)
			h.stride(t, 0, 600)
			between(t, "how much more it sags", empty-w.y(middle), mass/2000, 0.6)
			x, y := w.x(h.e), w.y(h.e)
			h.stride(t, 0, 120)
			h.isAt(t, "standing on it", x, y, 0.01)
			h.jump(7)
			h.walk(0, 120)
			h.stride(t, 4, 90)
			near(t, "y on the far side", w.y(h.e), 0, 0.001)
			between(t, "x after 11.2 m from -1", w.x(h.e), 9.6, 10.8)
		}
	})
}

// A mover of 50 kg jumps at 7 m/s from a platform that a motor drives up or down.
func TestMoverJumpsWithTheSpeedOfHeavyGroundAlone(t *testing.T) {
	for _, c := range []struct{ mass, rise, want float64 }{{500, 3, 10}, {10, 3, 7}, {500, -3, 7}, {10, -3, 7}, {10, 9, 9}} {
		w := earth()
		raft := w.add(physics.Body{Position: vec(0, -0.5), Mass: num(c.mass), NoGravity: true, FixedRotation: true}, box(4, 1))
		h := w.hero(0, 0, figures[0].shape)
		w.change(h.e, func(b *physics.Body) { b.Mass = num(50) })
		lift := w.Slider(w.add(staticAt(0, 0)), raft, vec(0, 0), vec(0, 1))
		lift.Speed, lift.MaxForce = num(c.rise), num(1e4)
		w.join(lift)
		w.run(120)
		h.jump(7)
		w.run(1)
		near(t, fmt.Sprintf("a jump from %v kg at %v m/s", c.mass, c.rise), w.body(h.e).Velocity.Y.Float64(), c.want, 0.25)
	}
}

func TestMoverGetsOutOfFiftyCrates(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		for _, spread := range []float64{0, 1} {
			w, r := floored(), sim.NewRand(7)
			for range 50 {
				w.add(at(spread*(r.Real().Float64()-0.5), 0.5+spread*r.Real().Float64()), box(1, 1))
			}
			h := w.hero(0, 0, shape)
			for tick := 0; w.x(h.e) < 25 || len(w.AppendOverlaps(nil, shape.At(w.body(h.e).Position), physics.Filter{Except: h.e})) > 1; tick++ {
				if m := h.state(); m.Grounded && m.Wall != vec(0, 0) {
					h.jump(7)
				}
				if h.walk(5, 1); tick == 900 || w.y(h.e) < -0.001 {
					t.Fatalf("on tick %d it is at %v", tick, w.body(h.e).Position)
				}
			}
		}
	})
}

func TestMoverIsSqueezedButNotIntoAWall(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		for _, press := range []physics.Body{drivenAt(-4, 2, 2, 0), drivenAt(-4, 2, 40, 0), drivenAt(0, 5, 0, -2)} {
			w := floored()
			w.block(1, 0, 1.05, 9)
			w.add(press, box(4, 4))
			h, crushed := w.hero(0, 0, shape), false
			for range 100 {
				h.walk(0, 1)
				if crushed = crushed || h.state().Crushed; w.x(h.e) > 0.701 || w.y(h.e) < -0.001 {
					t.Fatalf("it was pressed to %v", w.body(h.e).Position)
				}
			}
			if !crushed {
				t.Errorf("a press at %v never crushed it", press.Velocity)
			}
		}
		w := floored()
		blade, h := w.add(drivenAt(-4, 2, 90, 0), box(0.05, 4)), w.hero(0, 0, shape)
		h.stride(t, 0, 30)
		if ahead := w.x(h.e) - w.x(blade); ahead < 0.32 || ahead > 0.43 || h.state().Crushed {
			t.Errorf("it is %v m ahead of a fast thin wall, and %+v", ahead, h.state())
		}
	})
}

func TestMoverLeavesAWallThatItStartsIn(t *testing.T) {
	forFigures(t, func(t *testing.T, shape physics.Shape) {
		w := earth()
		tiles := w.Entities.Spawn()
		must(w.AddTiles(tiles, physics.TileMap{Position: vec(-5, -9), Width: 10, Height: 12, Size: fixed.One}, box(1, 1)))
		for i := range int32(120) {
			if x, y := i%10, i/10; y < 9 || x > 5 {
				must(w.SetTile(tiles, x, y, 1))
			}
		}
		h := w.hero(0.9, -0.35, shape)
		w.run(2)
		near(t, "y", w.y(h.e), 0, 0.001)
		if w.x(h.e) > 0.701 || h.state().Crushed {
			t.Errorf("it is at %v, and %+v", w.x(h.e), h.state())
		}
		w.change(h.e, func(b *physics.Body) { b.Position = vec(0.2, -5.2) })
		if w.run(120); !h.state().Crushed || w.y(h.e) < -6 {
			t.Errorf("buried, it is at %v, and %+v", w.y(h.e), h.state())
		}
	})
}

func TestMoverFromAbove(t *testing.T) {
	w := new(world)
	w.add(staticAt(0, 0), physics.Loop(vec(-9, -1), vec(9, -1), vec(9, 9), vec(-9, 9))...)
	crate, h := w.add(physics.Body{Position: vec(0, 3), Damping: num(5)}, box(1, 1)), w.hero(0, 0, ball(0.5))
	hold := func(x, y float64, ticks int) {
		for range ticks {
			h.steer(func(m *physics.Mover) { m.Velocity = vec(x, y) })
			w.run(1)
		}
	}
	hold(0, 3, 90)
	between(t, "y of a crate that it pushed", w.y(crate), 4.5, 5.6)
	hold(3, -12, 60)
	h.isAt(t, "along a wall", 3, -0.5, 0.01)
	if m := h.state(); m.Grounded || m.Ceiling || m.Wall != vec(0, 1) || m.Velocity != vec(3, 0) {
		t.Errorf("along a wall it is %+v", m)
	}
	hold(30, -5, 60)
	h.isAt(t, "in a corner", 8.5, -0.5, 1e-4)
}

func TestMoverInPixelsWithYDown(t *testing.T) {
	w := new(world)
	must(w.SetUnitsPerMeter(32))
	w.Gravity = vec(0, 640)
	w.block(-99, 0, 999, 32)
	w.block(64, -12, 999, 0)
	w.add(physics.Body{Kind: physics.Static, Position: vec(160, -60), Rotation: fixed.Turn / 2}, oneWayPlank(64).Rounded(num(1)))
	h := w.hero(0, 0, box(20, 56).At(vec(0, -28)))
	h.stride(t, 160, 60)
	h.isAt(t, "up a step", 160, -12, 0.01)
	h.jump(-300)
	h.walk(0, 60)
	h.isAt(t, "on a plank", 160, -61, 0.01)
}

func TestMoverComesAndGoes(t *testing.T) {
	w := earth()
	w.add(drivenAt(0, 0, 3, 3), oneWayPlank(9))
	h := w.hero(0, 0, figures[0].shape)
	w.run(9)
	must(w.SetBody(h.e, at(50, 50)))
	if m := h.state(); m != (physics.Mover{}) {
		t.Errorf("after a teleport off a lift it is %+v", m)
	}
	must(w.SetBody(h.e, staticAt(50, 50)))
	w.run(9)
	h.isAt(t, "while static", 50, 50, 0)
	if !w.RemoveMover(h.e) || w.RemoveMover(h.e) {
		t.Error("RemoveMover should succeed once")
	}
	h = w.hero(0, 9, figures[0].shape)
	sim.Despawn(w, h.e)
	if _, ok := w.Mover(h.e); ok {
		t.Error("it is still a mover after Despawn")
	}
	w.decoded(t).run(1)
}

func TestMoverOutOfRange(t *testing.T) {
	w := floored()
	h, wall, nobody := w.hero(0, 0, figures[0].shape), w.block(5, 0, 6, 1), w.Entities.Spawn()
	before := w.copy()
	for _, c := range []struct {
		e    ecs.Entity
		m    physics.Mover
		want string
	}{
		{nobody, physics.Mover{}, "no body"},
		{wall, physics.Mover{}, "static"},
		{h.e, physics.Mover{Velocity: vec(300, 300)}, "Velocity"},
		{h.e, physics.Mover{Velocity: fixed.Vector2{X: fixed.MinReal}}, "Velocity"},
		{h.e, physics.Mover{MaxSlope: fixed.Degrees(num(81))}, "MaxSlope"},
		{h.e, physics.Mover{MaxSlope: -1}, "MaxSlope"},
		{h.e, physics.Mover{StepHeight: num(17)}, "StepHeight"},
		{h.e, physics.Mover{StepHeight: -1}, "StepHeight"},
	} {
		if err := w.SetMover(c.e, c.m); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gives %v, want an error about %s", c.m, err, c.want)
		}
	}
	same(t, "after errors", w, before)
	must(w.SetMover(h.e, physics.Mover{MaxSlope: fixed.Degrees(num(80)), StepHeight: num(16), Velocity: vec(400, 0)}))
}

func TestADamagedMoverIsRefusedOrSafe(t *testing.T) {
	w := earth()
	w.add(physics.Body{Kind: physics.Kinematic, Velocity: vec(1, 1), Spin: fixed.Turn / 50}, oneWayPlank(4))
	w.hero(0, 0, figures[0].shape).walk(1, 5)
	snapshot, refused := sim.Encode(w), 0
	for at := range len(snapshot) - 8 {
		for _, with := range []byte{snapshot[at] + 1, 0x80} {
			if (!testing.Short() || at%8 == 7) && !tryDamaged(t, snapshot, at, []byte{with}) {
				refused++
			}
		}
	}
	if refused == 0 {
		t.Error("nothing was refused")
	}
}
