package physics_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
	"github.com/lockstep/lockstep/sim/transform"
)

func TestAnImpulseMatchesTheFormulaAtEveryMassAndSize(t *testing.T) {
	for _, mass := range []float64{1e-6, 1e-3, 1, 1e4, 1e9} {
		for _, size := range []float64{0.01, 0.3, 7, 300} {
			what, speed := fmt.Sprintf("%v kg, %v m: ", mass, size), min(size*10, 1)
			w := new(world)
			e := w.add(physics.Body{Position: vec(5000, -70), Mass: num(mass)}, box(size, size))
			w.ApplyImpulse(e, vec(0, num(mass).Float64()*speed), vec(5000+size/2, -70))
			exact := num(num(mass).Float64()*speed).Float64() / num(mass).Float64()
			w.run(10)
			near(t, what+"speed", w.vy(e)/exact, 1, 0.001)
			near(t, what+"spin", w.spin(e)/(3*exact/size), 1, 0.001)
			near(t, what+"angle", w.angle(e)/(3*exact/size/6), 1, 0.001)

			w = earth()
			w.add(staticAt(0, -1), box(1000, 2))
			e = w.add(physics.Body{Position: vec(0, size/2+0.1), Mass: num(mass)}, box(size, size))
			if w.run(120); !w.Asleep(e) || math.Abs(w.y(e)-size/2) > 0.001 {
				t.Errorf("%sit does not come to rest: %+v", what, w.body(e))
			}
		}
	}
}

func TestInertiaOfEachShape(t *testing.T) {
	const capsule = 2 + math.Pi/4
	for _, c := range []struct {
		shapes          []physics.Shape
		mass, x, moment float64
	}{
		{[]physics.Shape{box(2, 4)}, 8, 0, 8 * 20.0 / 12},
		{[]physics.Shape{box(300, 0.01)}, 3, 0, 3 * 90000.0 / 12},
		{[]physics.Shape{ball(3).At(vec(5, 0))}, 9 * math.Pi, 5, 81 * math.Pi / 2},
		{[]physics.Shape{physics.Polygon(vec(0, 0), vec(0, 3), vec(3, 0))}, 4.5, 1, 4.5},
		{[]physics.Shape{physics.Capsule(vec(-1, 0), vec(1, 0), num(0.5))}, capsule, 0, 2*5.0/12 + math.Pi/4*(0.125+1+4/(3*math.Pi))},
		{[]physics.Shape{box(1, 1), box(3, 1).At(vec(2, 0))}, 4, 1.5, 4 * 17.0 / 12},
	} {
		w := new(world)
		in, _ := w.Inertia(w.add(physics.Body{}, c.shapes...))
		near(t, "the mass", in.Mass.Float64()/c.mass, 1, 2e-4)
		near(t, "the centre", in.Center.X.Float64(), c.x, 1e-4)
		near(t, "the moment", in.Mass.Float64()*math.Pow(in.Radius.Float64(), 2)/c.moment, 1, 2e-4)
	}
}

func TestForcesDampingAndGravityScale(t *testing.T) {
	for _, rate := range []int{10, 30, 60, 240} {
		w := earth()
		hovers, turns := w.add(at(0, 0), box(2, 1).At(vec(3, 0))), w.add(physics.Body{Position: vec(10, 0), NoGravity: true}, box(1, 1).At(vec(1, 0)))
		slows := w.add(physics.Body{Position: vec(20, 0), Velocity: vec(1, 0), Spin: fixed.Turn, Damping: fixed.One, SpinDamping: 2 * fixed.One, NoGravity: true}, ball(1))
		floats := w.add(physics.Body{Position: vec(30, 0), GravityScale: -fixed.Half}, ball(1))
		for range rate {
			w.ApplyForce(hovers, vec(0, 20), w.Center(hovers))
			w.ApplyTorque(turns, fixed.One)
			w.Step(nil, rate)
		}
		near(t, "the height of what hovers", w.y(hovers), 0, 0.001)
		near(t, "the spin from a torque", w.spin(turns), 6, 0.006)
		near(t, "the centre of what turns", w.Center(turns).Distance(vec(11, 0)).Float64(), 0, 1e-5)
		near(t, "a damped speed", w.vx(slows), 1/math.E, 0.002)
		near(t, "a damped spin", w.spin(slows), 2*math.Pi/math.E/math.E, 0.01)
		near(t, "the speed of what floats", w.vy(floats), 5, 0.001)
	}
}

func TestWhatIsOutOfRangeIsRefusedByName(t *testing.T) {
	with := func(edit func(*physics.Shape)) physics.Shape {
		s := box(1, 1)
		edit(&s)
		return s
	}
	huge := fixed.Vector2{X: fixed.MaxReal, Y: fixed.MinReal}
	for i, c := range []struct {
		body  physics.Body
		shape physics.Shape
		want  string
	}{
		{shape: physics.Shape{}, want: "no outline"},
		{shape: physics.Polygon(vec(0, 0), vec(1, 0)), want: "has 2 points"},
		{shape: physics.Polygon(make([]fixed.Vector2, 9)...), want: "has 9 points"},
		{shape: physics.Polygon(vec(0, 0), vec(1, 1), vec(2, 2)), want: "no area"},
		{shape: physics.Polygon(vec(0, 0), vec(1, 0), vec(1, 0), vec(0, 1)), want: "not convex"},
		{shape: physics.Polygon(vec(0, 0), vec(2, 0), vec(1, 0.5), vec(1, 2)), want: "not convex"},
		{shape: physics.Polygon(vec(0, 3), vec(2, -3), vec(-3, 1), vec(3, 1), vec(-2, -3)), want: "not convex"},
		{shape: box(0, 1), want: "no area"},
		{shape: ball(-1), want: "radius"},
		{shape: box(0.001, 1), want: "too small"},
		{shape: ball(0), want: "too small"},
		{shape: box(2000, 1), want: "too large"},
		{shape: physics.Circle(fixed.MaxReal), want: "too large"},
		{shape: physics.Segment(huge, vec(0, 0)), want: "too large"},
		{shape: box(1, 1).At(vec(600, 0)), want: "a body that moves"},
		{shape: physics.Chain(vec(0, 0), vec(1, 0))[0], want: "chain"},
		{shape: physics.Chain()[0], body: staticAt(0, 0), want: "2 points"},
		{shape: physics.Segment(vec(0, 0), vec(1, 0)), want: "mass"},
		{shape: with(func(s *physics.Shape) { s.Density = num(1e-7) }), want: "mass"},
		{shape: with(func(s *physics.Shape) { s.Density = fixed.MaxReal }).Rounded(num(100)), want: "mass"},
		{shape: with(func(s *physics.Shape) { s.Friction = num(-1) }), want: "Friction"},
		{shape: with(func(s *physics.Shape) { s.Restitution = num(2) }), want: "Restitution"},
		{physics.Body{Mass: num(2e9)}, box(1, 1), "mass"},
		{physics.Body{Kind: 3}, box(1, 1), "Kind"},
		{physics.Body{Position: huge}, box(1, 1), "Position"},
		{physics.Body{Velocity: vec(300, 300)}, box(1, 1), "speed"},
		{physics.Body{Velocity: huge}, box(1, 1), "Velocity"},
		{physics.Body{Spin: 100 * fixed.Turn}, box(1, 1), "Spin"},
		{physics.Body{Damping: num(-1)}, box(1, 1), "Damping"},
	} {
		w := floored()
		e := w.Entities.Spawn()
		before := sim.Checksum(w)
		if err := w.Add(e, c.body, c.shape); err == nil || sim.Checksum(w) != before {
			t.Errorf("case %d: the error is %v, or the scene changed", i, err)
		} else {
			mentions(t, err.Error(), c.want, e.String())
		}
	}

	w, post, e := hung(0, 0)
	slider, limited := w.Slider(post, e, vec(0, 0), vec(0, 0)), w.Hinge(post, e, vec(0, 0))
	limited.Limit, limited.MaxAngle = true, -fixed.QuarterTurn
	for want, err := range map[string]error{
		"never spawned": w.Add(ecs.Entity{}, physics.Body{}, box(1, 1)),
		"no shape 1":    w.SetShape(e, 1, box(1, 1)),
		"both":          w.Join(e, w.Hinge(e, e, vec(0, 0))),
		"Axis":          w.Join(e, slider),
		"MaxAngle":      w.Join(e, limited),
		"AnchorB":       w.Join(e, w.Hinge(post, e, vec(200, 0))),
		"fit a cell":    w.AddTiles(e, physics.TileMap{Width: 1, Height: 1, Size: fixed.One}, box(2, 1)),
		"5000 × 1":      w.AddTiles(e, physics.TileMap{Width: 5000, Height: 1, Size: fixed.One}),
		"no tile map":   w.SetTile(e, 0, 0, 0),
		"power of two":  w.SetUnitsPerMeter(100),
		"not empty":     w.SetUnitsPerMeter(32),
	} {
		mentions(t, fmt.Sprint(err), want)
	}
	if err := w.SetBody(w.Entities.Spawn(), physics.Body{}); !errors.Is(err, physics.ErrNoBody) {
		t.Errorf("SetBody without a body: %v", err)
	}
}

func TestNoChangeToABodyLeavesAnAnchorTooFar(t *testing.T) {
	small, large := box(0.1, 0.1), box(10, 10)
	for name, c := range map[string]struct {
		body   physics.Body
		shape  physics.Shape
		change func(*world, ecs.Entity) error
	}{
		"shrunk":      {physics.Body{}, large, func(w *world, e ecs.Entity) error { return w.SetShape(e, 0, small) }},
		"replaced":    {physics.Body{}, large, func(w *world, e ecs.Entity) error { return w.Add(e, physics.Body{}, small) }},
		"let go":      {staticAt(0, 0), small, func(w *world, e ecs.Entity) error { return w.SetBody(e, physics.Body{}) }},
		"let to turn": {physics.Body{FixedRotation: true}, small, func(w *world, e ecs.Entity) error { return w.SetBody(e, physics.Body{}) }},
	} {
		for _, anchor := range []string{"AnchorA", "AnchorB"} {
			w := earth()
			e, post := w.add(c.body, c.shape), w.add(staticAt(0, 0))
			hinge := w.Hinge(e, post, vec(100, 0))
			if anchor == "AnchorB" {
				hinge = w.Hinge(post, e, vec(100, 0))
			}
			j := w.join(hinge)
			before := w.copy()
			mentions(t, fmt.Sprint(name, ": ", c.change(w, e)), anchor, j.String())
			same(t, name, w, before)
			w.Unjoin(j)
			must(c.change(w, e))
		}
	}
}

func TestExtremesEndAtTheLimits(t *testing.T) {
	w := new(world)
	e := w.add(physics.Body{Position: vec(999_990, 0), Mass: num(1e-6)}, box(0.01, 0.01))
	w.ApplyImpulse(e, fixed.Vector2{X: fixed.MaxReal}, fixed.Vector2{Y: fixed.MinReal})
	near(t, "the speed after the greatest impulse", w.vx(e), 400, 0.001)
	for range 10 {
		w.Gravity.X = fixed.MaxReal
		w.ApplyForce(e, fixed.Vector2{X: fixed.MaxReal}, fixed.Vector2{Y: fixed.MaxReal})
		w.ApplyTorque(e, fixed.MinReal)
		w.run(1)
		must(w.decoded(t).SetBody(e, w.body(e)))
	}
	near(t, "the speed under the greatest gravity", w.vx(e), 400, 0.001)
	near(t, "the edge of the world", w.x(e), 1e6, 0)

	for _, mass := range []float64{1e-6, 1, 1e9} {
		w, shape := new(world), ball(0.5)
		shape.Restitution = fixed.One
		a := w.add(physics.Body{Position: vec(-0.501, 0), Velocity: vec(399, 0)}, shape)
		b := w.add(physics.Body{Position: vec(0.501, 0), Velocity: vec(-399, 0), Mass: num(mass * math.Pi / 4 * 1.3)}, shape)
		if w.run(3); w.x(a) > w.x(b) || w.vx(a) > w.vx(b) {
			t.Errorf("head on with %v kg: %+v and %+v", mass, w.body(a), w.body(b))
		}
	}
}

func TestASceneInPixelsIsTheSameScene(t *testing.T) {
	var tops [2]fixed.Vector2
	for i, unit := range []int{1, 64} {
		w, k := new(world), float64(unit)
		must(w.SetUnitsPerMeter(unit))
		w.Gravity = vec(0, -10*k)
		post := w.add(staticAt(0, -k), box(100*k, 2*k))
		var top ecs.Entity
		for y := range 4 {
			top = w.add(at(float64(y)*k/8, (float64(y)+0.5)*k), box(k, k))
		}
		arm := w.add(at(-3*k, 2*k), box(4*k, k/4))
		j := w.Hinge(post, arm, vec(-2*k, 2*k))
		j.Spin, j.MaxTorque = -fixed.Turn, num(16*k*k)
		w.join(j)
		w.run(90)
		tops[i] = w.body(top).Position.Div(num(k))
	}
	near(t, "the distance between the two results", tops[0].Distance(tops[1]).Float64(), 0, 0.001)
	between(t, "how far the arm has knocked the top box", tops[0].Distance(vec(0.375, 3.5)).Float64(), 0.2, 20)
}

func TestBodiesDriveTheSpace(t *testing.T) {
	w := floored()
	var space transform.Space2
	e, child := w.add(physics.Body{Position: vec(0, 5), Spin: fixed.QuarterTurn, NoGravity: true, Velocity: vec(1, 0)}, ball(1)), w.Entities.Spawn()
	space.Locals.Put(e, transform.Transform2{Scale: vec(2, 2)})
	space.Locals.Put(child, transform.At(vec(1, 0)))
	space.Parents.Put(child, ecs.Parent{Entity: e})
	wall := w.add(staticAt(7, 7), box(1, 1))
	for range 60 {
		w.Step(&space, 60)
	}
	pose, _ := space.Pose(child)
	near(t, "the child's distance from where it should be", pose.Matrix.Origin.Distance(vec(1, 7)).Float64(), 0, 1e-4)
	if local, _ := space.Locals.Get(wall); local != transform.At(vec(7, 7)) {
		t.Errorf("the static body's transform is %v", local)
	}
}

func TestTerrainMustBeAttachedOnEveryTick(t *testing.T) {
	terrain, err := physics.NewTerrain(1, physics.Chain(vec(-5, 0), vec(5, 0))...)
	must(err)
	w := earth()
	e := w.add(at(0, 1), ball(0.5))
	for range 90 {
		w.Attach(terrain)
		w.run(1)
	}
	near(t, "the ball's height", w.y(e), 0.5, 0.001)
	if terrain.Hash() != 0x9c972c3999eaec7b {
		t.Errorf("the hash is %#x", terrain.Hash())
	}
	for name, call := range map[string]func(){
		"a second step":            func() { w.run(1) },
		"a query on a decoded one": func() { w.decoded(t).CastRay(vec(0, 0), vec(1, 0), physics.Filter{}) },
		"its contacts":             func() { w.decoded(t).AppendContacts(nil, e) },
		"its outlines":             func() { w.decoded(t).AppendOutlines(nil, vec(0, 0), vec(1, 1)) },
	} {
		func() {
			defer func() { mentions(t, fmt.Sprint(name, ": ", recover()), "call Scene.Attach on every tick") }()
			call()
		}()
	}
	w.Attach(nil)
	w.run(60)
	near(t, "its speed without the terrain", w.vy(e), -10, 0.001)
}
