// Package navscene sets up crowds on maps and referees them, for the tests, the
// benchmarks and the pictures of sim/nav.
package navscene

import (
	"math"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
)

// World is a game that has nothing but a crowd.
type World struct {
	Entities ecs.Entities
	Grid     nav.Grid
	Crowd    nav.Crowd
}

// Scene is a world, and the agents that were put in it.
type Scene struct {
	World
	Rate   int
	Ticks  int
	Agents []ecs.Entity
	// Radius and Speed are those of the agents that are added next.
	Radius, Speed float64
}

// New returns an open map at 20 Hz, for agents of radius 0.4 that walk 4 cells a second.
func New(width, height int32) *Scene {
	s := &Scene{Rate: 20, Radius: 0.4, Speed: 4}
	s.Grid.Reset(width, height)
	return s
}

// At returns a point.
func At(x, y float64) fixed.Vector2 {
	return fixed.Vector2{X: fixed.FromFloat64(x), Y: fixed.FromFloat64(y)}
}

// Fill blocks or opens the cells from (x, y) that a width and a height cover.
func (s *Scene) Fill(x, y, width, height int32, blocked bool) {
	for i := range width * height {
		s.Grid.SetBlocked(nav.Cell{X: x + i%width, Y: y + i/width}, blocked)
	}
}

// Add adds an agent.
func (s *Scene) Add(p fixed.Vector2) ecs.Entity {
	e := s.Entities.Spawn()
	if err := s.Crowd.Add(e, nav.Agent{Position: p, Radius: fixed.FromFloat64(s.Radius), Speed: fixed.FromFloat64(s.Speed)}); err != nil {
		panic(err)
	}
	s.Agents = append(s.Agents, e)
	return e
}

// Block adds n agents in rows from (x, y), with half a radius between them.
func (s *Scene) Block(x, y float64, columns, n int) []ecs.Entity {
	corner, pitch := At(x, y), fixed.FromFloat64(s.Radius)*5/2
	block := make([]ecs.Entity, n)
	for i := range block {
		block[i] = s.Add(corner.Add(fixed.Vector2{X: pitch.MulInt(int64(i % columns)), Y: pitch.MulInt(int64(i / columns))}))
	}
	return block
}

// Send gives agents one goal.
func (s *Scene) Send(goal fixed.Vector2, agents ...ecs.Entity) {
	for _, e := range agents {
		s.Crowd.MoveTo(e, goal)
	}
}

// Agent returns the agent of e.
func (s *Scene) Agent(e ecs.Entity) nav.Agent {
	a, _ := s.Crowd.Agent(e)
	return a
}

// Step runs a tick.
func (s *Scene) Step() {
	s.Crowd.Step(&s.Grid, nil, s.Rate)
	s.Ticks++
}

// Seconds returns the time that has passed.
func (s *Scene) Seconds() float64 { return float64(s.Ticks) / float64(s.Rate) }

// Count returns how many agents have a status.
func (s *Scene) Count(status nav.Status) (n int) {
	for _, e := range s.Agents {
		if s.Agent(e).Status == status {
			n++
		}
	}
	return n
}

// Walking returns how many agents are on their way.
func (s *Scene) Walking() int { return s.Count(nav.Moving) + s.Count(nav.Stuck) }

// Length returns the length of a path.
func Length(path []nav.Cell) (length float64) {
	for i := 1; i < len(path); i++ {
		length += math.Hypot(float64(path[i].X-path[i-1].X), float64(path[i].Y-path[i-1].Y))
	}
	return length
}

// Bridge has n agents on each bank of a river, each sent to the other bank. The
// near bridge is 2 cells wide and 12 long, and a wide one lies 36 cells downstream.
func Bridge(n int, radius float64) *Scene {
	s := New(92, 64)
	s.Radius = radius
	s.Fill(40, 0, 12, 56, true)
	s.Fill(40, 19, 12, 2, false)
	s.Send(At(78, 20), s.Block(8, 11, 14, n)...)
	s.Send(At(14, 20), s.Block(68, 11, 14, n)...)
	return s
}
