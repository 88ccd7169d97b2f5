package physics

import (
	"cmp"

	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// give is how deep a mover must get into a shape for that to be in its way. It then
// stops where they first touched. So it passes the seam between two boxes, and fits a
// gap of just its own width, with no skin to hover on.
const give = geom.Meter >> 15

// firmness orders what a mover meets. A shape never pushes it into one as firm as itself.
type firmness int8

const (
	loose  firmness = iota // dynamic
	driven                 // kinematic
	rooted                 // static
)

func firmnessOf(p *piece) firmness {
	switch {
	case p.is(isDynamic):
		return loose
	case p.is(isStatic):
		return rooted
	}
	return driven
}

// meeting is a shape that a mover has come to, or is in.
type meeting struct {
	body           ecs.Entity
	number         int32
	firmness       firmness
	oneWay, corner bool
	conveyor       int64

	travel, depth    int64
	normal, at, flow geom.Vec // flow is the velocity of the point
	floor            geom.Vec // the normal to walk by, or zero if it is no ground
}

func (m *meeting) isGround() bool { return m.floor != geom.Vec{} }

// after reports whether m loses a tie to a piece.
func (m *meeting) after(p *piece) bool { return compareShapes(p.body, p.number, m.body, m.number) < 0 }

// ignored is what a cast passes: all that is less firm, and a body.
type ignored struct {
	below firmness
	body  ecs.Entity
}

func (k *walker) meeting(p *piece, near *geom.Approach) meeting {
	at := p.Origin.Add(near.At)
	return meeting{
		body: p.body, number: p.number, firmness: firmnessOf(p), oneWay: p.is(isOneWay), corner: atCorner(p, near), conveyor: int64(p.conveyor),
		normal: near.Normal, at: at, flow: slowed(k.x.velocityAt(k.s, p, at)), floor: k.floorAt(p, near),
	}
}

// minds reports whether a piece can be in the mover's way. A bullet hits it, but is
// nothing to stand on or to stop for.
func (k *walker) minds(p *piece) bool {
	return p.body != k.self.body && (p.traits|k.self.traits)&isSensor == 0 && k.self.admits(p) &&
		!(p.is(isOneWay) && k.dropping) && !(p.is(isDynamic) && values(&k.s.bodies)[p.row].Bullet)
}

// solid reports whether a piece holds the mover, whose middle is at a point.
func (k *walker) solid(p *piece, near *geom.Approach, middle geom.Vec) bool {
	switch {
	case p.is(isChained) && middle.Sub(p.Origin).Dot(p.Normal(0)) < 0:
		return false
	case p.is(isOneWay): // its corner may be ground, but is never a wall
		return near.Gap >= -landing && p.upward(near.Normal) && (k.walkable(near.Normal) || !atCorner(p, near))
	}
	return k.x.exposed(k.s, p, k.self.layers, k.self.mask, near.Normal, geom.Unit/1024)
}

// prods reports whether a corner of the mover is going into a face of a chain or a tile
// right at a seam, where neither side has a normal of the surface. It gives near the face's.
func (k *walker) prods(p *piece, near *geom.Approach, middle, along geom.Vec) (found bool) {
	if p.is(isOneWay) || p.is(isChained) && p.ghostAt(near.Normal).Dot(p.Normal(0)) < -geom.Unit/16 {
		return false
	}
	least := int64(landing)
	for i := range int(p.Count) {
		n := p.Normal(i)
		depth := p.Origin.Add(p.Point(i)).Sub(middle).Sub(k.extent(n.Neg())).Dot(n)
		if depth < least && along.Dot(n) < -geom.Hair &&
			(p.is(isChained) && i == 0 || p.is(isTile) && !k.x.covered(k.s, p, k.self.layers, k.self.mask, i)) {
			near.Normal, least, found = n, depth, true
		}
	}
	return found
}

func atCorner(p *piece, near *geom.Approach) bool {
	for i := 0; p.Count > 1 && i < int(p.Count); i++ {
		if p.Normal(i).Sub(near.Normal).Span() < geom.Unit>>16 {
			return false
		}
	}
	return near.At.Sub(near.Normal.Times(int64(p.Radius))).Sub(p.Point(p.Support(near.Normal))).Span() <= give
}

// floorAt returns the normal to walk by, or zero. A round foot meets the edge of a step
// at a steep angle, so an edge within the height of a step counts as the face on top.
func (k *walker) floorAt(p *piece, near *geom.Approach) (floor geom.Vec) {
	consider := func(normal geom.Vec) {
		if k.walkable(normal) && normal.Dot(k.up) > floor.Dot(k.up) {
			floor = normal
		}
	}
	n := near.Normal
	consider(n)
	rise := n.Dot(k.up)
	if rise < geom.Unit/16 || !atCorner(p, near) ||
		k.extent(n.Neg()).Dot(k.up)-k.sole+geom.Round(int64(p.Radius)*(geom.Unit-rise), 30) > k.step+2*give {
		return floor
	}
	switch corner := p.Support(n); {
	case p.Count == 1:
		if int64(p.Radius) <= k.step {
			consider(k.up)
		}
	case p.is(isChained):
		consider(p.Normal(0))
		if n.Dot(p.Normal(1)) > 0 {
			consider(p.ghost[1].Left().Neg())
		} else {
			consider(p.ghost[0].Left())
		}
	default:
		for i := range int(p.Count) { // a segment has each corner twice
			if p.Point(i) == p.Point(corner) || p.Point(p.Next(i)) == p.Point(corner) {
				consider(p.Normal(i))
			}
		}
	}
	return floor
}

// extent returns the mover's farthest point in a direction, from its middle.
func (k *walker) extent(d geom.Vec) geom.Vec { return farthest(&k.self, d) }

func farthest(p *piece, d geom.Vec) geom.Vec {
	return p.Point(p.Support(d)).Add(d.Times(int64(p.Radius)))
}

func (k *walker) bounds(room int64) broad.Box {
	return broad.Around(k.self.Origin.Add(k.lo), k.self.Origin.Add(k.hi), room)
}

// advance moves the mover in a direction, by a length or until something is in its way.
// The meeting's travel is how far it went in either case.
func (k *walker) advance(along geom.Vec, length int64, pass ignored) (hit meeting, found bool) {
	if length <= 0 {
		return hit, false
	}
	core, q := k.self.Poly, &k.search
	core.Radius -= give
	q.Probe = broad.Track(k.bounds(give), along, length)
	k.x.searchAll(k.s, q, func(p *piece) {
		if firmnessOf(p) < pass.below || p.body == pass.body && !p.body.IsZero() || !k.minds(p) {
			return
		}
		travel, near, ok := geom.Cast(&p.Poly, &core, along, length)
		switch {
		case !ok, found && (travel > hit.travel || travel == hit.travel && !hit.after(p)):
			return
		case p.is(isDynamic) && near.Gap < -k.tangled:
			return
		case p.is(isTile) && !p.is(isOneWay) && near.Gap < -landing: // buried, and must not sink on
		default:
			middle := core.Origin.Add(along.FarTimes(travel))
			if !k.solid(p, &near, middle) && !k.prods(p, &near, middle, along) {
				return
			}
		}
		hit, found = k.meeting(p, &near), true
		hit.travel = travel
		q.Shorten(travel)
	})
	if found {
		length = max(0, hit.travel-(give-geom.Hair/2)<<30/max(-along.Dot(hit.normal), 1))
	}
	hit.travel, k.self.Origin = length, k.self.Origin.Add(along.FarTimes(length))
	return hit, found
}

// overlap returns the firmest shape up to a limit that the mover is in, and of those the
// deepest. Buried says that it is far inside of one that is not loose.
func (k *walker) overlap(limit firmness) (hit meeting, found, buried bool) {
	k.search.cover(k.bounds(0))
	k.x.searchAll(k.s, &k.search, func(p *piece) {
		if firmnessOf(p) > limit || !k.minds(p) {
			return
		}
		near := geom.Distance(&p.Poly, &k.self.Poly)
		if near.Gap >= -give/2 || p.is(isOneWay) && k.rising(k.velocity) {
			return
		}
		solid := k.solid(p, &near, k.self.Origin)
		walled := p.is(isTile) && !p.is(isOneWay)
		buried = buried || (solid || walled) && !p.is(isDynamic) && near.Gap < -landing
		if !solid && walled { // the nearest way out leads into the next tile
			var m geom.Manifold
			m.CollideFaces(&p.Poly, &k.self.Poly, k.x.outerFaces(k.s, p, &k.self), 0)
			solid, near.Normal, near.Gap = m.Count > 0, m.Normal, m.Gap()
		}
		if p.is(isDynamic) && !k.walkable(near.Normal) { // what leans on it sinks in a little
			near.Gap += slop
		}
		order := cmp.Or(cmp.Compare(firmnessOf(p), hit.firmness), cmp.Compare(-near.Gap, hit.depth))
		if solid && near.Gap < 0 && (!found || order > 0 || order == 0 && hit.after(p)) {
			hit, found = k.meeting(p, &near), true
			hit.depth = -near.Gap
		}
	})
	return hit, found, buried
}

// overtaker returns the kinematic or one-way shape that has run farthest into the mover
// in this pass, or right through it. No kinematic body has moved by more than fastest.
func (k *walker) overtaker(fastest int64) (hit meeting, found bool) {
	core, moved := k.self.Poly, k.self.Origin.Sub(k.from)
	core.Radius -= give
	q := &k.search
	q.cover(k.bounds(fastest + moved.Span()))
	k.x.moving.Search(&q.Probe, func(id int32) {
		p := &k.x.parts[id].piece
		if !q.Meets(p.box) || p.is(isDynamic) && !p.is(isOneWay) || k.grounded && p.body == k.ground.body || !k.minds(p) {
			return
		}
		// As the shape sees it, the mover came from over there.
		back := divided(slowed(k.x.velocityAt(k.s, p, k.self.Origin)), k.rate).Sub(moved)
		along, length := back.Neg().Normalize()
		core.Origin = k.self.Origin.Add(back)
		travel, near, ok := geom.Cast(&p.Poly, &core, along, length)
		if !ok || length == 0 || near.Gap < -landing || !k.solid(p, &near, core.Origin.Add(along.FarTimes(travel))) {
			return
		}
		depth := geom.Far(length-travel, -along.Dot(near.Normal)) + give - near.Gap
		if !found || depth > hit.depth || depth == hit.depth && hit.after(p) {
			hit, found = k.meeting(p, &near), true
			hit.depth = depth
		}
	})
	return hit, found
}
