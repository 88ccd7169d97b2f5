// Package atlas holds what is derived from a navigation grid, and the searches
// over it. It is the value of the grid's cache, so nothing that it returns, the
// work of a search included, depends on the order of edits or of earlier queries.
//
// An [Atlas] has a [Layer] for each size of unit that was asked about. A layer has
// its cells as bits for scanning, the steps that each cell allows, and its
// connected regions. An edit redoes the chunks that it touches.
package atlas

import "math/bits"

// The limits of a grid, and of the side of a unit.
const (
	MaxSide = 1 << sideBits
	MaxSize = 8

	sideBits = 11
)

// The lengths of a step. Their ratio is within 2.2e-6 of √2.
const (
	Straight = 408
	Diagonal = 577
)

// Far is the cost of what cannot be reached. Costs that are near it count as it.
const (
	Far     = 1<<32 - 1
	maxCost = Far - 1<<22 // leaves room for a step and an estimate
)

// Cell is a square of the grid.
type Cell struct{ X, Y int32 }

func (c Cell) plus(d Cell) Cell { return Cell{c.X + d.X, c.Y + d.Y} }

// steps lists the four straight directions, each a quarter turn from the last, and
// then the diagonals: 4+d lies between d and the next.
var steps = [8]Cell{{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}

func stepLength(d int) uint32 { return Straight + uint32(d>>2)*(Diagonal-Straight) }

// Octile returns the length of the shortest path from a to b on an empty grid.
func Octile(a, b Cell) uint32 {
	dx, dy := abs(a.X-b.X), abs(a.Y-b.Y)
	return uint32(max(dx, dy)*Straight + min(dx, dy)*(Diagonal-Straight))
}

func abs(x int32) int32 { return max(x, -x) }

func sign(x int32) int32 { return max(-1, min(x, 1)) }

// Words returns the number of words in a row of a grid's bits.
func Words(width int32) int32 { return (width + 63) / 64 }

// Atlas is a copy of a grid, and all that follows from it. The zero value has no cells.
type Atlas struct {
	width, height int32
	blocked       []uint64 // as in the grid
	extra         []uint8  // each cell's cost, less 1
	costly        int      // how many cells cost more than 1
	layers        [MaxSize]*Layer
	fields        []*Field // the one used last comes first
}

// Resize starts again with open cells, unless the atlas has that size already.
// It reports whether it did.
func (a *Atlas) Resize(width, height int32) bool {
	if a.width == width && a.height == height {
		return false
	}
	*a = Atlas{
		width: width, height: height,
		blocked: make([]uint64, Words(width)*height),
		extra:   make([]uint8, width*height),
	}
	return true
}

// SetWord replaces 64 cells of a row. A set bit is a blocked cell.
func (a *Atlas) SetWord(i int, word uint64) {
	differs := a.blocked[i] ^ word
	if differs == 0 {
		return
	}
	a.blocked[i] = word
	x, y := int32(i)%Words(a.width)*64, int32(i)/Words(a.width)
	first, last := x+int32(bits.TrailingZeros64(differs)), x+int32(bits.Len64(differs))-1
	for _, l := range a.layers {
		if l != nil {
			l.invalidate(Cell{first, y}, Cell{last, y})
		}
	}
}

// SetExtra sets what the cell with index i costs above 1.
func (a *Atlas) SetExtra(i int, extra uint8) {
	old := a.extra[i]
	if old == extra {
		return
	}
	a.extra[i] = extra
	if old == 0 {
		a.costly++
	} else if extra == 0 {
		a.costly--
	}
	// What changes is the cost of stepping here from each neighbour.
	for _, f := range a.fields {
		for _, step := range steps {
			if c := a.cell(int32(i)).plus(step); a.contains(c) {
				f.suspect(a.index(c))
			}
		}
	}
}

// ClearExtras makes every cell cost 1.
func (a *Atlas) ClearExtras() {
	for i := 0; a.costly > 0; i++ {
		a.SetExtra(i, 0)
	}
}

// Layer returns the layer for units of a size from 1 to [MaxSize], up to date. It
// writes nothing unless the layer is new or the grid has changed.
func (a *Atlas) Layer(size int32) *Layer {
	if a.layers[size-1] == nil {
		a.layers[size-1] = newLayer(a, size)
	}
	l := a.layers[size-1]
	l.refresh()
	return l
}

func (a *Atlas) contains(c Cell) bool {
	return uint32(c.X) < uint32(a.width) && uint32(c.Y) < uint32(a.height)
}

func (a *Atlas) index(c Cell) int32 { return c.Y*a.width + c.X }

func (a *Atlas) cell(i int32) Cell { return Cell{i % a.width, i / a.width} }

// cost returns what entering the cell with index i costs for each unit of length.
func (a *Atlas) cost(i int32) uint32 { return uint32(a.extra[i]) + 1 }

// window returns the 64 cells of row y from x on. Those outside the grid are blocked.
func (a *Atlas) window(x, y int32) uint64 {
	shift := uint(x & 63)
	return a.word(x>>6, y)>>shift | a.word(x>>6+1, y)<<(64-shift)
}

func (a *Atlas) word(i, y int32) uint64 {
	if !a.contains(Cell{i * 64, y}) {
		return ^uint64(0)
	}
	return a.blocked[y*Words(a.width)+i] | ^uint64(0)<<uint(a.width-i*64)
}
