package nav

import (
	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
	"github.com/lockstep/lockstep/sim/nav/internal/steer"
)

// due reports whether a walker looks at its way on this tick: when it is close to
// its waypoint, and otherwise three times a second.
func (s *stepper) due(row int) bool {
	a := &s.agents[row]
	if !a.aimed || (s.crowd.ticks+s.entity(row).Index())%uint32(max(s.rate/3, 1)) == 0 {
		return true
	}
	return a.waypoint != a.target && a.middle(a.waypoint.cell()).Sub(a.position).Within(steer.One/2+a.speed/s.rate)
}

// locate returns the cell that a's paths start from. A disc gets closer to a corner
// than its square does, so that is not always the cell that it is at.
func (s *stepper) locate(a *agent) atlas.Cell {
	l, at := s.layer(a.size()), a.cellAt(a.position)
	if l.Open(at) {
		return at
	}
	best, least := at, int32(maxPlace)
	for y := at.Y - 1; y <= at.Y+1; y++ {
		for x := at.X - 1; x <= at.X+1; x++ {
			c := atlas.Cell{X: x, Y: y}
			if d := a.middle(c).Sub(a.position).Length(); d < least && l.Open(c) {
				best, least = c, d
			}
		}
	}
	return best
}

// look renews an agent's waypoint if that takes no search.
func (s *stepper) look(row int, here atlas.Cell) bool {
	a := &s.agents[row]
	l, goal := s.layer(a.size()), a.cellAt(a.goal)
	if l.Connected(here, goal) && (!a.aimed || a.target.cell() != goal) {
		a.target, a.aimed = spotOf(Cell(goal)), false
	} else if !a.aimed || !l.Connected(here, a.target.cell()) {
		return false
	}
	return s.follow(row, here)
}

// follow is look, for an agent whose target can be reached.
func (s *stepper) follow(row int, here atlas.Cell) bool {
	a, c := &s.agents[row], s.crowd
	l, target := s.layer(a.size()), a.target.cell()
	if a.aimed && c.routes.Has(s.entity(row)) {
		return s.followRoute(row, here)
	}
	if here == target || l.Walkable(here, target, 1) {
		s.aim(row, a.target, 0)
		s.findLeeway(a, here, target)
		return true
	}
	i := s.findField(a)
	if i < 0 {
		return false
	}
	f := c.fields.At(i)
	next, result := s.grid.flow(&f, here, atlas.MaxAhead, &c.budget)
	if f != c.fields.At(i) {
		c.fields.Set(i, f)
	}
	if result == Found {
		s.aim(row, spotOf(Cell(next.ahead)), next.cost)
		s.findLeeway(a, here, next.later)
	}
	return result == Found
}

// findLeeway works out how far an agent that is held up may turn from its waypoint:
// to the outside of the corner after it, as far as there is room beside that corner.
// Without it a crowd would go round every corner in single file. With no corner
// ahead, it goes on to the side that it is sliding to.
func (s *stepper) findLeeway(a *agent, here, later atlas.Cell) {
	a.leeway = 0
	if a.swerve == 0 && !a.moved.Within(a.speed/s.rate*7/8) {
		return
	}
	to := a.waypoint.cell()
	dx, dy := to.X-here.X, to.Y-here.Y
	side := sign(dy*(later.X-to.X) - dx*(later.Y-to.Y))
	if a.passing > 0 {
		side = 1
	}
	if side == 0 {
		side = sign(int32(a.swerve))
	}
	if side == 0 {
		side = sign(dx*(a.moved.Y>>4) - dy*(a.moved.X>>4))
	}
	l := s.layer(a.size())
	for tangent := side * steer.FullSwerve; max(tangent, -tangent) > 1; tangent /= 2 {
		wide := atlas.Cell{X: to.X - dy*tangent/steer.FullSwerve, Y: to.Y + dx*tangent/steer.FullSwerve}
		if wide == to {
			return
		}
		if l.Open(wide) && l.Walkable(here, wide, max(l.Cost(here), l.Cost(to))) {
			a.leeway = int8(tangent)
			return
		}
	}
}

func sign(x int32) int32 { return max(-1, min(x, 1)) }

// aim sets a waypoint that is not part of a route.
func (s *stepper) aim(row int, waypoint spot, beyond uint32) {
	a := &s.agents[row]
	a.waypoint, a.beyond, a.leeway, a.aimed = waypoint, beyond, 0, true
	s.crowd.routes.Remove(s.entity(row))
}
