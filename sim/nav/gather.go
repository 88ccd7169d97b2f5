package nav

import (
	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
	"github.com/lockstep/lockstep/sim/nav/internal/steer"
)

// gathering is the agents of one group who are placed.
type gathering struct {
	first       int32 // the row of one of them
	count, x, y int64 // of those who can move up, and the sums of their positions
	squareRadii int64
	drift       steer.Point // as in steer.Body
}

// meeting names a gathering. Those who cannot get near their goal take up no room
// there, so they are one of their own.
type meeting struct {
	goal  atlas.Cell
	short bool
}

func (a *agent) meeting() meeting {
	return meeting{steer.CellAt(a.goal), !a.middle(a.target.cell()).Sub(a.goal).Within(2 * maxRadius)}
}

// gatherer is the gatherings of one tick, of which the first is empty.
type gatherer struct {
	gatherings []gathering
	meetings   map[meeting]int32
}

func (g *gatherer) gatheringOf(a *agent) int32 { return g.meetings[a.meeting()] }

func (s *stepper) gather() {
	if s.meetings == nil {
		s.meetings = map[meeting]int32{}
	}
	clear(s.meetings)
	s.gatherings = append(s.gatherings[:0], gathering{})
	for row := range s.agents {
		a := &s.agents[row]
		if !a.placed() {
			continue
		}
		i := s.gatheringOf(a)
		if i == 0 {
			i, s.gatherings = int32(len(s.gatherings)), append(s.gatherings, gathering{first: int32(row)})
			s.meetings[a.meeting()] = i
		}
		g := &s.gatherings[i]
		g.squareRadii += int64(a.radius) * int64(a.radius)
		if a.status == Arrived && a.speed > 0 {
			g.count, g.x, g.y = g.count+1, g.x+int64(a.position.X), g.y+int64(a.position.Y)
		}
	}
	for i := 1; i < len(s.gatherings); i++ {
		s.gatherings[i].drift = s.drift(&s.gatherings[i])
	}
}

// radius returns that of the disc that g needs. Discs that gather by themselves cover
// about 2/3 of the ground.
func (g *gathering) radius() int32 { return steer.Root(g.squareRadii * 3 / 2) }

// drift moves up a gathering that is lopsided, if there is open ground behind its goal.
// A large army cannot push its van along, and would pile up until it plugs its way in.
func (s *stepper) drift(g *gathering) steer.Point {
	if g.count < groupSize {
		return steer.Point{}
	}
	a := &s.agents[g.first]
	target := a.target.cell()
	way := a.middle(target).Sub(steer.Point{X: int32(g.x / g.count), Y: int32(g.y / g.count)})
	heading, distance := way.Split()
	excess := distance - g.radius()/8 - 2*steer.One
	if excess <= 0 {
		return steer.Point{}
	}
	l, behind := s.layer(a.size()), a.cellAt(a.middle(target).Add(way))
	if !l.Open(target) || !l.Open(behind) || !l.Walkable(target, behind, atlas.AnyCost) {
		return steer.Point{}
	}
	return heading.Scale(min(excess/8, steer.One/4))
}
