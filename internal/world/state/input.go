package state

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// Input converts a game's input to and from its canonical bytes.
type Input[I any] struct {
	// Node describes I.
	Node *schema.Node
	// Leaves are the scalars of I, in order.
	Leaves []Leaf
	layout *layout
}

// InputFor returns the converter of I, or why I cannot be an input.
func InputFor[I any]() (*Input[I], error) {
	t := reflect.TypeFor[I]()
	name := rootName(t, "Input")
	node, err := describe(t, name, 0)
	switch {
	case err != nil:
		return nil, err
	case !node.Plain:
		return nil, fmt.Errorf("%s holds a container; send data of varying size as a command", name)
	case countCaches(t) > 0:
		return nil, fmt.Errorf("%s holds a cache; put it in the world", name)
	case node.Size > match.MaxInputSize:
		return nil, fmt.Errorf("%s has %d bytes, and the limit is %d; send the rest as commands", name, node.Size, match.MaxInputSize)
	}
	var leaves leafList
	if err := leaves.add(t, node, name, ""); err != nil {
		return nil, err
	}
	return &Input[I]{Node: node, Leaves: leaves, layout: layoutOf(t)}, nil
}

func bytesOf[I any](v *I) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(v)), unsafe.Sizeof(*v)) }

// Append appends the canonical bytes of v.
func (in *Input[I]) Append(b []byte, v I) []byte { return in.layout.encode(b, bytesOf(&v)) }

// Read returns the input whose canonical bytes start b. A relay cannot check
// inputs, so all bytes are valid: a bool is true unless its byte is 0.
func (in *Input[I]) Read(b []byte) I {
	var clean [match.MaxInputSize]byte
	copy(clean[:in.Node.Size], b)
	for _, leaf := range in.Leaves {
		if leaf.Bool {
			clean[leaf.Offset] = min(clean[leaf.Offset], 1)
		}
	}
	var v I
	in.layout.decode(bytesOf(&v), clean[:])
	return v
}
