package nav

import (
	"fmt"

	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
)

// AppendPath appends a shortest path over 8 neighbours that cuts no corner, for a
// unit of one cell: both ends, and the cells between at which it turns. A path from
// a cell to itself is that cell. Where cells have costs, the path is the cheapest.
// If there is none, it returns dst and false without searching.
func (g *Grid) AppendPath(dst []Cell, from, to Cell) (path []Cell, ok bool) {
	path, result := g.Search(dst, Query{From: from, To: to}, nil)
	return path, result == Found
}

// Query asks [Grid.Search] for a path.
type Query struct {
	From, To Cell
	// Size is the side of the unit's square, as for [Grid.Fits].
	Size int32
	// Straight drops the turns that the unit can walk past, so that legs run at any
	// angle. Its whole square stays on open cells, and the path gets no dearer.
	Straight bool
}

// Result says how a search ended.
type Result uint8

// The results of a search.
const (
	NoPath   Result = iota // none leads there; see [Grid.Nearest]
	Found                  // the answer is valid
	Deferred               // the budget is spent; ask again on a later tick
)

// String returns the name of the constant.
func (r Result) String() string {
	if r > Deferred {
		return fmt.Sprintf("Result(%d)", r)
	}
	return [...]string{"NoPath", "Found", "Deferred"}[r]
}

// Search is [Grid.AppendPath] with choices. It starts only if b has work left, and
// then runs to its end and charges b. A goal that cannot be reached is free, and is
// never deferred. A nil budget has no limit.
func (g *Grid) Search(dst []Cell, q Query, b *Budget) ([]Cell, Result) {
	l, cache := g.layer(q.Size)
	from, to := atlas.Cell(q.From), atlas.Cell(q.To)
	if !l.Connected(from, to) {
		return dst, NoPath
	}
	if b.Left() <= 0 {
		return dst, Deferred
	}
	s, result := cache.searches.Get(), NoPath
	if s.Find(l, from, to) {
		result = Found
		if q.Straight {
			s.Straighten()
		}
	}
	for _, c := range s.Path {
		dst = append(dst, Cell(c))
	}
	b.spend(s.Work)
	cache.searches.Put(s)
	return dst, result
}

// Fits reports whether a unit at c covers only open cells. A unit is a square of
// size × size cells with c in the middle or, for an even size, with c's corner
// (X+1, Y+1) in the middle. Here and elsewhere, a size of 0 means 1, and one that
// is negative or above [MaxSize] panics.
func (g *Grid) Fits(c Cell, size int32) bool {
	l, _ := g.layer(size)
	return l.Open(atlas.Cell(c))
}

// Reachable reports in constant time whether a unit has a path between two cells.
func (g *Grid) Reachable(from, to Cell, size int32) bool {
	l, _ := g.layer(size)
	return l.Connected(atlas.Cell(from), atlas.Cell(to))
}

// Nearest returns the cell closest to to, as the crow flies, that a unit at from
// can reach. Ties go to the cell closer to from, and then to the lower Y and X.
//
// If the unit does not fit at from, every cell where it does counts, so
// Nearest(c, c, size) finds room for a new unit. If there is none, ok is false.
func (g *Grid) Nearest(from, to Cell, size int32) (c Cell, ok bool) {
	l, _ := g.layer(size)
	found, _, ok := l.Nearest(atlas.Cell(from), atlas.Cell(to))
	return Cell(found), ok
}

// LineOfSight reports whether the line between the middles of two cells touches no
// blocked cell, not even at a corner. The two may themselves be blocked, as a wall
// that is shot at is, but must be in the grid. Swapping them changes nothing.
func (g *Grid) LineOfSight(a, b Cell) bool {
	l, _ := g.layer(1)
	return l.Sees(atlas.Cell(a), atlas.Cell(b))
}
