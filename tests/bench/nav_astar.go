package main

import (
	"math"

	"github.com/lockstep/lockstep/sim/nav"
)

// plainAStar is the baseline for paths, as a careful programmer would write it: a
// binary heap, the octile estimate, ties toward the goal, and arrays that are
// reused without clearing. It does not build the path.
type plainAStar struct {
	stride int32
	open   []bool // with a border
	seen   []uint32
	cost   []int32
	epoch  uint32
	heap   []openCell
}

type openCell struct{ total, cost, cell int32 }

func (a openCell) before(b openCell) bool {
	return a.total < b.total || a.total == b.total && a.cost > b.cost
}

const straightStep, diagonalStep = 408, 577

func newPlainAStar(g *nav.Grid) *plainAStar {
	width, height := g.Bounds()
	n := (width + 2) * (height + 2)
	a := &plainAStar{stride: width + 2, open: make([]bool, n), seen: make([]uint32, n), cost: make([]int32, n)}
	for i := range n {
		a.open[i] = !g.Blocked(nav.Cell{X: i%a.stride - 1, Y: i/a.stride - 1})
	}
	return a
}

func (a *plainAStar) length(from, to nav.Cell) float64 {
	a.epoch++
	a.heap = a.heap[:0]
	reach := func(x, y, cost int32) {
		if i := y*a.stride + x; a.seen[i] != a.epoch || cost < a.cost[i] {
			a.seen[i], a.cost[i] = a.epoch, cost
			dx, dy := max(x-1-to.X, to.X+1-x), max(y-1-to.Y, to.Y+1-y)
			a.push(openCell{cost + max(dx, dy)*straightStep + min(dx, dy)*(diagonalStep-straightStep), cost, i})
		}
	}
	reach(from.X+1, from.Y+1, 0)
	for len(a.heap) > 0 {
		c := a.pop()
		if c.cost != a.cost[c.cell] {
			continue
		}
		if c.total == c.cost {
			return float64(c.cost) / straightStep
		}
		x, y := c.cell%a.stride, c.cell/a.stride
		for _, d := range [...]nav.Cell{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: -1}} {
			switch {
			case !a.open[c.cell+d.Y*a.stride+d.X]:
			case d.X == 0 || d.Y == 0:
				reach(x+d.X, y+d.Y, c.cost+straightStep)
			case a.open[c.cell+d.X] && a.open[c.cell+d.Y*a.stride]:
				reach(x+d.X, y+d.Y, c.cost+diagonalStep)
			}
		}
	}
	return math.Inf(1)
}

func (a *plainAStar) push(c openCell) {
	a.heap = append(a.heap, c)
	i := len(a.heap) - 1
	for ; i > 0 && c.before(a.heap[(i-1)/2]); i = (i - 1) / 2 {
		a.heap[i] = a.heap[(i-1)/2]
	}
	a.heap[i] = c
}

func (a *plainAStar) pop() openCell {
	h, n := a.heap, len(a.heap)-1
	first, last, i := h[0], h[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && h[child+1].before(h[child]) {
			child++
		}
		if !h[child].before(last) {
			break
		}
		h[i], i = h[child], child
	}
	h[i], a.heap = last, h[:n]
	return first
}
