package broad

// Tree is a balanced tree of boxes, each with an id. The zero value is empty.
type Tree struct {
	nodes      []node // node 0 stands for none
	root, free int32
}

// Leaf names a box in a tree. The zero value names none.
type Leaf int32

type node struct {
	box      Box
	children [2]int32 // of a leaf: 0, and its id
	parent   int32    // of a free node: the next one
	height   int32
}

// Box returns the box of a leaf.
func (t *Tree) Box(l Leaf) Box { return t.nodes[l].box }

// Search visits the id of each box that meets the probe, roughly in order along a track.
func (t *Tree) Search(p *Probe, visit func(id int32)) {
	if t.root == 0 {
		return
	}
	var stack [64]int32 // more than the height of 2^31 leaves
	stack[0] = t.root
	for top := 1; top > 0; {
		top--
		n := &t.nodes[stack[top]]
		switch first, second := n.children[0], n.children[1]; {
		case !p.Box.Overlaps(n.box):
		case p.Direction.X|p.Direction.Y != 0 && !p.crosses(n.box):
		case first == 0:
			visit(second)
		default:
			if p.Direction.X|p.Direction.Y != 0 && !p.Before(t.nodes[first].box, t.nodes[second].box) {
				first, second = second, first
			}
			stack[top], stack[top+1] = second, first
			top += 2
		}
	}
}

// Insert adds a box.
func (t *Tree) Insert(b Box, id int32) Leaf {
	leaf := t.add(node{box: b, children: [2]int32{0, id}})
	if t.root == 0 {
		t.root = leaf
		return Leaf(leaf)
	}
	sibling := t.root
	for t.nodes[sibling].height > 0 {
		c := t.nodes[sibling].children
		if sibling = c[0]; t.cost(c[1], b) < t.cost(c[0], b) {
			sibling = c[1]
		}
	}
	fork := t.add(node{children: [2]int32{sibling, leaf}})
	t.replace(sibling, fork)
	t.nodes[sibling].parent, t.nodes[leaf].parent = fork, fork
	t.repair(fork)
	return Leaf(leaf)
}

// cost is how much girth it adds to put b under a node, with the node's own girth
// to settle near ties in favour of the smaller.
func (t *Tree) cost(i int32, b Box) int64 {
	n := &t.nodes[i]
	if n.height == 0 {
		return n.box.union(b).girth()
	}
	return n.box.union(b).girth() - n.box.girth() + n.box.girth()/16
}

// Remove takes out a leaf, if l names one, and makes l name none.
func (t *Tree) Remove(l *Leaf) {
	leaf := int32(*l)
	if leaf == 0 {
		return
	}
	*l = 0
	if fork := t.nodes[leaf].parent; fork == 0 {
		t.root = 0
	} else {
		c := t.nodes[fork].children
		sibling := c[0] + c[1] - leaf
		t.replace(fork, sibling)
		t.repair(t.nodes[sibling].parent)
		t.release(fork)
	}
	t.release(leaf)
}

func (t *Tree) add(n node) int32 {
	if i := t.free; i != 0 {
		t.free, t.nodes[i] = t.nodes[i].parent, n
		return i
	}
	if len(t.nodes) == 0 {
		t.nodes = append(t.nodes, node{})
	}
	t.nodes = append(t.nodes, n)
	return int32(len(t.nodes) - 1)
}

func (t *Tree) release(i int32) { t.nodes[i].parent, t.free = t.free, i }

// replace hangs a node where another hangs.
func (t *Tree) replace(old, next int32) {
	parent := t.nodes[old].parent
	t.nodes[next].parent = parent
	switch c := &t.nodes[parent].children; {
	case parent == 0:
		t.root = next
	case c[0] == old:
		c[0] = next
	default:
		c[1] = next
	}
}

// repair restores the boxes and the balance from a fork up to the root.
func (t *Tree) repair(i int32) {
	for ; i != 0; i = t.nodes[i].parent {
		c := t.nodes[i].children
		switch lean := t.nodes[c[1]].height - t.nodes[c[0]].height; {
		case lean > 1:
			i = t.lift(i, 1)
		case lean < -1:
			i = t.lift(i, 0)
		}
		t.fit(i)
	}
}

// lift makes a child of i its parent. The child hands down the lower of its own.
func (t *Tree) lift(i int32, side int) int32 {
	up := t.nodes[i].children[side]
	c, lower := &t.nodes[up].children, 0
	if t.nodes[c[1]].height < t.nodes[c[0]].height {
		lower = 1
	}
	t.replace(i, up)
	t.nodes[i].children[side], t.nodes[c[lower]].parent = c[lower], i
	c[lower], t.nodes[i].parent = i, up
	t.fit(i)
	return up
}

func (t *Tree) fit(i int32) {
	n := &t.nodes[i]
	a, b := &t.nodes[n.children[0]], &t.nodes[n.children[1]]
	n.box, n.height = a.box.union(b.box), 1+max(a.height, b.height)
}
