package migrate

import (
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// mapping says how a value of today's type is made of a saved one.
type mapping struct {
	path     string
	from, to *schema.Node // from is nil if the value is zero
	same     bool         // the bytes need no change
	elem     *mapping     // of an array or a container
	fields   []field      // of a struct
}

// field is a field of today's struct, and its place in the saved one.
type field struct {
	*mapping
	index  int
	offset int // if the saved struct is plain
}

// pairing applies the rules to two types.
type pairing struct {
	refusals []refusal
	paired   []*schema.Node // the saved nodes that have a place
	// The fields that came and went in structs where that is no sign of a rename.
	lost, gained []place
}

// place is a field of the struct at path.
type place struct {
	path string
	schema.Field
}

func (p *pairing) pair(saved, to *schema.Node, path string) *mapping {
	scale, toScale := form.FractionBits(saved), form.FractionBits(to)
	from, to := bare(saved), bare(to)
	if !fits(from, to) || scale != toScale && scale > 0 && toScale > 0 {
		p.refuse(saved, func() string {
			return fmt.Sprintf("%s is %s, and was saved as %s", path, typeName(to, toScale), typeName(from, scale))
		})
		return &mapping{to: to}
	}
	// Keys that lost a part could become equal, and no map can hold those.
	if form.Of(to) == form.Map && !new(pairing).pair(entry(from)[0].Node, entry(to)[0].Node, path).keepsAll() {
		p.refuse(saved, func() string { return path + " has keys that cannot hold all that its saved keys did" })
		return &mapping{to: to}
	}
	p.paired = append(p.paired, saved)
	m := &mapping{path: path, from: from, to: to, same: from.Kind == to.Kind}
	switch {
	case to.Kind == schema.Struct:
		p.pairFields(m)
	case to.Kind == schema.Array:
		m.elem = p.pair(from.Elem, to.Elem, path+"[]")
		m.same = m.elem.same
	case to.Elem != nil:
		m.elem = p.pair(from.Elem, to.Elem, path)
		m.same = m.elem.same
	}
	return m
}

func (p *pairing) refuse(saved *schema.Node, why func() string) {
	p.refusals = append(p.refusals, refusal{saved, why})
}

// entry returns the key of a map, and its value unless that has no bytes.
func entry(n *schema.Node) []schema.Field { return n.Fields[0].Elem.Fields }

// keepsAll reports whether every saved byte has a place.
func (m *mapping) keepsAll() bool {
	if m.from == nil || m.elem != nil && !m.elem.keepsAll() {
		return false
	}
	kept := 0
	for _, f := range m.fields {
		if f.keepsAll() {
			kept++
		}
	}
	return kept == len(m.from.Fields)
}

// bare returns n without a form around it that only says how to print it.
func bare(n *schema.Node) *schema.Node {
	switch form.Of(n) {
	case form.Keyed, form.Bits, form.Fraction:
		return n.Fields[0].Node
	}
	return n
}

// fits reports whether to can hold every value of from, leaving aside their
// fields and elements.
func fits(from, to *schema.Node) bool {
	if from.Kind == to.Kind {
		return from.Len == to.Len && form.Of(from) == form.Of(to)
	}
	return to.Size > from.Size && (signed(to) && (signed(from) || unsigned(from)) || unsigned(to) && unsigned(from))
}

func signed(n *schema.Node) bool   { return n.Kind >= schema.Int8 && n.Kind <= schema.Int64 }
func unsigned(n *schema.Node) bool { return n.Kind >= schema.Uint8 && n.Kind <= schema.Uint64 }

func (p *pairing) pairFields(m *mapping) {
	saved := m.from.Fields
	taken := make([]bool, len(saved))
	var lost, gained []place
	for _, f := range m.to.Fields {
		if f.Plain && f.Size == 0 {
			continue // as a stored schema has no such field
		}
		i := find(saved, f.Name, m.to.Renames)
		if i < 0 {
			gained = append(gained, place{m.path, f})
			m.fields, m.same = append(m.fields, field{mapping: &mapping{to: f.Node}}), false
			continue
		}
		taken[i] = true
		path := m.path
		if form.Of(m.to) == form.None { // else the field is the engine's own
			path += "." + f.Name
		}
		next := field{mapping: p.pair(saved[i].Node, f.Node, path), index: i}
		for _, before := range saved[:i] {
			next.offset += before.Size
		}
		m.same = m.same && next.same && i == len(m.fields)
		m.fields = append(m.fields, next)
	}
	m.same = m.same && len(m.fields) == len(saved)
	for i, f := range saved {
		if !taken[i] && !slices.Contains(m.to.Renames, schema.Rename{Old: f.Name}) {
			lost = append(lost, place{m.path, f})
		}
	}
	if len(lost) == 0 || len(gained) == 0 {
		p.lost, p.gained = append(p.lost, lost...), append(p.gained, gained...)
		return
	}
	for _, l := range lost {
		p.refuse(l.Node, func() string {
			heir := gained[max(slices.IndexFunc(gained, func(g place) bool { return fits(l.Node, g.Node) }), 0)]
			return fmt.Sprintf("%s.%s is gone and %s is new; if it was renamed, tag its new field `lockstep:\"was=%[2]s\"`, %[4]s",
				l.path, l.Name, heir.Name, orDrop(l))
		})
	}
}

// find returns the saved field that has this name or else a former one, or -1.
func find(saved []schema.Field, name string, renames []schema.Rename) int {
	index := func(name string) int {
		return slices.IndexFunc(saved, func(f schema.Field) bool { return f.Name == name })
	}
	i := index(name)
	for _, r := range renames {
		if i < 0 && r.New == name {
			i = index(r.Old)
		}
	}
	return i
}

// suspectMoves refuses a field that left one struct while another gained its
// name. Dropping it would lose its values as silently as dropping a renamed one.
func (p *pairing) suspectMoves() {
	for _, l := range p.lost {
		if i := slices.IndexFunc(p.gained, func(g place) bool { return g.Name == l.Name }); i >= 0 {
			p.refuse(l.Node, func() string {
				return fmt.Sprintf("%s.%s is gone and %s.%[2]s is new; if it was moved, copy it in Game.Upgrade, %[4]s",
					l.path, l.Name, p.gained[i].path, orDrop(l))
			})
		}
	}
}

func orDrop(l place) string {
	return fmt.Sprintf("and if not, leave the field _ struct{} `lockstep:\"was=%s\"` in its place", l.Name)
}

var kindNames = [...]string{
	schema.Bool: "bool", schema.Int8: "int8", schema.Int16: "int16", schema.Int32: "int32", schema.Int64: "int64",
	schema.Uint8: "uint8", schema.Uint16: "uint16", schema.Uint32: "uint32", schema.Uint64: "uint64",
	schema.Real: "fixed.Real", schema.Angle: "fixed.Angle", schema.Entity: "ecs.Entity", schema.Struct: "struct",
	schema.Entities: "ecs.Entities", schema.Column: "ecs.Column", schema.List: "ecs.List", schema.Events: "ecs.Events",
}

// typeName returns n much as Go writes it. scale is its bits of fraction, or 0.
func typeName(n *schema.Node, scale int) string {
	switch n = bare(n); {
	case scale > 0:
		return fmt.Sprintf("%s with %d bits of fraction", kindNames[n.Kind], scale)
	case form.Of(n) != form.None:
		return "ecs." + n.Name[1:]
	case n.Kind == schema.Array:
		return fmt.Sprintf("[%d]%s", n.Len, typeName(n.Elem, 0))
	case n.Elem != nil:
		return kindNames[n.Kind] + "[" + typeName(n.Elem, 0) + "]"
	case n.Name != "":
		return n.Name
	}
	return kindNames[n.Kind]
}
