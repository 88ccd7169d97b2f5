package atlas

import (
	"math"
	"slices"
)

// Nearest returns the cell closest to to that can be reached from from or, if from
// is not open, the closest open cell. Ties go to the cell closer to from, and then
// to the lower Y and X. Both may be any cell. It fails if no cell is open.
func (l *Layer) Nearest(from, to Cell) (c Cell, work int64, ok bool) {
	n := nearest{layer: l, region: l.Region(from), from: tame(from), to: tame(to), distance: math.MaxInt64}
	if r := l.Region(to); r != NoRegion && (n.region == NoRegion || n.region == r) {
		return to, 1, true
	}
	if len(l.roots) == 0 {
		return Cell{}, 1, false
	}
	// Rings of chunks, outward from the cell of the grid that is closest to the
	// goal. No cell is closer to the goal than it is to that one.
	x := max(0, min(n.to.X, l.atlas.width-1)) >> chunkBits
	y := max(0, min(n.to.Y, l.atlas.height-1)) >> chunkBits
	for ring := range max(l.across, l.down) {
		if gap := int64(ring-1) * chunkSide; ring > 0 && gap*gap > n.distance {
			break
		}
		for row := max(y-ring, 0); row <= min(y+ring, l.down-1); row++ {
			if abs(row-y) < ring {
				n.visit(x-ring, row)
				n.visit(x+ring, row)
				continue
			}
			for column := x - ring; column <= x+ring; column++ {
				n.visit(column, row)
			}
		}
	}
	return n.best, n.work, true
}

// tame moves a cell that is absurdly far away to where squares do not overflow.
func tame(c Cell) Cell { return Cell{max(-1<<29, min(c.X, 1<<29)), max(-1<<29, min(c.Y, 1<<29))} }

func squared(a, b Cell) int64 {
	dx, dy := int64(a.X-b.X), int64(a.Y-b.Y)
	return dx*dx + dy*dy
}

type nearest struct {
	layer          *Layer
	region         Region
	from, to, best Cell
	distance, work int64 // distance is that of best, squared
}

func (n *nearest) wants(root int32) bool { return n.region == NoRegion || n.region == Region(root) }

func (n *nearest) visit(column, row int32) {
	l := n.layer
	if column < 0 || column >= l.across {
		return
	}
	n.work++
	chunk := &l.chunks[row*l.across+column]
	roots := l.roots[chunk.first:][:len(chunk.areas)]
	lo, end := l.span(row*l.across + column)
	closest := Cell{max(lo.X, min(n.to.X, end.X-1)), max(lo.Y, min(n.to.Y, end.Y-1))}
	if squared(closest, n.to) > n.distance || !slices.ContainsFunc(roots, n.wants) {
		return
	}
	n.work += chunkSide * chunkSide / 4
	for y := lo.Y; y < end.Y; y++ {
		for x := lo.X; x < end.X; x++ {
			c := Cell{x, y}
			d := squared(c, n.to)
			if label := l.labels[l.atlas.index(c)]; d > n.distance || label == 0 || !n.wants(roots[label-1]) {
				continue
			}
			if d < n.distance || n.winsTie(c) {
				n.best, n.distance = c, d
			}
		}
	}
}

func (n *nearest) winsTie(c Cell) bool {
	if a, b := squared(c, n.from), squared(n.best, n.from); a != b {
		return a < b
	}
	return n.layer.atlas.index(c) < n.layer.atlas.index(n.best)
}
