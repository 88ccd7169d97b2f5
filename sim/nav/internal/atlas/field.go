package atlas

import (
	"math/bits"
	"slices"
)

// Field holds the cost of the cheapest path from each cell to one goal. It is
// Dijkstra's search, which runs only as far as it is asked, and which an edit sets
// back only where costs change. Costs are unique, so none of that shows in a result.
//
// Every cost in it is that of some path, or [Far]. Those in the buckets up to the
// queue's current one are the least.
type Field struct {
	layer *Layer
	goal  int32
	costs []uint32
	queue buckets

	suspects []int32 // cells whose steps have changed since the last repair
	lost     bool    // there were too many, so it starts again
	stack    []int32
}

// MaxFields returns how many fields a grid of this size keeps for a crowd: 64, or
// what fits in 128 MiB.
func MaxFields(width, height int32) int { return int(min(64, 1<<25/max(width*height, 1))) }

// spareFields are kept beyond those, for a game's own.
const spareFields = 4

// Field returns the field for a goal in the grid, up to date. It is valid until
// the next call. Unlike a layer, a field is written by those who read it.
func (a *Atlas) Field(size int32, goal Cell) *Field {
	l, at := a.Layer(size), a.index(goal)
	i := slices.IndexFunc(a.fields, func(f *Field) bool { return f.layer == l && f.goal == at })
	if i < 0 {
		if len(a.fields) < MaxFields(a.width, a.height)+spareFields {
			a.fields = append(a.fields, &Field{costs: make([]uint32, len(l.moves))})
		}
		i = len(a.fields) - 1
		a.fields[i].layer, a.fields[i].goal, a.fields[i].lost = l, at, true
	}
	f := a.fields[i]
	copy(a.fields[1:], a.fields[:i])
	a.fields[0] = f
	if f.lost {
		f.restart()
	} else if len(f.suspects) > 0 {
		f.repair()
	}
	return f
}

func (f *Field) restart() {
	f.costs[0] = Far
	for filled := 1; filled < len(f.costs); filled *= 2 {
		copy(f.costs[filled:], f.costs[:filled])
	}
	f.costs[f.goal] = 0
	f.suspects, f.lost = f.suspects[:0], false
	f.queue.reopen(func(entry) bool { return false })
	f.queue.waiting = append(f.queue.waiting, entry{0, f.goal})
	f.queue.sort()
}

func (f *Field) suspect(i int32) {
	if len(f.suspects) > len(f.costs)/8 {
		f.lost = true
	} else {
		f.suspects = append(f.suspects, i)
	}
}

// best returns the least cost that a neighbour offers the cell with index i.
func (f *Field) best(i int32) uint32 {
	l, least := f.layer, uint32(Far)
	for moves := l.moves[i]; moves != 0; moves &= moves - 1 {
		d := bits.TrailingZeros8(moves) & 7
		if n := i + l.offsets[d]; f.costs[n] != Far {
			least = min(least, f.costs[n]+stepLength(d)*l.atlas.cost(n))
		}
	}
	if least > maxCost {
		return Far
	}
	return least
}

// repair forgets each cost that no neighbour bears out any more, and then queues
// the cells that a neighbour can improve.
func (f *Field) repair() {
	l := f.layer
	f.stack = append(f.stack[:0], f.suspects...)
	for len(f.stack) > 0 {
		i := f.stack[len(f.stack)-1]
		f.stack = f.stack[:len(f.stack)-1]
		old := f.costs[i]
		if old == Far || i == f.goal || f.best(i) <= old {
			continue
		}
		f.costs[i] = Far
		f.suspects = append(f.suspects, i)
		if len(f.suspects) > len(f.costs)/6 {
			f.restart() // which is cheaper than going on
			return
		}
		for moves := l.moves[i]; moves != 0; moves &= moves - 1 {
			if n := i + l.offsets[bits.TrailingZeros8(moves)&7]; f.costs[n] > old && f.costs[n] != Far {
				f.stack = append(f.stack, n)
			}
		}
	}
	q := &f.queue
	q.reopen(func(e entry) bool { return f.costs[e.cell] == e.cost })
	known := len(q.waiting)
	for _, i := range f.suspects {
		if cost := f.best(i); cost < f.costs[i] {
			q.waiting = append(q.waiting, entry{cost, i})
		}
	}
	for _, e := range q.waiting[known:] {
		f.costs[e.cell] = e.cost
	}
	q.sort()
	f.suspects = f.suspects[:0]
}

// expand takes the current bucket, and returns how many cells that was.
func (f *Field) expand() (cells int64) {
	l, costs, q := f.layer, f.costs, &f.queue
	for at := q.take(); at != 0; {
		var e entry
		if e, at = q.release(at); costs[e.cell] != e.cost {
			continue
		}
		cells++
		price := l.atlas.cost(e.cell)
		offers := [2]uint32{e.cost + Straight*price, e.cost + Diagonal*price}
		for moves := l.moves[e.cell]; moves != 0; moves &= moves - 1 {
			d := bits.TrailingZeros8(moves) & 7
			if n, cost := e.cell+l.offsets[d], offers[d>>2]; cost < costs[n] && cost <= maxCost {
				costs[n] = cost
				q.add(entry{cost, n})
			}
		}
	}
	q.advance()
	return cells
}

// Grow works on about that many cells ahead of need.
func (f *Field) Grow(cells int64) {
	for cells > 0 && !f.queue.empty() {
		cells -= f.expand()
	}
}

// Cost returns the cost from a cell of the grid, or [Far] if that is above limit.
func (f *Field) Cost(c Cell, limit uint32) uint32 {
	cost := &f.costs[f.layer.atlas.index(c)]
	for !f.queue.empty() && f.queue.current < min(*cost, limit)/Straight {
		f.expand()
	}
	if *cost > limit {
		return Far
	}
	return *cost
}

// Ahead returns a cell up to n steps down the field that the unit can walk straight
// to, one a little later that shows which way the path then turns, and the cost from
// the first. [Field.Cost] must have found that of from.
func (f *Field) Ahead(from Cell, n int) (ahead, later Cell, cost uint32) {
	l := f.layer
	var trail [MaxAhead + 1]struct {
		cell  Cell
		limit uint32 // the least cost of a cell up to here
	}
	trail[0].cell, trail[0].limit = from, AnyCost
	i, d, last := l.atlas.index(from), 0, 0
	for ; last < n && i != f.goal; last++ {
		d = f.downhill(i, d < 4)
		i += l.offsets[d]
		trail[last+1].cell, trail[last+1].limit = trail[last].cell.plus(steps[d]), min(trail[last].limit, l.atlas.cost(i))
	}
	seen, hidden := min(1, last), last+1
	for try := last; hidden-seen > 1+seen/4; try = (seen + hidden) / 2 {
		if l.Walkable(from, trail[try].cell, trail[try].limit) {
			seen = try
		} else {
			hidden = try
		}
	}
	return trail[seen].cell, trail[min(hidden+2, last)].cell, f.costs[l.atlas.index(trail[seen].cell)]
}

// MaxAhead is the most steps that [Field.Ahead] looks.
const MaxAhead = 24

// downhill returns a step of a cheapest path. Where both kinds of step are, taking
// them in turn keeps to the middle of all such paths.
func (f *Field) downhill(i int32, preferDiagonal bool) int {
	l, first := f.layer, 0
	if preferDiagonal {
		first = 4
	}
	for moves := bits.RotateLeft8(l.moves[i], first); ; moves &= moves - 1 {
		if moves == 0 {
			panic("nav: a field leads nowhere")
		}
		d := (bits.TrailingZeros8(moves) + first) & 7
		if n := i + l.offsets[d]; f.costs[n] < f.costs[i] && f.costs[i]-f.costs[n] == stepLength(d)*l.atlas.cost(n) {
			return d
		}
	}
}
