package physics_test

import (
	"math"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// hung returns a fixed point at the origin, and a unit box of 2 kg.
func hung(x, y float64) (w *world, post, e ecs.Entity) {
	w = earth()
	post = w.add(staticAt(0, 0))
	return w, post, w.add(physics.Body{Position: vec(x, y), Mass: num(2), NoSleep: true}, box(1, 1))
}

// period returns the mean time between the rises of a value through 0.
func (w *world) period(value func() float64) float64 {
	var rises []int
	for tick, last := 0, value(); tick < 1200; tick++ {
		w.run(1)
		now := value()
		if last < 0 && now >= 0 {
			rises = append(rises, tick)
		}
		last = now
	}
	return float64(rises[len(rises)-1]-rises[0]) / 60 / float64(len(rises)-1)
}

func TestPendulumsAndSpringsKeepTime(t *testing.T) {
	w, post, e := hung(0.1, -3)
	w.join(w.Hinge(post, e, vec(0, 0)))
	near(t, "a hinged box's period", w.period(func() float64 { return w.x(e) }), 2*math.Pi*math.Sqrt((9+1.0/6)/30), 0.01)

	w, post, e = hung(0.1, -3)
	w.join(w.Distance(post, e, vec(0, 0), vec(0.1, -3)))
	near(t, "a rod's period", w.period(func() float64 { return w.x(e) }), 2*math.Pi*math.Sqrt(0.3), 0.01)

	w = earth()
	e = w.add(physics.Body{Position: vec(0.3, -10), NoSleep: true}, ball(0.06))
	w.join(w.Hinge(e, w.add(staticAt(900, 0)), vec(0, 0)))
	near(t, "a bead's period, 236 radii from its hinge", w.period(func() float64 { return w.x(e) }), 2*math.Pi, 0.02)

	w, post, e = hung(0, -3)
	j := w.Distance(post, e, vec(0, 0), vec(0, -3))
	j.Hertz = num(0.5)
	w.join(j)
	sag := 10 / (math.Pi * math.Pi)
	near(t, "a spring's period", w.period(func() float64 { return w.y(e) + 3 + sag }), 2, 0.01)

	w, post, e = hung(3, 0)
	j = w.Hinge(post, e, vec(0, 0))
	j.Hertz, j.Angle, w.Gravity = num(0.5), fixed.Turn/50, vec(0, 0)
	w.join(j)
	near(t, "a hinge's spring, far from the centre", w.period(func() float64 { return w.angle(e) - math.Pi/25 }), 2, 0.01)
}

func TestLimitsHold(t *testing.T) {
	w, post, e := hung(2, 0)
	j := w.Hinge(post, e, vec(0, 0))
	j.Limit, j.MinAngle, j.MaxAngle = true, -fixed.Turn/12, fixed.Turn/8
	w.join(j)
	w.run(120)
	near(t, "a hinge's least angle", w.angle(e), -math.Pi/6, 0.01)
	w.Gravity = vec(0, 10)
	w.run(120)
	near(t, "its greatest", w.angle(e), math.Pi/4, 0.01)

	w, post, e = hung(0, -1)
	j = w.Distance(post, e, vec(0, 0), vec(0, -1))
	j.Limit, j.Max = true, num(4)
	w.join(j)
	w.run(30)
	near(t, "the fall on a slack rope", w.vy(e), -5, 0.001)
	w.run(90)
	near(t, "the rope's end", w.y(e), -4, 0.001)

	w, post, e = hung(0, 0)
	j = w.Slider(post, e, vec(0, 0), vec(3, 4))
	j.Limit, j.Min = true, num(-5)
	w.join(j)
	w.ApplyImpulse(e, vec(4, -3), vec(0.5, 0.5))
	w.run(180)
	near(t, "a slider's x", w.x(e), -3, 0.002)
	near(t, "its y", w.y(e), -4, 0.002)
	near(t, "its angle", w.angle(e), 0, 0.001)
}

func TestMotorsGiveWhatTheyHave(t *testing.T) {
	w, post, e := hung(0, 0)
	j := w.Hinge(post, e, vec(0, 0))
	j.Spin, j.MaxTorque = fixed.Turn, num(1)
	w.join(j)
	w.run(60)
	near(t, "the spin after a second of 1 N m", w.spin(e), 3, 0.003)
	w.run(120)
	near(t, "the full spin", w.spin(e), 2*math.Pi, 0.001)

	for force, want := range map[float64]float64{18: -1, 21: 0.5, 100: 2} {
		w, post, e = hung(0, 0)
		j = w.Slider(post, e, vec(0, 0), vec(0, 1))
		j.Speed, j.MaxForce = num(2), num(force)
		w.join(j)
		w.run(60)
		near(t, "a piston's speed", w.vy(e), want, 0.002)
	}
}

func TestASlowMotorRunsUntilItStalls(t *testing.T) {
	for _, kind := range []physics.JointKind{physics.Slider, physics.Hinge} {
		for _, way := range []float64{1, -1} {
			w := new(world)
			post, e := w.add(staticAt(0, 0)), w.add(at(0, 0), box(1, 1))
			j := w.Slider(post, e, vec(0, 0), vec(1, 0))
			j.Kind, j.Speed, j.Spin, j.MaxForce, j.MaxTorque = kind, num(0.02*way), fixed.Radians(num(0.02*way)), num(100), num(100)
			j.Limit, j.Min, j.Max, j.MinAngle, j.MaxAngle = true, num(-0.2), num(0.2), fixed.Radians(num(-0.2)), fixed.Radians(num(0.2))
			w.join(j)
			w.run(300)
			near(t, kind.String()+": its travel in 5 s", w.x(e)+w.angle(e), 0.1*way, 0.001)
			if w.run(600); !w.Asleep(e) {
				t.Errorf("a %v is awake at its limit: %+v", kind, w.body(e))
			}
			near(t, kind.String()+": where it stalls", w.x(e)+w.angle(e), 0.2*way, 0.01)
		}
	}
}

func TestAWeldHoldsAndACarDrives(t *testing.T) {
	w, post, e := hung(1, 0)
	w.join(w.Weld(post, e, vec(0.5, 0)))
	w.run(120)
	near(t, "a welded box's angle", w.angle(e), 0, 0.001)
	near(t, "its height", w.y(e), 0, 0.001)

	w, last, _ := hung(50, 0)
	for i := range 3 {
		e = w.add(at(float64(i)+0.5, 0), box(1, 0.25))
		w.join(w.Weld(last, e, vec(float64(i), 0)))
		last = e
	}
	w.run(300)
	between(t, "the sag of a beam of 3 welded links", -w.y(e), 0, 0.012)
	if !w.Asleep(e) {
		t.Error("the beam has not come to rest")
	}

	w = floored()
	car := w.add(at(0, 1), box(3, 0.5))
	for _, x := range []float64{-1, 1} {
		j := w.Wheel(car, w.add(at(x, 0.4), ball(0.4)), vec(x, 0.4), vec(0, 1))
		j.Spin, j.MaxTorque = -fixed.Radians(num(20)), num(2)
		w.join(j)
	}
	w.run(400)
	near(t, "a car's speed", w.vx(car), 8, 0.02)
	between(t, "its height on the springs", w.y(car), 0.9, 0.99)
}

func TestAJointBreaksAtItsLoad(t *testing.T) {
	for _, c := range []struct {
		force, torque float64
		breaks        bool
	}{{19, 0, true}, {25, 0, false}, {0, 9.5, true}, {0, 12.5, false}} {
		w, post, e := hung(1, 0)
		j := w.Weld(post, e, vec(0.5, 0))
		joint := w.join(j)
		w.run(30)
		j.BreakForce, j.BreakTorque = num(c.force), num(c.torque)
		must(w.Join(joint, j))
		var cursor ecs.Cursor
		var breaks []physics.Break
		for range 30 {
			w.run(1)
			for b := range w.Breaks.Read(&cursor) {
				breaks = append(breaks, b)
			}
		}
		_, there := w.Joint(joint)
		if there == c.breaks || (w.y(e) < -1) != c.breaks || (len(breaks) == 1) != c.breaks || c.breaks && breaks[0] != (physics.Break{Joint: joint, A: post, B: e}) {
			t.Errorf("%+v: the joint is there: %v, the box is at %v, and the events are %v", c, there, w.y(e), breaks)
		}
	}
}

func TestDespawnRemovesBodyShapesAndJoints(t *testing.T) {
	for _, gone := range []string{"post", "joint", "post, by Entities alone"} {
		w := earth()
		post, e := w.add(staticAt(0, 0), box(1, 1)), w.add(at(0, -0.75), box(1, 1))
		joint := w.join(w.Hinge(post, e, vec(0, 0)))
		if w.run(60); !w.Asleep(e) || math.Abs(w.y(e)+0.75) > 0.001 {
			t.Fatalf("joined bodies collide: %+v", w.body(e))
		}
		switch gone {
		case "post":
			sim.Despawn(w, post)
		case "joint":
			sim.Despawn(w, joint)
		default:
			w.Entities.Despawn(post)
			w = w.decoded(t)
			w.add(staticAt(50, 0))
		}
		w.run(60)
		_, joined := w.Joint(joint)
		if _, hit := w.CastRay(vec(0, 5), vec(0, -5), physics.Filter{}); joined || hit != (gone == "joint") || w.y(e) > -5 {
			t.Errorf("without the %s: joined %v, hit %v, the box is at %v", gone, joined, hit, w.y(e))
		}
		w.decoded(t)
	}
}
