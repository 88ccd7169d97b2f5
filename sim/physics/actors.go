package physics

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/contact"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// gather makes an actor of each awake body.
func (w *stepper) gather(s *Scene, x *index) {
	u, bodies, motions, shapes := s.scale, values(&s.bodies), values(&s.motions), items(&s.shapes)
	w.actors, w.velocity = append(w.actors[:0], actor{}), append(w.velocity[:0], contact.Body{})
	gravity := w.boost(u, s.Gravity)
	for row := range x.awake.all() {
		b, m, p := &bodies[row], &motions[row], &x.bodies[row]
		for id := p.shapes; id != 0; id = shapes[id-1].next {
			x.parts[id-1].actor = int32(len(w.actors))
		}
		v := u.vec(m.Velocity)
		w.velocity = append(w.velocity, contact.Body{X: int32(v.X), Y: int32(v.Y), Spin: int32(p.speedOf(m.Spin))})
		w.actors = append(w.actors, actor{})
		to := &w.actors[len(w.actors)-1]
		to.center, to.perMeter, to.row = u.vec(m.Position).Add(p.center.Rotate(p.q)), p.perMeter, int32(row)
		if b.Kind != Dynamic {
			continue
		}
		to.mass, to.maxSpin, to.drag, to.spinDrag = uint64(b.bulk.mass), int32(p.maxSpin), w.drag(b.Damping), w.drag(b.SpinDamping)
		if b.bulk.swing > 2*geom.Hair { // contacts are found once a pass, and must still mean something at its end
			to.maxSpin = int32(min(p.maxSpin, int64(p.rim)>>14*w.rate))
		}
		boost := gravity
		if b.NoGravity {
			boost = geom.Vec{}
		} else if b.GravityScale != 0 {
			boost = w.boost(u, fixed.Vector2{X: mul(s.Gravity.X, b.GravityScale), Y: mul(s.Gravity.Y, b.GravityScale)})
		}
		if f, ok := s.forces.Get(p.entity); ok {
			boost = boost.Add(w.boost(u, f.linear))
			to.spin = int32(within(p.speedOf(fixed.Angle(w.perSubstep(fixed.Real(f.spin)))), maxSpeed))
		}
		to.x, to.y = int32(boost.X), int32(boost.Y)
	}
}

// boost returns what an acceleration adds to a velocity in a substep.
func (w *stepper) boost(u scale, a fixed.Vector2) geom.Vec {
	v := u.vec(fixed.Vector2{X: w.perSubstep(a.X), Y: w.perSubstep(a.Y)})
	if v.Span() > maxSpeed {
		return capped(v)
	}
	return v
}

func (w *stepper) drag(damping fixed.Real) int32 {
	if damping == 0 {
		return geom.Unit
	}
	return int32(quo(fixed.One, fixed.One+w.perSubstep(damping)) >> 2)
}

// accelerate starts a substep.
func (w *stepper) accelerate() {
	velocity := w.velocity[:len(w.actors)]
	for i := range w.actors {
		m, v := &w.actors[i], &velocity[i]
		if m.mass == 0 {
			continue
		}
		if m.drag&m.spinDrag != geom.Unit {
			v.X, v.Y = int32(geom.Round(int64(v.X)*int64(m.drag), 30)), int32(geom.Round(int64(v.Y)*int64(m.drag), 30))
			v.Spin = int32(geom.Round(int64(v.Spin)*int64(m.spinDrag), 30))
		}
		v.X, v.Y, v.Spin = v.X+m.x, v.Y+m.y, v.Spin+m.spin
	}
}

// advance moves the bodies through a substep.
func (w *stepper) advance() {
	velocity := w.velocity[:len(w.actors)]
	for i := range w.actors {
		v := &velocity[i]
		w.actors[i].limit(v)
		v.TravelX, v.TravelY, v.TravelSpin = v.TravelX+v.X, v.TravelY+v.Y, v.TravelSpin+v.Spin
	}
}

// limit holds a dynamic body to the greatest speed and spin.
func (m *actor) limit(v *contact.Body) {
	const safe = 1 << 28 // along both axes at once
	if (uint32(v.X+safe)|uint32(v.Y+safe) >= 2*safe || uint32(v.Spin+m.maxSpin) > uint32(2*m.maxSpin)) && m.mass != 0 {
		m.slow(v)
	}
}

func (m *actor) slow(v *contact.Body) {
	if linear := (geom.Vec{X: int64(v.X), Y: int64(v.Y)}); linear.Length() > maxSpeed {
		linear = capped(linear)
		v.X, v.Y = int32(linear.X), int32(linear.Y)
	}
	v.Spin = within(v.Spin, m.maxSpin)
}

// trace sets where the pass takes each body, unless a sweep stops it.
func (w *stepper) trace(s *Scene, x *index) {
	each := int64(w.perSubstep(fixed.One))
	for i := 1; i < len(w.actors); i++ {
		m, v := &w.actors[i], &w.velocity[i]
		m.move = geom.Vec{X: geom.Round(int64(v.TravelX)*each, 32), Y: geom.Round(int64(v.TravelY)*each, 32)}
		if m.mass == 0 {
			m.turn = fixed.Angle(fixed.Real(values(&s.motions)[m.row].Spin).DivInt(w.rate))
		} else if v.TravelSpin != 0 {
			m.turn = fixed.Angle(w.perSubstep(fixed.Real(x.bodies[m.row].spinOf(int64(v.TravelSpin)))))
		}
	}
}

// storeMotions writes the result of the pass to the state.
func (w *stepper) storeMotions(s *Scene, x *index) {
	u, edge := s.scale, s.scale.real(maxPosition)
	each := quo(fixed.One, fixed.FromInt(w.rate))
	for i := 1; i < len(w.actors); i++ {
		m, v := &w.actors[i], &w.velocity[i]
		p, b, to := &x.bodies[m.row], &values(&s.bodies)[m.row], edit(&s.motions, int(m.row))
		var move fixed.Vector2
		switch {
		case m.mass == 0: // the game's own velocity, which the solver has only rounded
			move = fixed.Vector2{X: to.Velocity.X.DivInt(w.rate), Y: to.Velocity.Y.DivInt(w.rate)}
		case m.stopped:
			move = u.vector(m.move)
		default:
			move = fixed.Vector2{X: w.perSubstep(u.real(int64(v.TravelX))), Y: w.perSubstep(u.real(int64(v.TravelY)))}
		}
		to.Rotation += m.turn
		if m.turn != 0 && p.center != (geom.Vec{}) { // it turns about its centre of mass
			move = move.Add(u.vector(p.center.Rotate(p.q).Sub(p.center.Rotate(rotation(to.Rotation)))))
		}
		to.Position = fixed.Vector2{X: within(to.Position.X+move.X, edge), Y: within(to.Position.Y+move.Y, edge)}

		if m.mass == 0 {
			to.calm = 0
			m.restless = b.NoSleep || to.Velocity != (fixed.Vector2{}) || to.Spin != 0
			continue
		}
		m.limit(v)
		to.Velocity, to.Spin = u.vector(geom.Vec{X: int64(v.X), Y: int64(v.Y)}), p.spinOf(int64(v.Spin))
		if b.NoSleep || m.driven || !m.isSlow(v, b.bulk.reach) {
			to.calm = 0
		} else {
			to.calm = min(to.calm+each, sleepTime)
		}
		m.restless = to.calm < sleepTime
	}
}
