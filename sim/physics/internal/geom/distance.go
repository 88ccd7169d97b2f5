package geom

// Approach is where two shapes a and b are nearest, or overlap the most.
type Approach struct {
	Gap    int64 // negative for an overlap
	Normal Vec   // from a to b
	At     Vec   // on the surface of a, relative to its origin
}

// Distance returns the approach of two shapes whose origins are within 2^31 of
// each other.
func Distance(a, b *Poly) Approach { return distance(a, b, b.Origin.Sub(a.Origin)) }

func distance(a, b *Poly, d Vec) Approach {
	var near Approach
	faceA, gapA := bestFace(a, b, d, AllFaces)
	faceB, gapB := bestFace(b, a, d.Neg(), AllFaces)
	switch {
	case a.Count == 1 && b.Count == 1:
		near.Normal, near.Gap = d.Normalize()
	case gapB > gapA:
		near = fromFace(b, a, d.Neg(), faceB, gapB)
		near.At = near.At.Add(d).Add(near.Normal.Times(near.Gap))
		near.Normal = near.Normal.Neg()
	default:
		near = fromFace(a, b, d, faceA, gapA)
	}
	near.Gap -= int64(a.Radius) + int64(b.Radius)
	near.At = near.At.Add(near.Normal.Times(int64(a.Radius)))
	return near
}

// fromFace returns the approach of two cores, given the face that separates them best.
func fromFace(a, b *Poly, d Vec, face int, gap int64) Approach {
	onA, onB, corners := nearest(a, b, d, face)
	if corners && gap > 0 {
		n, length := onB.Sub(onA).Normalize()
		return Approach{length, n, onA}
	}
	return Approach{gap, a.Normal(face), onA}
}

// nearest returns the point of a face of a that is nearest to the core of b. If
// that and its counterpart on b are both corners, it returns the latter too.
func nearest(a, b *Poly, d Vec, face int) (onA, onB Vec, corners bool) {
	n, start, end := a.Normal(face), a.Point(face), a.Point(a.Next(face))
	along := n.Left()
	onB = b.Point(b.Support(n.Neg())).Add(d)
	switch x := onB.Sub(start).Dot(along); {
	case x < 0:
		onA = start
	case onB.Sub(end).Dot(along) > 0:
		onA = end
	default:
		return start.Add(along.Times(x)), onB, false
	}
	if b.Count == 1 {
		return onA, onB, true
	}
	// The deepest corner is beside the face, but a parallel face may still be over it.
	opposed := b.facing(n)
	first, last, run := b.Point(opposed).Add(d), b.Point(b.Next(opposed)).Add(d), b.Normal(opposed).Left()
	switch {
	case onA.Sub(first).Dot(run) < 0:
		return onA, first, true
	case onA.Sub(last).Dot(run) > 0:
		return onA, last, true
	}
	return onA, onB, first == last
}

// Cast moves b in a direction, by at most length, and returns how far it goes
// until it touches a. The shapes may be any distance apart. If they touch at the
// start, that counts only if b moves inward, and the approach has their overlap.
//
// The gap is a convex function of the travel, so Newton's method never overshoots.
func Cast(a, b *Poly, direction Vec, length int64) (travel int64, near Approach, hit bool) {
	d, reach := b.Origin.Sub(a.Origin), int64(a.Reach)+int64(b.Reach)+Meter/64
	abreast := -Far(d.X, direction.X) - Far(d.Y, direction.Y)
	travel, length = max(0, abreast-reach), min(length, abreast+reach)
	if travel > length || d.Add(direction.FarTimes(travel)).Span() > reach+reach/2 {
		return 0, near, false
	}
	var before Vec
	for i := range 40 {
		near = distance(a, b, d.Add(direction.FarTimes(travel)))
		closing := -direction.Dot(near.Normal)
		switch {
		case near.Gap <= Hair/2 && i > 0:
			if closing <= 0 { // on a corner, whose other face is the one that was met
				near.Normal = before
			}
			return travel, near, true
		case closing <= Hair:
			return 0, near, false
		case near.Gap <= Hair/2:
			return travel, near, true
		}
		// One step less, so that rounding does not carry it inside or past the end.
		travel += (near.Gap - 1) << 30 / closing
		before = near.Normal
		if travel > length {
			break
		}
	}
	return 0, near, false
}
