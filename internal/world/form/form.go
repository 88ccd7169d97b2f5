// Package form marks the parts of a schema that read better as something else
// than they are stored as. The mark is in the schema, so it also serves tools
// that have only a file.
//
// A struct of the engine needs no mark to be explained by entity and field: keep
// what belongs to an entity in an ecs.Column or an ecs.Lists, name the fields for
// a reader, and declare causes before their effects, which is the order of a diff.
// For the rest, its unexported fields may have a tag:
//
//	contacts ecs.List[contact] `show:"keyed"` // contacts[{A:entity 1:0 B:entity 4:0}].impulse
//	velocity [2]int32          `show:"q20"`   // [1.5 -0.25], from 20 bits of fraction
//	blocked  ecs.List[uint64]  `show:"bits"`  // ..##.#, from the lowest bit
//
// A keyed list names each row by its first field, and a diff pairs rows by that,
// so one missing row is one difference. The other two tags apply to every integer
// in the field. In a game's own types, tags are ignored.
//
// A form is a struct whose name starts with a digit, as that of no Go type does.
// Structs are no part of a shape, so forms change no snapshot, checksum or
// fingerprint, and a reader that does not know one shows its fields.
package form

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/store"
)

// Form is the name of a marked struct. The names are stored in files.
type Form string

// The forms, each with the fields that it has.
const (
	None     Form = ""
	Keyed    Form = "0Keyed" // a list of structs, whose first field is the key
	Bits     Form = "0Bits"  // an integer
	Fraction Form = "0Q"     // an integer; the name goes on with its bits of fraction
	Text     Form = "0Text"  // the bytes of an ecs.Text
	Map      Form = "0Map"   // a list of structs of Key and Value
	Lists    Form = "0Lists" // a column of three int32s that place each list, and a list of all items
)

// Of returns the form of n. A schema may come from anyone, so a struct that has
// only the name of a form has none.
func Of(n *schema.Node) Form {
	if !strings.HasPrefix(n.Name, "0") || len(n.Fields) == 0 {
		return None
	}
	first, alone := n.Fields[0].Node, len(n.Fields) == 1
	switch f := Form(n.Name); {
	case f == Keyed && alone && isKeyed(first),
		f == Bits && alone && isInteger(first),
		f == Text && alone && first.Kind == schema.Array && first.Len == store.TextSize && first.Elem.Kind == schema.Uint8,
		f == Map && alone && isKeyed(first) && first.Elem.Fields[0].Name == "Key" && len(first.Elem.Fields) <= 2,
		f == Lists && len(n.Fields) == 2 && first.Kind == schema.Column && first.Elem.Size == 3*4 && n.Fields[1].Kind == schema.List:
		return f
	case FractionBits(n) > 0 && alone && isInteger(first):
		return Fraction
	}
	return None
}

// FractionBits returns the bits after the point of a [Fraction], from 1 to 32.
func FractionBits(n *schema.Node) int { return numberAfter(string(Fraction), n.Name) }

func numberAfter(prefix, name string) int {
	digits, ok := strings.CutPrefix(name, prefix)
	if !ok {
		return 0
	}
	bits, err := strconv.Atoi(digits)
	if err != nil || bits < 1 || bits > 32 {
		return 0
	}
	return bits
}

func isInteger(n *schema.Node) bool { return n.Kind >= schema.Int8 && n.Kind <= schema.Uint64 }

func isKeyed(n *schema.Node) bool {
	return n.Kind == schema.List && len(n.Elem.Fields) > 0 && n.Elem.Fields[0].Size > 0
}

// Tagged returns n in the form that a tag asks for, which is one level deeper.
func Tagged(n *schema.Node, tag string) (*schema.Node, error) {
	switch bits := numberAfter("q", tag); {
	case tag == "keyed" && isKeyed(n):
		return wrap(n, string(Keyed)), nil
	case tag == "bits":
		return wrapIntegers(n, string(Bits)), nil
	case bits > 0:
		return wrapIntegers(n, string(Fraction)+strconv.Itoa(bits)), nil
	}
	return nil, fmt.Errorf(`has the tag show:%q; use "q1" to "q32", "bits", or "keyed" on a list of structs`, tag)
}

// OfText returns the node of an ecs.Text.
func OfText() *schema.Node {
	bytes := &schema.Node{Kind: schema.Array, Len: store.TextSize, Elem: schema.Scalar(schema.Uint8)}
	bytes.Measure()
	return wrap(bytes, string(Text))
}

func wrap(n *schema.Node, name string) *schema.Node {
	outer := &schema.Node{Kind: schema.Struct, Name: name, Fields: []schema.Field{{Name: "V", Node: n}}}
	outer.Measure() // it is as large as n
	return outer
}

// wrapIntegers leaves alone what has a form already.
func wrapIntegers(n *schema.Node, name string) *schema.Node {
	if isInteger(n) {
		return wrap(n, name)
	}
	if Of(n) != None {
		return n
	}
	marked := *n
	if n.Elem != nil {
		marked.Elem = wrapIntegers(n.Elem, name)
	}
	marked.Fields = slices.Clone(n.Fields)
	for i, f := range n.Fields {
		marked.Fields[i].Node = wrapIntegers(f.Node, name)
	}
	return &marked
}
