package atlas

import "math/bits"

// A chunk is the square of cells that an edit redoes.
const (
	chunkBits = 4
	chunkSide = 1 << chunkBits
)

// Layer is the grid as a unit of one size finds it: a cell is open if the unit
// fits there. A unit of size n at c covers c-(n-1)/2 to c+n/2 on each axis.
type Layer struct {
	atlas   *Atlas
	size    int32
	views   [4]view  // one for each straight direction
	moves   []uint8  // for each cell, a bit for each step that it allows
	offsets [8]int32 // what each step adds to an index

	across, down int32 // the number of chunks
	chunks       []chunk
	stale        []int32 // chunks whose cells may differ from the grid's
	regions
}

func newLayer(a *Atlas, size int32) *Layer {
	l := &Layer{
		atlas: a, size: size,
		moves:  make([]uint8, a.width*a.height),
		across: (a.width + chunkSide - 1) / chunkSide,
		down:   (a.height + chunkSide - 1) / chunkSide,
	}
	l.labels = make([]uint8, a.width*a.height)
	l.chunks = make([]chunk, l.across*l.down)
	for d := range l.views {
		l.views[d] = newView(d, a.width, a.height)
	}
	for d, step := range steps {
		l.offsets[d] = a.index(step)
	}
	l.invalidate(Cell{}, Cell{a.width, a.height})
	return l
}

// Open reports whether the unit fits at c, which may be any cell.
func (l *Layer) Open(c Cell) bool {
	return l.atlas.contains(c) && !l.views[0].isBlocked(l.views[0].place(c))
}

// Cost returns the cost of a cell of the grid.
func (l *Layer) Cost(c Cell) uint32 { return l.atlas.cost(l.atlas.index(c)) }

// Bounds returns the width and the height of the grid.
func (l *Layer) Bounds() (width, height int32) { return l.atlas.width, l.atlas.height }

// OpenBetween reports whether every cell from lo to hi is open. They are less than
// 64 cells apart.
func (l *Layer) OpenBetween(lo, hi Cell) bool {
	if !l.atlas.contains(lo) || !l.atlas.contains(hi) {
		return false
	}
	v := &l.views[0]
	at, found := v.place(lo), uint64(0)
	for range hi.Y - lo.Y + 1 {
		found |= v.window(at)
		at += v.stride
	}
	return found<<uint(63-(hi.X-lo.X)) == 0
}

// invalidate notes that cells of the grid from lo to hi have changed. Their
// neighbours' steps change with them, hence the margin of one cell.
func (l *Layer) invalidate(lo, hi Cell) {
	before, after := l.size/2+1, (l.size-1)/2+1
	for y := max(lo.Y-before, 0) >> chunkBits; y <= min((hi.Y+after)>>chunkBits, l.down-1); y++ {
		for x := max(lo.X-before, 0) >> chunkBits; x <= min((hi.X+after)>>chunkBits, l.across-1); x++ {
			if i := y*l.across + x; !l.chunks[i].stale {
				l.chunks[i].stale = true
				l.stale = append(l.stale, i)
			}
		}
	}
}

// span returns the first cell of a chunk, and the one past its last on each axis.
func (l *Layer) span(chunk int32) (lo, end Cell) {
	lo = Cell{chunk % l.across * chunkSide, chunk / l.across * chunkSide}
	return lo, Cell{min(lo.X+chunkSide, l.atlas.width), min(lo.Y+chunkSide, l.atlas.height)}
}

func (l *Layer) refresh() {
	if len(l.stale) == 0 {
		return
	}
	// Each pass reads what the one before it wrote in the neighbouring chunks.
	for _, i := range l.stale {
		l.readCells(i)
	}
	for _, i := range l.stale {
		lo, end := l.span(i)
		for d := range l.views {
			l.views[d].findStops(lo, Cell{end.X - 1, end.Y - 1})
		}
		l.findMoves(lo, end)
		l.label(i)
	}
	for _, i := range l.stale {
		l.link(i)
		// A new label also changes the links that lead here.
		if i%l.across > 0 && !l.chunks[i-1].stale {
			l.link(i - 1)
		}
		if i >= l.across && !l.chunks[i-l.across].stale {
			l.link(i - l.across)
		}
	}
	for _, i := range l.stale {
		l.chunks[i].stale = false
	}
	l.stale = l.stale[:0]
	l.join()
}

// readCells works out where in a chunk the unit fits.
func (l *Layer) readCells(chunk int32) {
	lo, end := l.span(chunk)
	back := (l.size - 1) / 2
	for y := lo.Y; y < end.Y; y++ {
		var rows, covered uint64
		for k := range l.size {
			rows |= l.atlas.window(lo.X-back, y-back+k)
		}
		for k := range l.size {
			covered |= rows >> uint(k)
		}
		had := l.views[0].window(l.views[0].place(Cell{lo.X, y}))
		for differs := (covered ^ had) & (1<<uint(end.X-lo.X) - 1); differs != 0; differs &= differs - 1 {
			c := Cell{lo.X + int32(bits.TrailingZeros64(differs)), y}
			for d := range l.views {
				l.views[d].flip(c)
			}
		}
	}
}

// movesAround gives the steps of a cell, from the blocked bits of its 3 × 3 square.
var movesAround = func() (table [512]uint8) {
	for square := range table {
		open := func(x, y int32) bool { return square>>uint(3*(y+1)+x+1)&1 == 0 }
		for d, s := range steps {
			if open(0, 0) && open(s.X, s.Y) && open(s.X, 0) && open(0, s.Y) {
				table[square] |= 1 << d
			}
		}
	}
	return table
}()

func (l *Layer) findMoves(lo, end Cell) {
	v := &l.views[0]
	for y := lo.Y; y < end.Y; y++ {
		at := v.place(Cell{lo.X - 1, y})
		above, row, below := v.window(at-v.stride), v.window(at), v.window(at+v.stride)
		first := l.atlas.index(Cell{lo.X, y})
		for i := first; i < first+end.X-lo.X; i++ {
			if moves := movesAround[above&7|row&7<<3|below&7<<6]; moves != l.moves[i] {
				l.moves[i] = moves
				for _, f := range l.atlas.fields {
					if f.layer == l {
						f.suspect(i)
					}
				}
			}
			above, row, below = above>>1, row>>1, below>>1
		}
	}
}
