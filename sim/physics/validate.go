package physics

import (
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/contact"
	"github.com/lockstep/lockstep/sim/ecs"
)

// validate checks a scene that was decoded from outside bytes. Whatever passes is safe
// to step and to ask, in time and memory that follow its size.
func (s *Scene) validate() error {
	if s.scale > maxScale {
		return fmt.Errorf("its unit is 2^%d a metre", s.scale)
	}
	if !sameOwners(&s.bodies, &s.motions) || !sameOwners(&s.joints, &s.strains) {
		return errors.New("its bodies and motions, or its joints and strains, are not of the same entities")
	}
	for _, check := range []func() error{s.validateShapes, s.validateBodies, s.validateGrids, s.validateJoints, s.validateContacts, s.validateMovers} {
		if err := check(); err != nil {
			return err
		}
	}
	for _, d := range items(&s.disturbed) {
		if d.cell < wholeBody || d.cell >= maxTiles*maxTiles {
			return fmt.Errorf("%v has a change to cell %d", d.body, d.cell)
		}
	}
	for row, f := range values(&s.forces) {
		if x, y, spin := f.linear.X, f.linear.Y, fixed.Real(f.spin); max(x, y, spin) > mostChange || min(x, y, spin) < -mostChange {
			return fmt.Errorf("the force on %v is out of range", s.forces.OwnerAt(row))
		}
	}
	return nil
}

func sameOwners[A, B any](a *ecs.Column[A], b *ecs.Column[B]) bool {
	same := a.Len() == b.Len()
	for row := 0; same && row < a.Len(); row++ {
		same = a.OwnerAt(row) == b.OwnerAt(row)
	}
	return same
}

// validateShapes checks that each row is in the list of its body, or in the free one.
func (s *Scene) validateShapes() error {
	rows := items(&s.shapes)
	left := len(rows)
	walk := func(e ecs.Entity, id int32) bool {
		for number := int32(0); id != 0; id = rows[id-1].next {
			left--
			if left < 0 || id < 0 || int(id) > len(rows) || rows[id-1].of != (shapeName{e, number}) {
				return false
			}
			if !e.IsZero() {
				number++
			}
		}
		return true
	}
	for row, b := range values(&s.bodies) {
		if e := s.bodies.OwnerAt(row); !walk(e, b.shapes) {
			return fmt.Errorf("the list of the shapes of %v is broken", e)
		}
	}
	if !walk(ecs.Entity{}, s.freeShape) || left != 0 {
		return errors.New("the list of free shapes is broken")
	}
	return nil
}

func (s *Scene) validateBodies() error {
	for row, stored := range values(&s.bodies) {
		b, m := stored, s.motions.ValueAt(row)
		err := s.checkBody(&b, &motion{Position: m.Position, Velocity: m.Velocity}, &shapeSource{rows: items(&s.shapes), first: b.shapes})
		switch {
		case err != nil:
		case b != stored:
			err = errors.New("its mass does not follow from its shapes")
		case m.awake() && (b.Kind == Static || m.calm < 0 || m.calm > sleepTime):
			err = fmt.Errorf("it is %v, and has been calm for %v s", b.Kind, m.calm)
		case !m.awake() && m.Velocity != fixed.Vector2{}, m.Spin != 0 && (!m.awake() || b.FixedRotation):
			err = errors.New("it moves, though it cannot")
		default:
			err = s.checkBody(&b, &m, nil)
		}
		if err != nil {
			return fmt.Errorf("%v: %w", s.bodies.OwnerAt(row), err)
		}
	}
	return nil
}

func (s *Scene) validateGrids() error {
	tiles := items(&s.tiles)
	starts := make(map[int32]int, s.grids.Len())
	for row, g := range values(&s.grids) {
		e := s.grids.OwnerAt(row)
		b, _ := s.bodies.Get(e)
		m, _ := s.motions.Get(e)
		err, kinds := g.check(s.scale), int32(0)
		for id := b.shapes; id != 0 && err == nil; id = items(&s.shapes)[id-1].next {
			err = g.checkKind(kinds, &items(&s.shapes)[id-1].Shape, s.scale)
			kinds++
		}
		if err == nil && (b.Kind != Static || m.Rotation != 0 || kinds != g.kinds) {
			err = errors.New("its tile map does not fit its body")
		}
		if err != nil {
			return fmt.Errorf("%v: %w", e, err)
		}
		starts[g.first] = row
	}
	// The maps must follow each other without a gap.
	at := 0
	for range s.grids.Len() {
		row, ok := starts[int32(at)]
		g := s.grids.ValueAt(row)
		if !ok || g.cells() > len(tiles)-at {
			return fmt.Errorf("no tile map fits the tiles from %d on", at)
		}
		for _, kind := range tiles[at : at+g.cells()] {
			if int32(kind) > g.kinds {
				return fmt.Errorf("%v has a tile of kind %d, and %d kinds", s.grids.OwnerAt(row), kind, g.kinds)
			}
		}
		at += g.cells()
	}
	if at != len(tiles) {
		return fmt.Errorf("there are %d tiles, and the maps have %d cells", len(tiles), at)
	}
	return nil
}

func (s *Scene) validateJoints() error {
	held := make([]int32, s.bodies.Len())
	for row, j := range values(&s.joints) {
		err := s.checkJoint(&j)
		if pin := s.strains.ValueAt(row).pin; max(pin.X, pin.Y) > maxPush || min(pin.X, pin.Y) < -maxPush {
			err = errors.New("its strain is out of range")
		}
		if err != nil {
			return fmt.Errorf("the joint %v: %w", s.joints.OwnerAt(row), err)
		}
		a, _ := rowOf(&s.bodies, j.A)
		b, _ := rowOf(&s.bodies, j.B)
		held[a]++
		held[b]++
	}
	for row, b := range values(&s.bodies) {
		if b.joints != held[row] {
			return fmt.Errorf("%v counts %d joints, and has %d", s.bodies.OwnerAt(row), b.joints, held[row])
		}
	}
	return nil
}

// validateContacts lets a contact name what is gone, as one does until the next step.
func (s *Scene) validateContacts() error {
	for _, list := range [][]contactRow{items(&s.contacts), items(&s.resting)} {
		for _, c := range list {
			if slot(c.touch.A) >= slot(c.touch.B) || slot(c.touch.B) > ecs.MaxEntities || c.points > 2 ||
				min(c.impulse[0], c.impulse[1]) < 0 || max(c.impulse[0], c.impulse[1], c.friction) > contact.MaxImpulse || c.friction < -contact.MaxImpulse {
				return fmt.Errorf("the contact of %v and %v is out of range", c.touch.A, c.touch.B)
			}
		}
	}
	return nil
}
