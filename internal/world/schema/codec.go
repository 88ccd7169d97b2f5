package schema

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode"
)

const schemaVersion = 1

// Marshal returns the schema's stored form.
func (s Schema) Marshal() []byte { return s.Input.marshal(s.World.marshal([]byte{schemaVersion})) }

func (n *Node) marshal(b []byte) []byte {
	b = append(b, byte(n.Kind))
	switch n.Kind {
	case Array:
		b = binary.AppendUvarint(b, uint64(n.Len))
	case Struct:
		b = binary.AppendUvarint(appendName(b, n.Name), uint64(len(n.allFields())))
		for _, f := range n.allFields() {
			b = f.marshal(appendName(b, f.Name))
		}
	}
	if n.Elem != nil {
		b = n.Elem.marshal(b)
	}
	return b
}

func appendName(b []byte, name string) []byte { return append(append(b, byte(len(name))), name...) }

// Parse reads a stored schema. The names in it are identifiers, so they are
// safe to print. Fields of no bytes count only in its fingerprint.
func Parse(data []byte) (Schema, error) {
	p := parser{rest: data}
	if v := p.number(math.MaxInt8); p.err == nil && v != schemaVersion {
		return Schema{}, fmt.Errorf("schema has version %d, and this program reads version %d", v, schemaVersion)
	}
	s := Schema{World: p.node(0), Input: p.node(0)}
	switch {
	case p.err != nil:
	case len(p.rest) > 0:
		p.fail("bytes follow its end")
	case !s.Input.Plain:
		p.fail("the input holds a container")
	}
	if p.err != nil {
		return Schema{}, fmt.Errorf("schema is damaged: %w", p.err)
	}
	return s, nil
}

// parser keeps its first error, and returns harmless values after it.
type parser struct {
	rest []byte
	err  error
}

func (p *parser) fail(why string) {
	if p.err == nil {
		p.err = errors.New(why)
	}
	p.rest = nil
}

func (p *parser) number(limit int) int {
	v, n := binary.Uvarint(p.rest)
	if n <= 0 || v > uint64(limit) {
		p.fail("a number is cut or out of range")
		return 0
	}
	p.rest = p.rest[n:]
	return int(v)
}

func (p *parser) name() string {
	if len(p.rest) == 0 || int(p.rest[0]) > min(MaxNameSize, len(p.rest)-1) {
		p.fail("a name is cut or too long")
		return ""
	}
	name := string(p.rest[1 : 1+int(p.rest[0])])
	p.rest = p.rest[1+len(name):]
	for _, r := range name {
		if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			p.fail("a name is not an identifier")
		}
	}
	return name
}

func (p *parser) node(depth int) *Node {
	n := &Node{Kind: Kind(p.number(int(Events)))}
	if n.Kind == 0 || depth > MaxDepth {
		p.fail("a type is unknown or nested too deeply")
		return Scalar(Bool)
	}
	switch n.Kind {
	case Array:
		n.Len = p.number(MaxSize)
		n.Elem = p.node(depth + 1)
	case Struct:
		n.Name = p.name()
		for left := p.number(len(p.rest)); left > 0 && p.err == nil; left-- {
			f := Field{p.name(), p.node(depth + 1)}
			n.declared = append(n.declared, f)
			// Dropping empty fields keeps a walk proportional to the bytes walked.
			if !f.Plain || f.Size > 0 {
				n.Fields = append(n.Fields, f)
			}
		}
	case Column, List, Events:
		n.Elem = p.node(depth + 1)
		if !n.Elem.Plain {
			p.fail("a container holds a container")
		}
	case Entities:
	default:
		return Scalar(n.Kind)
	}
	if !n.Measure() {
		p.fail("a type is too large")
		return Scalar(Bool)
	}
	return n
}
