package inspect

import (
	"encoding/binary"
	"strconv"

	"github.com/lockstep/lockstep/internal/world/store"
)

// lists is an ecs.Lists: the pieces of a column of spans, and then the items.
type lists []piece

func (l lists) span(row int) store.Span {
	field := func(i int) int32 { return int32(binary.LittleEndian.Uint32(l[values].at(row)[4*i:])) }
	return store.Span{Start: field(0), Len: field(1), Cap: field(2)}
}

func (l lists) check() error {
	spans := make([]store.Span, l[values].len)
	for row := range spans {
		spans[row] = l.span(row)
	}
	return store.CheckSpans(spans, l[items].len)
}

// at returns the list in a row, or an empty one for a row of -1.
func (l lists) at(row int) piece {
	list := piece{node: l[items].node, array: true}
	if row >= 0 {
		s := l.span(row)
		list.len, list.data = int(s.Len), l[items].data[int(s.Start)*list.node.Size:]
	}
	return list
}

func (p *printer) textLists(path string, l lists) {
	p.put(path, ": length ", strconv.Itoa(l[owners].len), "\n")
	for row := range l[owners].len {
		p.textList(rowPath(path, l[owners].uint64(row)), l.at(row))
	}
}

func (p *printer) jsonLists(l lists) {
	p.each("[]", l[owners].len, func(row int) {
		p.put(`{"entity":`, p.scalar(entityNode, l[owners].at(row)), `,"items":`)
		p.values(l.at(row))
		p.put("}")
	})
}

// lists compares the items of each owner. Where the lists lie follows from what
// they held, so it is reported only if nothing else explains the checksums.
func (d *differ) lists(path string, a, b lists) {
	rowsA, rowsB, before := rowsByOwner(a[owners]), rowsByOwner(b[owners]), d.total
	for i := range a[owners].len {
		owner := a[owners].uint64(i)
		j, ok := rowsB[owner]
		if !ok {
			j = -1
		}
		d.ownedList(Value, owner, rowPath(path, owner), a.at(i), b.at(j))
	}
	for j := range b[owners].len {
		owner := b[owners].uint64(j)
		if _, ok := rowsA[owner]; !ok {
			d.ownedList(Value, owner, rowPath(path, owner), a.at(-1), b.at(j))
		}
	}
	if d.total == before {
		d.floor = Structure
		d.column(path+".Spans", a, b)
		d.list(Structure, path+".Items", a[items], b[items])
	}
}
