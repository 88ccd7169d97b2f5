package physics

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/wide"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// MaxPoints is the most points that a [Polygon] has.
const MaxPoints = geom.MaxCorners

// Shape is a convex outline and its material. Start from [Box], [Circle], [Capsule],
// [Polygon], [Segment], [Chain] or [Loop], which set the fields as they say. It is
// plain data, so a world may hold it, and it compares with ==.
type Shape struct {
	// Density is in kilograms per square metre, whatever the scene's unit. It starts as 1.
	Density fixed.Real
	// Friction is from 0 to 16, and starts as 0.6. A contact has the geometric mean of two.
	Friction fixed.Real
	// Restitution is the part of its speed that a bounce keeps, from 0 to 1. A contact
	// has the greater of two, and does not bounce below 1 m/s.
	Restitution fixed.Real
	// Conveyor is the speed at which the surface runs around the shape. With y up, a
	// positive one carries what lies on top toward +x.
	Conveyor fixed.Real

	// Two shapes meet if the Layers of each have a bit in the Mask of the other. They
	// start as 1 and as all bits.
	Layers, Mask uint32
	// Sensor makes a shape push nothing and report all that it overlaps, unless both
	// are static. It adds no mass to a body that has other shapes.
	Sensor bool
	// OneWay makes a shape stop only dynamic bodies that come from the side of its
	// body's +y, on faces that slope by 60° or less.
	OneWay bool
	// Report asks for the scene's events about the contacts of this shape.
	Report bool

	chained bool // the points are the one before, the two ends, and the one after
	count   int32
	radius  fixed.Real
	points  [MaxPoints]fixed.Vector2
}

func newShape(radius fixed.Real, points ...fixed.Vector2) Shape {
	s := Shape{Density: fixed.One, Friction: fixed.One * 6 / 10, Layers: 1, Mask: ^uint32(0), radius: radius}
	s.count = int32(min(len(points), 1<<30))
	copy(s.points[:], points)
	return s
}

// Box returns a rectangle around the origin.
func Box(width, height fixed.Real) Shape {
	x, y := max(width, 0)/2, max(height, 0)/2
	return newShape(0, fixed.Vector2{X: -x, Y: -y}, fixed.Vector2{X: x, Y: -y}, fixed.Vector2{X: x, Y: y}, fixed.Vector2{X: -x, Y: y})
}

// Circle returns a disc around the origin. In a query, one of radius 0 is a point.
func Circle(radius fixed.Real) Shape { return newShape(radius, fixed.Vector2{}) }

// Capsule returns all that is within radius of the line from a to b.
func Capsule(a, b fixed.Vector2, radius fixed.Real) Shape {
	if a == b {
		return newShape(radius, a)
	}
	return newShape(radius, a, b)
}

// Segment returns the line from a to b, which is solid from both sides.
func Segment(a, b fixed.Vector2) Shape { return newShape(0, a, b) }

// Polygon returns a convex polygon of 3 to [MaxPoints] points, in order around it
// in either direction. [Shape.Validate] and [Scene.Add] say what is wrong with others.
func Polygon(points ...fixed.Vector2) Shape {
	s := newShape(0, points...)
	if len(points) < 3 {
		s.count = -1 - s.count
	} else if cross(points[1].Sub(points[0]), points[2].Sub(points[1])).Negative() {
		slices.Reverse(s.outline())
	}
	return s
}

func cross(a, b fixed.Vector2) wide.Int {
	return wide.Product(int64(a.X), int64(b.Y)).Sub(wide.Product(int64(a.Y), int64(b.X)))
}

// Chain returns the segments of a line through points, for a static or a kinematic
// body. Nothing snags where they join. They are solid from one side: with y up, a
// chain that runs toward +x is a floor. Fewer than 2 points give one invalid shape.
func Chain(points ...fixed.Vector2) []Shape {
	return chain(len(points)-1, func(i int) fixed.Vector2 { return points[max(0, min(i, len(points)-1))] })
}

// Loop is a [Chain] that returns from its last point to its first. With y up, a
// clockwise loop is an island and a counterclockwise one a room.
func Loop(points ...fixed.Vector2) []Shape {
	n := len(points)
	if n > 1 && points[0] == points[n-1] {
		n--
	}
	return chain(n, func(i int) fixed.Vector2 { return points[(i+n)%n] })
}

func chain(segments int, point func(int) fixed.Vector2) []Shape {
	if segments < 1 {
		return []Shape{{chained: true}}
	}
	shapes := make([]Shape, segments)
	for i := range shapes {
		shapes[i] = newShape(0, point(i-1), point(i), point(i+1), point(i+2))
		shapes[i].chained = true
	}
	return shapes
}

// all returns the points that s stores.
func (s *Shape) all() []fixed.Vector2 { return s.points[:max(0, min(s.count, MaxPoints))] }

// outline returns the points of s itself.
func (s *Shape) outline() []fixed.Vector2 {
	if s.chained {
		return s.points[1:3]
	}
	return s.all()
}

// At returns s moved by offset.
func (s Shape) At(offset fixed.Vector2) Shape {
	for i, p := range s.all() {
		s.points[i] = p.Add(offset)
	}
	return s
}

// Rotated returns s turned about the origin.
func (s Shape) Rotated(a fixed.Angle) Shape {
	m := fixed.Rotation2(a)
	for i, p := range s.all() {
		s.points[i] = m.TransformDirection(p)
	}
	return s
}

// Mirrored returns s with x and -x exchanged, as for a fighter who turns around.
func (s Shape) Mirrored() Shape {
	for i, p := range s.all() {
		s.points[i].X = -p.X
	}
	slices.Reverse(s.all())
	return s
}

// Rounded returns s grown by radius on every side, which rounds its corners.
func (s Shape) Rounded(radius fixed.Real) Shape {
	s.radius += radius
	return s
}

// Radius returns how far s extends around its points.
func (s Shape) Radius() fixed.Real { return s.radius }

// AppendPoints appends the centre of a circle, the two ends of a capsule or a
// segment, or the corners of a polygon in order from x toward y.
func (s Shape) AppendPoints(dst []fixed.Vector2) []fixed.Vector2 { return append(dst, s.outline()...) }

// Validate returns an error if s is no convex outline, or its material is out of
// range. The limits on size depend on a scene's unit, so [Scene.Add] checks those.
func (s Shape) Validate() error {
	var p geom.Poly
	return errors.Join(s.build(&p, fitting(s.extent())), s.checkMaterial(maxScale))
}

// build makes p the outline of s, with the mean of its points as the origin.
func (s *Shape) build(p *geom.Poly, u scale) error {
	switch {
	case s.chained && (s.count != 4 || s.radius != 0):
		return errors.New("a chain needs 2 points or more, and cannot be rounded")
	case s.count == 0:
		return errors.New("the shape has no outline; start from Box, Circle or the like")
	case s.count < 0:
		return fmt.Errorf("a polygon has %d points; use 3 to %d", -1-s.count, MaxPoints)
	case s.count > MaxPoints:
		return fmt.Errorf("a polygon has %d points; use 3 to %d, or several polygons", s.count, MaxPoints)
	case s.radius < 0:
		return fmt.Errorf("the radius is %v; use 0 or more", s.radius)
	}
	var corners [MaxPoints]geom.Vec
	var sum geom.Vec
	outline := s.outline()
	points, n := corners[:len(outline)], int64(len(outline))
	for i, at := range outline {
		points[i] = u.vec(at)
		sum = sum.Add(points[i])
	}
	origin, radius := geom.Vec{X: sum.X / n, Y: sum.Y / n}, u.length(s.radius)
	for i := range points {
		points[i] = points[i].Sub(origin)
		if points[i].Span()+radius > geom.MaxReach/2 && points[i].Length()+radius > geom.MaxReach {
			return fmt.Errorf("the size is too large: it extends more than %v from its middle; split it", u.real(geom.MaxReach))
		}
	}
	p.Origin = origin
	if n == 2 && points[0] == points[1] {
		points = points[:1]
	}
	p.Set(points, radius)
	for i := 0; n > 2 && i < len(points); i++ {
		// Every other point must lie inside of each face, which also refuses a star.
		for j, at := range points {
			if j != i && j != p.Next(i) && at.Sub(points[i]).Dot(p.Normal(i)) >= 0 {
				return fmt.Errorf("the polygon has no area or is not convex: %v is not inside the edge from %v to %v",
					outline[j], outline[i], outline[p.Next(i)])
			}
		}
	}
	return nil
}

// check returns an error unless a scene can hold s, and builds it.
func (s *Shape) check(p *geom.Poly, u scale) error {
	if err := s.build(p, u); err != nil {
		return err
	}
	size := p.Width()
	if len(s.outline()) == 2 && s.radius == 0 {
		size = 2 * int64(p.Reach)
	}
	switch {
	case size < minWidth:
		return fmt.Errorf("the size is too small: it is %.4f across; use %.4f or more", u.real(size), u.real(minWidth))
	case p.Origin.Span() > maxPosition:
		return fmt.Errorf("it lies at %v; keep it within %v of the origin", s.outline()[0], u.real(maxPosition))
	}
	return s.checkMaterial(u)
}

func (s *Shape) checkMaterial(u scale) error {
	return firstError(
		inRange("Density", s.Density, 0, fixed.MaxReal),
		inRange("Friction", s.Friction, 0, 16*fixed.One),
		inRange("Restitution", s.Restitution, 0, fixed.One),
		inRange("Conveyor", s.Conveyor, -u.real(maxSpeed), u.real(maxSpeed)))
}

// extent returns the greatest coordinate in s relative to its first point, or so.
func (s *Shape) extent() fixed.Real {
	extent := fixed.Real(0)
	for _, p := range s.outline() {
		extent = max(extent, apart(p, s.outline()[0]))
	}
	return min(extent, fixed.MaxReal/2) + within(s.radius, fixed.MaxReal/2)
}

// apart returns the greater of the distances along the axes, saturating.
func apart(a, b fixed.Vector2) fixed.Real {
	x, y := uint64(max(a.X, b.X)-min(a.X, b.X)), uint64(max(a.Y, b.Y)-min(a.Y, b.Y))
	return fixed.Real(min(max(x, y), uint64(fixed.MaxReal)))
}

// fitting returns the finest scale in which an extent is well within a shape's reach.
func fitting(extent fixed.Real) scale {
	u := scale(0)
	for u.length(extent) > geom.MaxReach/2 {
		u++
	}
	return u
}

func inRange[T fixed.Real | fixed.Angle](field string, x, lo, hi T) error {
	switch {
	case x >= lo && x <= hi:
		return nil
	case hi == T(fixed.MaxReal):
		return fmt.Errorf("%s is %v; use %v or more", field, x, lo)
	}
	return fmt.Errorf("%s is %v; use %v to %v", field, x, lo, hi)
}

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
