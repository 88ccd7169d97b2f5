// Package schema describes the shape of a world and an input without their Go
// types, and frames snapshots. Files carry a schema so that tools can read
// them without the game's code. docs/state.md defines the formats.
package schema

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
)

// Kind is the sort of a node. The numbers are stored in files.
type Kind uint8

// The kinds. Those up to Entity are scalars; those from Entities are containers.
const (
	Bool Kind = iota + 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Real
	Angle
	Entity
	Array
	Struct
	Entities
	Column
	List
	Events
)

// Limits on the shape of a world.
const (
	MaxDepth    = 32
	MaxNameSize = 128
	MaxParts    = 8192     // containers, and runs of plain data beside them
	MaxSize     = 64 << 20 // canonical bytes outside containers, and of one row
	MaxRows     = 1 << 26  // in one array of a container
)

// Node is one type.
type Node struct {
	Kind   Kind
	Name   string  // of a Struct's type, for display
	Len    int     // of an Array
	Elem   *Node   // of an Array, Column, List or Events
	Fields []Field // of a Struct

	// Renames are those of a Struct's tags. A stored schema has none.
	Renames []Rename

	// declared also has the fields that Parse left out of Fields. They hold no
	// bytes, but an array among them is part of the shape.
	declared []Field

	// Set by Measure.
	Plain bool // no container inside
	Size  int  // canonical bytes outside containers
	parts int
}

// Field is one field of a Struct.
type Field struct {
	Name string
	*Node
}

// Rename gives the name that a field had in older saves. New is empty if the
// field was removed.
type Rename struct{ Old, New string }

func (n *Node) allFields() []Field {
	if n.declared != nil {
		return n.declared
	}
	return n.Fields
}

var scalarSize = [Entity + 1]int{
	Bool: 1, Int8: 1, Int16: 2, Int32: 4, Int64: 8,
	Uint8: 1, Uint16: 2, Uint32: 4, Uint64: 8, Real: 8, Angle: 8, Entity: 8,
}

// Scalar returns the node of a scalar kind.
func Scalar(k Kind) *Node { return &Node{Kind: k, Plain: true, Size: scalarSize[k], parts: 1} }

// Measure completes a node whose children are complete, and reports whether it
// is within the limits.
func (n *Node) Measure() bool {
	var size, parts int64
	switch n.Kind {
	case Array:
		n.Plain = n.Elem.Plain
		size, parts = int64(n.Len)*int64(n.Elem.Size), max(int64(n.Len)*int64(n.Elem.parts), 1)
	case Struct:
		n.Plain = true
		for _, f := range n.Fields {
			n.Plain = n.Plain && f.Plain
			size, parts = size+int64(f.Size), parts+int64(f.parts)
		}
	}
	if n.Plain || n.Kind >= Entities {
		parts = 1
	}
	n.Size, n.parts = int(size), int(parts)
	return size <= MaxSize && parts <= MaxParts
}

// Fingerprint hashes the order and kinds of the state. Names, and the way
// fields are grouped into structs, do not count.
func (n *Node) Fingerprint() uint64 { return xxhash.Sum64(n.appendShape(nil)) }

func (n *Node) appendShape(b []byte) []byte {
	if n.Kind == Struct {
		for _, f := range n.allFields() {
			b = f.appendShape(b)
		}
		return b
	}
	b = append(b, byte(n.Kind))
	if n.Kind == Array {
		b = binary.AppendUvarint(b, uint64(n.Len))
	}
	if n.Elem != nil {
		b = append(n.Elem.appendShape(b), 0)
	}
	return b
}

// Scalars calls visit with the offset of each scalar in the canonical bytes of
// a plain node that starts at offset at.
func (n *Node) Scalars(at int, visit func(at int, scalar *Node)) {
	switch {
	case n.Size == 0:
	case n.Kind == Array:
		for i := range n.Len {
			n.Elem.Scalars(at+i*n.Elem.Size, visit)
		}
	case n.Kind == Struct:
		for _, f := range n.Fields {
			f.Scalars(at, visit)
			at += f.Size
		}
	default:
		visit(at, n)
	}
}

// Schema is the shape of a game's world and input.
type Schema struct{ World, Input *Node }

// Fingerprint is the part of a game's identity that its types make.
func (s Schema) Fingerprint() uint64 {
	return xxhash.Sum64(s.Input.appendShape(append(s.World.appendShape(nil), 0)))
}
