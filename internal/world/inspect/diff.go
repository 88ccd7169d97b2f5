package inspect

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// Class says how likely a difference is to be a cause. Lower is likelier.
type Class uint8

// The classes.
const (
	Value     Class = iota // data that the game wrote
	Structure              // which entities and rows exist, and their order
	Derived                // what propagation computed from other data
	Stamp                  // change tracking
	classes
)

// String returns the class in lower case.
func (c Class) String() string { return [classes]string{"value", "structure", "derived", "stamp"}[c] }

// Difference is one place where two worlds differ.
type Difference struct {
	Path, A, B string
	Entity     uint64 // the owner of the row, or 0
	Class      Class
}

// String returns "Path: A != B".
func (d Difference) String() string { return d.Path + ": " + d.A + " != " + d.B }

// Diff compares two worlds of one schema. It returns the differences by class
// and then in field order, and their number. Given a positive limit it returns
// at most that many, shared among the fields so that a long column hides no other.
func Diff(a, b *World, limit int) (diffs []Difference, total int) {
	if limit <= 0 {
		limit = math.MaxInt
	}
	d := differ{limit: limit}
	for i := range min(len(a.parts), len(b.parts)) {
		d.part(a.parts[i], b.parts[i])
	}
	for _, groups := range d.groups {
		diffs = append(diffs, share(groups, limit-len(diffs))...)
	}
	return diffs, d.total
}

// share takes up to room differences, in turns, from the starts of the groups.
func share(groups [][]Difference, room int) []Difference {
	taken := make([]int, len(groups))
	for more := true; more; {
		more = false
		for i, g := range groups {
			if room > 0 && taken[i] < len(g) {
				taken[i], room, more = taken[i]+1, room-1, true
			}
		}
	}
	var out []Difference
	for i, g := range groups {
		out = append(out, g[:taken[i]]...)
	}
	return out
}

type differ struct {
	limit, total int
	groups       [classes][][]Difference // one group for each part that has differences of the class
	current      [classes][]Difference
	floor        Class // of the current part
}

// add counts a difference, and spells it out only if it may be returned.
func (d *differ) add(class Class, owner uint64, spell func() (path, a, b string)) {
	class = max(class, d.floor)
	d.total++
	// The more groups there are already, the smaller this one's share will be.
	if len(d.current[class]) <= d.limit/(len(d.groups[class])+1) {
		path, a, b := spell()
		d.current[class] = append(d.current[class], Difference{path, a, b, owner, class})
	}
}

func (d *differ) part(a, b part) {
	d.floor = Value
	if _, global := originOffset(a.node); global {
		d.floor = Derived
	}
	pa, pb := a.pieces, b.pieces
	switch kind := a.node.Kind; {
	case slices.EqualFunc(pa, pb, piece.equal):
	case a.form == form.Keyed, a.form == form.Map:
		d.keyed(keyedOf(a), keyedOf(b))
	case a.form == form.Lists:
		d.lists(a.path, pa, pb)
	case kind == schema.Entities:
		d.allocator(a.path, pa[handles], pb[handles])
		d.list(Structure, a.path+".Free", pa[free], pb[free])
	case kind == schema.Column:
		d.column(a.path, pa, pb)
	case kind == schema.List:
		d.list(Value, a.path, pa[0], pb[0])
	case kind == schema.Events:
		d.list(Value, a.path+".Old", pa[oldEvents], pb[oldEvents])
		d.list(Value, a.path+".New", pa[newEvents], pb[newEvents])
		d.list(Structure, a.path+".First", pa[first], pb[first])
	default:
		d.list(Value, a.path, pa[0], pb[0])
	}
	for class, found := range d.current {
		if len(found) > 0 {
			d.groups[class], d.current[class] = append(d.groups[class], found), nil
		}
	}
}

// value compares two plain values scalar by scalar.
func (d *differ) value(class Class, owner uint64, path func() string, n *schema.Node, a, b []byte) {
	switch {
	case bytes.Equal(a[:n.Size], b[:n.Size]):
	case hasFields(n):
		for _, f := range n.Fields {
			d.value(class, owner, func() string { return join(path(), f.Name) }, f.Node, a, b)
			a, b = a[f.Size:], b[f.Size:]
		}
	case n.Kind == schema.Array:
		for i := range n.Len {
			d.value(class, owner, func() string { return index(path(), i) }, n.Elem, a[i*n.Elem.Size:], b[i*n.Elem.Size:])
		}
	default:
		d.add(class, owner, func() (string, string, string) { return path(), scalar(n, a), scalar(n, b) })
	}
}

// list compares two arrays by position, or two single values.
func (d *differ) list(class Class, path string, a, b piece) {
	if !a.array {
		d.value(class, 0, func() string { return path }, a.node, a.data, b.data)
		return
	}
	d.ownedList(class, 0, path, a, b)
}

// ownedList compares two arrays that belong to an entity, or to none.
func (d *differ) ownedList(class Class, owner uint64, path string, a, b piece) {
	if a.len != b.len {
		d.add(class, owner, func() (string, string, string) { return path + " length", strconv.Itoa(a.len), strconv.Itoa(b.len) })
	}
	for i := 0; i < max(a.len, b.len) && a.node.Size > 0; i++ {
		if i < min(a.len, b.len) {
			d.value(class, owner, func() string { return index(path, i) }, a.node, a.at(i), b.at(i))
		} else {
			d.add(class, owner, func() (string, string, string) { return index(path, i), a.briefAt(i), b.briefAt(i) })
		}
	}
}

const missing = "missing"

func (p piece) briefAt(i int) string {
	if i < 0 || i >= p.len {
		return missing
	}
	return brief(p.node, p.at(i))
}

func (d *differ) allocator(path string, a, b piece) {
	for i := range max(a.len, b.len) {
		if i < min(a.len, b.len) && a.uint64(i) == b.uint64(i) {
			continue
		}
		var alive uint64
		for _, side := range []piece{b, a} {
			if i < side.len && uint32(side.uint64(i)) != 0 {
				alive = side.uint64(i)
			}
		}
		d.add(Structure, alive, func() (string, string, string) { return slotPath(path, i), slotState(a, i), slotState(b, i) })
	}
}

// column pairs rows by their owners, so that one missing row is one difference.
func (d *differ) column(path string, a, b []piece) {
	rowsA, rowsB := rowsByOwner(a[owners]), rowsByOwner(b[owners])
	alone := func(owner uint64, i, j int) {
		d.add(Structure, owner, func() (string, string, string) {
			return rowPath(path, owner), a[values].briefAt(i), b[values].briefAt(j)
		})
	}
	moved := -1
	for i := range a[owners].len {
		owner := a[owners].uint64(i)
		j, ok := rowsB[owner]
		if !ok {
			alone(owner, i, -1)
			continue
		}
		if i != j && moved < 0 {
			moved = i
		}
		d.value(Value, owner, func() string { return rowPath(path, owner) }, a[values].node, a[values].at(i), b[values].at(j))
		d.value(Stamp, owner, func() string { return rowPath(path, owner) + " stamp" }, uint64Node, a[stamps].at(i), b[stamps].at(j))
	}
	for j := range b[owners].len {
		if _, ok := rowsA[b[owners].uint64(j)]; !ok {
			alone(b[owners].uint64(j), -1, j)
		}
	}
	// One shifted row moves many others, so only the first is reported.
	if moved >= 0 {
		owner := a[owners].uint64(moved)
		d.add(Structure, owner, func() (string, string, string) {
			return rowPath(path, owner) + " row order", "row " + strconv.Itoa(moved), "row " + strconv.Itoa(rowsB[owner])
		})
	}
	d.list(Stamp, path+" version", a[clock], b[clock])
}

func rowsByOwner(owners piece) map[uint64]int {
	rows := make(map[uint64]int, owners.len)
	for i := range owners.len {
		rows[owners.uint64(i)] = i
	}
	return rows
}
