package atlas

import (
	"math/bits"
	"slices"
)

// What a search is charged for. A unit of work is about what a field spends on a cell.
const (
	workPerNode = 8 // taking a cell from the open list
	workPerJump = 1 // a diagonal step, with its two scans
)

// Search is the working memory of one search at a time. The zero value is ready.
type Search struct {
	// Path is what the last call left: both ends, and the cells at which it turns.
	Path []Cell
	// Work is what the last [Search.Find] and any [Search.Straighten] have done.
	Work int64

	layer  *Layer
	goal   Cell
	goalAt [4]int32 // its place in each view
	nodes  []node
	epoch  uint32
	open   heap
}

// node is what a search knows of a cell, if the epoch is that of the search.
type node struct {
	epoch, cost uint32
	via         uint32 // the packed cell before it, and above that the last step
}

const cellBits = 2 * sideBits

func pack(c Cell) uint32 { return uint32(c.Y<<sideBits | c.X) }

func unpack(p uint32) Cell { return Cell{int32(p % MaxSide), int32(p >> sideBits % MaxSide)} }

// Find looks for the cheapest path, and reports whether there is one.
func (s *Search) Find(l *Layer, from, to Cell) bool {
	s.Path, s.Work = s.Path[:0], 1
	if !l.Connected(from, to) {
		return false
	}
	s.start(l, to)
	s.reach(from, 0, pack(from))
	for len(s.open) > 0 {
		key := s.open.pop()
		c := unpack(uint32(key))
		n := s.nodes[l.atlas.index(c)]
		if n.cost+Octile(c, to) != uint32(key>>32) {
			continue // it has been reached more cheaply since
		}
		s.Work += workPerNode
		switch {
		case c == to:
			s.trace(from)
			return true
		case l.atlas.costly > 0:
			s.stepFrom(c, n.cost)
		case c == from:
			s.jumpEverywhere(c)
		default:
			s.jumpOn(c, n.cost, int(n.via>>cellBits&3))
		}
	}
	return false // every path costs too much to count
}

func (s *Search) start(l *Layer, goal Cell) {
	s.layer, s.goal, s.open = l, goal, s.open[:0]
	for d := range s.goalAt {
		s.goalAt[d] = l.views[d].place(goal)
	}
	s.epoch++
	if len(s.nodes) != len(l.moves) || s.epoch == 0 {
		s.nodes, s.epoch = make([]node, len(l.moves)), 1
	}
}

// reach opens c, unless it is known at that cost or less. The key orders cells by
// their estimated total, then roughly by what is left, and then by position.
func (s *Search) reach(c Cell, cost, via uint32) {
	n := &s.nodes[s.layer.atlas.index(c)]
	if n.epoch == s.epoch && n.cost <= cost || cost > maxCost {
		return
	}
	*n = node{s.epoch, cost, via}
	left := Octile(c, s.goal)
	s.open.push(uint64(cost+left)<<32 | uint64(left>>11<<cellBits|pack(c)))
}

// stepFrom is the expansion of A*.
func (s *Search) stepFrom(c Cell, cost uint32) {
	l := s.layer
	i := l.atlas.index(c)
	for moves := l.moves[i]; moves != 0; moves &= moves - 1 {
		d := bits.TrailingZeros8(moves) & 7
		s.reach(c.plus(steps[d]), cost+stepLength(d)*l.atlas.cost(i+l.offsets[d]), pack(c))
	}
}

// trace follows the nodes back from the goal. From one node to the next, a path
// goes diagonally first and then straight.
func (s *Search) trace(from Cell) {
	s.Path = append(s.Path, s.goal)
	for c := s.goal; c != from; {
		before := unpack(s.nodes[s.layer.atlas.index(c)].via)
		dx, dy := c.X-before.X, c.Y-before.Y
		diagonal := min(abs(dx), abs(dy))
		s.extend(Cell{before.X + sign(dx)*diagonal, before.Y + sign(dy)*diagonal})
		s.extend(before)
		c = before
	}
	slices.Reverse(s.Path)
}

func direction(from, to Cell) Cell { return Cell{sign(to.X - from.X), sign(to.Y - from.Y)} }

// extend adds c to the path, in place of its last cell if it does not turn there.
func (s *Search) extend(c Cell) {
	switch last := len(s.Path) - 1; {
	case c == s.Path[last]:
	case last > 0 && direction(s.Path[last-1], s.Path[last]) == direction(s.Path[last], c):
		s.Path[last] = c
	default:
		s.Path = append(s.Path, c)
	}
}

// heap is a binary heap with the least key first.
type heap []uint64

func (h *heap) push(key uint64) {
	*h = append(*h, key)
	h.raise(len(*h)-1, key)
}

func (h heap) raise(i int, key uint64) {
	for i > 0 && h[(i-1)/2] > key {
		h[i] = h[(i-1)/2]
		i = (i - 1) / 2
	}
	h[i] = key
}

// pop sinks the hole to the bottom without a branch to mispredict, and raises the
// last key from there.
func (h *heap) pop() uint64 {
	keys := *h
	least, last := keys[0], len(keys)-1
	i := 0
	for child := 1; child < last; child = 2*i + 1 {
		_, right := bits.Sub64(keys[child+1], keys[child], 0)
		child += int(right)
		keys[i] = keys[child]
		i = child
	}
	keys.raise(i, keys[last])
	*h = keys[:last]
	return least
}
