package inspect

import (
	"bytes"
	"slices"

	"github.com/lockstep/lockstep/internal/world/schema"
)

// Fields returns the plain fields of a snapshot as one JSON object, in the order
// of their declaration and without spaces. A struct or array that holds containers
// keeps its plain fields, and is left out if it has none. A world that is not a
// struct is the one field "World".
func Fields(root *schema.Node, snapshot []byte) ([]byte, error) {
	r, err := schema.Open(snapshot, root.Fingerprint())
	if err != nil {
		return nil, err
	}
	if !hasFields(root) {
		root = &schema.Node{Kind: schema.Struct, Fields: []schema.Field{{Name: "World", Node: root}}}
	}
	w := &World{root: root}
	w.read(r, part{node: root})
	if err := r.Close(); err != nil {
		return nil, err
	}
	w.parts = slices.DeleteFunc(w.parts, func(p part) bool { return !p.node.Plain })
	var out bytes.Buffer
	w.json(&printer{notation: asJSON, out: &out}, hasPlain)
	return out.Bytes(), nil
}

// hasPlain reports whether n is plain, or has something plain outside its containers.
func hasPlain(n *schema.Node) bool {
	return n.Plain || n.Kind == schema.Array && hasPlain(n.Elem) ||
		slices.ContainsFunc(n.Fields, func(f schema.Field) bool { return hasPlain(f.Node) })
}
