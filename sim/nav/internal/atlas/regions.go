package atlas

import "slices"

// regions says which cells are connected. A diagonal step needs both straight
// ways round to be open, so straight steps alone decide that.
//
// Each chunk labels its own connected pieces, and lists which of them touch pieces
// of the next chunks. After an edit only those lists are joined again.
type regions struct {
	labels []uint8 // each cell's piece in its chunk, from 1; 0 if it is blocked
	roots  []int32 // for each piece of the layer, the first piece of its region
	areas  []int32 // for each first piece, the cells in its region
}

type chunk struct {
	stale bool
	first int32    // the number of its first piece in the layer
	areas []uint16 // the cells in each piece
	links []link
}

// link joins a piece to one in the next chunk along x, or along y if below is set.
type link struct {
	here, there uint8
	below       bool
}

// Region names a set of connected cells until the next edit.
type Region int32

// NoRegion is the region of a cell that is not open.
const NoRegion Region = -1

// Region returns the region of any cell.
func (l *Layer) Region(c Cell) Region {
	if !l.atlas.contains(c) {
		return NoRegion
	}
	label := l.labels[l.atlas.index(c)]
	if label == 0 {
		return NoRegion
	}
	return Region(l.roots[l.chunks[c.Y>>chunkBits*l.across+c.X>>chunkBits].first+int32(label)-1])
}

// Connected reports whether a path leads from a to b.
func (l *Layer) Connected(a, b Cell) bool {
	r := l.Region(a)
	return r != NoRegion && r == l.Region(b)
}

// Area returns the number of cells in a region.
func (l *Layer) Area(r Region) int32 { return l.areas[r] }

// label floods each piece of a chunk, a row of bits at a time.
func (l *Layer) label(i int32) {
	lo, end := l.span(i)
	var left [chunkSide + 2]uint32 // the open cells with no label yet; row y is at y+1
	for y := lo.Y; y < end.Y; y++ {
		first := l.atlas.index(Cell{lo.X, y})
		clear(l.labels[first : first+end.X-lo.X])
		left[y-lo.Y+1] = ^uint32(l.views[0].window(l.views[0].place(Cell{lo.X, y}))) & (1<<uint(end.X-lo.X) - 1)
	}
	c := &l.chunks[i]
	c.areas = c.areas[:0]
	for top := int32(1); top <= chunkSide; top++ {
		for left[top] != 0 {
			piece := flood(&left, top)
			area := uint16(0)
			for y := top; y <= chunkSide; y++ {
				left[y] &^= piece[y]
				for at, row := l.atlas.index(Cell{lo.X, lo.Y + y - 1}), piece[y]; row != 0; at, row = at+1, row>>1 {
					if row&1 != 0 {
						l.labels[at] = uint8(len(c.areas) + 1)
						area++
					}
				}
			}
			c.areas = append(c.areas, area)
		}
	}
}

// flood returns the cells of open that are connected to the first one of row top.
func flood(open *[chunkSide + 2]uint32, top int32) (piece [chunkSide + 2]uint32) {
	piece[top] = open[top] & -open[top]
	for grew := true; grew; {
		grew = false
		for y := top; y <= chunkSide; y++ {
			for {
				row := (piece[y] | piece[y]<<1 | piece[y]>>1 | piece[y-1] | piece[y+1]) & open[y]
				if row == piece[y] {
					break
				}
				piece[y], grew = row, true
			}
		}
	}
	return piece
}

func (l *Layer) link(i int32) {
	lo, end := l.span(i)
	c := &l.chunks[i]
	c.links = c.links[:0]
	add := func(from Cell, d int) {
		if at := l.atlas.index(from); l.moves[at]>>d&1 != 0 {
			if k := (link{l.labels[at], l.labels[at+l.offsets[d]], d == 1}); !slices.Contains(c.links, k) {
				c.links = append(c.links, k)
			}
		}
	}
	for y := lo.Y; y < end.Y; y++ {
		add(Cell{end.X - 1, y}, 0)
	}
	for x := lo.X; x < end.X; x++ {
		add(Cell{x, end.Y - 1}, 1)
	}
}

// join finds the regions from the links, by union and find.
func (l *Layer) join() {
	roots, areas := l.roots[:0], l.areas[:0]
	for i := range l.chunks {
		l.chunks[i].first = int32(len(roots))
		for _, area := range l.chunks[i].areas {
			roots, areas = append(roots, int32(len(roots))), append(areas, int32(area))
		}
	}
	find := func(piece int32) int32 {
		for roots[piece] != piece {
			roots[piece] = roots[roots[piece]]
			piece = roots[piece]
		}
		return piece
	}
	for i := range l.chunks {
		for _, k := range l.chunks[i].links {
			next := i + 1
			if k.below {
				next = i + int(l.across)
			}
			a, b := find(l.chunks[i].first+int32(k.here)-1), find(l.chunks[next].first+int32(k.there)-1)
			roots[max(a, b)] = min(a, b)
		}
	}
	// A piece points at an earlier one, so one pass in order reaches every root.
	for piece, parent := range roots {
		if int(parent) != piece {
			roots[piece] = roots[parent]
			areas[roots[piece]] += areas[piece]
		}
	}
	l.roots, l.areas = roots, areas
}
