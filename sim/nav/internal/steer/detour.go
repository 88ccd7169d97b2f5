package steer

// obstacle is a fixed body, as one walker sees it.
type obstacle struct {
	normal     Point
	gap, touch int32 // touch is the sum of the radii
	next       int32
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
		side = sideOf(first.normal, b.Heading)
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
		heading := o.normal.Scale(Root(square(One) - square(sin))).Add(o.normal.turned(side).Scale(sin))
		if o = s.blocker(b, heading); o == nil {
			return heading, s.walls.Clear(b.At.Add(heading.Scale(b.Radius)), b.Radius*3/4)
		}
	}
	return Point{}, false
}
