package physics

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// index is a scene's cache. It learns of every change by watching the state, that
// of its own steps too, so a rollback is no special case. Nothing else may write
// what it derives: a page could then return unseen to an id that it knows.
type index struct {
	scale   scale
	terrain *Terrain
	// attached is set by Attach and cleared by Step, so that a game which attaches only
	// once fails on its second tick, and not when somebody joins.
	attached bool

	seenShapes                         mirror[shapeRow]
	seenBodies, seenMotions, seenGrids ecs.Watch

	parts  []part   // by shape id, less 1
	bodies []placed // by row
	awake  bitset   // of rows
	dirty  bitset
	grids  []gridIndex

	// still has the parts of static and sleeping bodies. Moving has the others, in
	// boxes with room to move. Only queries need it, so they bring it up to date.
	still, moving broad.Tree
	unlisted      bitset // rows whose parts may be out of date in moving
	anyUnlisted   bool

	seenResting         mirror[contactRow]
	seenJoints          ecs.Mirror[Joint]
	restingOf, jointsOf adjacency
	searches            ecs.Pool[search]
	step                stepper
}

// placed is a body as the index last saw it.
type placed struct {
	entity   ecs.Entity
	position fixed.Vector2
	rotation fixed.Angle
	awake    bool
	traits   traits
	shapes   int32
	q        geom.Vec

	// These follow from the bulk.
	center   geom.Vec   // in its own frame
	rim      fixed.Real // the solver's spin for a turn a second
	perRim   fixed.Real // 2^12 over that
	perMeter int64      // 1 over the radius of gyration, with 22 bits of fraction; 0 if it cannot turn
	maxSpin  int64      // as the solver has it
}

// index returns the cache, up to date but for the tree of moving parts.
func (s *Scene) index() *index { return s.cache.Get(func(x *index) { x.update(s) }) }

// queryIndex returns the cache, all up to date.
func (s *Scene) queryIndex() *index {
	return s.cache.Get(func(x *index) {
		x.update(s)
		if x.anyUnlisted {
			x.list(s)
		}
	})
}

func (x *index) update(s *Scene) {
	if x.scale != s.scale {
		*x = index{scale: s.scale, terrain: x.terrain, attached: x.attached}
	}
	reshaped := x.seenShapes.update(&s.shapes, x.dropPart, func(i int, row *shapeRow) { x.addPart(s, i, row) })
	changed := x.updateBodies(s)
	regridded := x.seenGrids.Update(&s.grids, nil)
	if regridded {
		for row := range s.grids.Len() {
			x.touch(s, s.grids.OwnerAt(row))
		}
	}
	if reshaped || changed || regridded {
		for row := range x.dirty.drain() {
			if row < len(x.bodies) {
				x.place(s, row)
			}
		}
		x.updateGrids(s, reshaped || regridded)
	}
	x.seenResting.update(&s.resting,
		func(i int, c *contactRow) { x.restingOf.remove(i, c.touch.A, c.touch.B) },
		func(i int, c *contactRow) { x.restingOf.add(i, c.touch.A, c.touch.B) })
	x.seenJoints.Update(&s.joints,
		func(i int, _ ecs.Entity, j Joint) { x.jointsOf.remove(i, j.A, j.B) },
		func(i int, _ ecs.Entity, j Joint) { x.jointsOf.add(i, j.A, j.B) })
}

func (x *index) dropPart(i int, _ *shapeRow) {
	x.still.Remove(&x.parts[i].still)
	x.moving.Remove(&x.parts[i].moving)
}

func (x *index) addPart(s *Scene, i int, row *shapeRow) {
	x.parts = extend(x.parts, i+1)
	if !row.of.Body.IsZero() {
		x.parts[i].make(row.of, &row.Shape, x.scale)
		x.parts[i].id = int32(i + 1)
		x.touch(s, row.of.Body)
	}
}

// touch has the parts of e's body placed again.
func (x *index) touch(s *Scene, e ecs.Entity) {
	if row, ok := rowOf(&s.bodies, e); ok {
		x.dirty.set(row)
	}
}

// updateBodies marks the rows that differ, and reports whether there may be any.
func (x *index) updateBodies(s *Scene) bool {
	bodies, motions := values(&s.bodies), values(&s.motions)
	if len(bodies) != len(x.bodies) {
		for row := len(bodies); row < len(x.bodies); row++ {
			x.awake.unset(row)
			x.bodies[row] = placed{}
		}
		x.bodies = extend(x.bodies, len(bodies))[:len(bodies)]
	}
	changed := x.seenBodies.Update(&s.bodies, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			if x.bodies[row].derive(s, row) {
				x.dirty.set(row)
			}
		}
	})
	return x.seenMotions.Update(&s.motions, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			if p, m := &x.bodies[row], &motions[row]; p.position != m.Position || p.rotation != m.Rotation || p.awake != m.awake() {
				x.dirty.set(row)
			}
		}
	}) || changed
}

// derive takes over the body in a row, and reports whether that concerns its parts.
func (p *placed) derive(s *Scene, row int) bool {
	b, e := &values(&s.bodies)[row], s.bodies.OwnerAt(row)
	t := isDynamic.when(b.Kind == Dynamic) | isStatic.when(b.Kind == Static) | isDropping.when(b.DropThrough) |
		isJoined.when(b.joints > 0) | isTile.when(s.grids.Has(e))
	differs := p.entity != e || p.traits != t || p.shapes != b.shapes
	p.entity, p.traits, p.shapes, p.center = e, t, b.shapes, s.scale.vec(b.bulk.center)
	p.rim, p.perRim, p.perMeter, p.maxSpin = 0, 0, 0, 0
	if b.Kind != Static && !b.FixedRotation {
		p.rim = mul(b.bulk.gyration, tau)
		p.perRim, p.perMeter = quo(fixed.One<<12, p.rim), int64(quo(fixed.One, b.bulk.gyration)>>10)
		// A little less, so that rounding never makes a body that SetBody would refuse.
		p.maxSpin = p.speedOf(b.bulk.maxSpin()) * 1023 / 1024
	}
	return differs
}

// speedOf converts a spin for the solver, and spinOf converts it back.
func (p *placed) speedOf(spin fixed.Angle) int64 {
	return scale(0).length(mul(fixed.Real(spin), p.rim))
}

func (p *placed) spinOf(speed int64) fixed.Angle {
	return fixed.Angle(mul(fixed.Real(speed), p.perRim))
}

// place moves the parts of a body to where it is, and into the right tree.
func (x *index) place(s *Scene, row int) {
	p, m, shapes := &x.bodies[row], &values(&s.motions)[row], items(&s.shapes)
	if p.rotation != m.Rotation || p.q == (geom.Vec{}) {
		p.q = rotation(m.Rotation)
	}
	p.position, p.rotation, p.awake = m.Position, m.Rotation, m.awake()
	if p.awake {
		x.awake.set(row)
		x.unlisted.set(row)
		x.anyUnlisted = true
	} else {
		x.awake.unset(row)
	}
	position, t := x.scale.vec(m.Position), p.traits|isAwake.when(p.awake)
	if t&isTile != 0 {
		position = geom.Vec{} // the parts of a tile map are its kinds, which each tile copies
	}
	for id := p.shapes; id != 0; id = shapes[id-1].next {
		part := &x.parts[id-1]
		part.row, part.actor, part.traits = int32(row), 0, part.traits&^(bodyTraits|isTile)|t
		part.place(position, p.q)
		if part.still != 0 && (t&(isAwake|isTile) != 0 || x.still.Box(part.still) != part.box) {
			x.still.Remove(&part.still)
		}
		if !p.awake {
			x.moving.Remove(&part.moving)
			if part.still == 0 && t&isTile == 0 {
				part.still = x.still.Insert(part.box, id-1)
			}
		}
	}
}

// list brings the tree of moving parts up to date.
func (x *index) list(s *Scene) {
	shapes, motions := items(&s.shapes), values(&s.motions)
	for row := range x.unlisted.drain() {
		if row >= len(x.bodies) || !x.bodies[row].awake {
			continue
		}
		for id := x.bodies[row].shapes; id != 0; id = shapes[id-1].next {
			if part := &x.parts[id-1]; part.moving == 0 || !x.moving.Box(part.moving).Holds(part.box) {
				// Room for an eighth of a second, ahead and for a rollback behind.
				ahead := x.scale.vec(motions[row].Velocity).Times(geom.Unit / 8)
				x.moving.Remove(&part.moving)
				part.moving = x.moving.Insert(part.box.Swept(ahead, int64(part.Reach)/4).Swept(ahead.Neg(), 0), id-1)
			}
		}
	}
	x.anyUnlisted = false
}

// extend returns s with a length of at least n. New items are zero.
func extend[T any](s []T, n int) []T {
	var zero T
	for len(s) < n {
		s = append(s, zero)
	}
	return s
}
