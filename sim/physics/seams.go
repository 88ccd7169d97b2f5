package physics

import "github.com/lockstep/lockstep/sim/physics/internal/geom"

// A body that slides over a row of shapes has sunk into them a little, and would
// catch on the side of the next. So a chain and a tile give only normals that the
// whole surface has there, and a one-way shape only those that point up.

// landing is how deep a body may be in a one-way shape, and still be on top of it.
const landing = geom.Meter / 100

// meet sets m to the contact of two solid pieces, and reports whether a one-way shape
// gives it. Then it holds only if the other came from above.
func (x *index) meet(s *Scene, m *geom.Manifold, a, b *piece, margin int64) (oneWay bool) {
	switch rankA, rankB := a.rank(b), b.rank(a); {
	case rankA|rankB == 0:
		m.Collide(&a.Poly, &b.Poly, margin)
	case rankB > rankA:
		oneWay = x.meetSurface(s, m, b, a, margin)
		m.Flip(a.Origin.Sub(b.Origin))
	default:
		oneWay = x.meetSurface(s, m, a, b, margin)
	}
	return oneWay
}

// rank says whose rules a contact follows.
func (p *piece) rank(other *piece) int {
	switch {
	case p.is(isChained | isTile):
		return 2
	case p.is(isOneWay) && other.is(isDynamic):
		return 1
	}
	return 0
}

func (x *index) meetSurface(s *Scene, m *geom.Manifold, a, b *piece, margin int64) (oneWay bool) {
	m.Count = 0
	switch {
	case a.is(isOneWay) && b.is(isDropping):
		return true
	case a.is(isOneWay) && a.Count > 1:
		m.CollideFaces(&a.Poly, &b.Poly, a.upperFaces(), margin)
		return true
	case a.is(isChained) && b.Origin.Sub(a.Origin).Dot(a.Normal(0)) < 0:
		return false
	}
	m.Collide(&a.Poly, &b.Poly, margin)
	switch {
	case m.Count == 0:
	case a.is(isOneWay):
		if !a.upward(m.Normal) {
			m.Count = 0
		}
		return true
	case x.exposed(s, a, b.layers, b.mask, m.Normal, 2):
	case a.is(isTile):
		m.CollideFaces(&a.Poly, &b.Poly, x.outerFaces(s, a, b), margin)
	case a.ghostAt(m.Normal).Dot(a.Normal(0)) < -geom.Unit/16:
		m.Count = 0 // it is around a corner, and the next segment's to hold
	default:
		m.CollideFaces(&a.Poly, &b.Poly, 1, margin)
	}
	return false
}

// upward reports whether a one-way piece is solid where it has this normal.
func (p *piece) upward(normal geom.Vec) bool { return normal.Dot(p.up) >= geom.Unit/2-geom.Unit/1024 }

func (p *piece) upperFaces() (faces uint8) {
	for i := range int(p.Count) {
		if p.upward(p.Normal(i)) && (i == 0 || !p.is(isChained)) {
			faces |= 1 << i
		}
	}
	return faces
}

// ghostAt returns where a chain goes on from the end that has this normal.
func (p *piece) ghostAt(normal geom.Vec) geom.Vec {
	if normal.Dot(p.Normal(1)) > 0 {
		return p.ghost[1]
	}
	return p.ghost[0]
}

// exposed reports whether a piece has a normal as a part of the surface that it forms
// with its neighbours, for a shape of these layers. A normal within slack of that of a
// face counts as that.
func (x *index) exposed(s *Scene, p *piece, layers, mask uint32, normal geom.Vec, slack int64) bool {
	if !p.is(isChained|isTile) || p.Radius > 0 {
		return true
	}
	face := -1
	for i := range int(p.Count) {
		if n := p.Normal(i); geom.Abs(n.Cross(normal)) <= slack && n.Dot(normal) > 0 {
			face = i
		}
	}
	switch {
	case p.is(isChained):
		ghost := p.ghostAt(normal)
		return face == 0 || ghost.Dot(p.Normal(0)) < 0 && ghost.Dot(normal) <= slack
	case face >= 0:
		return !x.covered(s, p, layers, mask, face)
	}
	// A corner has the normal unless a neighbour that shares it sticks out farther.
	corner := p.Origin.Add(p.Point(p.Support(normal)))
	var other piece
	for i := range int32(9) {
		if i != 4 && x.neighbour(&other, s, p, layers, mask, i%3-1, i/3-1) && other.Holds(corner) &&
			other.Origin.Add(other.Point(other.Support(normal))).Sub(corner).Dot(normal) > geom.Hair {
			return false
		}
	}
	return true
}

// covered reports whether all of a tile's face lies against the next tile.
func (x *index) covered(s *Scene, p *piece, layers, mask uint32, face int) bool {
	var other piece
	n := p.Normal(face)
	return n.Span() >= geom.Unit-geom.Unit>>16 &&
		x.neighbour(&other, s, p, layers, mask, int32(geom.Round(n.X, 30)), int32(geom.Round(n.Y, 30))) &&
		other.Holds(p.Origin.Add(p.Point(face))) && other.Holds(p.Origin.Add(p.Point(p.Next(face))))
}

// outerFaces returns the faces of a tile that are uncovered and turned toward b.
func (x *index) outerFaces(s *Scene, p, b *piece) (faces uint8) {
	for i := range int(p.Count) {
		if b.Origin.Sub(p.Origin).Dot(p.Normal(i)) > 0 && !x.covered(s, p, b.layers, b.mask, i) {
			faces |= 1 << i
		}
	}
	return faces
}

// neighbour makes other a tile beside p, and reports whether that is a solid polygon
// to a shape of these layers.
func (x *index) neighbour(other *piece, s *Scene, p *piece, layers, mask uint32, dx, dy int32) bool {
	g := &x.grids[p.grid]
	return x.tile(other, s, g, p.number%g.Width+dx, p.number/g.Width+dy) &&
		!other.is(isSensor|isOneWay) && other.Radius == 0 && other.layers&mask != 0 && other.mask&layers != 0
}
