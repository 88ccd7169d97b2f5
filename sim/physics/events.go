package physics

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Touch names two shapes. A has the lower entity index, and is zero for the terrain.
// It holds nothing that a small misprediction would change, so rollback.Effects
// knows it again.
type Touch struct {
	A, B           ecs.Entity
	ShapeA, ShapeB int32
}

// Other returns the entity that e touches, or false if e is neither A nor B.
func (t Touch) Other(e ecs.Entity) (ecs.Entity, bool) {
	switch e {
	case t.A:
		return t.B, true
	case t.B:
		return t.A, true
	}
	return ecs.Entity{}, false
}

// Hit is a collision.
type Hit struct {
	Touch
	// Normal leads from A to B, and Speed is how fast they closed along it.
	Point, Normal fixed.Vector2
	Speed         fixed.Real
}

// Break names a joint that broke, and the bodies that it held. Its entity is still alive.
type Break struct{ Joint, A, B ecs.Entity }
