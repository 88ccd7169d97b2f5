package nav

import (
	"slices"

	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
	"github.com/lockstep/lockstep/sim/nav/internal/steer"
)

// groupSize is how many agents must need a way to one cell at once to get a field.
const groupSize = 8

// route is the start of a straightened path, for an agent that has no field. When it
// has walked these turns, it searches again.
type route struct {
	turns [12]spot // the next is the last in use
	count uint8
	rest  uint32 // the cost from turns[0] to the target
}

// way names where agents of one size are going.
type way struct {
	to   atlas.Cell
	size int32
}

// planner is what the planning of one tick remembers.
type planner struct {
	lost    []lostAgent
	demand  map[way]int32
	nearest map[detour]atlas.Cell
	path    []Cell
	used    []bool
}

// lostAgent is one that needs a search, or a field that is not there yet.
type lostAgent struct {
	row  int
	here atlas.Cell
}

// detour names a goal that cannot be reached from a region.
type detour struct {
	way
	from atlas.Region
}

// plan gives a waypoint to the walkers that need one, as far as the budget goes.
func (s *stepper) plan() {
	c := s.crowd
	work := c.Work
	if work <= 0 {
		work = defaultWork
	}
	c.budget.Refill(int64(work))
	if s.demand == nil {
		s.demand, s.nearest = map[way]int32{}, map[detour]atlas.Cell{}
	}
	clear(s.demand)
	clear(s.nearest)
	s.dropFields()

	s.lost = s.lost[:0]
	for i := range s.agents {
		row := int((uint64(c.turn) + uint64(i)) % uint64(len(s.agents)))
		if a := &s.agents[row]; a.status.walks() && !s.caught[row] && s.due(row) {
			if here := s.locate(a); !s.look(row, here) {
				a.aimed = false
				s.lost = append(s.lost, lostAgent{row, here})
				s.demand[way{a.cellAt(a.goal), a.size()}]++
			}
		}
	}
	// Whoever is first refused is first served on the next tick, so nobody starves.
	refused := false
	for _, l := range s.lost {
		if !s.search(l.row, l.here) && !refused {
			c.turn, refused = uint32(l.row), true
		}
	}
}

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
		return true
	}
	i := s.findField(a)
	if i < 0 {
		return false
	}
	f := c.fields.At(i)
	next, cost, result := s.grid.flow(&f, Cell(here), atlas.MaxAhead, &c.budget)
	if f != c.fields.At(i) {
		c.fields.Set(i, f)
	}
	if result == Found {
		s.aim(row, spotOf(next), cost)
	}
	return result == Found
}

// aim sets a waypoint that is not part of a route.
func (s *stepper) aim(row int, waypoint spot, beyond uint32) {
	a := &s.agents[row]
	a.waypoint, a.beyond, a.aimed = waypoint, beyond, true
	s.crowd.routes.Remove(s.entity(row))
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
	return l.Open(turn) && l.Sees(here, turn) && (here != turn || a.waypoint == a.target)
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

// search finds a way for a lost agent. It fails only for want of budget.
func (s *stepper) search(row int, here atlas.Cell) bool {
	a, c := &s.agents[row], s.crowd
	if c.budget.Left() <= 0 {
		return false
	}
	l, goal := s.layer(a.size()), way{a.cellAt(a.goal), a.size()}
	if !l.Open(here) {
		// It has squeezed in where its square does not fit, so it makes for open ground.
		room, work, ok := l.Nearest(here, here)
		c.budget.spend(work)
		if !ok {
			*a = a.halted(Unreachable)
			return true
		}
		a.target = spot{-1, -1}
		s.aim(row, spotOf(Cell(room)), 0)
		return true
	}
	if !l.Connected(here, goal.to) {
		a.target = spotOf(Cell(s.nearestTo(goal, here)))
	}
	if s.demand[goal] >= groupSize && s.findField(a) < 0 && c.fields.Len() < atlas.MaxFields(s.grid.Bounds()) &&
		!l.Walkable(here, a.target.cell(), 1) {
		c.fields.Append(Field{Goal: Cell(a.target.cell()), Size: a.size()})
	}
	if s.follow(row, here) {
		return true
	}
	var result Result
	s.path, result = s.grid.Search(s.path[:0], Query{From: Cell(here), To: Cell(a.target.cell()), Size: a.size(), Straight: true}, &c.budget)
	switch result {
	case Found:
		s.take(row, routeOf(s.path[1:]))
	case NoPath:
		*a = a.halted(Unreachable)
	}
	return result != Deferred
}

// nearestTo gives the agents of one region the same substitute for a goal.
func (s *stepper) nearestTo(goal way, here atlas.Cell) atlas.Cell {
	l := s.layer(goal.size)
	key := detour{goal, l.Region(here)}
	target, known := s.nearest[key]
	if !known {
		var work int64
		target, work, _ = l.Nearest(here, goal.to)
		s.crowd.budget.spend(work)
		s.nearest[key] = target
	}
	return target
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

func (s *stepper) findField(a *agent) int {
	goal, size := Cell(a.target.cell()), a.size()
	for i := range s.crowd.fields.Len() {
		if f := s.crowd.fields.At(i); f.Goal == goal && f.Size == size {
			return i
		}
	}
	return -1
}

// dropFields forgets, once a second, the fields that no walker has a use for.
func (s *stepper) dropFields() {
	c := s.crowd
	if limit := atlas.MaxFields(s.grid.Bounds()); c.fields.Len() > limit {
		c.fields.Truncate(limit) // the grid has grown
	}
	if c.fields.Len() == 0 || c.ticks%uint32(s.rate) != 0 {
		return
	}
	s.used = slices.Grow(s.used[:0], c.fields.Len())[:c.fields.Len()]
	clear(s.used)
	for row := range s.agents {
		if a := &s.agents[row]; a.status.walks() {
			if i := s.findField(a); i >= 0 {
				s.used[i] = true
			}
		}
	}
	for i, used := range slices.Backward(s.used) {
		if !used {
			c.fields.Delete(i)
		}
	}
}
