package geom

// Manifold is where two shapes a and b touch, or nearly do.
type Manifold struct {
	Normal Vec // from a to b
	Count  int
	// Points are in order along Normal.Left(), so that a point keeps its place from
	// one step to the next, whichever shape's face the normal is taken from.
	Points [2]Point
	// Face is the face of a that has this normal, or -1.
	Face int
}

// Point is a point of contact, relative to the origin of a.
type Point struct {
	At  Vec   // halfway between the surfaces
	Gap int64 // negative for an overlap
}

// Gap returns the least gap of a manifold that has points.
func (m *Manifold) Gap() int64 { return min(m.Points[0].Gap, m.Points[(m.Count-1)&1].Gap) }

// Flip exchanges the roles of the shapes. The origin of b is at d from that of a.
func (m *Manifold) Flip(d Vec) {
	m.Normal, m.Face = m.Normal.Neg(), -1
	if m.Count == 2 {
		m.Points[0], m.Points[1] = m.Points[1], m.Points[0]
	}
	m.Points[0].At, m.Points[1].At = m.Points[0].At.Sub(d), m.Points[1].At.Sub(d)
}

// grain is the length below which two faces are equally good, and two points one.
const grain = Meter / 8192

// Collide sets m to the points at which the gap between a and b is at most margin.
func (m *Manifold) Collide(a, b *Poly, margin int64) {
	m.Count = 0
	d, radii := b.Origin.Sub(a.Origin), int64(a.Radius)+int64(b.Radius)
	if a.Count == 1 && b.Count == 1 {
		m.corners(a, b, Vec{}, d, margin)
		return
	}
	faceA, gapA := bestFace(a, b, d, AllFaces)
	if gapA > radii+margin {
		return
	}
	faceB, gapB := bestFace(b, a, d.Neg(), AllFaces)
	switch {
	case gapB > radii+margin:
	case gapB > gapA+grain:
		m.against(b, a, d.Neg(), faceB, gapB, margin)
		m.Flip(d.Neg())
	default:
		m.against(a, b, d, faceA, gapA, margin)
	}
}

// CollideFaces is [Manifold.Collide] with the normal of one of a set of faces of a.
// It leaves out what lies beside that face.
func (m *Manifold) CollideFaces(a, b *Poly, faces uint8, margin int64) {
	m.Count = 0
	if d := b.Origin.Sub(a.Origin); faces&(1<<a.Count-1) != 0 && a.Count > 1 {
		face, _ := bestFace(a, b, d, faces)
		m.clip(a, b, d, face, margin)
	}
}

// against collides b with the face of a that separates their cores best, by gap.
func (m *Manifold) against(a, b *Poly, d Vec, face int, gap, margin int64) {
	if gap > grain {
		// Corners that are nearly in line with the normal are left to the face, which
		// gives two points where it can.
		onA, onB, corners := nearest(a, b, d, face)
		if !corners || Abs(onB.Sub(onA).Cross(a.Normal(face))) <= gap/32 {
			m.clip(a, b, d, face, margin)
		}
		if corners && m.Count == 0 {
			m.corners(a, b, onA, onB, margin)
		}
		return
	}
	m.clip(a, b, d, face, margin)
}

// corners collides a corner of each core.
func (m *Manifold) corners(a, b *Poly, onA, onB Vec, margin int64) {
	between, radii := onB.Sub(onA), int64(a.Radius)+int64(b.Radius)
	if limit := radii + margin; between.X*between.X+between.Y*between.Y > limit*limit {
		return
	}
	n, distance := between.Normalize()
	gap := distance - radii
	m.Normal, m.Count, m.Face = n, 1, -1
	m.Points[0] = Point{onA.Add(n.Times(int64(a.Radius) + gap/2)), gap}
}

// clip cuts the face of b that is most opposed to a face of a to the width of that.
func (m *Manifold) clip(a, b *Poly, d Vec, face int, margin int64) {
	n, start := a.Normal(face), a.Point(face)
	along := n.Left()
	width := a.Point(a.Next(face)).Sub(start).Dot(along)

	// In the frame of the face: X runs along it, and Y is the height above it.
	opposed := b.facing(n)
	first, last := b.Point(b.Next(opposed)).Add(d).Sub(start), b.Point(opposed).Add(d).Sub(start)
	first, last = Vec{first.Dot(along), first.Dot(n)}, Vec{last.Dot(along), last.Dot(n)}
	if last.X < -Hair || first.X > width+Hair {
		return
	}
	if run := last.Sub(first); run.X > 0 {
		if first.X < 0 {
			first = Vec{0, first.Y + run.Y*min(-first.X, run.X)/run.X}
		}
		if last.X > width {
			last = Vec{width, last.Y - run.Y*min(last.X-width, run.X)/run.X}
		}
	}
	points := [2]Vec{first, last}
	count := 2
	if last.X-first.X < grain {
		points[0].Y, count = min(first.Y, last.Y), 1
	}
	m.Normal, m.Face = n, face
	for _, p := range points[:count] {
		if gap := p.Y - int64(a.Radius) - int64(b.Radius); gap <= margin {
			m.Points[m.Count&1] = Point{start.Add(Vec{int64(a.Radius) + gap/2, p.X}.Rotate(n)), gap}
			m.Count++
		}
	}
}
