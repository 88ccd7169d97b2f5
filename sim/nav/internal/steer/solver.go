// Package steer moves a crowd of discs by one tick. It knows where each wants to
// go, and nothing of paths, orders or earlier ticks.
//
// Of two bodies that meet, one has the right of way. The other gives way entirely,
// and the first leans on it only a little. So pressure does not add up along a
// queue, and no arch forms at a door. The tick has four stages:
//
//  1. Walkers turn to go round what will not move, and to pass who comes toward them.
//  2. Each step is cut to what its neighbours leave room for.
//  3. The bodies move, sliding along walls.
//  4. Overlaps that remain are pushed apart.
package steer

// Role says how a body takes part.
type Role uint8

// The roles.
const (
	Idle    Role = iota // stands, and makes way
	Settled             // the same, but its own group must push it
	Walking
	Fixed // is never moved
)

// Body is an agent, for one tick. Velocities are lengths per tick.
type Body struct {
	At, Velocity Point // before the tick, and then after it
	Radius       int32
	Stride       int32 // the furthest that it walks in a tick
	Goal         Point // those with a goal in one cell are a group
	End          Point // where its way to the goal ends
	// Gathering is 0 until it has come to that end, or as near as there was room. It
	// is then a number that those around it share, and at most the number of bodies.
	Gathering int32
	// Drift is the share of its stride that it moves up by, while a walker presses on
	// its gathering.
	Drift Point
	Role  Role

	// The rest is for a walker.
	Last    bool // its wish takes it to the end of its way
	Patient bool // it has been held up for a while
	Side    int8 // 1 or -1 while it goes round fixed bodies that way; kept between ticks
	Swerve  int8 // how far it has turned from its heading; kept between ticks
	Leeway  int8 // the swerve that the walls allow
	// Passing counts down the ticks since it, or those it follows, met oncoming
	// walkers. Meanwhile it keeps to side 1, so that two columns pass as wholes.
	Passing int16
	Heading Point  // a unit vector
	Wish    int32  // how far it wants to go
	Left    uint32 // the cost of the rest of its way

	// These are set by the tick.
	MetGroup   bool // it is up against a gathering of its group
	MetHolder  bool // it is up against a fixed body that stands on its goal
	Unhindered bool // it went straight on, at nearly full speed
}

type mover struct {
	Body
	step      Point // what it wants, and then what it gets
	nudge     Point // a sidestep
	next      Point // where it is on the way to its new place
	clear     Point // the last value of next that is known to be out of the walls
	obstacles int32 // the first of its list in Solver.obstacles, from 1
	squeeze   int32 // its deepest overlap, in radii
	passing   int16 // Passing, for the next tick
	crowded   bool  // it is near other walkers, or its group
}

// Solver is the working memory of a tick. The zero value is ready.
type Solver struct {
	walls       Walls
	rate        int32
	bodies      []mover // in the order of keys, as sites are
	sites       []site
	keys, spare []uint64
	ordinary    int32 // the longest reach that is not large
	pairs       []pair
	deep        []int32 // the pairs that overlap by more than a lean
	obstacles   []obstacle
	pressed     []bool // by gathering
}

// Step moves the bodies, which are clear of the walls unless they are fixed. There
// are rate ticks in a second, and tick counts them.
func (s *Solver) Step(walls Walls, bodies []Body, rate int32, tick uint32) {
	if len(bodies) == 0 {
		return
	}
	s.walls, s.rate = walls, rate
	s.arrange(bodies)
	s.findPairs()
	s.notice()
	for i := range s.bodies {
		s.choose(&s.bodies[i])
	}
	for range 2 {
		s.giveWay()
	}
	for i := range s.bodies {
		b := &s.bodies[i]
		b.clear, b.next = b.At, b.At.Add(b.step.limit(b.Stride))
	}
	s.keepOffWalls()
	for range 2 {
		s.separate()
		s.keepOffWalls()
	}
	s.relieve(2, 4)
	s.keepDeepest()
	s.relieve(3, 16)
	if tick%uint32(max(rate/5, 1)) == 0 {
		s.shake(tick)
	}
	for i, key := range s.keys {
		b := &s.bodies[i]
		b.At, b.Velocity = b.next, b.next.Sub(b.At)
		if b.Role == Walking {
			b.Unhindered = b.Side == 0 && b.Swerve == 0 && b.Velocity.dot(b.Heading) > b.Stride*7/8
			s.adjustSwerve(b)
			b.Passing = max(b.passing, b.Passing-1, 0)
		}
		bodies[key%(1<<rowBits)] = b.Body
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
