package main

import (
	"github.com/ByteArena/box2d"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/tool/scenes"
	"github.com/lockstep/lockstep/sim/physics"
)

// byteArena is the Go port of Box2D 2.3, with its usual 8 and 3 iterations.
func byteArena(l scenes.Layout) func() {
	vec := func(v fixed.Vector2) box2d.B2Vec2 { return box2d.MakeB2Vec2(v.X.Float64(), v.Y.Float64()) }
	w := box2d.MakeB2World(vec(fixed.Vector2{Y: -l.Gravity}))
	w.SetAllowSleeping(false)
	var bodies []*box2d.B2Body
	for _, b := range l.Bodies {
		def := box2d.MakeB2BodyDef()
		def.Position, def.LinearVelocity, def.AngularVelocity = vec(b.Position), vec(b.Velocity), b.Spin.Radians().Float64()
		def.Type = [...]uint8{
			physics.Dynamic: box2d.B2BodyType.B2_dynamicBody, physics.Static: box2d.B2BodyType.B2_staticBody, physics.Kinematic: box2d.B2BodyType.B2_kinematicBody,
		}[b.Kind]
		body := w.CreateBody(&def)
		attach := func(shape box2d.B2ShapeInterface) {
			f := box2d.MakeB2FixtureDef()
			f.Shape, f.Density, f.Friction, f.Restitution, f.Filter = shape, 1, l.Friction.Float64(), l.Restitution.Float64(), box2d.MakeB2Filter()
			if b.Ghost {
				f.Filter.MaskBits = 0
			}
			body.CreateFixtureFromDef(&f)
		}
		for _, box := range b.Boxes {
			shape := box2d.MakeB2PolygonShape()
			shape.SetAsBoxFromCenterAndAngle(box.Size.X.Float64()/2, box.Size.Y.Float64()/2, vec(box.Center), 0)
			attach(&shape)
		}
		if b.Radius > 0 {
			shape := box2d.MakeB2CircleShape()
			shape.M_radius = b.Radius.Float64()
			attach(&shape)
		}
		bodies = append(bodies, body)
	}
	for _, h := range l.Hinges {
		def := box2d.MakeB2RevoluteJointDef()
		def.Initialize(bodies[h.A], bodies[h.B], vec(h.At))
		w.CreateJoint(&def)
	}
	return func() { w.Step(1.0/60, 8, 3) }
}
