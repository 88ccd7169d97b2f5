package steer

import "slices"

// slack is the overlap that is left alone, so that a crowd comes to a dead stop.
func slack(a, b *mover) int32 { return min(a.Radius, b.Radius) / 16 }

// lean is the overlap at which a body with the right of way stops pressing.
func lean(a, b *mover) int32 { return min(a.Radius, b.Radius) / 5 }

// giveWay cuts from each step what would take it too far into a neighbour.
func (s *Solver) giveWay() {
	for i := range s.pairs {
		p := &s.pairs[i]
		if p.lead == 0 {
			continue
		}
		first, second, normal := &s.bodies[p.a], &s.bodies[p.b], p.normal
		if p.lead < 0 {
			first, second, normal = second, first, normal.neg()
		}
		// Both speeds are along the normal, so the gap grows by theirs less ours.
		ours, theirs := first.step.dot(normal), second.step.dot(normal)
		if ours < 0 && p.gap < -slack(first, second) {
			// At the heels of a leader, go by what it has done and not by what it hopes.
			ours = min(0, max(ours, first.Velocity.dot(normal)))
		}
		if p.gap+theirs-ours >= 0 {
			continue
		}
		gap := max(p.gap, 0)
		if ours > gap {
			// It pushes at half its speed, and less the deeper it is.
			limit := lean(first, second)
			room := gap + int32(int64(first.Stride/2)*int64(max(0, min(limit+p.gap, limit)))/int64(limit))
			if ours > room {
				first.step, ours = first.step.Sub(normal.Scale(ours-room)), room
			}
		}
		short := ours - gap - theirs
		if short <= 0 {
			continue
		}
		second.step = second.step.Add(normal.Scale(short))
		if ours > 0 && second.Heading.dot(normal) <= 0 {
			// Who is pushed back also gets out of the way, or it would be carried along.
			side := sideOf(first.step, normal)
			if second.Role == Walking && first.step.cross(normal) < ours/2 {
				side = -1 // which is side 1 for it
			}
			second.step = second.step.Add(normal.turned(side).Scale(min(ours, short)))
		}
	}
}

// sideOf returns the side of a heading that a direction lies to, and 1 if it is on neither.
func sideOf(heading, direction Point) int32 {
	if heading.cross(direction) < 0 {
		return -1
	}
	return 1
}

// separate pushes apart the bodies that overlap. The larger one moves less, and so
// does the one with the right of way, unless the overlap is deep.
func (s *Solver) separate() {
	s.deep = s.deep[:0]
	for i := range s.pairs {
		p := &s.pairs[i]
		a, b := &s.bodies[p.a], &s.bodies[p.b]
		way, touch := b.next.Sub(a.next), a.Radius+b.Radius
		// The gap before the tick counts too. A pair that is left out is a soft spot,
		// into which the relief of its neighbours would go on every tick.
		if p.gap < -lean(a, b) || way.Within(touch-lean(a, b)) {
			s.deep = append(s.deep, int32(i))
		}
		if !way.Within(touch - slack(a, b)) {
			continue
		}
		normal, distance := way.Split()
		if distance == 0 {
			normal = p.normal
		}
		depth := touch - distance
		share := depth / 2 // that of a
		if a.Radius != b.Radius {
			share = int32(int64(depth) * int64(b.Radius) / int64(touch))
		}
		switch {
		case a.Role == Fixed:
			share = 0
		case b.Role == Fixed:
			share = depth
		default:
			share = max(0, min(share-p.lead*max(0, min(depth, 2*lean(a, b)-depth))/2, depth))
		}
		a.next, b.next = a.next.Sub(normal.Scale(share)), b.next.Add(normal.Scale(depth-share))
	}
}

// relieve goes over the deep overlaps again, and pushes each back to so many eighths
// of a radius. That makes them stiffer than the others, so many pairs share a squeeze
// and none bears it all. It stops early if there is nothing to do.
func (s *Solver) relieve(eighths int32, rounds int) {
	for moved := true; moved && rounds > 0; rounds-- {
		moved = false
		for _, i := range s.deep {
			a, b := &s.bodies[s.pairs[i].a], &s.bodies[s.pairs[i].b]
			way, least := b.next.Sub(a.next), a.Radius+b.Radius-min(a.Radius, b.Radius)*eighths/8
			if way.Within(least) {
				normal, distance := way.Split()
				push := normal.Scale(min(least-distance, a.Radius, b.Radius) / 2)
				s.shove(a, push.neg())
				s.shove(b, push)
				moved = true
			}
		}
	}
}

// keepDeepest drops from deep the pairs that overlap by a quarter of a radius or less,
// both before the tick and now.
func (s *Solver) keepDeepest() {
	s.deep = slices.DeleteFunc(s.deep, func(i int32) bool {
		a, b := &s.bodies[s.pairs[i].a], &s.bodies[s.pairs[i].b]
		quarter := min(a.Radius, b.Radius) / 4
		return s.pairs[i].gap >= -quarter && !b.next.Sub(a.next).Within(a.Radius+b.Radius-quarter)
	})
}

// shake knocks sideways the pairs that are deep in each other, and were so before the
// tick. Bodies can be wedged in a nook such that every small move makes it worse.
func (s *Solver) shake(tick uint32) {
	for _, i := range s.deep {
		p := &s.pairs[i]
		a, b := &s.bodies[p.a], &s.bodies[p.b]
		radius := min(a.Radius, b.Radius)
		if deep := radius * 7 / 16; p.gap < -deep && b.next.Sub(a.next).Within(a.Radius+b.Radius-deep) {
			side := sideOf(p.normal, apart(p.a+int32(tick), p.b))
			knock := p.normal.Scale(radius / 4).Add(p.normal.turned(side).Scale(radius))
			s.shove(a, knock.neg())
			s.shove(b, knock)
		}
	}
}

func (s *Solver) shove(b *mover, by Point) {
	if b.Role != Fixed {
		b.next = s.walls.slide(b.next, b.next.Add(by), b.Radius)
	}
}
