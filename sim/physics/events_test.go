package physics_test

import (
	"slices"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// ledger pairs begins with ends.
type ledger struct {
	begins, ends ecs.Cursor
	open         map[physics.Touch]bool
	events       int
}

func (l *ledger) step(t *testing.T, w *world, ticks int) {
	t.Helper()
	for range ticks {
		w.run(1)
		for touch := range w.Ends.Read(&l.ends) {
			if !l.open[touch] {
				t.Fatalf("%+v ends, and has not begun", touch)
			}
			delete(l.open, touch)
			l.events++
		}
		for touch := range w.Begins.Read(&l.begins) {
			if l.open[touch] {
				t.Fatalf("%+v begins again", touch)
			}
			l.open[touch] = true
			l.events++
		}
	}
}

// meddle does one thing at random to a scene that has a body.
func meddle(w *world, d dice) {
	bodies := slices.Collect(w.Entities.All())
	e, other := bodies[d.IntN(len(bodies))], bodies[d.IntN(len(bodies))]
	shape := d.shape()
	shape.Report, shape.Sensor, shape.OneWay, shape.Mask = d.IntN(4) > 0, d.IntN(6) == 0, d.IntN(8) == 0, 1+d.Uint32N(8)/7
	b, _ := w.Body(e)
	// Errors are part of it: e may be a joint, or the tile map.
	switch place := d.point(4).Add(vec(20, 4)); d.IntN(12) {
	case 0, 1, 2:
		w.add(physics.Body{Kind: physics.Kind(d.IntN(12) / 10 * (1 + d.IntN(2))), Position: place, Bullet: d.IntN(4) == 0}, shape)
	case 3:
		if e.Index() > 0 {
			sim.Despawn(w, e)
		}
	case 4:
		if b.Position, b.Kind = place, physics.Kind(d.IntN(3)); e.Index() > 0 {
			_ = w.SetBody(e, b)
		}
	case 5:
		_ = w.SetShape(e, 0, shape)
	case 6:
		_ = w.SetTile(bodies[0], 20+d.Int32N(10), 1+d.Int32N(2), uint8(d.IntN(2)))
	case 7:
		if e.Index() > 0 {
			_ = w.Add(e, b, shape, d.shape())
		}
	case 8:
		j := w.Slider(e, other, b.Position, d.point(1))
		j.Kind, j.BreakForce, j.Limit, j.Max = physics.JointKind(d.IntN(5)), num(200), d.IntN(2) == 0, fixed.One
		_ = w.Join(other, j)
	case 9:
		w.ApplyImpulse(e, d.point(10), b.Position)
	case 10:
		if !w.RemoveMover(e) && d.IntN(3) == 0 {
			_ = w.SetMover(e, physics.Mover{Velocity: d.point(5)})
		}
	case 11:
		if j, ok := w.Joint(e); ok {
			j.Speed, j.Spin, j.MaxForce, j.MaxTorque, j.Collide = d.point(1).X, d.angle(), num(20), num(20), !j.Collide
			_ = w.Join(e, j)
		}
	}
}

// A peer that has just joined, and one that rolls back from other changes, must agree too.
func TestEveryBeginHasOneEnd(t *testing.T) {
	for seed := range uint64(6) {
		w, d, l := earth(), roll(seed), ledger{open: map[physics.Touch]bool{}}
		w.tiled(box(1, 1))
		rolled := w.copy()
		for range 150 {
			for range 3 {
				meddle(rolled, d)
				rolled.run(d.IntN(2))
			}
			for range 1 + d.IntN(3) {
				meddle(w, d)
			}
			joined, ticks := w.decoded(t), 1+d.IntN(10)/9*60
			sim.Copy(rolled, w)
			l.step(t, w, ticks)
			joined.run(ticks)
			rolled.run(ticks)
			same(t, "after a join", w, joined)
			same(t, "after a rollback", w, rolled)
		}
		for e := range w.Bodies() {
			sim.Despawn(w, e)
		}
		if l.step(t, w, 1); len(l.open) > 0 || l.events < 100 {
			t.Errorf("seed %d: after %d events, these have no end: %v", seed, l.events, l.open)
		}
	}
}

func TestSleepSendsNoEvents(t *testing.T) {
	w, crate, zone, l := floored(), box(1, 1), box(10, 10), ledger{open: map[physics.Touch]bool{}}
	crate.Report, zone.Sensor = true, true
	w.add(staticAt(0, 0), zone)
	w.add(at(0, 0.5), crate)
	top := w.add(at(0, 1.5), crate)
	if l.step(t, w, 1); l.events != 4 {
		t.Fatalf("%d events for two contacts and two overlaps", l.events)
	}
	for range 3 {
		if l.step(t, w, 60); !w.Asleep(top) || l.events != 4 || len(w.AppendContacts(nil, top)) != 2 {
			t.Fatalf("asleep: %v, after %d events, with %v", w.Asleep(top), l.events, w.AppendContacts(nil, top))
		}
		w.ApplyImpulse(top, vec(0.01, 0), w.Center(top))
	}

	// A sensor that passes over sleepers sees them, and lets them sleep.
	l.step(t, w, 60)
	zone = ball(0.1)
	zone.Sensor = true
	w.add(physics.Body{Kind: physics.Kinematic, Position: vec(-2, 1.5), Velocity: vec(4, 0)}, zone)
	for range 60 {
		if l.step(t, w, 1); !w.Asleep(top) {
			t.Fatal("a sensor woke the crate")
		}
	}
	if l.events != 4+3 { // it enters the zone, and passes the crate
		t.Errorf("there were %d events", l.events)
	}
}

func TestALandingIsOneHit(t *testing.T) {
	for _, height := range []float64{0.2, 0.31, 1.25, 5, 45} {
		w, crate := floored(), box(1, 1)
		crate.Report = true
		e := w.add(at(3, 0.5+height), crate)
		var cursor ecs.Cursor
		var hits []physics.Hit
		for range 300 {
			w.run(1)
			hits = slices.AppendSeq(hits, w.Hits.Read(&cursor))
		}
		if len(hits) != 1 || hits[0].B != e || hits[0].Normal != vec(0, 1) {
			t.Fatalf("from %v m the hits are %+v", height, hits)
		}
		near(t, "the speed", hits[0].Speed.Float64(), num(20*height).Sqrt().Float64(), 0.2)
		near(t, "the height of the point", hits[0].Point.Y.Float64(), 0, 0.011)
	}
}

func TestBallsExchangeTheirSpeeds(t *testing.T) {
	for phase := range 8 {
		w, shape := new(world), ball(0.5)
		shape.Restitution = fixed.One
		a := w.add(physics.Body{Position: vec(-2-0.011*float64(phase), 0), Velocity: vec(5, 0)}, shape)
		b := w.add(at(0, 0), shape)
		w.run(60)
		near(t, "the first ball's speed", w.vx(a), 0, 0.001)
		near(t, "the second's", w.vx(b), 5, 0.001)
	}
}
