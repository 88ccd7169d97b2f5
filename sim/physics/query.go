package physics

import (
	"cmp"
	"slices"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// Filter says which shapes a query finds. The zero value finds all but sensors.
type Filter struct {
	// Mask, unless it is 0, leaves out the shapes that have none of these Layers.
	Mask uint32
	// Sensors includes sensors.
	Sensors bool
	// Except leaves out one body, such as that of whoever asks.
	Except ecs.Entity
}

func (f *Filter) mask() uint32 { return cmp.Or(f.Mask, ^uint32(0)) }

func (f *Filter) finds(p *piece) bool {
	return p.layers&f.mask() != 0 && (f.Sensors || !p.is(isSensor)) && (p.body != f.Except || p.body.IsZero())
}

// CastHit is where a ray or a moving shape first meets another shape.
type CastHit struct {
	Entity ecs.Entity
	Shape  int32
	// Fraction is the part of the move that comes before it, from 0 to 1.
	Fraction fixed.Real
	// Point and Normal are on the surface that was met.
	Point, Normal fixed.Vector2
}

// Overlap is a shape that overlaps the one that a query asked about.
type Overlap struct {
	Entity ecs.Entity
	Shape  int32
	// Moving the query's shape by Depth along Normal frees it of this one.
	Depth  fixed.Real
	Normal fixed.Vector2
	// Point is on the surface of this one.
	Point fixed.Vector2
}

// search is the working memory of one query.
type search struct {
	broad.Probe
	tile  piece // the one being visited
	shape geom.Poly
}

// cover makes the probe a box that stays.
func (q *search) cover(b broad.Box) { q.Probe = broad.Probe{Box: b} }

// searchStill visits the pieces that meet the probe, of all but awake bodies. The
// order depends on the cache's past, and a tile lasts only for its visit.
func (x *index) searchStill(s *Scene, q *search, visit func(*piece)) {
	x.still.Search(&q.Probe, func(id int32) { visit(&x.parts[id].piece) })
	for i := range x.grids {
		x.searchTiles(s, &x.grids[i], x.grids[i].under(q.Box), q, visit)
	}
	if s.terrain != 0 && x.hasTerrain(s) {
		x.terrain.tree.Search(&q.Probe, func(id int32) { visit(&x.terrain.pieces[id]) })
	}
}

// searchAll also visits the pieces of awake bodies. It needs the index of queryIndex.
func (x *index) searchAll(s *Scene, q *search, visit func(*piece)) {
	x.searchStill(s, q, visit)
	x.moving.Search(&q.Probe, func(id int32) {
		if p := &x.parts[id].piece; q.Meets(p.box) {
			visit(p)
		}
	})
}

// begin starts a query about a shape, whose bounds become the probe. The caller
// returns the search to the index's pool.
func (s *Scene) begin(shape *Shape) (*index, *search) {
	x := s.queryIndex()
	x.needTerrain(s, true)
	local := mustBuild(shape, s.scale)
	q := x.searches.Get()
	lo, hi := q.shape.Place(&local, local.Origin, rotation(0))
	q.cover(broad.Around(lo, hi, 0))
	return x, q
}

func mustBuild(shape *Shape, u scale) (p geom.Poly) {
	if err := shape.build(&p, u); err != nil {
		panic("physics: the shape of a query: " + err.Error())
	}
	return p
}

// CastRay returns the first shape on the line from a point to from + move. It passes
// the shapes that it starts inside of, and meets chains and one-way shapes only from
// their solid side. Of two at one distance it takes the lower entity index, and then
// the lower shape number.
//
// Like every query, it sees the scene as it is now, with all changes since the last step.
func (s *Scene) CastRay(from, move fixed.Vector2, f Filter) (CastHit, bool) {
	return s.cast(newShape(0, from), move, f, true)
}

// CastShape is [Scene.CastRay] for a shape, which is placed in the world as by
// [Shape.At]. Only its outline counts. A shape that it already touches stops it at
// Fraction 0 if the move leads deeper, and otherwise not at all.
//
// It panics if the shape is not valid, or too large for the scene.
func (s *Scene) CastShape(shape Shape, move fixed.Vector2, f Filter) (CastHit, bool) {
	return s.cast(shape, move, f, false)
}

func (s *Scene) cast(shape Shape, move fixed.Vector2, f Filter, ray bool) (hit CastHit, found bool) {
	x, q := s.begin(&shape)
	defer x.searches.Put(q)
	along, length := s.scale.vec(move).Normalize()
	if length == 0 {
		return CastHit{}, false
	}
	q.Probe = broad.Track(q.Box, along, length)
	var nearest int64
	x.searchAll(s, q, func(p *piece) {
		if !f.finds(p) {
			return
		}
		travel, near, ok := geom.Cast(&p.Poly, &q.shape, along, length)
		if !ok || ray && near.Gap < -geom.Hair || !x.stops(s, p, &near, along, f.mask()) {
			return
		}
		if !found || cmp.Or(cmp.Compare(travel, nearest), compareShapes(p.body, p.number, hit.Entity, hit.Shape)) < 0 {
			nearest, found = travel, true
			hit = CastHit{p.body, p.number, 0, s.scale.vector(p.Origin.Add(near.At)), direction(near.Normal)}
			q.Shorten(travel)
		}
	})
	hit.Fraction = fixed.Ratio(nearest, length)
	return hit, found
}

// stops reports whether a piece is solid to a shape that meets it as near says.
func (x *index) stops(s *Scene, p *piece, near *geom.Approach, along geom.Vec, mask uint32) bool {
	switch {
	case p.is(isSensor):
		return true
	case p.is(isChained) && along.Dot(p.Normal(0)) >= 0:
		return false
	case p.is(isOneWay):
		return p.upward(near.Normal) && near.Gap >= -landing
	}
	return x.exposed(s, p, ^uint32(0), mask, near.Normal, geom.Unit/1024)
}

func compareShapes(a ecs.Entity, i int32, b ecs.Entity, j int32) int {
	return cmp.Or(cmp.Compare(slot(a), slot(b)), cmp.Compare(i, j))
}

// AppendOverlaps appends the shapes that overlap or touch one that is placed in the
// world, by entity index and then shape number. For those at a point, pass
// Circle(0).At(point). It panics as [Scene.CastShape] does.
func (s *Scene) AppendOverlaps(dst []Overlap, shape Shape, f Filter) []Overlap {
	x, q := s.begin(&shape)
	defer x.searches.Put(q)
	had := len(dst)
	x.searchAll(s, q, func(p *piece) {
		if !f.finds(p) {
			return
		}
		if near := geom.Distance(&p.Poly, &q.shape); near.Gap <= 0 {
			dst = append(dst, Overlap{p.body, p.number, s.scale.real(-near.Gap), direction(near.Normal), s.scale.vector(p.Origin.Add(near.At))})
		}
	})
	slices.SortFunc(dst[had:], func(a, b Overlap) int { return compareShapes(a.Entity, a.Shape, b.Entity, b.Shape) })
	return dst
}
