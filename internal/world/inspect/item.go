package inspect

import (
	"bytes"
	"iter"
	"slices"
	"strconv"

	"github.com/lockstep/lockstep/internal/world/schema"
)

// Item is a place in a world, seen as a tree: a scalar, a plain value with parts, or
// a container. Change stamps and the order of rows are no part of the tree. The zero
// Item is a place that a world lacks.
type Item struct {
	node *schema.Node // of a plain value
	data []byte
	set  *set // of anything else
}

// set is the children of an item that is not plain.
type set struct {
	summary string
	len     int
	step    func(i int) string // what a child adds to the path
	child   func(i int) Item
	// key pairs the children of two worlds. Without it they pair by position.
	key func(i int) []byte
	// find returns the child with this step, or -1. Without it the steps are compared.
	find func(step string) int
	// Sets with equal pieces are equal.
	pieces []piece
	// A container has any number of children, all of the shape of its sample.
	rows   rowKind
	sample func() Item
}

// rowKind is what stands between the brackets after a container.
type rowKind uint8

const (
	noRows rowKind = iota
	byPosition
	byIndex // of an allocator
	byEntity
	byKey
)

// Exists reports whether the world has this place.
func (it Item) Exists() bool { return it.node != nil || it.set != nil }

// IsScalar reports whether the item is a value without parts.
func (it Item) IsScalar() bool {
	return it.node != nil && !hasFields(it.node) && it.node.Kind != schema.Array
}

// Len returns the number of children.
func (it Item) Len() int {
	switch {
	case it.set != nil:
		return it.set.len
	case it.node == nil || it.IsScalar() || it.node.Size == 0:
		return 0
	}
	return max(len(it.node.Fields), it.node.Len)
}

// Rows returns the length of a container, or how many entities an allocator has alive.
func (it Item) Rows() (n int, isContainer bool) {
	switch {
	case it.set == nil || it.set.rows == noRows:
		return 0, false
	case it.set.rows == byIndex:
		return it.set.pieces[handles].len - it.set.pieces[free].len, true
	}
	return it.set.len, true
}

// Step returns what child i adds to the path, such as ".Health" or "[entity 4:0]".
func (it Item) Step(i int) string {
	switch {
	case it.set != nil:
		return it.set.step(i)
	case it.node.Kind == schema.Array:
		return index("", i)
	}
	return "." + it.node.Fields[i].Name
}

// Child returns child i, or the zero Item for -1.
func (it Item) Child(i int) Item {
	switch {
	case i < 0:
		return Item{}
	case it.set != nil:
		return it.set.child(i)
	case it.node.Kind == schema.Array:
		return plain(it.node.Elem, it.data[i*it.node.Elem.Size:])
	}
	at := 0
	for _, f := range it.node.Fields[:i] {
		at += f.Size
	}
	return plain(it.node.Fields[i].Node, it.data[at:])
}

func plain(n *schema.Node, data []byte) Item { return Item{node: n, data: data[:n.Size]} }

// Lookup returns the child with this step, or the zero Item.
func (it Item) Lookup(step string) Item {
	switch {
	case it.set != nil && it.set.find != nil:
		return it.Child(it.set.find(step))
	case it.node != nil && it.node.Kind == schema.Array:
		return it.Child(position(step, "[", it.Len()))
	}
	for i := range it.Len() {
		if it.Step(i) == step {
			return it.Child(i)
		}
	}
	return Item{}
}

// position returns the number in a step such as "[3]" if it is below limit, and else -1.
func position(step, prefix string, limit int) int {
	if len(step) > len(prefix) && step[:len(prefix)] == prefix {
		if i, err := strconv.Atoi(step[len(prefix) : len(step)-1]); err == nil && i >= 0 && i < limit {
			return i
		}
	}
	return -1
}

// Text returns the value as a dump has it, cut to a line, or a container's length.
func (it Item) Text() string {
	switch {
	case it.set != nil:
		return it.set.summary
	case it.node == nil:
		return missing
	}
	return brief(it.node, it.data)
}

// Entity returns the entity that a scalar names, or 0.
func (it Item) Entity() uint64 {
	if it.node == nil || it.node.Kind != schema.Entity {
		return 0
	}
	return unsigned(it.node, it.data)
}

// Pair is the places of a child in two items. One of them may be -1.
type Pair struct{ A, B int }

// Step returns the child's step.
func (p Pair) Step(a, b Item) string {
	if p.A >= 0 {
		return a.Step(p.A)
	}
	return b.Step(p.B)
}

// Pairs pairs the children of one place in two worlds: those of b in order, and
// then those that only a has.
func Pairs(a, b Item) iter.Seq[Pair] {
	if a.set != nil && b.set != nil && a.set.key != nil {
		return func(yield func(Pair) bool) { pairByKey(a.set, b.set, yield) }
	}
	return func(yield func(Pair) bool) {
		within := func(i, n int) int {
			if i < n {
				return i
			}
			return -1
		}
		for i, na, nb := 0, a.Len(), b.Len(); i < max(na, nb) && yield(Pair{within(i, na), within(i, nb)}); i++ {
		}
	}
}

// pairByKey looks up only the rows that are not in the same place in both.
func pairByKey(a, b *set, yield func(Pair) bool) {
	stayed := func(i int) bool { return i < a.len && i < b.len && bytes.Equal(a.key(i), b.key(i)) }
	moved := map[string][]int{} // a key may repeat in a keyed list
	for i := range a.len {
		if !stayed(i) {
			moved[string(a.key(i))] = append(moved[string(a.key(i))], i)
		}
	}
	taken := make([]bool, a.len)
	for j := range b.len {
		i := -1
		if stayed(j) {
			i = j
		} else if rows := moved[string(b.key(j))]; len(rows) > 0 {
			i, moved[string(b.key(j))] = rows[0], rows[1:]
		}
		if i >= 0 {
			taken[i] = true
		}
		if !yield(Pair{i, j}) {
			return
		}
	}
	for i := range a.len {
		if !taken[i] && !yield(Pair{i, -1}) {
			return
		}
	}
}

// identical is a quick test that implies [Equal].
func identical(a, b Item) bool {
	if a.set != nil && b.set != nil {
		return a.set.pieces != nil && slices.EqualFunc(a.set.pieces, b.set.pieces, piece.equal)
	}
	return a.Exists() == b.Exists() && bytes.Equal(a.data, b.data)
}

// Equal reports whether a place holds the same in two worlds.
func Equal(a, b Item) bool {
	switch {
	case identical(a, b):
		return true
	case a.set == nil || b.set == nil:
		return false
	}
	for p := range Pairs(a, b) {
		if !Equal(a.Child(p.A), b.Child(p.B)) {
			return false
		}
	}
	return true
}
