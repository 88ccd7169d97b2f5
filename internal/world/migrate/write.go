package migrate

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/world/schema"
)

// piece is one run of a container's bytes in a snapshot.
type piece struct {
	rows bool // it is a 32-bit length and that many values, not one value
	size int  // of a value, or ofElem
}

const (
	ofElem     = -1
	lengthSize = 4
)

// pieces has the layout of each container, as docs/state.md defines it.
var pieces = [...][]piece{
	schema.Entities: {{true, 8}, {true, 4}},
	schema.Column:   {{true, 8}, {true, ofElem}, {true, 8}, {false, 8}},
	schema.List:     {{true, ofElem}},
	schema.Events:   {{false, 8}, {true, ofElem}, {true, ofElem}},
}

func rowCount(b []byte) int { return int(binary.LittleEndian.Uint32(b)) }

// length returns the size of this piece of the container n, which starts b.
func (p piece) length(n *schema.Node, b []byte) int {
	switch {
	case !p.rows:
		return p.size
	case p.size == ofElem:
		return lengthSize + rowCount(b)*n.Elem.Size
	}
	return lengthSize + rowCount(b)*p.size
}

// length returns the size of the value of type n that starts b. Open has checked
// that all of it is there.
func length(n *schema.Node, b []byte) (size int) {
	if n.Plain {
		return n.Size
	}
	for range n.Len {
		size += length(n.Elem, b[size:])
	}
	for _, p := range pieces[n.Kind] {
		size += p.length(n, b[size:])
	}
	return size + fieldsLength(n.Fields, b)
}

func fieldsLength(fields []schema.Field, b []byte) (size int) {
	for _, f := range fields {
		size += length(f.Node, b[size:])
	}
	return size
}

// writer builds the new snapshot. Its bytes mean nothing after an error.
type writer struct {
	out   []byte
	limit int64
	err   error
}

// value converts the saved value that starts src.
func (w *writer) value(m *mapping, src []byte) {
	switch kind := m.to.Kind; {
	case m.from == nil:
		w.zero(m.to)
	case m.same:
		w.out = append(w.out, src[:length(m.from, src)]...)
	case kind == schema.Struct:
		for _, f := range m.fields {
			at := f.offset
			if !m.from.Plain {
				at = fieldsLength(m.from.Fields[:f.index], src)
			}
			w.value(f.mapping, src[at:])
		}
	case kind == schema.Array:
		w.values(m, m.to.Len, src)
	case kind >= schema.Entities:
		w.container(m, src)
	default:
		w.widen(m, src[:m.from.Size])
	}
}

// values converts count elements of the array or container m.
func (w *writer) values(m *mapping, count int, src []byte) {
	if m.to.Elem.Plain && m.to.Elem.Size == 0 {
		return
	}
	for range count {
		w.value(m.elem, src)
		src = src[length(m.from.Elem, src):]
	}
}

func (w *writer) container(m *mapping, src []byte) {
	for _, p := range pieces[m.to.Kind] {
		saved := src[:p.length(m.from, src)]
		src = src[len(saved):]
		if p.size != ofElem {
			w.out = append(w.out, saved...)
			continue
		}
		count := rowCount(saved)
		size := int64(count) * int64(m.to.Elem.Size)
		if int64(len(w.out))+size > w.limit {
			w.err = fmt.Errorf("the %d rows of %s would grow the world past %d bytes", count, m.path, w.limit)
			return
		}
		w.out = append(slices.Grow(w.out, lengthSize+int(size)), saved[:lengthSize]...)
		w.values(m, count, saved[lengthSize:])
	}
}

func (w *writer) widen(m *mapping, saved []byte) {
	var fill byte
	if signed(m.from) && int8(saved[len(saved)-1]) < 0 {
		fill = 0xff
	}
	w.out = append(w.out, saved...)
	for range m.to.Size - len(saved) {
		w.out = append(w.out, fill)
	}
}

func (w *writer) zero(n *schema.Node) {
	if n.Plain {
		w.zeros(n.Size)
		return
	}
	for range n.Len {
		w.zero(n.Elem)
	}
	for _, f := range n.Fields {
		w.zero(f.Node)
	}
	for _, p := range pieces[n.Kind] {
		if p.rows {
			w.zeros(lengthSize)
		} else {
			w.zeros(p.size)
		}
	}
}

func (w *writer) zeros(count int) { w.out = append(w.out, make([]byte, count)...) }
