package physics

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// force is what acts on a body in the next step, as accelerations.
type force struct {
	linear fixed.Vector2
	spin   fixed.Angle
}

// mostChange bounds each term of a sum that ends at a limit anyway.
const mostChange = fixed.MaxReal / 4

// ApplyImpulse changes the momentum of e's dynamic body at once, as a blow at a point
// of the world would, and wakes it. One at [Scene.Center] does not turn it. Like the
// next two methods, it ignores other entities, and stops at the limit of speed.
func (s *Scene) ApplyImpulse(e ecs.Entity, impulse, point fixed.Vector2) {
	row, change, ok := s.effect(e, impulse, point)
	if !ok {
		return
	}
	u, m := s.scale, edit(&s.motions, row)
	m.Velocity = m.Velocity.Add(change.linear)
	if v := u.vec(m.Velocity); v.Length() > maxSpeed {
		m.Velocity = u.vector(capped(v))
	}
	m.Spin = within(m.Spin+change.spin, values(&s.bodies)[row].bulk.maxSpin())
}

// ApplyForce pushes e's dynamic body at a point of the world, all through the next step.
func (s *Scene) ApplyForce(e ecs.Entity, f, point fixed.Vector2) {
	if _, change, ok := s.effect(e, f, point); ok {
		s.addForce(e, change)
	}
}

// ApplyTorque turns e's dynamic body, from x toward y, all through the next step.
func (s *Scene) ApplyTorque(e ecs.Entity, torque fixed.Real) {
	row, ok := rowOf(&s.bodies, e)
	if !ok || torque == 0 {
		return
	}
	if b := &values(&s.bodies)[row]; b.Kind == Dynamic && !b.FixedRotation {
		radius := b.bulk.gyration << s.scale
		s.rouse(e, row)
		s.addForce(e, force{spin: fixed.Radians(quo(quo(quo(torque, b.bulk.mass), radius), radius))})
	}
}

// Center returns where in the world the centre of mass of e's body is. For a body
// that is not dynamic that is its position, and without a body it is zero.
func (s *Scene) Center(e ecs.Entity) fixed.Vector2 {
	b, _ := s.bodies.Get(e)
	m, _ := s.motions.Get(e)
	return m.Position.Add(b.bulk.center.Rotate(m.Rotation))
}

// effect wakes a dynamic body, and returns a push at a point divided by its inertia.
func (s *Scene) effect(e ecs.Entity, push, point fixed.Vector2) (row int, change force, ok bool) {
	row, ok = rowOf(&s.bodies, e)
	if !ok || values(&s.bodies)[row].Kind != Dynamic || push == (fixed.Vector2{}) {
		return 0, force{}, false
	}
	b := &values(&s.bodies)[row]
	x, y := within(quo(push.X, b.bulk.mass), mostChange), within(quo(push.Y, b.bulk.mass), mostChange)
	change.linear = fixed.Vector2{X: x, Y: y}
	if !b.FixedRotation {
		center, radius := s.Center(e), b.bulk.gyration<<s.scale
		leverX, leverY := quo(within(point.X, 2*mostChange)-center.X, radius), quo(within(point.Y, 2*mostChange)-center.Y, radius)
		change.spin = fixed.Radians(quo(within(mul(leverX, y), mostChange)-within(mul(leverY, x), mostChange), radius))
	}
	s.rouse(e, row)
	return row, change, true
}

func (s *Scene) addForce(e ecs.Entity, f force) {
	sum, _ := s.forces.Get(e)
	sum.linear = fixed.Vector2{X: within(sum.linear.X+f.linear.X, mostChange), Y: within(sum.linear.Y+f.linear.Y, mostChange)}
	sum.spin = within(sum.spin+f.spin, fixed.Angle(mostChange))
	s.forces.Put(e, sum)
}

// capped returns a velocity in the direction of v that is just under the limit.
func capped(v geom.Vec) geom.Vec {
	d, _ := v.Normalize()
	return d.Times(maxSpeed - 2*geom.Hair)
}
