//go:build chipmunk

package main

// #cgo LDFLAGS: -lchipmunk -lm
// #include <chipmunk/chipmunk.h>
import "C"

import (
	"math"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/tool/scenes"
	"github.com/lockstep/lockstep/sim/physics"
)

const hasChipmunk = true

// chipmunk has its default of 10 iterations. A space lasts as long as the process.
func chipmunk(l scenes.Layout) func() {
	num := func(r fixed.Real) C.cpFloat { return C.cpFloat(r.Float64()) }
	vec := func(v fixed.Vector2) C.cpVect { return C.cpVect{num(v.X), num(v.Y)} }
	space := C.cpSpaceNew()
	C.cpSpaceSetGravity(space, vec(fixed.Vector2{Y: -l.Gravity}))
	C.cpSpaceSetCollisionSlop(space, 0.005) // its default is for pixels
	var bodies []*C.cpBody
	for _, b := range l.Bodies {
		var body *C.cpBody
		switch b.Kind {
		case physics.Static:
			body = C.cpBodyNewStatic()
		case physics.Kinematic:
			body = C.cpBodyNewKinematic()
		default:
			body = C.cpBodyNew(0, 0)
		}
		C.cpBodySetPosition(body, vec(b.Position))
		C.cpSpaceAddBody(space, body)
		attach := func(shape *C.cpShape) {
			C.cpShapeSetDensity(shape, 1)
			C.cpShapeSetFriction(shape, C.cpFloat(math.Sqrt(l.Friction.Float64()))) // a contact has the product
			C.cpShapeSetElasticity(shape, num(l.Restitution))
			if b.Ghost {
				C.cpShapeSetFilter(shape, C.cpShapeFilter{categories: 1})
			}
			C.cpSpaceAddShape(space, shape)
		}
		for _, box := range b.Boxes {
			c, half := box.Center, box.Size.Scale(fixed.Half)
			attach(C.cpBoxShapeNew2(body, C.cpBB{num(c.X - half.X), num(c.Y - half.Y), num(c.X + half.X), num(c.Y + half.Y)}, 0))
		}
		if b.Radius > 0 {
			attach(C.cpCircleShapeNew(body, num(b.Radius), C.cpVect{}))
		}
		C.cpBodySetVelocity(body, vec(b.Velocity))
		C.cpBodySetAngularVelocity(body, num(b.Spin.Radians()))
		bodies = append(bodies, body)
	}
	for _, h := range l.Hinges {
		C.cpSpaceAddConstraint(space, C.cpPivotJointNew(bodies[h.A], bodies[h.B], vec(h.At)))
	}
	return func() { C.cpSpaceStep(space, 1.0/60) }
}
