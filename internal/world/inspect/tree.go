package inspect

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Root returns the world as a tree, whose paths are those of a dump and a diff.
func (w *World) Root() Item { return w.item(w.root, w.parts) }

// item returns the tree of a node whose parts begin the list.
func (w *World) item(n *schema.Node, parts []part) Item {
	if !w.splits(n) {
		return parts[0].item()
	}
	s := &set{len: max(len(n.Fields), n.Len), step: Item{node: n}.Step}
	s.child = func(i int) Item {
		if n.Kind == schema.Array {
			return w.item(n.Elem, parts[i*w.countParts(n.Elem):])
		}
		at := 0
		for _, f := range n.Fields[:i] {
			at += w.countParts(f.Node)
		}
		return w.item(n.Fields[i].Node, parts[at:])
	}
	return Item{set: s}
}

func (w *World) countParts(n *schema.Node) (count int) {
	switch {
	case !w.splits(n):
		return 1
	case n.Kind == schema.Array:
		return n.Len * w.countParts(n.Elem)
	}
	for _, f := range n.Fields {
		count += w.countParts(f.Node)
	}
	return count
}

func (p part) item() Item {
	pc := p.pieces
	switch kind := p.node.Kind; {
	case p.form == form.Keyed, p.form == form.Map:
		return keyedOf(p).item()
	case p.form == form.Lists:
		return columnItem(pc, func(row int) Item { return lists(pc).at(row).item() }, lists(pc).at(-1).item)
	case kind == schema.Column:
		return columnItem(pc, pc[values].itemAt, pc[values].blank)
	case kind == schema.Entities:
		return allocatorItem(pc)
	case kind == schema.Events:
		steps, children := []string{".First", ".Old", ".New"}, []Item{pc[first].item(), pc[oldEvents].item(), pc[newEvents].item()}
		return Item{set: &set{
			summary: strconv.Itoa(pc[newEvents].len) + " new", len: len(steps), pieces: pc,
			step: func(i int) string { return steps[i] }, child: func(i int) Item { return children[i] },
		}}
	}
	return pc[0].item()
}

func length(n int) string { return "length " + strconv.Itoa(n) }

func (p piece) itemAt(i int) Item { return plain(p.node, p.at(i)) }
func (p piece) blank() Item       { return plain(p.node, make([]byte, p.node.Size)) }

func (p piece) item() Item {
	if !p.array {
		return p.itemAt(0)
	}
	p.data = p.data[:p.len*p.node.Size]
	return Item{set: &set{
		summary: length(p.len), len: p.len, pieces: []piece{p}, rows: byPosition, sample: p.blank,
		step: func(i int) string { return index("", i) }, child: p.itemAt,
		find: func(step string) int { return position(step, "[", p.len) },
	}}
}

func columnItem(pc []piece, row func(int) Item, sample func() Item) Item {
	return Item{set: &set{
		summary: length(pc[owners].len), len: pc[owners].len, pieces: pc, rows: byEntity, sample: sample,
		step: func(i int) string { return rowPath("", pc[owners].uint64(i)) }, child: row, key: pc[owners].at,
		find: func(step string) int {
			owner, _ := parseEntity(strings.Trim(step, "[]"))
			return pc[owners].rowOf(owner)
		},
	}}
}

func (p piece) rowOf(owner uint64) int {
	for i := range p.len {
		if binary.LittleEndian.Uint64(p.data[8*i:]) == owner {
			return i
		}
	}
	return -1
}

// parseEntity reads "entity 4:0", or "4:0".
func parseEntity(text string) (bits uint64, ok bool) {
	var e ecs.Entity
	err := e.UnmarshalText([]byte("entity " + strings.TrimPrefix(text, "entity ")))
	return e.Bits(), err == nil
}

func (k keyed) item() Item {
	return Item{set: &set{
		summary: length(k.rows.len), len: k.rows.len, pieces: []piece{k.rows}, rows: byKey, sample: piece{node: k.value}.blank,
		step:  func(i int) string { return k.pathAt(i)[len(k.path):] },
		child: func(i int) Item { return plain(k.value, k.valueAt(i)) }, key: k.keyAt,
	}}
}

const freeStep = ".Free"

// allocatorItem has the list of free indexes, and then each index with the entity
// that has it now.
func allocatorItem(pc []piece) Item {
	nobody := piece{node: entityNode}.blank
	return Item{set: &set{
		summary: strconv.Itoa(pc[handles].len-pc[free].len) + " alive", len: 1 + pc[handles].len, pieces: pc, rows: byIndex, sample: nobody,
		step: func(i int) string {
			if i == 0 {
				return freeStep
			}
			return slotPath("", i-1)
		},
		child: func(i int) Item {
			switch {
			case i == 0:
				return pc[free].item()
			case uint32(pc[handles].uint64(i-1)) == 0:
				return nobody()
			}
			return pc[handles].itemAt(i - 1)
		},
		find: func(step string) int {
			if i := position(step, "[index ", pc[handles].len); i >= 0 || step == freeStep {
				return i + 1
			}
			return -1
		},
	}}
}

// entityItem has an entity's index in the allocator and its row in each column.
// Their steps are whole paths.
func (w *World) entityItem(owner uint64) Item {
	var paths, keys []string
	var children []Item
	at := int(uint32(owner) - 1)
	for _, p := range w.parts {
		path, child := "", Item{}
		if p.node.Kind == schema.Column {
			path, child = rowPath(p.path, owner), p.item().Child(p.pieces[owners].rowOf(owner))
		} else if h := p.pieces[handles]; p.node.Kind == schema.Entities && at >= 0 && at < h.len && h.uint64(at) == owner {
			path, child = slotPath(p.path, at), h.itemAt(at)
		}
		if child.Exists() {
			paths, keys, children = append(paths, path), append(keys, p.path), append(children, child)
		}
	}
	summary := ""
	if len(children) == 0 {
		summary = missing
	}
	return Item{set: &set{
		summary: summary, len: len(paths), step: func(i int) string { return paths[i] },
		child: func(i int) Item { return children[i] }, key: func(i int) []byte { return []byte(keys[i]) },
	}}
}

// Table is the rows of a column, for a caller that reads them all.
type Table struct {
	Path           string
	Row            *schema.Node
	owners, values piece
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.owners.len }

// At returns the owner and the canonical bytes of a row.
func (t *Table) At(i int) (owner uint64, row []byte) { return t.owners.uint64(i), t.values.at(i) }

// Tables returns the columns of the world.
func (w *World) Tables() (tables []Table) {
	for _, p := range w.parts {
		if p.node.Kind == schema.Column && p.form == form.None {
			tables = append(tables, Table{p.path, p.node.Elem, p.pieces[owners], p.pieces[values]})
		}
	}
	return tables
}
