// Package inspect reads snapshots by their schema, without the game's code:
// it prints, hashes and compares them. Its input may come from anyone.
package inspect

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/paged"
	"github.com/lockstep/lockstep/internal/world/schema"
)

// Schema is the shape of a game's world and input.
type Schema struct{ shapes schema.Schema }

// Open reads a stored schema.
func Open(stored []byte) (*Schema, error) {
	shapes, err := schema.Parse(stored)
	if err != nil {
		return nil, err
	}
	return &Schema{shapes}, nil
}

// World reads a snapshot, and keeps it.
func (s *Schema) World(snapshot []byte) (*World, error) { return Read(s.shapes.World, snapshot) }

// Own reads a snapshot that this process has encoded, and keeps it. It skips the
// checks that take time for each row.
func (s *Schema) Own(snapshot []byte) *World {
	w := &World{root: s.shapes.World}
	w.read(&ownReader{schema.Body(snapshot)}, part{node: w.root})
	return w
}

// reader is a schema.Reader, or an ownReader.
type reader interface {
	Values(n *schema.Node, count int) []byte
	Rows(elem *schema.Node) (int, []byte)
}

type ownReader struct{ rest []byte }

func (r *ownReader) Values(n *schema.Node, count int) []byte {
	b := r.rest[:count*n.Size]
	r.rest = r.rest[len(b):]
	return b
}

func (r *ownReader) Rows(elem *schema.Node) (int, []byte) {
	count := int(binary.LittleEndian.Uint32(r.Values(uint32Node, 1)))
	return count, r.Values(elem, count)
}

// Input returns the canonical bytes of an input as text.
func (s *Schema) Input(b []byte) string {
	if len(b) != s.shapes.Input.Size {
		return fmt.Sprintf("%x", b)
	}
	return brief(s.shapes.Input, b)
}

// World is a snapshot cut into its parts.
type World struct {
	root  *schema.Node
	parts []part
}

// part is a plain value or a container.
type part struct {
	path   string
	node   *schema.Node
	form   form.Form // of the struct around the node, if that is a container
	pieces []piece   // as they follow each other in the snapshot
}

// The pieces of each kind of container.
const (
	handles, free                 = 0, 1
	owners, values, stamps, clock = 0, 1, 2, 3
	first, oldEvents, newEvents   = 0, 1, 2
	items                         = 4 // of an ecs.Lists, after those of a column
)

// piece is one plain value, or one array of them.
type piece struct {
	node  *schema.Node
	array bool
	len   int
	data  []byte
}

func (p piece) at(i int) []byte     { return p.data[i*p.node.Size:][:p.node.Size] }
func (p piece) uint64(i int) uint64 { return binary.LittleEndian.Uint64(p.at(i)) }

var (
	entityNode = schema.Scalar(schema.Entity)
	uint32Node = schema.Scalar(schema.Uint32)
	uint64Node = schema.Scalar(schema.Uint64)
)

// Read reads a snapshot of a world of this shape, and keeps it.
func Read(root *schema.Node, snapshot []byte) (*World, error) {
	r, err := schema.Open(snapshot, root.Fingerprint())
	if err != nil {
		return nil, err
	}
	w := &World{root: root}
	w.read(r, part{node: root})
	if err := r.Close(); err != nil {
		return nil, err
	}
	for _, p := range w.parts {
		if p.node.Kind != schema.Column {
			continue
		}
		if n := len(rowsByOwner(p.pieces[owners])); n != p.pieces[owners].len || n != p.pieces[values].len || n != p.pieces[stamps].len {
			return nil, fmt.Errorf("snapshot is inconsistent: %s: it needs one value and one stamp for each owner", p.path)
		}
		if p.form == form.Lists {
			if err := lists(p.pieces).check(); err != nil {
				return nil, fmt.Errorf("snapshot is inconsistent: %s: %w", p.path, err)
			}
		}
	}
	return w, nil
}

// splits reports whether a node is shown as its fields or elements. The root
// always is, so that a world of plain data has a part for each field too.
func (w *World) splits(n *schema.Node) bool {
	return form.Of(n) == form.None && (n.Kind == schema.Struct && n == w.root || !n.Plain && n.Kind < schema.Entities)
}

func (w *World) read(r reader, p part) {
	one := func(n *schema.Node) piece { return piece{n, false, 1, r.Values(n, 1)} }
	rows := func(n *schema.Node) piece {
		count, data := r.Rows(n)
		return piece{n, true, count, data}
	}
	n := p.node
	if w.splits(n) {
		for _, f := range n.Fields {
			w.read(r, part{path: join(p.path, f.Name), node: f.Node})
		}
		for i := range n.Len {
			w.read(r, part{path: index(p.path, i), node: n.Elem})
		}
		return
	}
	outer := n
	if f := form.Of(n); f != form.None && !n.Plain {
		n = n.Fields[0].Node
		p.form, p.node = f, n
	}
	switch n.Kind {
	case schema.Entities:
		p.pieces = []piece{rows(entityNode), rows(uint32Node)}
	case schema.Column:
		p.pieces = []piece{rows(entityNode), rows(n.Elem), rows(uint64Node), one(uint64Node)}
	case schema.List:
		p.pieces = []piece{rows(n.Elem)}
	case schema.Events:
		p.pieces = []piece{one(uint64Node), rows(n.Elem), rows(n.Elem)}
	default:
		p.pieces = []piece{one(n)}
	}
	if p.form == form.Lists {
		p.pieces = append(p.pieces, rows(outer.Fields[1].Elem))
	}
	w.parts = append(w.parts, p)
}

func (p piece) equal(q piece) bool { return p.len == q.len && bytes.Equal(p.data, q.data) }

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func index(path string, i int) string { return path + "[" + strconv.Itoa(i) + "]" }

// Checksum returns what sim.Checksum would for the world, using no cache.
func (w *World) Checksum() uint64 {
	var outer []byte
	for _, p := range w.parts {
		for _, pc := range p.pieces {
			if !pc.array {
				outer = append(outer, pc.data...)
				continue
			}
			outer = binary.LittleEndian.AppendUint32(outer, uint32(pc.len))
			pageSize := pc.node.Size << paged.ShiftFor(pc.node.Size)
			for at := 0; at < len(pc.data); at += pageSize {
				outer = binary.LittleEndian.AppendUint64(outer, xxhash.Sum64(pc.data[at:min(at+pageSize, len(pc.data))]))
			}
		}
	}
	return xxhash.Sum64(outer)
}

// Orphan returns the path of the first row whose owner is alive in none of the
// world's allocators, or "". A world without an allocator has no such row.
func (w *World) Orphan() string {
	var allocators []piece
	for _, p := range w.parts {
		if p.node.Kind == schema.Entities {
			allocators = append(allocators, p.pieces[handles])
		}
	}
	for _, p := range w.parts {
		for i := 0; p.node.Kind == schema.Column && len(allocators) > 0 && i < p.pieces[owners].len; i++ {
			owner := p.pieces[owners].uint64(i)
			at := uint32(owner) - 1
			if !slices.ContainsFunc(allocators, func(a piece) bool { return at < uint32(a.len) && a.uint64(int(at)) == owner }) {
				return rowPath(p.path, owner)
			}
		}
	}
	return ""
}
