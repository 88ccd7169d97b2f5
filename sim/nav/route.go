package nav

import "github.com/lockstep/lockstep/sim/nav/internal/atlas"

// route is the start of a straightened path, for an agent that has no field. When it
// has walked these turns, it searches again.
type route struct {
	turns [12]spot // the next is the last in use
	count uint8
	rest  uint32 // the cost from turns[0] to the target
}

func routeOf(turns []Cell) (r route) {
	r.count = uint8(min(len(turns), len(r.turns)))
	for i, c := range turns {
		if i < int(r.count) {
			r.turns[int(r.count)-1-i] = spotOf(c)
		} else {
			r.rest += atlas.Octile(atlas.Cell(turns[i-1]), atlas.Cell(c))
		}
	}
	return r
}

func (s *stepper) followRoute(row int, here atlas.Cell) bool {
	a, e := &s.agents[row], s.entity(row)
	l := s.layer(a.size())
	r, _ := s.crowd.routes.Get(e)
	count := r.count
	for ; r.count > 1; r.count-- {
		turn, next := r.turns[r.count-1].cell(), r.turns[r.count-2].cell()
		if here != turn && !(l.Open(next) && l.Walkable(here, next, min(l.Cost(here), l.Cost(next)))) {
			break
		}
	}
	if r.count != count {
		s.take(row, r)
	}
	turn := a.waypoint.cell()
	if !l.Open(turn) || !l.Sees(here, turn) || here == turn && a.waypoint != a.target {
		return false
	}
	s.findLeeway(a, here, r.turns[max(r.count, 2)-2].cell())
	return true
}

// take makes r an agent's route, and its next turn the waypoint.
func (s *stepper) take(row int, r route) {
	a := &s.agents[row]
	a.waypoint, a.beyond, a.aimed = r.turns[r.count-1], r.rest, true
	for i := range r.count - 1 {
		a.beyond += atlas.Octile(r.turns[i].cell(), r.turns[i+1].cell())
	}
	s.crowd.routes.Put(s.entity(row), r)
}
