package physics

import (
	"errors"
	"fmt"
	"iter"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// JointKind says which motion a joint leaves free.
type JointKind uint8

// The kinds of joint.
const (
	Hinge    JointKind = iota // B turns about the anchor
	Distance                  // the anchors stay Length apart; with a spring or a limit, that can change
	Slider                    // B moves along the axis, and does not turn
	Weld                      // nothing is free; with a spring, B bends
	Wheel                     // B moves along the axis and turns
)

// String returns the kind's name in lower case.
func (k JointKind) String() string {
	if k > Wheel {
		return fmt.Sprintf("JointKind(%d)", uint8(k))
	}
	return [...]string{"hinge", "distance", "slider", "weld", "wheel"}[k]
}

// Joint ties body B to body A. Start from [Scene.Hinge], [Scene.Distance],
// [Scene.Slider], [Scene.Weld] or [Scene.Wheel], set what else you need, and pass it
// to [Scene.Join]. A kind ignores the fields that are not about its free motion.
type Joint struct {
	Kind JointKind
	// Collide lets the shapes of A and B collide.
	Collide bool
	// Limit keeps a hinge from MinAngle to MaxAngle, counted from Angle. It keeps the
	// length of a distance joint, or the travel of a slider or a wheel, from Min to Max.
	Limit bool

	A, B ecs.Entity
	// AnchorA and AnchorB are in the frames of their bodies.
	AnchorA, AnchorB fixed.Vector2
	// Axis is a direction in A's frame, of any length.
	Axis fixed.Vector2
	// Angle is B's rotation less A's, at rest.
	Angle fixed.Angle
	// Length is how far B's anchor is from A's at rest: along the axis, if there is one.
	Length fixed.Real

	Min, Max           fixed.Real
	MinAngle, MaxAngle fixed.Angle

	// Hertz, unless it is 0, is the frequency of a spring that pulls toward Length, or
	// for a hinge or a weld toward Angle. At a DampingRatio of 1 it does not overshoot.
	Hertz, DampingRatio fixed.Real

	// A motor drives a slider or a distance joint at Speed, with up to MaxForce. It turns
	// a hinge or a wheel by Spin a second, with up to MaxTorque. At rest it is friction.
	Speed, MaxForce fixed.Real
	Spin            fixed.Angle
	MaxTorque       fixed.Real

	// BreakForce and BreakTorque, unless they are 0, are the most that it bears over a
	// step. More removes it, and sends a [Break].
	BreakForce, BreakTorque fixed.Real
}

// Hinge returns a hinge at a point of the world, for the bodies as they are now.
func (s *Scene) Hinge(a, b ecs.Entity, point fixed.Vector2) Joint {
	return s.joint(Hinge, a, b, point, point, fixed.Vector2{})
}

// Distance returns a rod between two points of the world, one on each body. For a rope
// set Limit, whose Max starts as the length.
func (s *Scene) Distance(a, b ecs.Entity, pointA, pointB fixed.Vector2) Joint {
	j := s.joint(Distance, a, b, pointA, pointB, fixed.Vector2{})
	j.Length = pointA.Distance(pointB)
	j.Max = j.Length
	return j
}

// Slider returns a slider through a point of the world, along a direction of the world.
func (s *Scene) Slider(a, b ecs.Entity, point, axis fixed.Vector2) Joint {
	return s.joint(Slider, a, b, point, point, axis)
}

// Weld returns a weld at a point of the world. A body of several shapes is stiffer.
func (s *Scene) Weld(a, b ecs.Entity, point fixed.Vector2) Joint {
	return s.joint(Weld, a, b, point, point, fixed.Vector2{})
}

// Wheel returns the suspension of wheel b, whose hub is at a point of the world and
// moves along a direction of the world. Its spring starts with 4 Hz and a ratio of 0.7.
func (s *Scene) Wheel(a, b ecs.Entity, hub, axis fixed.Vector2) Joint {
	j := s.joint(Wheel, a, b, hub, hub, axis)
	j.Hertz, j.DampingRatio = 4*fixed.One, fixed.One*7/10
	return j
}

func (s *Scene) joint(kind JointKind, a, b ecs.Entity, pointA, pointB, axis fixed.Vector2) Joint {
	ma, _ := s.motions.Get(a)
	mb, _ := s.motions.Get(b)
	return Joint{
		Kind: kind, A: a, B: b, Axis: axis.Rotate(-ma.Rotation), Angle: ma.Rotation.To(mb.Rotation),
		AnchorA: pointA.Sub(ma.Position).Rotate(-ma.Rotation), AnchorB: pointB.Sub(mb.Position).Rotate(-mb.Rotation),
	}
}

// Join makes e a joint, or changes the one that it is, and wakes the bodies. Each joint
// needs an entity: a new one, or that of B if it has one joint only. Removing e, A or B
// removes the joint. After an error the scene is as it was.
func (s *Scene) Join(e ecs.Entity, j Joint) error {
	old, had := s.joints.Get(e)
	if had && old == j {
		return nil
	}
	err := s.checkJoint(&j)
	if err == nil && e != j.A && e != j.B && (e.Index() == j.A.Index() || e.Index() == j.B.Index()) {
		err = errors.New("it or one of its bodies was despawned")
	}
	if err == nil {
		err = claim(s, &s.joints, e)
	}
	if err != nil {
		return fail(e, err)
	}
	if had && old.Kind == j.Kind && old.A == j.A && old.B == j.B {
		s.joints.Put(e, j) // it keeps its strain, so a motor can be set on every tick
		s.hold(&j, 0)
		return nil
	}
	s.Unjoin(e)
	s.joints.Put(e, j)
	s.strains.Put(e, strain{})
	s.hold(&j, 1)
	return nil
}

// Joint returns the joint that e is, or false.
func (s *Scene) Joint(e ecs.Entity) (Joint, bool) { return s.joints.Get(e) }

// Joints ranges over the joints, as [Scene.Bodies] does over the bodies.
func (s *Scene) Joints() iter.Seq2[ecs.Entity, Joint] {
	return func(yield func(ecs.Entity, Joint) bool) {
		for row := s.joints.Len() - 1; row >= 0 && yield(s.joints.OwnerAt(row), s.joints.ValueAt(row)); {
			row = min(row, s.joints.Len()) - 1
		}
	}
}

// Unjoin removes the joint that e is and keeps e's body, if it has one. It reports
// whether there was a joint.
func (s *Scene) Unjoin(e ecs.Entity) bool {
	j, ok := s.joints.Get(e)
	if ok {
		s.joints.Remove(e)
		s.strains.Remove(e)
		s.hold(&j, -1)
	}
	return ok
}

// hold counts a joint in or out for its bodies, and wakes those that are dynamic.
func (s *Scene) hold(j *Joint, change int32) {
	for _, e := range [2]ecs.Entity{j.A, j.B} {
		row, _ := rowOf(&s.bodies, e)
		if change != 0 {
			edit(&s.bodies, row).joints += change
		}
		if values(&s.bodies)[row].Kind == Dynamic {
			s.rouse(e, row)
		}
	}
}

const (
	// maxLever is the farthest that an anchor is from a centre of mass, in radii of gyration.
	maxLever = 256
	// maxSpan is the most that a joint is long, or an anchor is from a body that moves.
	maxSpan = 1000 * geom.Meter
)

func (s *Scene) checkJoint(j *Joint) error {
	u := s.scale
	switch {
	case j.Kind > Wheel:
		return fmt.Errorf("the Kind is %d; use Hinge, Distance, Slider, Weld or Wheel", j.Kind)
	case !s.bodies.Has(j.A):
		return fmt.Errorf("body A is %v: %w", j.A, ErrNoBody)
	case !s.bodies.Has(j.B):
		return fmt.Errorf("body B is %v: %w", j.B, ErrNoBody)
	case j.A == j.B:
		return fmt.Errorf("bodies A and B are both %v", j.A)
	case (j.Kind == Slider || j.Kind == Wheel) && j.Axis == fixed.Vector2{}:
		return fmt.Errorf("the Axis of a %v is zero", j.Kind)
	case max(u.vec(j.AnchorA).Span(), u.vec(j.AnchorB).Span()) > 4*maxPosition:
		return errors.New("an anchor is outside the world")
	}
	a, _ := s.bodies.Get(j.A)
	b, _ := s.bodies.Get(j.B)
	span, shortest := u.real(maxSpan), -u.real(maxSpan)
	if j.Kind == Distance {
		shortest = 0
	}
	const fastest = 1000 * fixed.Turn
	err := firstError(
		a.checkLever("AnchorA", j.AnchorA, u), b.checkLever("AnchorB", j.AnchorB, u),
		inRange("Length", j.Length, shortest, span),
		inRange("Hertz", j.Hertz, 0, 1000*fixed.One), inRange("DampingRatio", j.DampingRatio, 0, 1000*fixed.One),
		inRange("Speed", j.Speed, -u.real(maxSpeed), u.real(maxSpeed)), inRange("Spin", j.Spin, -fastest, fastest),
		inRange("MaxForce", j.MaxForce, 0, fixed.MaxReal), inRange("MaxTorque", j.MaxTorque, 0, fixed.MaxReal),
		inRange("BreakForce", j.BreakForce, 0, fixed.MaxReal), inRange("BreakTorque", j.BreakTorque, 0, fixed.MaxReal))
	if err != nil || !j.Limit {
		return err
	}
	return firstError(
		inRange("Min", j.Min, shortest, span), inRange("Max", j.Max, j.Min, span),
		inRange("MinAngle", j.MinAngle, -fixed.Turn, fixed.Turn), inRange("MaxAngle", j.MaxAngle, j.MinAngle, j.MinAngle+fixed.Turn))
}

func (b *body) checkLever(field string, anchor fixed.Vector2, u scale) error {
	limit := int64(maxSpan)
	if !b.FixedRotation {
		limit = min(limit, maxLever*scale(0).length(b.bulk.gyration))
	}
	if b.Kind != Static && u.vec(anchor).Sub(u.vec(b.bulk.center)).Length() > limit {
		return fmt.Errorf("%s is too far from a body of its size: keep it within %.2f of the centre, or use a Distance joint", field, u.real(limit))
	}
	return nil
}

// checkLevers returns an error if e's joints could not hold its body once that is b.
func (s *Scene) checkLevers(e ecs.Entity, b *body) error {
	old, _ := s.bodies.Get(e)
	if old.joints == 0 || old.bulk == b.bulk && old.FixedRotation == b.FixedRotation { // a static body has no bulk
		return nil
	}
	joints := values(&s.joints)
	for row := range joints {
		var err error
		switch j := &joints[row]; e {
		case j.A:
			err = b.checkLever("AnchorA", j.AnchorA, s.scale)
		case j.B:
			err = b.checkLever("AnchorB", j.AnchorB, s.scale)
		}
		if err != nil {
			return fmt.Errorf("the joint %v: %w", s.joints.OwnerAt(row), err)
		}
	}
	return nil
}
