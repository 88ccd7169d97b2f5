package inspect

import (
	"strconv"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// keyed is a list whose rows are named by their first field.
type keyed struct {
	path       string
	rows       piece
	key, value *schema.Node // the first field of a row, and the rest
}

func keyedOf(p part) keyed {
	row := p.node.Elem
	rest := &schema.Node{Kind: schema.Struct, Fields: row.Fields[1:]}
	rest.Measure()
	if p.form == form.Map && len(rest.Fields) > 0 {
		rest = rest.Fields[0].Node
	}
	return keyed{p.path, p.pieces[0], row.Fields[0].Node, rest}
}

func (k keyed) keyAt(i int) []byte   { return k.rows.at(i)[:k.key.Size] }
func (k keyed) valueAt(i int) []byte { return k.rows.at(i)[k.key.Size:] }
func (k keyed) pathAt(i int) string  { return k.path + "[" + brief(k.key, k.keyAt(i)) + "]" }

// ownerAt returns the first entity in a row's key, or 0.
func (k keyed) ownerAt(i int) (owner uint64) {
	k.key.Scalars(0, func(at int, n *schema.Node) {
		if n.Kind == schema.Entity && owner == 0 {
			owner = unsigned(n, k.keyAt(i)[at:])
		}
	})
	return owner
}

func (k keyed) rowsByKey() map[string]int {
	rows := make(map[string]int, k.rows.len)
	for i := range k.rows.len {
		rows[string(k.keyAt(i))] = i
	}
	return rows
}

func (p *printer) textKeyed(k keyed) {
	p.put(k.path, ": length ", strconv.Itoa(k.rows.len), "\n")
	for i := range k.rows.len {
		p.put(k.pathAt(i), ": ")
		p.value(k.value, k.valueAt(i))
		p.put("\n")
	}
}

// keyed pairs rows by their keys, or by position if a key repeats.
func (d *differ) keyed(a, b keyed) {
	rowsA, rowsB := a.rowsByKey(), b.rowsByKey()
	if len(rowsA) < a.rows.len || len(rowsB) < b.rows.len {
		d.list(Value, a.path, a.rows, b.rows)
		return
	}
	moved, last := -1, -1
	for i := range a.rows.len {
		j, ok := rowsB[string(a.keyAt(i))]
		if !ok {
			d.add(Structure, a.ownerAt(i), func() (string, string, string) { return a.pathAt(i), brief(a.value, a.valueAt(i)), missing })
			continue
		}
		// A row that only follows a missing one has not moved.
		if j < last && moved < 0 {
			moved = i
		}
		last = j
		d.value(Value, a.ownerAt(i), func() string { return a.pathAt(i) }, a.value, a.valueAt(i), b.valueAt(j))
	}
	for j := range b.rows.len {
		if _, ok := rowsA[string(b.keyAt(j))]; !ok {
			d.add(Structure, b.ownerAt(j), func() (string, string, string) { return b.pathAt(j), missing, brief(b.value, b.valueAt(j)) })
		}
	}
	if moved >= 0 {
		d.add(Structure, a.ownerAt(moved), func() (string, string, string) {
			return a.pathAt(moved) + " row order", "row " + strconv.Itoa(moved), "row " + strconv.Itoa(rowsB[string(a.keyAt(moved))])
		})
	}
}
