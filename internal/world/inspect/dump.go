package inspect

import (
	"bufio"
	"io"
	"slices"
	"strconv"

	"github.com/lockstep/lockstep/internal/world/form"
	"github.com/lockstep/lockstep/internal/world/schema"
)

func write(out io.Writer, style notation, body func(p *printer)) error {
	buffered := bufio.NewWriter(out)
	body(&printer{notation: style, out: buffered})
	return buffered.Flush() // it keeps the first error
}

// WriteText writes the world with a line for each value, row and event. The
// lines start with the paths that [Diff] uses.
func (w *World) WriteText(out io.Writer) error {
	return write(out, asText, func(p *printer) {
		for _, pt := range w.parts {
			p.textPart(pt)
		}
	})
}

func (p *printer) textLine(path string, pc piece, i int, suffix string) {
	p.put(path, ": ")
	p.value(pc.node, pc.at(i))
	p.put(suffix, "\n")
}

func (p *printer) textList(path string, pc piece) {
	p.put(path, ": length ", strconv.Itoa(pc.len), "\n")
	for i := 0; i < pc.len && pc.node.Size > 0; i++ {
		p.textLine(index(path, i), pc, i, "")
	}
}

func (p *printer) textPart(pt part) {
	pc := pt.pieces
	switch kind := pt.node.Kind; {
	case pt.form == form.Keyed, pt.form == form.Map:
		p.textKeyed(keyedOf(pt))
	case pt.form == form.Lists:
		p.textLists(pt.path, pc)
	case kind == schema.Entities:
		p.put(pt.path, ": ", strconv.Itoa(pc[handles].len-pc[free].len), " alive\n")
		for i := range pc[handles].len {
			p.put(slotPath(pt.path, i), ": ", slotState(pc[handles], i), "\n")
		}
		p.textList(pt.path+".Free", pc[free])
	case kind == schema.Column:
		p.put(pt.path, ": length ", strconv.Itoa(pc[owners].len), ", version ", scalar(uint64Node, pc[clock].data), "\n")
		for i := range pc[owners].len {
			p.textLine(rowPath(pt.path, pc[owners].uint64(i)), pc[values], i, " stamp "+scalar(uint64Node, pc[stamps].at(i)))
		}
	case kind == schema.List:
		p.textList(pt.path, pc[0])
	case kind == schema.Events:
		p.textLine(pt.path+".First", pc[first], 0, "")
		p.textList(pt.path+".Old", pc[oldEvents])
		p.textList(pt.path+".New", pc[newEvents])
	default:
		p.textLine(pt.path, pc[0], 0, "")
	}
}

func rowPath(path string, owner uint64) string { return path + "[" + entity(owner) + "]" }
func slotPath(path string, i int) string       { return path + "[index " + strconv.Itoa(i) + "]" }

// slotState describes one index of an allocator.
func slotState(handles piece, i int) string {
	switch {
	case i >= handles.len:
		return "never used"
	case uint32(handles.uint64(i)) == 0:
		return "free, next generation " + strconv.FormatUint(handles.uint64(i)>>32, 10)
	}
	return entity(handles.uint64(i))
}

// WriteJSON writes the world as one JSON value that mirrors its struct.
func (w *World) WriteJSON(out io.Writer) error {
	return write(out, asJSON, func(p *printer) {
		w.json(p, func(*schema.Node) bool { return true })
		p.put("\n")
	})
}

// json prints the world without the fields that are not shown, whose parts must be gone.
func (w *World) json(p *printer, shown func(*schema.Node) bool) {
	parts := w.parts
	var node func(n *schema.Node)
	node = func(n *schema.Node) {
		switch {
		case !w.splits(n):
			p.jsonPart(parts[0])
			parts = parts[1:]
		case n.Kind == schema.Struct:
			fields := slices.DeleteFunc(slices.Clone(n.Fields), func(f schema.Field) bool { return !shown(f.Node) })
			p.fields(&schema.Node{Fields: fields}, func(f schema.Field) { node(f.Node) })
		default:
			p.each("[]", n.Len, func(int) { node(n.Elem) })
		}
	}
	node(w.root)
}

func (p *printer) jsonPart(pt part) {
	pc := pt.pieces
	if pt.form == form.Lists {
		p.jsonLists(pc)
		return
	}
	switch pt.node.Kind {
	case schema.Entities:
		p.put(`{"indexes":`)
		p.each("[]", pc[handles].len, func(i int) {
			h := pc[handles].uint64(i)
			p.put(`{"alive":`, strconv.FormatBool(uint32(h) != 0), `,"generation":`, strconv.FormatUint(h>>32, 10), "}")
		})
		p.put(`,"free":`)
		p.values(pc[free])
		p.put("}")
	case schema.Column:
		p.put(`{"version":`, scalar(uint64Node, pc[clock].data), `,"rows":`)
		p.each("[]", pc[owners].len, func(i int) {
			p.put(`{"entity":`, p.scalar(entityNode, pc[owners].at(i)), `,"stamp":`, scalar(uint64Node, pc[stamps].at(i)), `,"value":`)
			p.value(pt.node.Elem, pc[values].at(i))
			p.put("}")
		})
		p.put("}")
	case schema.List:
		p.values(pc[0])
	case schema.Events:
		p.put(`{"first":`, scalar(uint64Node, pc[first].data), `,"old":`)
		p.values(pc[oldEvents])
		p.put(`,"new":`)
		p.values(pc[newEvents])
		p.put("}")
	default:
		p.value(pt.node, pc[0].data)
	}
}
