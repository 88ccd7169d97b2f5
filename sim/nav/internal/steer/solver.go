// Package steer moves a crowd of discs by one tick. It knows where each wants to
// go, and nothing of paths, orders or earlier ticks.
//
// Of any two bodies, one has the right of way. The other gives way entirely, and
// the first leans on it only a little. So pressure does not add up along a queue,
// and no arch forms at a door. The tick has four stages:
//
//  1. Walkers turn to go round what will not move, and to pass who comes toward them.
//  2. Each velocity is cut to what its neighbours leave room for.
//  3. The bodies move, sliding along walls.
//  4. Overlaps that remain are pushed apart.
package steer

// Role says how a body takes part.
type Role uint8

// The roles.
const (
	Idle    Role = iota // stands, and makes way
	Settled             // the same, but its own group goes round it
	Walking
	Fixed // is never moved
)

// Body is an agent, for one tick. Velocities are lengths per tick.
type Body struct {
	At, Velocity Point // before the tick, and then after it
	Heading      Point // a unit vector, for a walker
	Radius       int32
	Stride       int32  // the furthest that it goes in a tick
	Wish         int32  // how far a walker wants to go
	Left         uint32 // the cost of the rest of a walker's way
	Group        int32
	Role         Role
	// Side is 1 or -1 while a walker goes round an obstacle that way, and otherwise 0.
	Side int8
	// Last says that a walker's wish takes it to its goal.
	Last bool
	// Met is set if a walker is up against a fixed body, or one of its group that has settled.
	Met bool
}

type mover struct {
	Body
	step      Point // what it wants, and then what it gets
	nudge     Point // a sidestep
	next      Point // where it is on the way to its new place
	clear     Point // the last value of next that is known to be out of the walls
	obstacles int32 // the first of its list in Solver.obstacles, from 1
}

// Solver is the working memory of a tick. The zero value is ready.
type Solver struct {
	walls       Walls
	bodies      []mover // in the order of keys, as sites are
	sites       []site
	keys, spare []uint64
	ordinary    int32 // the longest reach that is not large
	pairs       []pair
	obstacles   []obstacle
}

// Step moves the bodies, which are clear of the walls unless they are fixed.
// Agility, up to [One], is the share of a change of velocity that one tick makes.
func (s *Solver) Step(walls Walls, bodies []Body, agility int32) {
	if len(bodies) == 0 {
		return
	}
	s.walls = walls
	s.arrange(bodies)
	s.findPairs()
	s.notice()
	for i := range s.bodies {
		s.choose(&s.bodies[i], agility)
	}
	s.giveWay()
	for i := range s.bodies {
		b := &s.bodies[i]
		b.clear, b.next = b.At, b.At.Add(b.step.limit(b.Stride))
	}
	s.keepOffWalls()
	for range 2 {
		s.separate()
		s.keepOffWalls()
	}
	for i, key := range s.keys {
		from, to := &s.bodies[i], &bodies[key%(1<<rowBits)]
		to.At, to.Velocity, to.Side, to.Met = from.next, from.next.Sub(from.At), from.Side, from.Met
	}
}

func (s *Solver) keepOffWalls() {
	for i := range s.bodies {
		if b := &s.bodies[i]; b.next != b.clear {
			b.next = s.walls.slide(b.clear, b.clear.Add(b.next.Sub(b.clear).limit(b.Stride+b.Radius)), b.Radius)
			b.clear = b.next
		}
	}
}

// slack is the overlap that is left alone, so that a crowd comes to a dead stop.
func slack(a, b *mover) int32 { return min(a.Radius, b.Radius) / 16 }

// lean is how far a body with the right of way presses into another.
func lean(a, b *mover) int32 { return min(a.Radius, b.Radius) / 5 }

// giveWay cuts from each step what would take it too far into a neighbour.
func (s *Solver) giveWay() {
	for range 2 {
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
			if p.gap+theirs-ours >= 0 {
				continue
			}
			if room := max(p.gap+lean(first, second)+max(second.Velocity.dot(normal), 0), 0); ours > room {
				first.step, ours = first.step.Sub(normal.scale(ours-room)), room
			}
			if short := ours - max(p.gap, 0) - theirs; short > 0 {
				second.step = second.step.Add(normal.scale(short))
			}
		}
	}
}

// separate pushes apart the bodies that overlap. The one with the right of way
// moves less, unless the overlap is deep.
func (s *Solver) separate() {
	for i := range s.pairs {
		p := &s.pairs[i]
		a, b := &s.bodies[p.a], &s.bodies[p.b]
		way, touch := b.next.Sub(a.next), a.Radius+b.Radius
		if !way.Within(touch - slack(a, b)) {
			continue
		}
		normal, distance := way.Split()
		if distance == 0 {
			normal = p.normal
		}
		depth := touch - distance
		share := depth / 2 // that of a
		switch {
		case a.Role == Fixed:
			share = 0
		case b.Role == Fixed:
			share = depth
		case p.lead != 0:
			share -= p.lead * min(depth, lean(a, b)) / 2
		}
		a.next, b.next = a.next.Sub(normal.scale(share)), b.next.Add(normal.scale(depth-share))
	}
}
