package state

import (
	"fmt"
	"reflect"

	"github.com/lockstep/lockstep/internal/world/schema"
)

// Leaf is one scalar in the canonical bytes of an input.
type Leaf struct {
	Offset, Size int
	Bool         bool

	// The tags of the input's fields set these. They guide only the making of
	// ticks from frames, which is why the schema does not know them.
	Bits  bool // each bit is a value of its own
	Bound bool // it forms one value with the leaf before it
}

// leafList grows in the order of the canonical bytes.
type leafList []Leaf

// add appends the leaves of the plain type t, whose node is n. whole is the path
// of a field around it that is tagged so, or "".
func (l *leafList) add(t reflect.Type, n *schema.Node, path, whole string) error {
	switch {
	case n.Size == 0:
	case n.Kind == schema.Array:
		for range n.Len {
			if err := l.add(t.Elem(), n.Elem, path+"[]", whole); err != nil {
				return err
			}
		}
	case n.Kind == schema.Struct && t.Kind() == reflect.Struct: // else it is an integer in a form
		for _, f := range n.Fields {
			field, _ := t.FieldByName(f.Name)
			if err := l.addField(field, f.Node, path+"."+f.Name, whole); err != nil {
				return err
			}
		}
	default:
		*l = append(*l, Leaf{Offset: l.size(), Size: n.Size, Bool: n.Kind == schema.Bool})
	}
	return nil
}

func (l *leafList) addField(f reflect.StructField, n *schema.Node, path, whole string) error {
	_, tag := splitTag(f)
	switch {
	case tag == "whole":
		whole = path
	case tag != "" && tag != "bits":
		return fmt.Errorf(`%s has the tag lockstep:%q; use "bits" or "whole"`, path, tag)
	case tag == "bits" && !isIntegers(n):
		return fmt.Errorf(`%s is %s; lockstep:"bits" is for an integer, or an array of them`, path, f.Type)
	case tag == "bits" && whole != "":
		return fmt.Errorf(`%s is tagged "bits" inside %s, which is tagged "whole"; remove one of the tags`, path, whole)
	}
	first := len(*l)
	if err := l.add(f.Type, n, path, whole); err != nil {
		return err
	}
	for i := first; i < len(*l); i++ {
		leaf := &(*l)[i]
		leaf.Bits = leaf.Bits || tag == "bits"
		leaf.Bound = leaf.Bound || tag == "whole" && i > first
	}
	return nil
}

func (l leafList) size() int {
	if len(l) == 0 {
		return 0
	}
	last := l[len(l)-1]
	return last.Offset + last.Size
}

func isIntegers(n *schema.Node) bool {
	if n.Kind == schema.Array {
		return isIntegers(n.Elem)
	}
	return n.Kind >= schema.Int8 && n.Kind <= schema.Uint64
}
