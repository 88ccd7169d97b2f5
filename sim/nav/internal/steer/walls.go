package steer

import "github.com/lockstep/lockstep/sim/nav/internal/atlas"

// Graze is how far a disc may reach into a blocked cell. Without it, rounding would
// keep one out of a gap that is exactly as wide.
const Graze = One / 128

// Walls keeps discs off the blocked cells of a layer for size 1.
type Walls struct{ *atlas.Layer }

// CellAt returns the cell that covers p.
func CellAt(p Point) atlas.Cell { return atlas.Cell{X: p.X >> Shift, Y: p.Y >> Shift} }

// box returns the first and the last cell that a disc may touch between a and b.
func box(a, b Point, radius int32) (lo, hi atlas.Cell) {
	return CellAt(Point{min(a.X, b.X) - radius, min(a.Y, b.Y) - radius}),
		CellAt(Point{max(a.X, b.X) + radius - 1, max(a.Y, b.Y) + radius - 1})
}

// nearest returns the way from the closest blocked point to p, if it is shorter than radius.
func (w Walls) nearest(p Point, radius int32) (away Point, found bool) {
	lo, hi := box(p, p, radius)
	if w.OpenBetween(lo, hi) {
		return Point{}, false
	}
	least := square(radius)
	for y := lo.Y; y <= hi.Y; y++ {
		for x := lo.X; x <= hi.X; x++ {
			if w.Open(atlas.Cell{X: x, Y: y}) {
				continue
			}
			d := p.Sub(Point{max(x*One, min(p.X, x*One+One)), max(y*One, min(p.Y, y*One+One))})
			if d.squared() < least {
				away, least, found = d, d.squared(), true
			}
		}
	}
	return away, found
}

// Clear reports whether a disc is out of the walls.
func (w Walls) Clear(p Point, radius int32) bool {
	_, found := w.nearest(p, radius-Graze)
	return !found
}

// Free pushes a disc out of the walls. It fails if the centre is in one, or if
// there is no room.
func (w Walls) Free(p Point, radius int32) (Point, bool) {
	for range 3 {
		away, found := w.nearest(p, radius-Graze/2)
		if !found {
			return p, true
		}
		normal, distance := away.Split()
		if distance == 0 {
			return p, false
		}
		p = p.Add(normal.Scale(radius - distance))
	}
	return p, w.Clear(p, radius)
}

// slide moves a disc that is clear toward to, along any walls, and leaves it clear.
func (w Walls) slide(from, to Point, radius int32) Point {
	if w.OpenBetween(box(from, to, radius)) {
		return to
	}
	// No piece is long enough to take the centre into a wall.
	way := to.Sub(from)
	for pieces := (abs(way.X)+abs(way.Y))/(radius-2*Graze) + 1; pieces > 0; pieces-- {
		piece := Point{way.X / pieces, way.Y / pieces}
		next, ok := w.Free(from.Add(piece), radius)
		if !ok {
			break
		}
		from, way = next, way.Sub(piece)
	}
	return from
}
