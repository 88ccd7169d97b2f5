package steer

// obstacle is a body that a walker must go round, as that walker sees it.
type obstacle struct {
	normal     Point
	gap, touch int32 // touch is the sum of the radii
	next       int32
}

// notice settles who has the right of way in each pair, and lets each body react
// to the other.
func (s *Solver) notice() {
	s.obstacles = s.obstacles[:0]
	for i := range s.pairs {
		p := &s.pairs[i]
		a, b := &s.bodies[p.a], &s.bodies[p.b]
		switch {
		case a.Role == Walking && b.Role == Walking:
			p.lead = pass(a, b, p)
		case a.Role == Walking:
			p.lead = s.meet(a, b, p.normal, p.gap)
		case b.Role == Walking:
			p.lead = -s.meet(b, a, p.normal.neg(), p.gap)
		}
	}
}

// pass is for two walkers. If they go the same way, the one in front has the right
// of way. Otherwise the one that is nearer its goal has, and both step aside.
func pass(a, b *mover, p *pair) (lead int32) {
	if a.Heading.dot(b.Heading) > 0 {
		if a.Heading.Add(b.Heading).dot(p.normal) > 0 {
			return -1
		}
		return 1
	}
	closing := a.Heading.Sub(b.Heading)
	if ahead := closing.dot(p.normal); ahead > 0 {
		// Each keeps to side 1, unless they are already well off to the other.
		side := int32(1)
		if closing.cross(p.normal) > ahead/2 {
			side = -1
		}
		aside := p.normal.turned(side).scale(ahead / 4)
		a.nudge, b.nudge = a.nudge.Add(aside), b.nudge.Sub(aside)
	}
	if a.Left <= b.Left {
		return 1
	}
	return -1
}

// meet is for a walker and a body that stands.
func (s *Solver) meet(walker, other *mover, normal Point, gap int32) (lead int32) {
	if other.Role == Fixed || other.Role == Settled && other.Group == walker.Group {
		s.obstacles = append(s.obstacles, obstacle{normal, gap, walker.Radius + other.Radius, walker.obstacles})
		walker.obstacles = int32(len(s.obstacles))
		walker.Met = walker.Met || gap < walker.Radius/2
		return 0
	}
	ahead, offset := walker.Heading.dot(normal), walker.Heading.cross(normal)
	touch := walker.Radius + other.Radius
	if ahead > 0 && mul(abs(offset), gap+touch) < touch {
		side := int32(1)
		if offset < 0 {
			side = -1
		}
		other.nudge = other.nudge.Add(walker.Heading.turned(side).scale(ahead / 2))
	}
	return 1
}

// choose sets the step that b would take if nobody were in its way.
func (s *Solver) choose(b *mover, agility int32) {
	if b.Role != Walking {
		b.step = b.nudge.limit(One).scale(b.Stride)
		return
	}
	heading := b.Heading
	if b.obstacles == 0 {
		b.Side = 0
	} else {
		heading = s.detour(b)
	}
	b.step = heading.scale(b.Wish)
	if b.Last {
		return
	}
	b.step = b.step.Add(b.nudge.limit(One).scale(b.Wish))
	b.step = b.Velocity.Add(b.step.Sub(b.Velocity).scale(agility))
	for i := b.obstacles; i != 0; i = s.obstacles[i-1].next {
		o := &s.obstacles[i-1]
		if over := b.step.dot(o.normal) - max(o.gap, 0); over > 0 {
			b.step = b.step.Sub(o.normal.scale(over))
		}
	}
}

// detour returns a heading that clears b's obstacles. A walker keeps to one side
// for as long as it is in their way, and changes only if that leads into a wall.
func (s *Solver) detour(b *mover) Point {
	first := s.blocker(b, b.Heading)
	if first == nil {
		return b.Heading
	}
	side := int32(b.Side)
	if side == 0 {
		side = 1
		if b.Heading.cross(first.normal) > 0 {
			side = -1
		}
	}
	for range 2 {
		if heading, ok := s.skirt(b, first, side); ok {
			b.Side = int8(side)
			return heading
		}
		side = -side
	}
	return b.Heading
}

// blocker returns an obstacle that b would run into, or nil.
func (s *Solver) blocker(b *mover, heading Point) *obstacle {
	for i := b.obstacles; i != 0; i = s.obstacles[i-1].next {
		o := &s.obstacles[i-1]
		if b.Last && o.gap >= b.Wish {
			continue
		}
		if heading.dot(o.normal) > One/16 && mul(abs(heading.cross(o.normal)), o.touch+max(o.gap, 0)) < o.touch-b.Radius/8 {
			return o
		}
	}
	return nil
}

// skirt turns to one side, from tangent to tangent, until the way is free.
func (s *Solver) skirt(b *mover, o *obstacle, side int32) (Point, bool) {
	for range 6 {
		sin := int32(int64(o.touch) * One / int64(o.touch+max(o.gap, 0)))
		heading := o.normal.scale(Root(square(One) - square(sin))).Add(o.normal.turned(side).scale(sin))
		if o = s.blocker(b, heading); o == nil {
			return heading, s.walls.Clear(b.At.Add(heading.scale(b.Radius)), b.Radius*3/4)
		}
	}
	return Point{}, false
}
