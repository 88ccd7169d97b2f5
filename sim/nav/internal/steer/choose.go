package steer

// notice settles who has the right of way in each pair, and lets each body react
// to the other.
func (s *Solver) notice() {
	s.obstacles = s.obstacles[:0]
	s.pressed = resize(s.pressed, len(s.bodies)+1)
	clear(s.pressed)
	for i := range s.pairs {
		p := &s.pairs[i]
		a, b := &s.bodies[p.a], &s.bodies[p.b]
		if radius := min(a.Radius, b.Radius); p.gap < -radius/8 && a.Role != Fixed && b.Role != Fixed {
			depth := int32(min(int64(-p.gap)*One/int64(radius), One))
			a.squeeze, b.squeeze = max(a.squeeze, depth), max(b.squeeze, depth)
		}
		switch {
		case a.Role == Walking && b.Role == Walking:
			p.lead = s.pass(a, b, p)
		case a.Role == Walking:
			p.lead = s.meet(a, b, p.normal, p.gap)
		case b.Role == Walking:
			p.lead = -s.meet(b, a, p.normal.neg(), p.gap)
		case a.Role == Settled && b.Role == Settled && a.Drift != (Point{}) && a.Drift == b.Drift:
			p.lead = 1 // the one in front, as in a queue
			if a.Drift.dot(p.normal) > 0 {
				p.lead = -1
			}
		}
	}
}

// pass is for two walkers. If they go the same way, the one in front has the right
// of way. Otherwise both step aside, and the larger has it, or the one nearer its
// goal. Being pushed back only adds to the other's claim, so two columns that meet
// in a passage do not push to and fro.
func (s *Solver) pass(a, b *mover, p *pair) (lead int32) {
	a.crowded, b.crowded = true, true
	if a.Heading.dot(b.Heading) > 0 {
		if a.Heading.Add(b.Heading).dot(p.normal) > 0 {
			a.passing = max(a.passing, b.Passing-1)
			return -1
		}
		b.passing = max(b.passing, a.Passing-1)
		return 1
	}
	closing := a.Heading.Sub(b.Heading)
	if ahead := closing.dot(p.normal); ahead > 0 {
		if a.Heading.dot(b.Heading) < -One/2 {
			a.passing, b.passing = int16(2*s.rate), int16(2*s.rate)
		}
		// Each keeps to side 1, unless they are already well off to the other.
		side := int32(1)
		if closing.cross(p.normal) > ahead {
			side = -1
		}
		aside := p.normal.turned(side).Scale(ahead / 2)
		a.nudge, b.nudge = a.nudge.Add(aside), b.nudge.Sub(aside)
	}
	if a.Radius > b.Radius || a.Radius == b.Radius && a.Left <= b.Left {
		return 1
	}
	return -1
}

// meet is for a walker and a body that stands.
func (s *Solver) meet(walker, other *mover, normal Point, gap int32) (lead int32) {
	touch, against := walker.Radius+other.Radius, gap < walker.Radius/4
	// One that stopped on the way, or could not get as far, does not mark the end.
	ofGroup := other.Gathering != 0 && CellAt(other.Goal) == CellAt(walker.Goal) && other.End.Sub(walker.End).Within(2*touch+One)
	if against && ofGroup {
		walker.MetGroup, s.pressed[other.Gathering] = true, true
	}
	switch ahead := walker.Heading.dot(normal); {
	case other.Role == Fixed:
		s.obstacles = append(s.obstacles, obstacle{normal, gap, touch, walker.obstacles})
		walker.obstacles = int32(len(s.obstacles))
		walker.MetHolder = walker.MetHolder || against && walker.Goal.Sub(other.At).Within(touch)
		return 0
	case ofGroup:
		walker.crowded = true
		if walker.Patient {
			return -1 // there is no more room, so it stops pushing
		}
	case ahead > 0 && mul(abs(walker.Heading.cross(normal)), gap+touch) < touch:
		other.nudge = other.nudge.Add(walker.Heading.turned(sideOf(walker.Heading, normal)).Scale(ahead / 2))
	}
	return 1
}

// A body starts to ease off when it is squeezed by the first of these shares of its
// radius, and only creeps from the second on.
const (
	squeezed = One * 15 / 100
	pinned   = One * 35 / 100
)

// choose sets the step that b would take if nobody were in its way.
func (s *Solver) choose(b *mover) {
	b.Velocity = b.Velocity.limit(2 * b.Stride)
	if b.Role == Walking {
		s.chooseWalk(b)
	} else {
		if s.pressed[b.Gathering] {
			b.nudge = b.nudge.Add(b.Drift)
		}
		b.step = b.nudge.limit(One).Scale(b.Stride)
	}
	if b.squeeze > squeezed {
		b.step = b.step.Scale(max((pinned-b.squeeze)*(One/(pinned-squeezed)), One/8))
	}
}

func (s *Solver) chooseWalk(b *mover) {
	if b.Swerve != 0 && !b.Last {
		b.Heading, _ = b.Heading.Add(b.Heading.turned(1).Scale(int32(b.Swerve) * (One / FullSwerve))).Split()
	}
	heading := b.Heading
	if b.obstacles == 0 {
		b.Side = 0
	} else {
		heading = s.detour(b)
	}
	b.step = heading.Scale(b.Wish)
	if !b.Last {
		// A change of velocity takes a twelfth of a second. In a queue it takes longer,
		// which calms the queue.
		agility := min(12*One/s.rate, One)
		if b.Patient && b.crowded {
			agility /= 4
		}
		wish := b.step.Add(b.nudge.limit(One).Scale(b.Wish))
		b.step = wish.Add(b.Velocity.Sub(wish).Scale(One - agility))
	}
	for i := b.obstacles; i != 0; i = s.obstacles[i-1].next {
		o := &s.obstacles[i-1]
		if over := b.step.dot(o.normal) - max(o.gap, 0); over > 0 {
			b.step = b.step.Sub(o.normal.Scale(over))
		}
	}
}

// FullSwerve is a swerve of 45° to side 1. A swerve is the tangent of its angle.
const FullSwerve = 64

// adjustSwerve turns a walker that others hold up into its leeway, and back once it
// gets on. So a column widens until it moves at full speed, or fills its passage.
func (s *Solver) adjustSwerve(b *mover) {
	swerve, leeway := int32(b.Swerve), int32(b.Leeway)
	want, perSecond := int32(0), int32(FullSwerve)
	switch {
	case !b.crowded || swerve*leeway < 0 || abs(swerve) > abs(leeway):
		perSecond = 5 * FullSwerve
	case b.Velocity.dot(b.Heading) < b.Wish*7/10:
		want, perSecond = leeway, 5*FullSwerve/2
	}
	most := max(perSecond/s.rate, 1)
	b.Swerve = int8(swerve + max(-most, min(want-swerve, most)))
}
