package nav_test

import (
	"container/heap"
	"math"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/nav"
)

type world = navscene.World

func cell(x, y int32) nav.Cell { return nav.Cell{X: x, Y: y} }

func anyCell(r *sim.Rand, g *nav.Grid) nav.Cell {
	width, height := g.Bounds()
	return cell(int32(r.IntN(int(width))), int32(r.IntN(int(height))))
}

// scribble blocks, opens or prices a random rectangle.
func scribble(r *sim.Rand, g *nav.Grid, side int, costs bool) {
	at, width, height := anyCell(r, g), int32(1+r.IntN(side)), int32(1+r.IntN(side))
	kind, cost := r.IntN(4), uint8([]int{1, 2, 3, 9, 255}[r.IntN(5)])
	for i := range width * height {
		if c := cell(at.X+i%width, at.Y+i/width); costs && kind == 0 {
			g.SetCost(c, cost)
		} else {
			g.SetBlocked(c, kind != 1)
		}
	}
}

// randomMap has sides on both sides of a word and of a chunk, and noise or blocks.
func randomMap(r *sim.Rand, g *nav.Grid, costs bool) {
	sides := []int32{1, 7, 16, 17, 31, 62, 63, 64, 65, 130}
	width, height := sides[r.IntN(len(sides))], sides[r.IntN(5)]
	if r.IntN(2) == 0 {
		width, height = height, width
	}
	g.Reset(width, height)
	side := 1 + r.IntN(6)
	for range r.IntN(1 + int(width*height)/(side*side+1)) {
		scribble(r, g, side, costs)
	}
}

// model answers by the definitions, from Blocked and Cost alone.
type model struct {
	*nav.Grid
	size int32
}

func (m model) fits(c nav.Cell) bool {
	for i := range m.size * m.size {
		if m.Blocked(cell(c.X-(m.size-1)/2+i%m.size, c.Y-(m.size-1)/2+i/m.size)) {
			return false
		}
	}
	return true
}

// step returns the cost of going to a neighbour, which is infinite if that is not allowed.
func (m model) step(a, b nav.Cell) float64 {
	if max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) != 1 || !m.fits(b) || !m.fits(cell(a.X, b.Y)) || !m.fits(cell(b.X, a.Y)) || !m.fits(a) {
		return math.Inf(1)
	}
	return navscene.Length([]nav.Cell{a, b}) * float64(m.Cost(b))
}

type visit struct {
	cell nav.Cell
	cost float64
}

type visits []visit

func (v visits) Len() int           { return len(v) }
func (v visits) Less(i, j int) bool { return v[i].cost < v[j].cost }
func (v visits) Swap(i, j int)      { v[i], v[j] = v[j], v[i] }
func (v *visits) Push(x any)        { *v = append(*v, x.(visit)) }
func (v *visits) Pop() any {
	last := (*v)[len(*v)-1]
	*v = (*v)[:len(*v)-1]
	return last
}

// dijkstra returns the cost to the goal from each cell that has a path.
func (m model) dijkstra(goal nav.Cell) map[nav.Cell]float64 {
	costs := map[nav.Cell]float64{}
	for open := (visits{{goal, 0}}); len(open) > 0 && m.fits(goal); {
		v := heap.Pop(&open).(visit)
		if _, done := costs[v.cell]; done {
			continue
		}
		costs[v.cell] = v.cost
		for i := range int32(9) {
			n := cell(v.cell.X+i%3-1, v.cell.Y+i/3-1)
			if _, done := costs[n]; !done && !math.IsInf(m.step(n, v.cell), 1) {
				heap.Push(&open, visit{n, v.cost + m.step(n, v.cell)})
			}
		}
	}
	return costs
}

func toward(a, b nav.Cell) nav.Cell { return cell(max(-1, min(b.X-a.X, 1)), max(-1, min(b.Y-a.Y, 1))) }

// walk returns the cost of a path whose legs are straight or diagonal, and all turn.
func (m model) walk(path []nav.Cell) (cost float64) {
	for i := 1; i < len(path); i++ {
		d := toward(path[i-1], path[i])
		if d == cell(0, 0) || i > 1 && d == toward(path[i-2], path[i-1]) {
			return math.Inf(1)
		}
		for c := path[i-1]; c != path[i] && !math.IsInf(cost, 1); c = cell(c.X+d.X, c.Y+d.Y) {
			cost += m.step(c, cell(c.X+d.X, c.Y+d.Y))
		}
	}
	return cost
}

// slide returns the cost of a path at any angle, by moving the unit's square along it.
func (m model) slide(path []nav.Cell) (cost float64) {
	for i := 1; i < len(path); i++ {
		a, b := path[i-1], path[i]
		n := 8 * max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y)
		for k := range n + 1 {
			x, y := a.X*n+(b.X-a.X)*k, a.Y*n+(b.Y-a.Y)*k
			for _, c := range []nav.Cell{cell(x/n, y/n), cell((x+n-1)/n, y/n), cell(x/n, (y+n-1)/n), cell((x+n-1)/n, (y+n-1)/n)} {
				if !m.fits(c) {
					return math.Inf(1)
				}
			}
		}
		if dx, dy := b.X-a.X, b.Y-a.Y; dx*dy == 0 || dx*dx == dy*dy {
			cost += m.walk(path[i-1 : i+1])
			continue
		}
		dearest := uint8(1)
		for k := range n + 1 {
			dearest = max(dearest, m.Cost(cell((a.X*n+(b.X-a.X)*k+n/2)/n, (a.Y*n+(b.Y-a.Y)*k+n/2)/n)))
		}
		cost += navscene.Length(path[i-1:i+1]) * float64(dearest)
	}
	return cost
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-5*b }

// check compares every kind of query for one goal with the model.
func (m model) check(t *testing.T, r *sim.Rand, goal nav.Cell) (found int) {
	t.Helper()
	costs := m.dijkstra(goal)
	for range 12 {
		from := anyCell(r, m.Grid)
		want, reachable := costs[from]
		q := nav.Query{From: from, To: goal, Size: m.size}
		path, result := m.Search(nil, q, nil)
		_, flows := m.Flow(&nav.Field{Goal: goal, Size: m.size}, from, nil)
		if result == nav.Found != reachable || flows != result || m.Reachable(from, goal, m.size) != reachable || m.Fits(from, m.size) != m.fits(from) {
			t.Fatalf("%+v: search %v and flow %v, but reachable is %v", q, result, flows, reachable)
		}
		if !reachable {
			continue
		}
		found++
		if got := m.walk(path); path[0] != from || path[len(path)-1] != goal || !near(got, want) {
			t.Fatalf("%+v: %v costs %v, want %v", q, path, got, want)
		}
		q.Straight = true
		path, _ = m.Search(nil, q, nil)
		if got := m.slide(path); path[0] != from || path[len(path)-1] != goal || got > want*1.00001 {
			t.Fatalf("%+v: %v costs %v, want at most %v", q, path, got, want)
		}
		got := 0.0
		for c := from; c != goal && got <= 2*want; {
			next, _ := m.Flow(&nav.Field{Goal: goal, Size: m.size}, c, nil)
			c, got = next, got+m.step(c, next)
		}
		if !near(got, want) {
			t.Fatalf("%+v: the field's way costs %v, want %v", q, got, want)
		}
	}
	return found
}

func rounds(n int) int {
	if testing.Short() {
		return n / 8
	}
	return n
}

// The goal stays while the map is edited and rolled back, so its field is repaired.
func TestQueriesAgreeWithDijkstraThroughEditsAndRollbacks(t *testing.T) {
	var w, saved world
	found, maps := 0, rounds(160)
	for seed := range maps {
		r, costs := sim.NewRand(uint64(seed)), seed%3 == 0
		randomMap(&r, &w.Grid, costs)
		sim.Copy(&saved, &w)
		m := model{&w.Grid, []int32{1, 1, 1, 2, 1, 3, 4, 8}[r.IntN(8)]}
		goal, _ := w.Grid.Nearest(cell(-1, -1), anyCell(&r, &w.Grid), m.size)
		for edit := range 6 {
			found += m.check(t, &r, goal)
			if edit == 3 {
				sim.Copy(&w, &saved)
			}
			for range 1 + r.IntN(3) {
				scribble(&r, &w.Grid, 4, costs || edit == 2)
			}
		}
	}
	if found < 15*maps {
		t.Errorf("only %d queries had a path", found)
	}
}

func TestNearestAgreesWithBruteForce(t *testing.T) {
	var g nav.Grid
	for seed := range rounds(120) {
		r := sim.NewRand(uint64(seed))
		randomMap(&r, &g, false)
		m, from := model{&g, int32(1 + r.IntN(3))}, anyCell(&r, &g)
		reached := m.dijkstra(from)
		width, height := g.Bounds()
		for range 4 {
			to := cell(int32(r.IntN(int(width)+60))-30, int32(r.IntN(int(height)+60))-30)
			rank := func(c nav.Cell) []int32 {
				return []int32{(c.X-to.X)*(c.X-to.X) + (c.Y-to.Y)*(c.Y-to.Y), (c.X-from.X)*(c.X-from.X) + (c.Y-from.Y)*(c.Y-from.Y), c.Y, c.X}
			}
			want, any := nav.Cell{}, false
			for i := range width * height {
				c := cell(i%width, i/width)
				if _, ok := reached[c]; (ok || len(reached) == 0 && m.fits(c)) && (!any || slices.Compare(rank(c), rank(want)) < 0) {
					want, any = c, true
				}
			}
			if got, ok := g.Nearest(from, to, m.size); got != want || ok != any {
				t.Fatalf("seed %d, from %v to %v: got %v %v, want %v %v", seed, from, to, got, ok, want, any)
			}
		}
	}
}

func TestLineOfSightAgreesWithGeometry(t *testing.T) {
	var g nav.Grid
	seen := map[bool]int{}
	for seed := range rounds(80) {
		r := sim.NewRand(uint64(seed))
		randomMap(&r, &g, false)
		for range 30 {
			a, b, want := anyCell(&r, &g), anyCell(&r, &g), true
			dx, dy := b.X-a.X, b.Y-a.Y
			for y := min(a.Y, b.Y); y <= max(a.Y, b.Y); y++ {
				for x := min(a.X, b.X); x <= max(a.X, b.X); x++ {
					off, c := 2*((x-a.X)*dy-(y-a.Y)*dx), cell(x, y)
					if max(off, -off) <= max(dx, -dx)+max(dy, -dy) && c != a && c != b && g.Blocked(c) {
						want = false
					}
				}
			}
			seen[want]++
			if g.LineOfSight(a, b) != want || g.LineOfSight(b, a) != want {
				t.Fatalf("seed %d, %v and %v: want %v both ways", seed, a, b, want)
			}
		}
	}
	if min(seen[true], seen[false]) < 20 {
		t.Errorf("the cases are one-sided: %v", seen)
	}
}
