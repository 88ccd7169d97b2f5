package physics

import (
	"slices"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/world/sketch"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// Outline is a shape of a scene, for drawing.
type Outline struct {
	Entity ecs.Entity
	Number int32
	Kind   Kind
	Asleep bool
	// Shape is placed in the world. See [Shape.AppendPoints] and [Shape.Radius].
	Shape Shape
}

// AppendOutlines appends the shapes and tiles in or near the rectangle from lo to hi, by
// entity index and then number.
func (s *Scene) AppendOutlines(dst []Outline, lo, hi fixed.Vector2) []Outline {
	x, had := s.queryIndex(), len(dst)
	x.needTerrain(s, true)
	x.outlines(s, lo, hi, func(o Outline) { dst = append(dst, o) })
	slices.SortFunc(dst[had:], func(a, b Outline) int { return compareShapes(a.Entity, a.Number, b.Entity, b.Number) })
	return dst
}

// outlines visits what AppendOutlines gives, in no particular order.
func (x *index) outlines(s *Scene, lo, hi fixed.Vector2, visit func(Outline)) {
	q := x.searches.Get()
	defer x.searches.Put(q)
	q.cover(broad.Around(s.scale.vec(lo), s.scale.vec(hi), 0))
	x.searchAll(s, q, func(p *piece) {
		out := Outline{Entity: p.body, Number: p.number, Kind: Static}
		if p.body.IsZero() {
			out.Shape = x.terrain.shapes[p.number]
		} else {
			m := &values(&s.motions)[p.row]
			at := m.Position
			if p.is(isTile) {
				g := &x.grids[p.grid]
				at = s.scale.vector(g.point(2*(p.number%g.Width)+1, 2*(p.number/g.Width)+1))
			}
			out.Kind, out.Asleep = values(&s.bodies)[p.row].Kind, !p.is(isAwake|isStatic)
			out.Shape = items(&s.shapes)[p.id-1].Shape.Rotated(m.Rotation).At(at)
		}
		visit(out)
	})
}

// Sketch leaves out a terrain that has not been attached yet.
func (sceneHooks) Sketch(s *Scene, to *sketch.Sketch) {
	to.Up = to.Up || s.Gravity.Y < 0
	s.queryIndex().outlines(s, to.Lo, to.Hi, func(o Outline) {
		style := sketch.Awake
		switch {
		case o.Shape.Sensor:
			style = sketch.Sensor
		case o.Kind == Static:
			style = sketch.Static
		case o.Asleep:
			style = sketch.Asleep
		}
		to.Shape(sketch.Shape{Entity: o.Entity, Style: style, Radius: o.Shape.radius, Points: o.Shape.outline()})
	})
}

// Contact is a point at which two solid shapes touch.
type Contact struct {
	Touch
	// Normal leads from A to B.
	Point, Normal fixed.Vector2
	// Gap is negative for an overlap, and at most 2 cm.
	Gap fixed.Real
}

// AppendContacts appends the points at which e's body touches others, or with the zero
// Entity those of all bodies, in the order of their A, B and shapes. They are the pairs
// that the last step found, measured where they are now. It takes time for each contact
// of an awake body.
func (s *Scene) AppendContacts(dst []Contact, e ecs.Entity) []Contact {
	x, had := s.index(), len(dst)
	x.needTerrain(s, true)
	add := func(c *contactRow) {
		if !c.touching || c.points == 0 || !e.IsZero() && c.touch.A != e && c.touch.B != e {
			return
		}
		var a, b piece
		var m geom.Manifold
		if x.find(&a, s, c.touch.A, c.touch.ShapeA) && x.find(&b, s, c.touch.B, c.touch.ShapeB) && a.box.Overlaps(b.box) {
			x.meet(s, &m, &a, &b, margin)
		}
		for _, p := range m.Points[:m.Count] {
			dst = append(dst, Contact{c.touch, s.scale.vector(a.Origin.Add(p.At)), direction(m.Normal), s.scale.real(p.Gap)})
		}
	}
	awake, resting := items(&s.contacts), items(&s.resting)
	for i := range awake {
		add(&awake[i])
	}
	if e.IsZero() {
		for i := range resting {
			add(&resting[i])
		}
	} else {
		for i := range x.restingOf.of(e) {
			add(&resting[i])
		}
	}
	slices.SortStableFunc(dst[had:], func(a, b Contact) int { return compareTouches(&a.Touch, &b.Touch) })
	return dst
}

// find makes p the piece with an id, and reports whether there is one.
func (x *index) find(p *piece, s *Scene, e ecs.Entity, number int32) bool {
	if e.IsZero() {
		if !x.hasTerrain(s) || uint32(number) >= uint32(len(x.terrain.pieces)) {
			return false
		}
		*p = x.terrain.pieces[number]
		return true
	}
	if i, tiled := rowOf(&s.grids, e); tiled {
		g := &x.grids[i]
		return x.tile(p, s, g, number%g.Width, number/g.Width)
	}
	id := s.shapeID(e, number)
	if id != 0 {
		*p = x.parts[id-1].piece
	}
	return id != 0
}
