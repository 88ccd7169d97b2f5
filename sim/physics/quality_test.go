package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// The figures in docs/physics.md are what these tests log.

func TestQualityOfAPyramidThatNeverSleeps(t *testing.T) {
	if testing.Short() {
		t.Skip("a minute of 210 boxes")
	}
	w := floored()
	top := w.pyramid(20, physics.Body{NoSleep: true})
	w.run(3600)
	between(t, "sideways, mm", 1000*math.Abs(w.x(top)), 0, 10)
	between(t, "down, mm", 1000*(19.5-w.y(top)), 0, 40)
}

func TestQualityOfFallingAsleep(t *testing.T) {
	for _, c := range []struct{ rows, limit int }{{20, 90}, {100, 360}} {
		if c.rows > 20 && testing.Short() {
			continue
		}
		w := floored()
		top, tick := w.pyramid(c.rows, physics.Body{}), 0
		for ; tick <= c.limit && !w.Asleep(top); tick++ {
			w.run(1)
		}
		between(t, fmt.Sprintf("pyramid %d sleeps on tick", c.rows), float64(tick), 30, float64(c.limit))
		near(t, "its top", w.y(top), float64(c.rows)-0.5, float64(c.rows*c.rows)/10000)
	}
}

// Soft contacts make a column a soft beam, which past 14 boxes only sleep keeps from buckling.
func TestQualityOfAStaggeredColumn(t *testing.T) {
	for _, c := range []struct {
		boxes   int
		noSleep bool
	}{{30, false}, {13, true}} {
		w := floored()
		var top ecs.Entity
		for i := range c.boxes {
			top = w.add(physics.Body{Position: vec(float64(i%2)*0.01, float64(i)+0.5), NoSleep: c.noSleep}, box(1, 1))
		}
		w.run(3600)
		between(t, fmt.Sprintf("%+v: the top leans, mm", c), 1000*math.Abs(w.x(top)-0.01), 0, 20)
		near(t, "its height", w.y(top), float64(c.boxes)-0.5, float64(c.boxes*c.boxes)/2500) // 0.7 mm for each box that a contact bears
	}
}

func TestQualityOfAHeavyBoxOnALightOne(t *testing.T) {
	for _, c := range []struct{ ratio, limit float64 }{{10, 7}, {100, 60}} {
		w := floored()
		w.add(at(0, 0.5), box(1, 1))
		heavy := w.add(physics.Body{Position: vec(0, 1.5), Mass: num(c.ratio), NoSleep: true}, box(1, 1))
		w.run(600)
		between(t, fmt.Sprintf("%v times as heavy sinks, mm", c.ratio), 1000*(1.5-w.y(heavy)), 0, c.limit)
	}
}

func TestQualityOfAHangingChain(t *testing.T) {
	for _, c := range []struct{ ratio, limit float64 }{{1, 35}, {100, 400}} {
		w := earth()
		last := w.add(staticAt(0, 0))
		for i := range 20 {
			link := box(0.25, 1)
			if i == 19 {
				link.Density = num(c.ratio)
			}
			next := w.add(physics.Body{Position: vec(0, -0.5-float64(i)), NoSleep: true}, link)
			w.join(w.Hinge(last, next, vec(0, -float64(i))))
			last = next
		}
		w.run(1200)
		between(t, fmt.Sprintf("with a last link of %v it stretches, mm", c.ratio), 1000*(-19.5-w.y(last)), 0, c.limit)
	}
}

func TestQualityOfFrictionOnASlope(t *testing.T) {
	slide := func(degrees float64) float64 {
		w, tilt := earth(), fixed.Degrees(num(degrees))
		w.add(physics.Body{Kind: physics.Static, Rotation: tilt}, box(100, 1))
		start := vec(0, 1).Rotate(tilt)
		e := w.add(physics.Body{Position: start, Rotation: tilt, NoSleep: true}, box(1, 1))
		w.run(600)
		return -w.body(e).Position.Sub(start).Dot(tilt.Direction()).Float64()
	}
	between(t, "at 30°, mm", 1000*slide(30), -1, 1)
	sin, cos := math.Sincos(32 * math.Pi / 180)
	exact := 10 * (sin - 0.6*cos) * 50
	between(t, "at 32°, m", slide(32), max(exact, 10.58)*0.98, min(exact, 10.58)*1.02)
}

func TestQualityOfAPerfectBounce(t *testing.T) {
	for name, shape := range map[string]physics.Shape{"circle": ball(0.5), "small circle": ball(0.05), "box": box(1, 1)} {
		w := floored()
		shape.Restitution = fixed.One
		rest := max(shape.Radius().Float64(), 0.5-10*shape.Radius().Float64())
		e := w.add(physics.Body{Position: vec(0, 10+rest), FixedRotation: name == "box"}, shape)
		w.run(27 * 60)
		apex := 0.0
		for range 3 * 60 {
			w.run(1)
			apex = max(apex, w.y(e)-rest)
		}
		between(t, name+": the apex near 30 s, m", apex, 9.5, 10.1)
	}
}
