package nav

import (
	"fmt"
	"math"

	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
	"github.com/lockstep/lockstep/sim/nav/internal/steer"
	"github.com/lockstep/lockstep/sim/transform"
)

// Step moves every agent by one tick, of which there are tickRate in a second, from
// 1 to 1,000. It only reads g.
//
// Afterwards no agent is in a wall: one that was built over has jumped to the nearest
// cell with room for it. Only if there is no such cell does it stay.
//
// If space is not nil, each agent's position becomes the translation of its entity's
// local transform, which is added if it is missing.
func (c *Crowd) Step(g *Grid, space *transform.Space2, tickRate int) {
	if tickRate < 1 || tickRate > 1000 {
		panic(fmt.Sprintf("nav: Step with a tick rate of %d; use 1 to 1000", tickRate))
	}
	s := c.cache.Get(nil)
	s.tick = tick{crowd: c, grid: g, space: space, rate: int32(tickRate)}
	s.walls = steer.Walls{Layer: s.layer(1)}
	s.load()
	s.plan()
	s.gather()
	s.bodies = s.bodies[:0]
	for row := range s.agents {
		s.bodies = append(s.bodies, s.body(row))
	}
	s.solver.Step(s.walls, s.bodies, s.rate, c.ticks)
	s.finish()
	c.ticks++
	s.tick = tick{} // a cache holds no pointer into the world
}

// stepper is the working memory of [Crowd.Step]. Nothing in it outlasts a tick.
type stepper struct {
	tick
	agents []agent // by row
	caught []bool  // by row: whether it is in a wall, with no room anywhere
	bodies []steer.Body
	solver steer.Solver
	gatherer
	planner
}

type tick struct {
	crowd  *Crowd
	grid   *Grid
	space  *transform.Space2
	rate   int32
	walls  steer.Walls
	layers [MaxSize]*atlas.Layer
}

func (t *tick) layer(size int32) *atlas.Layer {
	if t.layers[size-1] == nil {
		t.layers[size-1], _ = t.grid.layer(size)
	}
	return t.layers[size-1]
}

func (t *tick) entity(row int) ecs.Entity { return t.crowd.agents.OwnerAt(row) }

// load copies the agents, and gets them out of any new walls.
func (s *stepper) load() {
	s.agents, s.caught = s.agents[:0], s.caught[:0]
	for row := range s.crowd.agents.Len() {
		s.agents = append(s.agents, s.crowd.agents.ValueAt(row))
		a := &s.agents[row]
		s.caught = append(s.caught, !s.walls.Clear(a.position, a.radius) && !s.eject(row))
	}
}

func (s *stepper) eject(row int) bool {
	a := &s.agents[row]
	free, ok := s.walls.Free(a.position, a.radius)
	if !ok {
		here := a.cellAt(a.position)
		room, _, ok := s.layer(a.size()).Nearest(here, here)
		if !ok {
			return false
		}
		free = a.middle(room)
		if s.space != nil {
			s.space.Teleport(s.entity(row))
		}
	}
	a.position, a.moved, a.aimed = free, steer.Point{}, false
	return true
}

// aimPoint returns the point that a walker heads for, and whether its way ends there.
func (s *stepper) aimPoint(a *agent) (p steer.Point, last bool) {
	last = a.waypoint == a.target
	if last && a.target.cell() == a.cellAt(a.goal) {
		if p, ok := s.walls.Free(a.goal, a.radius); ok {
			return p, true
		}
	}
	return a.middle(a.waypoint.cell()), last
}

// unknown is the best of an agent that has not set out.
const unknown = math.MaxUint32

// costOf returns a length in the unit of a path's cost.
func costOf(length int32) uint32 { return uint32(int64(length) * atlas.Straight / steer.One) }

func (s *stepper) body(row int) steer.Body {
	a := &s.agents[row]
	b := steer.Body{
		At: a.position, Velocity: a.moved, Radius: a.radius,
		Stride: min(a.speed/s.rate, maxStride), Goal: a.goal, End: a.middle(a.target.cell()),
		Side: a.side, Passing: a.passing, Leeway: a.leeway, Swerve: a.swerve,
	}
	if a.placed() {
		b.Gathering = s.gatheringOf(a)
		b.Drift = s.gatherings[b.Gathering].drift
	}
	switch {
	case a.status == Holding || a.speed == 0 || s.caught[row]:
		b.Role, b.Stride = steer.Fixed, 0
	case a.status.settled():
		b.Role = steer.Settled
	case a.aimed:
		aim, last := s.aimPoint(a)
		heading, distance := aim.Sub(a.position).Split()
		b.Role, b.Heading, b.Wish = steer.Walking, heading, min(distance, b.Stride)
		if a.waited > 0 && a.moved.Within(b.Stride/2) && !s.walls.Clear(a.position, a.radius+a.radius/8) {
			// It has caught on a corner. Its way is clear from the middle of its cell.
			b.Heading = heading.Veer(a.middle(s.locate(a)).Sub(a.position))
		}
		b.Patient = int32(a.waited) > s.rate
		b.Last = last && distance <= b.Stride
		b.Left = uint32(min(uint64(a.beyond)+uint64(costOf(distance)), unknown-1))
	}
	return b
}

// finish writes the tick's outcome to the world.
func (s *stepper) finish() {
	c := s.crowd
	for row := range s.agents {
		a, b, e := &s.agents[row], &s.bodies[row], s.entity(row)
		a.position, a.moved = b.At, b.Velocity
		a.passing, a.swerve, a.side = b.Passing, b.Swerve, b.Side
		if b.Role == steer.Walking {
			s.judge(a, b)
		} else if b.Role == steer.Fixed && a.status.walks() {
			s.stall(a)
		}
		c.store(e, c.agents.ValueAt(row), *a)
		if s.space != nil {
			place(s.space, e, a.position)
		}
	}
}

func place(space *transform.Space2, e ecs.Entity, p steer.Point) {
	switch local, ok := space.Locals.Get(e); {
	case !ok:
		space.Locals.Put(e, transform.At(vectorOf(p)))
	case local.Translation != vectorOf(p):
		local.Translation = vectorOf(p)
		space.Locals.Put(e, local)
	}
}
