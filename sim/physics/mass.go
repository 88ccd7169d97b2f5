package physics

import (
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// Inertia is how a dynamic body resists a push.
type Inertia struct {
	Mass fixed.Real
	// Center is the centre of mass, in the body's own frame.
	Center fixed.Vector2
	// Radius is the radius of gyration: the moment of inertia is Mass × Radius². It is
	// at least a sixteenth of the distance from Center to the body's rim.
	Radius fixed.Real
}

// Inertia returns that of e's body, or false if it has no dynamic one.
func (s *Scene) Inertia(e ecs.Entity) (Inertia, bool) {
	b, ok := s.bodies.Get(e)
	if !ok || b.Kind != Dynamic {
		return Inertia{}, false
	}
	return Inertia{b.bulk.mass, b.bulk.center, b.bulk.gyration << s.scale}, true
}

const (
	minMass = fixed.One >> 20
	maxMass = fixed.One << 30
)

// bulk is what follows from the shapes of a body that moves.
type bulk struct {
	mass     fixed.Real
	center   fixed.Vector2
	gyration fixed.Real // in metres
	// reach is from the centre to the rim, and swing to the farthest corner of a
	// core, since turning does not move the round part of a shape. Half is half the
	// width of the thinnest shape.
	reach, swing, half int64 `show:"q20"`
}

// lump is a weight, its centre and its squared radius of gyration, in metres.
type lump struct {
	weight  fixed.Real
	center  fixed.Vector2
	squared fixed.Real
}

// add joins two lumps by the parallel axis theorem. It never forms a moment of
// inertia, whose range is more than a Real has.
func (l *lump) add(m lump) {
	if m.weight <= 0 {
		return
	}
	m.weight = min(m.weight, fixed.MaxReal-l.weight)
	l.weight += m.weight
	part, between := quo(m.weight, l.weight), m.center.Sub(l.center)
	l.center = l.center.Add(between.Scale(part))
	l.squared = l.squared.Lerp(m.squared, part) + between.LengthSquared().Mul(part).Mul(fixed.One-part)
}

// measure returns a shape as a lump whose weight is its area: a triangle and a
// strip for each face, and a sector for each corner.
func measure(p *geom.Poly) lump {
	// In units of a quarter of the reach, a shape of any size is as exact.
	unit := fixed.Real(p.Reach) << 10
	point := func(i int) fixed.Vector2 { return scale(0).vector(p.Point(i)).Div(unit) }
	r := quo(scale(0).real(int64(p.Radius)), unit)
	rr := r.Mul(r)
	var sum lump
	if p.Count == 1 {
		sum = lump{weight: fixed.Pi.Mul(rr), squared: rr / 2}
	}
	for i := 0; p.Count > 1 && i < int(p.Count); i++ {
		a, b := point(i), point(p.Next(i))
		edge := b.Sub(a)
		sum.add(lump{a.Cross(b) / 2, a.Add(b).Div(3 * fixed.One), (a.LengthSquared() + b.LengthSquared() + edge.LengthSquared()) / 36})
		if r == 0 {
			continue
		}
		n, next := direction(p.Normal(i)), direction(p.Normal(p.Next(i)))
		sum.add(lump{edge.Length().Mul(r), a.Lerp(b, fixed.Half).Add(n.Scale(r / 2)), (edge.LengthSquared() + rr) / 12})
		if angle := fixed.Atan2(n.Cross(next), n.Dot(next)).Radians(); angle > fixed.One/4096 {
			out := n.Sub(next).Perpendicular().Scale(r * 2 / 3).Div(angle)
			sum.add(lump{angle.Mul(rr) / 2, b.Add(out), rr/2 - out.LengthSquared()})
		}
	}
	if sum.weight == 0 { // a segment
		sum.squared = point(0).LengthSquared() / 3
	}
	return lump{sum.weight.Mul(unit).Mul(unit), sum.center.Scale(unit).Add(scale(0).vector(p.Origin)), sum.squared.Mul(unit).Mul(unit)}
}

// shapeSource is the shapes of one body: those given, or else those that a scene
// has from first on, of which one may be about to be replaced.
type shapeSource struct {
	given       []Shape
	rows        []shapeRow
	first       int32
	replaced    int32 // its number, plus 1
	replacement Shape
}

// each checks and visits the shapes.
func (src *shapeSource) each(u scale, visit func(Shape, geom.Poly) error) error {
	one := func(i int, s Shape) error {
		var p geom.Poly
		err := s.check(&p, u)
		if err == nil {
			err = visit(s, p)
		}
		if err != nil {
			return fmt.Errorf("shape %d: %w", i, err)
		}
		return nil
	}
	for i, s := range src.given {
		if err := one(i, s); err != nil {
			return err
		}
	}
	for id := src.first; id != 0; id = src.rows[id-1].next {
		row := &src.rows[id-1]
		s := row.Shape
		if row.of.Number+1 == src.replaced {
			s = src.replacement
		}
		if err := one(int(row.of.Number), s); err != nil {
			return err
		}
	}
	return nil
}

// weigh checks the shapes of a body, and returns its bulk.
func (src *shapeSource) weigh(kind Kind, mass fixed.Real, u scale) (bulk, error) {
	// Solid shapes decide where the mass is. Without any that weighs, sensors do,
	// and then bare areas.
	var solids, all, areas lump
	err := src.each(u, func(s Shape, p geom.Poly) error {
		switch {
		case kind == Static:
			return nil
		case p.Origin.Length()+int64(p.Reach) > geom.MaxReach+2*geom.Hair:
			return fmt.Errorf("it extends more than %v from the position of a body that moves", u.real(geom.MaxReach))
		case kind == Kinematic:
			return nil
		case s.chained:
			return errors.New("a dynamic body cannot have a chain; use polygons or capsules")
		}
		l := measure(&p)
		areas.add(lump{l.weight + fixed.Real(1), l.center, l.squared})
		l.weight = mul(l.weight, s.Density)
		all.add(l)
		if !s.Sensor {
			solids.add(l)
		}
		return nil
	})
	if err != nil || kind == Static {
		return bulk{}, err
	}
	l := solids
	if l.weight == 0 {
		l = all
	}
	b := bulk{mass: l.weight, half: geom.MaxReach}
	if l.weight == 0 {
		l = areas
	}
	if mass != 0 {
		b.mass = mass
	}
	b.center = fixed.Vector2{X: l.center.X << u, Y: l.center.Y << u}
	_ = src.each(u, func(s Shape, p geom.Poly) error { // they have just passed
		out := p.Origin.Sub(u.vec(b.center)).Length() + int64(p.Reach)
		b.reach = max(b.reach, out)
		if !s.Sensor {
			b.swing, b.half = max(b.swing, out-int64(p.Radius)-geom.Hair), min(b.half, max(p.Width(), minWidth)/2)
		}
		return nil
	})
	b.reach = max(b.reach, minWidth/2)
	b.gyration = max(max(l.squared, 0).Sqrt(), scale(0).real(b.reach)/16, fixed.One/512)
	if areas.weight == 0 { // nothing to go by, or a body that nothing pushes
		b.reach = max(b.reach, geom.Meter)
		b.gyration = scale(0).real(b.reach)
	}
	switch {
	case kind == Kinematic:
		b.mass = 0
	case b.mass < minMass || b.mass > maxMass:
		return b, fmt.Errorf("the mass is %.8g kg; use 1e-6 to 1e9, by Body.Mass or by the shapes' Density", b.mass)
	}
	return b, nil
}

// maxSpin returns the spin at which the rim moves at the greatest speed.
func (b *bulk) maxSpin() fixed.Angle {
	return fixed.Angle(quo(scale(0).real(maxSpeed), mul(scale(0).real(b.reach), tau)))
}
