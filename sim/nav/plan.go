package nav

import (
	"slices"

	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
)

// groupSize is how many agents must need a way to one cell at once to get a field.
const groupSize = 8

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
		a.target = nowhere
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
