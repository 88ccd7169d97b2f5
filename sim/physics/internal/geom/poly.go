package geom

// MaxCorners is the most corners that a polygon has.
const MaxCorners = 8

// Corner is a point of a polygon, and the outward normal of the face from it to
// the next.
type Corner struct{ X, Y, NX, NY int32 }

// Poly is all that lies within Radius of a convex core, whose corners run from x
// toward y around Origin.
//
// A circle has one corner. A segment has four, so that it needs no code of its
// own: faces 0 and 2 are its sides, and 1 and 3 its ends, which have no length.
type Poly struct {
	Origin  Vec
	Radius  int32
	Reach   int32 // nothing lies farther from Origin
	Count   int32
	Corners [MaxCorners]Corner
}

// Point returns corner i, relative to Origin.
func (p *Poly) Point(i int) Vec {
	c := &p.Corners[i&(MaxCorners-1)]
	return Vec{int64(c.X), int64(c.Y)}
}

// Normal returns the normal of face i.
func (p *Poly) Normal(i int) Vec {
	c := &p.Corners[i&(MaxCorners-1)]
	return Vec{int64(c.NX), int64(c.NY)}
}

// Next returns the corner at which face i ends.
func (p *Poly) Next(i int) int {
	if i+1 < int(p.Count) {
		return i + 1
	}
	return 0
}

// Set makes p of points around its origin, which must be in order and within [MaxReach].
func (p *Poly) Set(points []Vec, radius int64) {
	corner := func(at, normal Vec) Corner { return Corner{int32(at.X), int32(at.Y), int32(normal.X), int32(normal.Y)} }
	reach := int64(0)
	for i, at := range points {
		along, _ := points[(i+1)%len(points)].Sub(at).Normalize()
		p.Corners[i] = corner(at, along.Left().Neg())
		reach = max(reach, at.Length())
	}
	p.Count, p.Radius, p.Reach = int32(len(points)), int32(radius), int32(reach+radius+Hair)
	if len(points) == 2 {
		side := p.Normal(0)
		p.Count = 4
		p.Corners[1] = corner(points[1], side.Left())
		p.Corners[2] = corner(points[1], side.Neg())
		p.Corners[3] = corner(points[0], side.Left().Neg())
	}
}

// Place makes p the shape local, turned by q and with its origin at origin. It
// returns the corners of its bounds.
func (p *Poly) Place(local *Poly, origin, q Vec) (lo, hi Vec) {
	p.Origin, p.Radius, p.Reach, p.Count = origin, local.Radius, local.Reach, local.Count
	if local.Count > 1 {
		lo, hi = Vec{MaxReach, MaxReach}, Vec{-MaxReach, -MaxReach}
		for i := range int(local.Count) {
			at, n := local.Point(i).Rotate(q), local.Normal(i).Rotate(q)
			p.Corners[i&(MaxCorners-1)] = Corner{int32(at.X), int32(at.Y), int32(n.X), int32(n.Y)}
			lo, hi = Vec{min(lo.X, at.X), min(lo.Y, at.Y)}, Vec{max(hi.X, at.X), max(hi.Y, at.Y)}
		}
	} else {
		p.Corners[0] = Corner{} // the centre of a circle is its origin
	}
	r := Vec{int64(local.Radius), int64(local.Radius)}
	return origin.Add(lo).Sub(r), origin.Add(hi).Add(r)
}

// Support returns the corner that lies farthest along d.
func (p *Poly) Support(d Vec) int {
	best, farthest := 0, int64(-1<<63)
	for i, c := range p.Corners[:p.Count] {
		if along := int64(c.X)*d.X + int64(c.Y)*d.Y; along > farthest {
			best, farthest = i, along
		}
	}
	return best
}

// Width returns the least distance between two parallel lines that hold p.
func (p *Poly) Width() int64 {
	width := int64(0)
	for i := range int(p.Count) {
		n := p.Normal(i)
		if across := p.Point(i).Sub(p.Point(p.Support(n.Neg()))).Dot(n); i == 0 || across < width {
			width = across
		}
	}
	return width + 2*int64(p.Radius)
}

// Holds reports whether the core of p, which must not be a circle, holds a point
// of the world to within rounding.
func (p *Poly) Holds(at Vec) bool {
	at = at.Sub(p.Origin)
	for i := range int(p.Count) {
		if at.Sub(p.Point(i)).Dot(p.Normal(i)) > Hair {
			return false
		}
	}
	return true
}

// facing returns the face whose normal is most opposed to n.
func (p *Poly) facing(n Vec) int {
	best, least := 0, int64(1<<63-1)
	for i, c := range p.Corners[:p.Count] {
		if along := int64(c.NX)*n.X + int64(c.NY)*n.Y; along < least {
			best, least = i, along
		}
	}
	return best
}

// AllFaces is the set of faces that leaves none out.
const AllFaces = 0xff

const noGap = -1 << 62

// bestFace returns the one among a set of faces of a that the core of b lies
// farthest outside of, and how far. The origin of b is at d from that of a.
func bestFace(a, b *Poly, d Vec, faces uint8) (face int, gap int64) {
	if a.Count == 1 {
		return 0, noGap
	}
	gap = noGap
	if a.Count == 4 && b.Count == 4 && faces == AllFaces { // boxes, written out
		p, q := &a.Corners, &b.Corners
		for i := range 4 {
			nx, ny := int64(p[i].NX), int64(p[i].NY)
			least := min(int64(q[0].X)*nx+int64(q[0].Y)*ny, int64(q[1].X)*nx+int64(q[1].Y)*ny,
				int64(q[2].X)*nx+int64(q[2].Y)*ny, int64(q[3].X)*nx+int64(q[3].Y)*ny)
			if least += (d.X-int64(p[i].X))*nx + (d.Y-int64(p[i].Y))*ny; least > gap {
				face, gap = i, least
			}
		}
		return face, Round(gap, 30)
	}
	others := b.Corners[:b.Count]
	for i, c := range a.Corners[:a.Count] {
		if faces>>uint(i&7)&1 == 0 {
			continue
		}
		nx, ny := int64(c.NX), int64(c.NY)
		least := int64(1<<63 - 1)
		for j := range others {
			least = min(least, int64(others[j].X)*nx+int64(others[j].Y)*ny)
		}
		if least += (d.X-int64(c.X))*nx + (d.Y-int64(c.Y))*ny; least > gap {
			face, gap = i, least
		}
	}
	return face, Round(gap, 30)
}

// Halve scales p, and its origin, by a half.
func (p *Poly) Halve() {
	p.Origin, p.Radius, p.Reach = Vec{p.Origin.X >> 1, p.Origin.Y >> 1}, p.Radius>>1, p.Reach>>1+Hair
	for i := range p.Corners {
		p.Corners[i].X >>= 1
		p.Corners[i].Y >>= 1
	}
}
