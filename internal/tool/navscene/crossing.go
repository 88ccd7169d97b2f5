package navscene

import (
	"fmt"

	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
)

// Crossing is armies that start round the edge of a map, and all march to the
// opposite side at once.
type Crossing struct {
	*Scene
	Referee Referee
	// OnTime counts the agents that have arrived within their deadline: three times
	// what the straightened path takes at full speed, and a minute.
	OnTime int

	deadlines map[ecs.Entity]float64 // of those that have not arrived
	latest    float64
}

// Cross puts n agents on the map of s, in up to 8 armies, and gives them their orders.
func Cross(s *Scene, n, armies int) (*Crossing, error) {
	c := &Crossing{Scene: s, deadlines: map[ecs.Entity]float64{}}
	camps := camps(&s.Grid)
	taken := map[nav.Cell]bool{}
	var path []nav.Cell
	for army := range armies {
		goal, size := camps[army^1], (n+army)/armies
		cells := spread(&s.Grid, camps[army], size, taken)
		if len(cells) < size {
			return nil, fmt.Errorf("the map has no room for %d agents", n)
		}
		for _, cell := range cells {
			e := s.Add(cell.Center())
			s.Send(goal.Center(), e)
			path, _ = s.Grid.Search(path[:0], nav.Query{From: cell, To: goal, Straight: true}, nil)
			c.deadlines[e] = 3*Length(path)/s.Speed + 60
			c.latest = max(c.latest, c.deadlines[e])
		}
	}
	return c, nil
}

// camps returns opposite pairs of cells, a tenth of the map in from its corners and
// its sides, in the region that holds most of a sample of its cells.
func camps(g *nav.Grid) (camps [8]nav.Cell) {
	width, height := g.Bounds()
	sample := func(i int32) nav.Cell { return nav.Cell{X: i % 16 * width / 16, Y: i / 16 * height / 16} }
	home, most := nav.Cell{}, 0
	for i := range int32(256) {
		count := 0
		for j := range int32(256) {
			if g.Reachable(sample(i), sample(j), 1) {
				count++
			}
		}
		if count > most {
			home, most = sample(i), count
		}
	}
	for i, tenths := range [8][2]int32{{1, 1}, {9, 9}, {9, 1}, {1, 9}, {5, 1}, {5, 9}, {1, 5}, {9, 5}} {
		camps[i], _ = g.Nearest(home, nav.Cell{X: width * tenths[0] / 10, Y: height * tenths[1] / 10}, 1)
	}
	return camps
}

// spread takes the n free cells that are the fewest steps from a cell.
func spread(g *nav.Grid, from nav.Cell, n int, taken map[nav.Cell]bool) (cells []nav.Cell) {
	seen := map[nav.Cell]bool{from: true}
	for queue := []nav.Cell{from}; len(queue) > 0 && len(cells) < n; queue = queue[1:] {
		c := queue[0]
		if !taken[c] {
			cells, taken[c] = append(cells, c), true
		}
		for _, next := range []nav.Cell{{X: c.X + 1, Y: c.Y}, {X: c.X, Y: c.Y + 1}, {X: c.X - 1, Y: c.Y}, {X: c.X, Y: c.Y - 1}} {
			if !seen[next] && !g.Blocked(next) {
				queue, seen[next] = append(queue, next), true
			}
		}
	}
	return cells
}

// Check referees the tick that has just run, and reports whether anyone can still
// arrive on time.
func (c *Crossing) Check() bool {
	c.Referee.Check(c.Scene)
	for _, e := range c.Agents {
		if c.Agent(e).Status != nav.Arrived {
			continue
		}
		if c.Seconds() <= c.deadlines[e] {
			c.OnTime++
		}
		delete(c.deadlines, e)
	}
	return len(c.deadlines) > 0 && c.Seconds() < c.latest
}
