package nav

import (
	"math"

	"github.com/lockstep/lockstep/internal/numeric/wide"
	"github.com/lockstep/lockstep/sim/nav/internal/atlas"
)

// Field names a flow field: the way to one goal from every cell, which any number
// of units share. It is plain data, to keep in the world. The cells are in the
// grid's cache, and follow its edits. For another goal or size, make a new Field.
type Field struct {
	Goal Cell
	// Size is the side of the units' square, as for [Grid.Fits].
	Size int32

	paid int32 // the work that budgets have been charged for it
}

// paidUp is the payment of a field that covers its goal's whole region.
const paidUp = math.MaxInt32

// Flow returns the next cell of a cheapest path from a cell to the field's goal, or
// the goal itself from there.
//
// A field spreads from its goal only as far as it is asked. Spreading is charged to
// b and noted in f, over as many ticks as it takes; where it has been, Flow is free.
// With a nil budget it answers at once and does not write to f.
func (g *Grid) Flow(f *Field, from Cell, b *Budget) (next Cell, r Result) {
	l, r := g.flow(f, atlas.Cell(from), 1, b)
	return Cell(l.ahead), r
}

// leg is the results of atlas.Field.Ahead.
type leg struct {
	ahead, later atlas.Cell
	cost         uint32
}

// flow looks up to n steps ahead.
func (g *Grid) flow(f *Field, start atlas.Cell, n int, b *Budget) (next leg, r Result) {
	size, goal := checkSize(f.Size), atlas.Cell(f.Goal)
	next.ahead = start
	// Reading a field writes to it, so all of this is under the cache's lock.
	g.cache.Get(func(c *gridCache) {
		c.follow(g)
		l := c.atlas.Layer(size)
		if !l.Connected(start, goal) {
			return
		}
		if b.Left() <= 0 && atlas.Octile(start, goal) > f.reach() {
			r = Deferred // without making room for a field that is not paid for
			return
		}
		field := c.atlas.Field(size, goal)
		for b != nil && f.paid != paidUp && field.Cost(start, f.reach()) == atlas.Far {
			if b.Left() <= 0 {
				r = Deferred
				return
			}
			field.Grow(f.pay(l.Area(l.Region(goal)), b))
		}
		if field.Cost(start, atlas.Far) != atlas.Far {
			next.ahead, next.later, next.cost = field.Ahead(start, n)
			r = Found
		}
	})
	return next, r
}

// reach returns the cost up to which f is paid for. What the cache has worked out
// must not count, so this assumes the worst: open ground, where there are about 3r²
// cells within r steps.
func (f *Field) reach() uint32 {
	if f.paid == paidUp {
		return atlas.Far
	}
	return uint32(wide.Uint{Lo: uint64(max(f.paid, 0) / 3)}.Sqrt()) * atlas.Straight
}

// pay buys more of f, which has area cells in all, and returns the work.
func (f *Field) pay(area int32, b *Budget) int64 {
	paid := max(f.paid, 0)
	work := max(1, min(int64(paid/2)+1024, int64(area-paid), b.Left()))
	b.spend(work)
	f.paid = paid + int32(work)
	if int64(paid)+work >= int64(area) {
		f.paid = paidUp
	}
	return work
}
