package physics

import (
	"errors"
	"fmt"
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/world/hook"
	"github.com/lockstep/lockstep/internal/world/unwrap"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Scene is bodies, their shapes and joints, and all that a step needs of the one
// before. It is a field of a game's world, and the zero value is empty and ready.
// sim.Despawn removes an entity's body, shapes and joints from it.
//
// Like the containers it is made of, it must be copied by sim.Copy and not by assignment.
// Methods that only ask, queries included, count as reads and may run in parallel.
type Scene struct {
	_ hook.On[Scene, sceneHooks]

	// Gravity is the acceleration of dynamic bodies. A change wakes them.
	Gravity fixed.Vector2

	// The fields below are state too. Their order is part of the checksum, and puts
	// causes before effects for a diff.
	scale       scale
	terrain     uint64        // the hash of the attached one, or 0
	lastGravity fixed.Vector2 // what the sleepers came to rest under
	lastTerrain uint64

	bodies    ecs.Column[body]
	shapes    ecs.List[shapeRow] `show:"keyed"`
	freeShape int32
	grids     ecs.Column[grid]
	tiles     ecs.List[uint8]
	joints    ecs.Column[Joint]
	forces    ecs.Column[force]
	movers    ecs.Column[mover]
	disturbed ecs.List[disturbance]

	motions ecs.Column[motion] // in the rows of bodies
	strains ecs.Column[strain] // in the rows of joints
	// A contact is in resting while neither of its bodies is awake, so that sleepers
	// dirty no page. The others are in contacts, sorted, which each step rewrites.
	contacts ecs.List[contactRow] `show:"keyed"`
	resting  ecs.List[contactRow] `show:"keyed"`

	// Begins and Ends tell when two shapes start and stop touching, if either is a
	// Sensor or has Report set. Each begin gets exactly one end, also if a body is
	// removed, and sleep causes neither. Step advances all four queues.
	Begins, Ends ecs.Events[Touch]
	// Hits tells when such solid shapes meet at 1 m/s or more.
	Hits ecs.Events[Hit]
	// Breaks tells which joints were overloaded, and are gone.
	Breaks ecs.Events[Break]

	cache ecs.Cache[index]
}

// SetUnitsPerMeter sets the unit of every length that the scene takes and returns,
// for a game that counts in pixels. It is a power of two from 1 to 1024, and must be
// set before the first body. Tolerances and limits stay what they are in metres.
func (s *Scene) SetUnitsPerMeter(units int) error {
	u, err := scaleOf(units)
	if err == nil && u != s.scale && (s.bodies.Len() > 0 || s.terrain != 0) {
		err = errors.New("physics: the scene is not empty; set its unit first")
	}
	if err == nil {
		s.scale = u
	}
	return err
}

// UnitsPerMeter returns the scene's unit, which starts as 1.
func (s *Scene) UnitsPerMeter() int { return 1 << s.scale }

func scaleOf(units int) (scale, error) {
	if units < 1 || units > 1<<maxScale || units&(units-1) != 0 {
		return 0, fmt.Errorf("physics: %d units a metre; use a power of two from 1 to %d", units, 1<<maxScale)
	}
	return scale(bits.TrailingZeros(uint(units))), nil
}

// Remove takes e's body, with its shapes and the joints that hold it, or the joint
// that e is, out of the scene. It reports whether there was either.
func (s *Scene) Remove(e ecs.Entity) bool {
	found := s.Unjoin(e)
	b, ok := s.bodies.Get(e)
	if !ok {
		return found
	}
	for row := s.joints.Len() - 1; b.joints > 0 && row >= 0; row-- {
		if j := &values(&s.joints)[row]; j.A == e || j.B == e {
			s.Unjoin(s.joints.OwnerAt(row))
			b.joints--
		}
	}
	s.disturb(e)
	s.dropShapes(e, &b)
	s.bodies.Remove(e)
	s.motions.Remove(e)
	s.forces.Remove(e)
	s.movers.Remove(e)
	return true
}

type sceneHooks struct{}

func (sceneHooks) Despawn(s *Scene, e ecs.Entity) { s.Remove(e) }
func (sceneHooks) Validate(s *Scene) error        { return s.validate() }

// claim makes room for e in a column, whose row for e's index may still belong to
// an entity that was despawned without sim.Despawn.
func claim[T any](s *Scene, c *ecs.Column[T], e ecs.Entity) error {
	if e.Index() >= ecs.MaxEntities {
		return errors.New("it was never spawned; use an entity from Entities.Spawn")
	}
	// The low half of a candidate is the row, whatever the generation.
	row := uint32(unwrap.Column(c).Index().Candidate(handle(e)))
	if row >= uint32(c.Len()) {
		return nil
	}
	switch old := c.OwnerAt(int(row)); {
	case old.Index() != e.Index() || old == e:
	case old.Generation() > e.Generation():
		return errors.New("it was despawned")
	default:
		s.Remove(old)
	}
	return nil
}

func fail(e ecs.Entity, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("physics: %v: %w", e, err)
}
