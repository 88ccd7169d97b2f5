package physics

import (
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// Overlaps reports whether two shapes overlap or touch. Like [Gap] and [Cast], it
// needs no scene and works in any unit: place the shapes with [Shape.At]. Only their
// outlines count. All three panic if [Shape.Validate] finds fault with an outline.
func Overlaps(a, b Shape) bool {
	pa, pb, _ := buildPair(&a, &b)
	return pb.Origin.Sub(pa.Origin).Span() <= int64(pa.Reach)+int64(pb.Reach) && geom.Distance(&pa, &pb).Gap <= 0
}

// Gap returns the distance between two shapes, or if they overlap, minus the least
// move that parts them. The point is on the surface of a, and the normal leads from
// there to b. All are exact to about a millionth, or to 2^-28 of the sizes and the gap.
func Gap(a, b Shape) (gap fixed.Real, point, normal fixed.Vector2) {
	pa, pb, u := buildPair(&a, &b)
	for pb.Origin.Sub(pa.Origin).Span() > geom.MaxReach {
		pa.Halve()
		pb.Halve()
		u++
	}
	near := geom.Distance(&pa, &pb)
	return u.real(min(near.Gap, u.length(fixed.MaxReal)-1)), u.vector(pa.Origin.Add(near.At)), direction(near.Normal)
}

// Cast moves a shape toward a target, as [Scene.CastShape] does. The hit has no Entity.
func Cast(shape Shape, move fixed.Vector2, target Shape) (CastHit, bool) {
	moving, still, u := buildPair(&shape, &target)
	along, length := u.vec(move).Normalize()
	travel, near, hit := geom.Cast(&still, &moving, along, length)
	if !hit || length == 0 {
		return CastHit{}, false
	}
	return CastHit{Fraction: fixed.Ratio(travel, length), Point: u.vector(still.Origin.Add(near.At)), Normal: direction(near.Normal)}, true
}

func buildPair(a, b *Shape) (pa, pb geom.Poly, u scale) {
	u = fitting(max(a.extent(), b.extent()))
	// Each is checked in its own scale, in which it is sure to keep its corners apart.
	build := func(s *Shape) geom.Poly {
		own := fitting(s.extent())
		p := mustBuild(s, own)
		for ; own < u; own++ {
			p.Halve()
		}
		return p
	}
	return build(a), build(b), u
}
