package physics

import (
	"errors"
	"fmt"
	"iter"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Kind says what moves a body.
type Kind uint8

// The kinds of body.
const (
	Dynamic   Kind = iota // moved by gravity, forces, contacts and joints
	Static                // never moves, and has no velocity
	Kinematic             // keeps the velocity that the game gives it, and pushes dynamic bodies
)

// String returns "dynamic", "static" or "kinematic".
func (k Kind) String() string {
	if k > Kinematic {
		return fmt.Sprintf("Kind(%d)", uint8(k))
	}
	return [...]string{"dynamic", "static", "kinematic"}[k]
}

// Body is where a rigid body is and how it moves. The zero value is a dynamic body
// at rest at the origin.
type Body struct {
	Kind     Kind
	Position fixed.Vector2 // of the origin of its shapes
	Rotation fixed.Angle
	Velocity fixed.Vector2 // of its centre of mass
	// Spin is the angle that it turns by in a second. A step turns a dynamic body by
	// at most a quarter turn, unless it is a circle.
	Spin fixed.Angle

	// Mass, unless it is 0, stands in for what the shapes' densities add up to.
	Mass fixed.Real
	// Damping and SpinDamping slow it as air would: at 1, it loses 63% of its speed
	// in a second. They are from 0 to 1,000.
	Damping, SpinDamping fixed.Real
	// GravityScale multiplies the scene's gravity. 0 stands for 1: use NoGravity for none.
	GravityScale fixed.Real
	NoGravity    bool

	// FixedRotation keeps it from turning, and its Spin at 0.
	FixedRotation bool
	// NoSleep keeps it awake, and with it all that it touches.
	NoSleep bool
	// Bullet keeps it from passing through dynamic bodies, other than bullets, when it
	// is fast. No speed of its own takes a body through static and kinematic ones.
	Bullet bool
	// DropThrough makes it ignore one-way shapes. Once it has sunk a centimetre into
	// one, it goes on falling without this.
	DropThrough bool
}

// body is what a step does not change of a body.
type body struct {
	Kind                                                   Kind
	NoGravity, FixedRotation, NoSleep, Bullet, DropThrough bool
	Mass, Damping, SpinDamping, GravityScale               fixed.Real

	bulk   bulk
	shapes int32 // the id of the first
	joints int32 // how many hold it
}

// motion is what a step changes.
type motion struct {
	Position fixed.Vector2
	Rotation fixed.Angle
	Velocity fixed.Vector2
	Spin     fixed.Angle
	// calm is for how long it has been slow, up to sleepTime. It is asleep for a body
	// that is not awake, as a static one never is.
	calm fixed.Real
}

const asleep = -fixed.One

func (m *motion) awake() bool { return m.calm != asleep }

// ErrNoBody is the error for an entity that has no body in the scene.
var ErrNoBody = errors.New("it has no body")

// Add gives e a body with these shapes, which are numbered from 0 in this order and
// placed in the body's own frame. If e has a body, that is replaced, and its joints
// stay. After an error the scene is as it was.
func (s *Scene) Add(e ecs.Entity, b Body, shapes ...Shape) error {
	props, m := b.split()
	err := s.checkBody(&props, &m, &shapeSource{given: shapes})
	if err == nil {
		err = s.checkLevers(e, &props)
	}
	if err == nil {
		err = claim(s, &s.bodies, e)
	}
	if err != nil {
		return fail(e, err)
	}
	if old, ok := s.bodies.Get(e); ok {
		s.disturb(e)
		s.dropShapes(e, &old)
		props.joints = old.joints
	}
	props.shapes = s.storeShapes(e, shapes)
	s.bodies.Put(e, props)
	s.motions.Put(e, m)
	s.disturb(e)
	return nil
}

// Body returns e's body, or false if it has none.
func (s *Scene) Body(e ecs.Entity) (Body, bool) {
	row, ok := rowOf(&s.bodies, e)
	if !ok {
		return Body{}, false
	}
	b, m := &values(&s.bodies)[row], &values(&s.motions)[row]
	return Body{
		Kind: b.Kind, Position: m.Position, Rotation: m.Rotation, Velocity: m.Velocity, Spin: m.Spin,
		Mass: b.Mass, Damping: b.Damping, SpinDamping: b.SpinDamping, GravityScale: b.GravityScale, NoGravity: b.NoGravity,
		FixedRotation: b.FixedRotation, NoSleep: b.NoSleep, Bullet: b.Bullet, DropThrough: b.DropThrough,
	}, true
}

// Bodies ranges over the bodies that the scene has when it starts, from the last
// added to the first if none was removed. The loop may remove the one that it is at.
func (s *Scene) Bodies() iter.Seq2[ecs.Entity, Body] {
	return func(yield func(ecs.Entity, Body) bool) {
		for row := s.bodies.Len() - 1; row >= 0; row = min(row, s.bodies.Len()) - 1 {
			e := s.bodies.OwnerAt(row)
			if b, _ := s.Body(e); !yield(e, b) {
				return
			}
		}
	}
}

// SetBody changes e's body and keeps its shapes. Get the body, change its fields,
// and pass it here: that is how to set a velocity or to teleport. A change wakes it.
func (s *Scene) SetBody(e ecs.Entity, b Body) error {
	row, ok := rowOf(&s.bodies, e)
	if !ok {
		return fail(e, ErrNoBody)
	}
	old, was := s.bodies.ValueAt(row), s.motions.ValueAt(row)
	props, m := b.split()
	props.bulk, props.shapes, props.joints = old.bulk, old.shapes, old.joints
	was.calm = m.calm
	if props == old && m == was {
		return nil
	}
	var src *shapeSource
	if props.Kind != old.Kind || props.Mass != old.Mass {
		src = &shapeSource{rows: items(&s.shapes), first: old.shapes}
	}
	err := s.checkBody(&props, &m, src)
	if err == nil {
		err = s.checkLevers(e, &props)
	}
	if s.grids.Has(e) && (b.Kind != Static || b.Rotation != 0) {
		err = errors.New("a tile map must stay static, and cannot be turned")
	}
	if err != nil {
		return fail(e, err)
	}
	s.disturb(e)
	if props != old {
		*edit(&s.bodies, row) = props
	}
	*edit(&s.motions, row) = m
	s.disturb(e)
	return nil
}

// Asleep reports whether e has a dynamic or kinematic body that has come to rest, and
// costs nothing until it is disturbed. Bodies that touch or are joined fall asleep
// together, after half a second below 5 cm/s, unless a motor moves them. When one is
// woken, the next step wakes the rest.
func (s *Scene) Asleep(e ecs.Entity) bool {
	row, ok := rowOf(&s.bodies, e)
	return ok && values(&s.bodies)[row].Kind != Static && !values(&s.motions)[row].awake()
}

func (b *Body) split() (body, motion) {
	m := motion{Position: b.Position, Rotation: b.Rotation, Velocity: b.Velocity, Spin: b.Spin}
	if b.Kind == Static {
		m = motion{Position: b.Position, Rotation: b.Rotation, calm: asleep}
	} else if b.FixedRotation {
		m.Spin = 0
	}
	return body{
		Kind: b.Kind, NoGravity: b.NoGravity, FixedRotation: b.FixedRotation, NoSleep: b.NoSleep, Bullet: b.Bullet,
		DropThrough: b.DropThrough, Mass: b.Mass, Damping: b.Damping, SpinDamping: b.SpinDamping, GravityScale: b.GravityScale,
	}, m
}

// checkBody returns what is out of range in a body. With src, it also checks the
// shapes and sets the bulk.
func (s *Scene) checkBody(b *body, m *motion, src *shapeSource) (err error) {
	const most = 1000 * fixed.One
	u := s.scale
	switch {
	case b.Kind > Kinematic:
		return fmt.Errorf("the Kind is %d; use Dynamic, Static or Kinematic", b.Kind)
	case u.vec(m.Position).Span() > maxPosition:
		return fmt.Errorf("the Position is %v; keep it within %v of the origin", m.Position, u.real(maxPosition))
	case u.vec(m.Velocity).Span() > maxSpeed/2 && u.vec(m.Velocity).Length() > maxSpeed:
		return fmt.Errorf("the Velocity is %v; use a speed of at most %v", m.Velocity, u.real(maxSpeed))
	case src != nil:
		b.bulk, err = src.weigh(b.Kind, b.Mass, u)
	}
	if err == nil && m.Spin != 0 {
		if limit := b.bulk.maxSpin(); m.Spin != within(m.Spin, limit) {
			return fmt.Errorf("the Spin is %v a second, too high a speed for its rim; use at most %v", m.Spin, limit)
		}
	}
	return firstError(err,
		inRange("Mass", b.Mass, 0, maxMass),
		inRange("Damping", b.Damping, 0, most),
		inRange("SpinDamping", b.SpinDamping, 0, most),
		inRange("GravityScale", b.GravityScale, -most, most))
}
