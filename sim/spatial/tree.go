package spatial

import (
	"math/bits"

	"github.com/lockstep/lockstep/sim/ecs"
)

// tree is a compressed quadtree with a copy of each point. A branch divides its
// square by one bit of x and y, and levels at which nothing would be divided are left
// out. So the depth follows the points, and does not decay as they move. Below the
// last bit, the entity's index divides those that stand on the same spot.
//
// Its shape depends on its past, so no query may let that show.
type tree struct {
	root  node
	rows  []slot // where each row of the column is
	watch ecs.Watch

	spareLeaves, spareBranches []*node
	candidates                 ecs.Pool[[]candidate]
}

const (
	leafSize    = 48
	indexLevels = 11 // of two bits each, for ecs.MaxEntities
)

type slot struct {
	leaf *node
	at   int32
}

type item struct {
	place
	entity ecs.Entity
	row    int32
	layer  uint8
}

func (it *item) bit() uint64 { return 1 << (it.layer & 63) }

// parting returns the highest level at which two items take different children, or
// one below all levels if there is none.
func parting(a, b *item) int {
	if differ := (a.x ^ b.x) | (a.y ^ b.y); differ != 0 {
		return bits.Len64(differ) - 1
	}
	return (bits.Len32(a.entity.Index()^b.entity.Index())+1)/2 - 1 - indexLevels
}

// node is a leaf or a branch.
type node struct {
	// What lies below, as of the last tidy.
	box
	layers uint64
	count  int32
	lowest uint32 // entity index

	items []item // nil in a branch

	children [4]*node
	level    int  // the bit that divides the children, or below 0 for two of the index
	sample   item // any item that belongs below this branch

	parent *node
	stale  bool // and then so is the parent
}

func (n *node) childFor(it *item) **node {
	if n.level < 0 {
		return &n.children[it.entity.Index()>>(2*(n.level+indexLevels))&3]
	}
	return &n.children[it.x>>n.level&1|it.y>>n.level&1<<1]
}

func (n *node) touch() {
	for ; n != nil && !n.stale; n = n.parent {
		n.stale = true
	}
}

func (t *tree) update(points *ecs.Column[Point]) {
	changed := t.watch.Update(points, func(lo, hi int) {
		t.root.level = 63
		for row := lo; row < hi; row++ {
			p := points.ValueAt(row)
			t.set(&item{placeOf(p.Position), points.OwnerAt(row), int32(row), p.Layer})
		}
	})
	if !changed {
		return
	}
	for row := len(t.rows) - 1; row >= points.Len(); row-- {
		t.remove(t.rows[row])
		t.rows = t.rows[:row]
	}
	if t.root.stale {
		t.tidyChildren(&t.root)
	}
}

// set writes a row, or adds the next one.
func (t *tree) set(it *item) {
	if int(it.row) == len(t.rows) {
		t.rows = append(t.rows, slot{})
		t.insert(&t.root, it)
		return
	}
	s := t.rows[it.row]
	switch old := &s.leaf.items[s.at]; {
	case *old == *it:
	case parting(old, it) < s.leaf.parent.level:
		*old = *it
		s.leaf.touch()
	default:
		t.remove(s)
		t.insert(&t.root, it)
	}
}

func (t *tree) remove(s slot) {
	last := len(s.leaf.items) - 1
	moved := s.leaf.items[last]
	s.leaf.items[s.at], t.rows[moved.row] = moved, s
	s.leaf.items = s.leaf.items[:last]
	s.leaf.touch()
}

// insert puts an item below the branch n, where it belongs.
func (t *tree) insert(n *node, it *item) {
	for {
		n.stale = true
		link := n.childFor(it)
		child := *link
		switch {
		case child == nil:
			*link = t.newLeaf(n)
		case child.items == nil && parting(&child.sample, it) <= child.level:
			n = child
		case child.items == nil:
			*link = t.newBranch(n, parting(&child.sample, it), it)
			child.parent = *link
			*child.parent.childFor(&child.sample) = child
		case len(child.items) == leafSize:
			*link = t.split(child)
		default:
			t.add(child, it)
			return
		}
	}
}

func (t *tree) add(leaf *node, it *item) {
	t.rows[it.row] = slot{leaf, int32(len(leaf.items))}
	leaf.items = append(leaf.items, *it)
	leaf.stale = true
}

// split returns a branch with the items of a full leaf. They do part: even in the
// middle of an update, no more than two rows have one entity.
func (t *tree) split(leaf *node) *node {
	first, level := &leaf.items[0], -indexLevels
	for i := range leaf.items {
		level = max(level, parting(first, &leaf.items[i]))
	}
	branch := t.newBranch(leaf.parent, level, first)
	for i := range leaf.items {
		t.insert(branch, &leaf.items[i])
	}
	t.release(leaf)
	return branch
}

// tidy brings the summary of a stale node up to date, and returns what takes its place.
func (t *tree) tidy(n *node) *node {
	if n.items == nil {
		children, last := t.tidyChildren(n)
		if children > 1 && n.count > leafSize/2 {
			return n
		}
		if children > 1 {
			t.merge(n, last)
		}
		t.release(n)
		return last
	}
	if len(n.items) == 0 {
		t.release(n)
		return nil
	}
	n.summarize()
	return n
}

func (n *node) summarize() {
	around, layers, lowest := nowhere, uint64(0), uint32(ecs.MaxEntities)
	for i := range n.items {
		it := &n.items[i]
		around, layers, lowest = around.with(it.place, it.place), layers|it.bit(), min(lowest, it.entity.Index())
	}
	n.box, n.layers, n.lowest, n.count, n.stale = around, layers, lowest, int32(len(n.items)), false
}

// tidyChildren returns how many children a branch has left, and the last of them.
func (t *tree) tidyChildren(n *node) (children int, last *node) {
	n.box, n.layers, n.lowest, n.count, n.stale = nowhere, 0, ecs.MaxEntities, 0, false
	for i, c := range n.children {
		if c != nil && c.stale {
			c = t.tidy(c)
			n.children[i] = c
		}
		if c != nil {
			c.parent, children, last = n, children+1, c
			n.box, n.layers, n.lowest, n.count = n.with(c.low, c.high), n.layers|c.layers, min(n.lowest, c.lowest), n.count+c.count
		}
	}
	return children, last
}

// merge moves the items of a small branch into one of its children. Those are all
// leaves, since they are smaller still.
func (t *tree) merge(branch, into *node) {
	for _, leaf := range branch.children {
		if leaf != nil && leaf != into {
			for i := range leaf.items {
				t.add(into, &leaf.items[i])
			}
			t.release(leaf)
		}
	}
	into.summarize()
}

func (t *tree) newLeaf(parent *node) *node {
	n := take(&t.spareLeaves)
	if n.items == nil {
		n.items = make([]item, leafSize)
	}
	*n = node{items: n.items[:0], parent: parent}
	return n
}

func (t *tree) newBranch(parent *node, level int, sample *item) *node {
	n := take(&t.spareBranches)
	*n = node{level: level, sample: *sample, parent: parent, stale: true}
	return n
}

func (t *tree) release(n *node) {
	if n.items == nil {
		t.spareBranches = append(t.spareBranches, n)
	} else {
		t.spareLeaves = append(t.spareLeaves, n)
	}
}

func take(spare *[]*node) *node {
	last := len(*spare) - 1
	if last < 0 {
		return new(node)
	}
	n := (*spare)[last]
	*spare = (*spare)[:last]
	return n
}
