package state

import (
	"slices"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/store"
)

// validTexts reports whether every text is valid in b, the canonical bytes of any
// number of values of the plain node n.
func validTexts(n *schema.Node, b []byte) bool {
	for n.Kind == schema.Array {
		n = n.Elem
	}
	if !holdsText(n) {
		return true
	}
	isText := form.Of(n) == form.Text
	for len(b) > 0 {
		if isText && !(*store.Text)(b).Valid() {
			return false
		}
		for _, f := range n.Fields {
			if !validTexts(f.Node, b[:f.Size]) {
				return false
			}
			b = b[f.Size:]
		}
	}
	return true
}

func holdsText(n *schema.Node) bool {
	return form.Of(n) == form.Text || n.Elem != nil && holdsText(n.Elem) ||
		slices.ContainsFunc(n.Fields, func(f schema.Field) bool { return holdsText(f.Node) })
}
