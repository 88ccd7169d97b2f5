package state

import (
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/lockstep/lockstep/internal/world/paged"
)

var littleEndian = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

// layout converts one plain type between memory and canonical bytes, which are
// little-endian and have no padding.
type layout struct {
	stride int // bytes in memory
	size   int // canonical bytes
	runs   []run
}

// run is count equal things in a row: bytes, integers to reverse, or the
// elements of an array that has a layout of its own.
type run struct {
	offset, count int
	width         int     // of an integer to reverse; 1 for bytes
	elem          *layout // or nil
}

func layoutOf(t reflect.Type) *layout {
	l := &layout{stride: int(t.Size()), size: paged.CanonicalSize(t)}
	l.add(t, 0)
	return l
}

func (l *layout) add(t reflect.Type, offset int) {
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			if f := t.Field(i); f.Name != "_" {
				l.add(f.Type, offset+int(f.Offset))
			}
		}
	case reflect.Array:
		if elem := layoutOf(t.Elem()); elem.flat() {
			l.addBytes(offset, int(t.Size()))
		} else {
			l.runs = append(l.runs, run{offset: offset, count: t.Len(), elem: elem})
		}
	default:
		if width := int(t.Size()); littleEndian || width == 1 {
			l.addBytes(offset, width)
		} else {
			l.runs = append(l.runs, run{offset: offset, count: 1, width: width})
		}
	}
}

func (l *layout) addBytes(offset, count int) {
	if n := len(l.runs) - 1; n >= 0 && l.runs[n].width == 1 && l.runs[n].offset+l.runs[n].count == offset {
		l.runs[n].count += count
	} else if count > 0 {
		l.runs = append(l.runs, run{offset: offset, count: count, width: 1})
	}
}

// flat reports whether memory already holds the canonical bytes.
func (l *layout) flat() bool {
	return l.size == l.stride && (l.size == 0 || len(l.runs) == 1 && l.runs[0].width == 1)
}

// encode appends the canonical bytes of the values in memory.
func (l *layout) encode(b, memory []byte) []byte {
	if l.flat() {
		return append(b, memory...)
	}
	for ; len(memory) > 0; memory = memory[l.stride:] {
		for _, r := range l.runs {
			if r.elem != nil {
				b = r.elem.encode(b, memory[r.offset:][:r.count*r.elem.stride])
				continue
			}
			b = append(b, memory[r.offset:][:r.count*r.width]...)
			if r.width > 1 {
				slices.Reverse(b[len(b)-r.width:])
			}
		}
	}
	return b
}

// decode fills memory from canonical bytes, and returns those that are left.
func (l *layout) decode(memory, b []byte) []byte {
	if l.flat() {
		return b[copy(memory, b):]
	}
	for ; len(memory) > 0; memory = memory[l.stride:] {
		for _, r := range l.runs {
			if r.elem != nil {
				b = r.elem.decode(memory[r.offset:][:r.count*r.elem.stride], b)
				continue
			}
			dst := memory[r.offset:][:r.count*r.width]
			b = b[copy(dst, b):]
			slices.Reverse(dst[:r.width])
		}
	}
	return b
}
