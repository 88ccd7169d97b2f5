package physics

import (
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// Mover is how a character moves, and what it met in the last step. It slides along
// walls, walks on slopes and steps, rides what it stands on, and pushes dynamic bodies
// with its mass. Up is against the gravity that acts on it. In a scene without gravity,
// as for a game seen from above, there is no ground and everything is a wall.
//
// On each tick, get it from [Scene.Mover], change it, and pass it to [Scene.SetMover].
type Mover struct {
	// Velocity is its own, on top of that of the ground that it is on or last left.
	// On the ground, the sideways part is its speed along the surface, and an upward
	// part is a jump. Gravity, forces and collisions change it.
	Velocity fixed.Vector2
	// DropThrough makes it ignore one-way shapes. One tick of it is enough to fall
	// through the one that it stands on.
	DropThrough bool

	// MaxSlope is the steepest ground, up to 80°. 0 stands for 50°.
	MaxSlope fixed.Angle
	// StepHeight is the highest step that it walks up, and down without leaving the
	// ground. It is at most 16 m, and 0 stands for a quarter of the mover's height.
	StepHeight fixed.Real

	// The rest is what the last step found, and SetMover ignores it.

	// Grounded says that it stands on a shape of Ground, which is zero for the terrain.
	Grounded     bool
	Ground       ecs.Entity
	GroundShape  int32
	GroundNormal fixed.Vector2
	// Wall is the normal of a wall that it moved against, or zero.
	Wall fixed.Vector2
	// Ceiling says that it hit its head.
	Ceiling bool
	// Crushed says that it is a centimetre or more inside of a static or kinematic
	// shape, and has no way out.
	Crushed bool
}

// mover is the state of a Mover. Its velocity is the body's, less carried.
type mover struct {
	MaxSlope   fixed.Angle
	StepHeight fixed.Real

	position fixed.Vector2 // where the last pass left it; anywhere else is a teleport
	carried  fixed.Vector2
	footing  footing

	Wall             fixed.Vector2
	Ceiling, Crushed bool
}

// footing is the ground under a mover. It is zero in the air.
type footing struct {
	Ground   ecs.Entity
	Shape    int32
	Normal   fixed.Vector2
	point    fixed.Vector2
	conveyor fixed.Real
	// The pose that the ground had. How that changes is how the mover is carried, so
	// no error of a velocity adds up.
	position fixed.Vector2
	rotation fixed.Angle
}

func (f *footing) grounded() bool { return f.Normal != fixed.Vector2{} }

const (
	defaultSlope  = fixed.Turn * 50 / 360
	steepestLimit = fixed.Turn*80/360 + fixed.Turn>>24 // however 80° was rounded
	maxStep       = 16 * geom.Meter
)

// SetMover makes e's dynamic body a mover, or changes the one that it is. Shape 0 is
// what walks, and any others should be sensors. Steps then keep the body awake and
// from turning, and the Friction of that shape at 0. Joints do not move it.
//
// It remains a body: queries find it, events tell of it, [Scene.ApplyImpulse] knocks
// it back and [Scene.SetBody] teleports it. After an error the scene is as it was.
func (s *Scene) SetMover(e ecs.Entity, m Mover) error {
	row, ok := rowOf(&s.bodies, e)
	if !ok {
		return fail(e, ErrNoBody)
	}
	u, state := s.scale, s.moverAt(e, row)
	state.MaxSlope, state.StepHeight = m.MaxSlope, m.StepHeight
	err := firstError(state.checkSettings(u), s.checkBody(new(body), &motion{Velocity: m.Velocity}, nil))
	if b := &values(&s.bodies)[row]; b.Kind != Dynamic {
		err = fmt.Errorf("its body is %v; a mover needs a dynamic one", b.Kind)
	} else if b.shapes == 0 {
		err = errors.New("its body has no shape; a mover needs one")
	}
	if err != nil {
		return fail(e, err)
	}
	if old, had := s.movers.Get(e); !had || old != state {
		s.movers.Put(e, state)
	}
	s.rouse(e, row)
	if values(&s.bodies)[row].DropThrough != m.DropThrough {
		edit(&s.bodies, row).DropThrough = m.DropThrough
	}
	edit(&s.motions, row).Velocity = u.limited(m.Velocity.Add(state.carried))
	return nil
}

// Mover returns the mover that e is, or false.
func (s *Scene) Mover(e ecs.Entity) (Mover, bool) {
	if !s.movers.Has(e) {
		return Mover{}, false
	}
	row, _ := rowOf(&s.bodies, e)
	m := s.moverAt(e, row)
	return Mover{
		Velocity:    s.scale.limited(values(&s.motions)[row].Velocity.Sub(m.carried)),
		DropThrough: values(&s.bodies)[row].DropThrough, MaxSlope: m.MaxSlope, StepHeight: m.StepHeight,
		Grounded: m.footing.grounded(), Ground: m.footing.Ground, GroundShape: m.footing.Shape, GroundNormal: m.footing.Normal,
		Wall: m.Wall, Ceiling: m.Ceiling, Crushed: m.Crushed,
	}, true
}

// RemoveMover makes e's body an ordinary one again, as to swing on a rope or to tumble.
// It keeps its velocity, FixedRotation, NoSleep and Friction. RemoveMover reports
// whether e was a mover.
func (s *Scene) RemoveMover(e ecs.Entity) bool { return s.movers.Remove(e) }

// moverAt returns the state for the body in a row, which after a teleport has met nothing.
func (s *Scene) moverAt(e ecs.Entity, row int) mover {
	m, _ := s.movers.Get(e)
	if at := values(&s.motions)[row].Position; at != m.position {
		return mover{MaxSlope: m.MaxSlope, StepHeight: m.StepHeight, position: at}
	}
	return m
}

// limited returns a velocity, or one in its direction that is within the limit.
func (u scale) limited(v fixed.Vector2) fixed.Vector2 {
	if in := u.vec(v); in.Span() > maxSpeed/2 && in.Length() > maxSpeed {
		return u.vector(capped(in))
	}
	return v
}

func (m *mover) checkSettings(u scale) error {
	if m.MaxSlope < 0 || m.MaxSlope > steepestLimit {
		return fmt.Errorf("MaxSlope is %v; use 0° to 80°", m.MaxSlope)
	}
	return inRange("StepHeight", m.StepHeight, 0, u.real(maxStep))
}

// validateMovers lets a mover stand on what is gone, as one does until the next step.
func (s *Scene) validateMovers() error {
	u := s.scale
	for row, m := range values(&s.movers) {
		e, f, err := s.movers.OwnerAt(row), &m.footing, m.checkSettings(u)
		inside := func(v fixed.Vector2, limit fixed.Real) bool { return apart(v, fixed.Vector2{}) <= limit }
		switch {
		case !s.bodies.Has(e):
			err = ErrNoBody
		case !inside(m.carried, u.real(maxSpeed)) || f.conveyor != within(f.conveyor, u.real(maxSpeed)):
			err = errors.New("the speed of its ground is out of range")
		case !inside(f.Normal, 2*fixed.One) || !inside(m.Wall, 2*fixed.One):
			err = errors.New("a normal is out of range")
		case !inside(m.position, u.real(maxPosition)) || !inside(f.position, u.real(maxPosition)) || !inside(f.point, u.real(2*maxPosition)):
			err = errors.New("a position is out of range")
		}
		if err != nil {
			return fmt.Errorf("the mover %v: %w", e, err)
		}
	}
	return nil
}
