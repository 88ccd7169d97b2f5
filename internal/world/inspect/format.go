package inspect

import (
	"encoding/binary"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/schema"
	"github.com/lockstep/lockstep/internal/world/store"
	"github.com/lockstep/lockstep/sim/ecs"
)

// hasFields reports whether a plain node is shown as its fields, which one in a
// form is not.
func hasFields(n *schema.Node) bool { return n.Kind == schema.Struct && form.Of(n) == form.None }

func unsigned(n *schema.Node, b []byte) uint64 {
	var wide [8]byte
	copy(wide[:], b[:n.Size])
	return binary.LittleEndian.Uint64(wide[:])
}

// scalar returns a scalar as its own Go type would print it, or a plain value in
// its form.
func scalar(n *schema.Node, b []byte) string {
	switch form.Of(n) {
	case form.Text:
		return strconv.Quote(textOf(b))
	case form.Bits:
		return bitRow(unsigned(n, b), 8*n.Size)
	case form.Fraction:
		return fraction(n.Fields[0].Node, b, form.FractionBits(n))
	}
	u := unsigned(n, b)
	switch n.Kind {
	case schema.Bool:
		return strconv.FormatBool(u != 0)
	case schema.Real:
		return fixed.Real(u).String()
	case schema.Angle:
		return fixed.Angle(u).String()
	case schema.Entity:
		return entity(u)
	case schema.Int8, schema.Int16, schema.Int32, schema.Int64:
		unused := 64 - 8*n.Size
		return strconv.FormatInt(int64(u<<unused)>>unused, 10)
	}
	return strconv.FormatUint(u, 10)
}

func textOf(b []byte) string { return string((*store.Text)(b).Bytes()) }

// quoteJSON escapes all but printable ASCII. Peers hash such JSON, so it must not
// depend on the Unicode tables of a Go release.
func quoteJSON(text string) string {
	out := []byte{'"'}
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < ' ' || unit > '~' || unit == '"' || unit == '\\' {
			out = fmt.Appendf(out, `\u%04x`, unit)
		} else {
			out = append(out, byte(unit))
		}
	}
	return string(append(out, '"'))
}

func bitRow(u uint64, width int) string {
	row := make([]byte, width)
	for i := range row {
		row[i] = ".#"[u>>i&1]
	}
	return string(row)
}

// fraction returns an integer over 2^bits, with the digits that a Real would have.
func fraction(n *schema.Node, b []byte, bits int) string {
	u, sign := unsigned(n, b), ""
	if width := 8 * n.Size; n.Kind <= schema.Int64 && u>>(width-1) == 1 {
		u, sign = 1<<width-u, "-"
	}
	afterPoint := fixed.Real(uint32(u << (32 - bits))).String()
	return sign + strconv.FormatUint(u>>bits, 10) + afterPoint[1:]
}

func entity(bits uint64) string { return ecs.FromBits(bits).String() }

// notation is a way to write plain values.
type notation struct {
	separator, beforeName, afterName string
	scalar                           func(*schema.Node, []byte) string
}

var asText = notation{" ", "", ":", scalar}

// In JSON a Real is its exact decimal, an Angle that of its turns, and an
// entity is a string. Names are identifiers, so they need no escapes.
var asJSON = notation{",", `"`, `":`, func(n *schema.Node, b []byte) string {
	switch {
	case n.Kind == schema.Angle:
		return fixed.Real(binary.LittleEndian.Uint64(b)).String()
	case form.Of(n) == form.Text:
		return quoteJSON(textOf(b))
	case n.Kind == schema.Entity, form.Of(n) == form.Bits:
		return `"` + scalar(n, b) + `"`
	}
	return scalar(n, b)
}}

// printer writes values until its writer fails.
type printer struct {
	notation
	out io.StringWriter
	err error
}

func (p *printer) put(texts ...string) {
	for _, text := range texts {
		if p.err == nil {
			_, p.err = p.out.WriteString(text)
		}
	}
}

// each writes count items between two brackets.
func (p *printer) each(brackets string, count int, item func(i int)) {
	p.put(brackets[:1])
	for i := 0; i < count && p.err == nil; i++ {
		if i > 0 {
			p.put(p.separator)
		}
		item(i)
	}
	p.put(brackets[1:])
}

func (p *printer) fields(n *schema.Node, value func(f schema.Field)) {
	p.each("{}", len(n.Fields), func(i int) {
		p.put(p.beforeName, n.Fields[i].Name, p.afterName)
		value(n.Fields[i])
	})
}

func (p *printer) value(n *schema.Node, b []byte) {
	switch {
	case hasFields(n):
		p.fields(n, func(f schema.Field) {
			p.value(f.Node, b)
			b = b[f.Size:]
		})
	case n.Kind == schema.Array:
		p.values(piece{node: n.Elem, len: n.Len, data: b})
	default:
		p.put(p.scalar(n, b))
	}
}

// values writes a list. Values without data are only counted, since a few
// bytes could otherwise ask for millions of them.
func (p *printer) values(pc piece) {
	if pc.node.Size == 0 {
		p.put(strconv.Itoa(pc.len))
		return
	}
	p.each("[]", pc.len, func(i int) { p.value(pc.node, pc.at(i)) })
}

// briefSize is where a value in a line of a table is cut.
const briefSize = 240

type briefText struct{ strings.Builder }

func (t *briefText) WriteString(s string) (int, error) {
	if t.Len()+len(s) > briefSize {
		t.Builder.WriteString("...")
		return 0, io.ErrShortWrite
	}
	return t.Builder.WriteString(s)
}

func brief(n *schema.Node, b []byte) string {
	var text briefText
	(&printer{notation: asText, out: &text}).value(n, b)
	return text.String()
}
