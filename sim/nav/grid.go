package nav

import (
	"fmt"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/world/hook"
	"github.com/lockstep/lockstep/internal/world/sketch"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
)

// Limits, in cells.
const (
	MaxSide = 2048 // the width and the height of a grid
	MaxSize = 8    // the side of a unit
)

// Cell is a square of a grid. It covers the points from (X, Y) up to (X+1, Y+1).
type Cell struct{ X, Y int32 }

// CellAt returns the cell that covers a point.
func CellAt(p fixed.Vector2) Cell { return Cell{int32(p.X >> 32), int32(p.Y >> 32)} }

// Center returns the middle of c.
func (c Cell) Center() fixed.Vector2 {
	return fixed.Vector2{X: fixed.FromInt(c.X) + fixed.Half, Y: fixed.FromInt(c.Y) + fixed.Half}
}

// Grid is a map of open and blocked cells, to put in a game's world. The zero
// value has no cells. Every cell outside a grid counts as blocked.
//
// Only Reset and the Set methods write to it. The others take any cell, may run in
// parallel and on a frame that is being drawn, and depend on nothing but the cells.
type Grid struct {
	_             hook.On[Grid, gridHooks]
	width, height int32
	blocked       ecs.List[uint64] `show:"bits"` // each row starts a new word
	extraCost     ecs.List[uint8]  // each cell's cost less 1; empty until one is set
	cache         ecs.Cache[gridCache]
}

// Reset gives g a size, with every cell open and at cost 1. It panics unless both
// sides are from 0 to [MaxSide].
func (g *Grid) Reset(width, height int32) {
	if err := checkSides(width, height); err != nil {
		panic("nav: Reset: " + err.Error())
	}
	g.width, g.height = width, height
	g.extraCost.Truncate(0)
	g.blocked.Truncate(0)
	for range atlas.Words(width) * height {
		g.blocked.Append(0)
	}
}

func checkSides(width, height int32) error {
	if min(width, height) < 0 || max(width, height) > MaxSide {
		return fmt.Errorf("the grid is %d by %d cells; each side must be from 0 to %d", width, height, MaxSide)
	}
	return nil
}

// Bounds returns what was given to [Grid.Reset].
func (g *Grid) Bounds() (width, height int32) { return g.width, g.height }

func (g *Grid) contains(c Cell) bool {
	return uint32(c.X) < uint32(g.width) && uint32(c.Y) < uint32(g.height)
}

func (g *Grid) bit(c Cell) (word int, mask uint64) {
	return int(c.Y*atlas.Words(g.width) + c.X/64), 1 << uint(c.X%64)
}

// Blocked reports whether c is blocked.
func (g *Grid) Blocked(c Cell) bool {
	if !g.contains(c) {
		return true
	}
	word, mask := g.bit(c)
	return g.blocked.At(word)&mask != 0
}

// SetBlocked blocks or opens a cell. Outside the grid it does nothing.
func (g *Grid) SetBlocked(c Cell, blocked bool) {
	if g.contains(c) && g.Blocked(c) != blocked {
		word, mask := g.bit(c)
		g.blocked.Set(word, g.blocked.At(word)^mask)
	}
}

// Cost returns what [Grid.SetCost] has set, or 1.
func (g *Grid) Cost(c Cell) uint8 {
	if !g.contains(c) || g.extraCost.Len() == 0 {
		return 1
	}
	return g.extraCost.At(int(c.Y*g.width+c.X)) + 1
}

// SetCost makes a step into c count as that many times its length. A cost of 0 is
// taken as 1, and outside the grid it does nothing. While any cell costs more than
// 1, paths are found by A*, which is far slower than jump point search.
func (g *Grid) SetCost(c Cell, cost uint8) {
	cost = max(cost, 1)
	if !g.contains(c) || g.Cost(c) == cost {
		return
	}
	for g.extraCost.Len() < int(g.width*g.height) {
		g.extraCost.Append(0)
	}
	g.extraCost.Set(int(c.Y*g.width+c.X), cost-1)
}

type gridCache struct {
	atlas          atlas.Atlas
	blocked, costs ecs.Watch
	searches       ecs.Pool[atlas.Search]
}

// follow brings the atlas up to date with the pages of g that have changed.
func (c *gridCache) follow(g *Grid) {
	if c.atlas.Resize(g.width, g.height) {
		c.blocked, c.costs = ecs.Watch{}, ecs.Watch{}
	}
	c.blocked.Update(&g.blocked, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			c.atlas.SetWord(i, g.blocked.At(i))
		}
	})
	changed := c.costs.Update(&g.extraCost, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			c.atlas.SetExtra(i, g.extraCost.At(i))
		}
	})
	if changed && g.extraCost.Len() == 0 {
		c.atlas.ClearExtras()
	}
}

// layer returns the grid as units of a size find it.
func (g *Grid) layer(size int32) (l *atlas.Layer, c *gridCache) {
	size = checkSize(size)
	c = g.cache.Get(func(c *gridCache) {
		c.follow(g)
		l = c.atlas.Layer(size)
	})
	return l, c
}

// checkSize returns the size of a unit, of which 0 stands for 1.
func checkSize(size int32) int32 {
	if size < 0 || size > MaxSize {
		panic(fmt.Sprintf("nav: a unit of size %d; sizes go from 1 to %d", size, MaxSize))
	}
	return max(size, 1)
}

type gridHooks struct{}

func (gridHooks) Despawn(*Grid, ecs.Entity) {}

func (gridHooks) Sketch(g *Grid, to *sketch.Sketch) {
	costs := make([]uint8, g.width*g.height)
	for y := range g.height {
		for x := range g.width {
			if c := (Cell{x, y}); !g.Blocked(c) {
				costs[y*g.width+x] = g.Cost(c)
			}
		}
	}
	to.Grids = append(to.Grids, sketch.Grid{Width: g.width, Height: g.height, Costs: costs})
}

func (gridHooks) Validate(g *Grid) error {
	if err := checkSides(g.width, g.height); err != nil {
		return err
	}
	words := int(atlas.Words(g.width))
	if got, want := g.blocked.Len(), words*int(g.height); got != want {
		return fmt.Errorf("a grid of %d by %d has %d words of cells, not %d", g.width, g.height, got, want)
	}
	for i := words - 1; g.width%64 != 0 && i < g.blocked.Len(); i += words {
		if g.blocked.At(i)>>uint(g.width%64) != 0 {
			return fmt.Errorf("row %d has cells beyond the width of %d", i/words, g.width)
		}
	}
	if n := g.extraCost.Len(); n != 0 && n != int(g.width*g.height) {
		return fmt.Errorf("a grid of %d by %d has %d costs", g.width, g.height, n)
	}
	for i, extra := range g.extraCost.All() {
		if extra == 255 {
			return fmt.Errorf("cell %d costs 256; the most is 255", i)
		}
	}
	return nil
}
