// Package broad finds the boxes that overlap: a [Tree] for those that stay, and a
// [Sweep] for those that all move. The order of what they find depends on their
// past, so a caller must sort it or not care.
package broad

import "github.com/lockstep/lockstep/sim/physics/internal/geom"

// coarse is the number of bits that a box drops of a length, which leaves about a
// millimetre.
const coarse = 10

// Box is a rectangle along the axes. Its edges are part of it.
type Box struct{ MinX, MinY, MaxX, MaxY int32 }

// Around returns the least box that holds lo and hi and a margin, or as much of
// that as a box can hold.
func Around(lo, hi geom.Vec, margin int64) Box {
	return Box{narrow(lo.X - margin), narrow(lo.Y - margin), narrow(hi.X + margin + 1<<coarse - 1), narrow(hi.Y + margin + 1<<coarse - 1)}
}

func narrow(length int64) int32 { return int32(max(-1<<31, min(length>>coarse, 1<<31-1))) }

// Corners returns the least and the greatest corner.
func (b Box) Corners() (lo, hi geom.Vec) {
	return geom.Vec{X: int64(b.MinX) << coarse, Y: int64(b.MinY) << coarse}, geom.Vec{X: int64(b.MaxX) << coarse, Y: int64(b.MaxY) << coarse}
}

// Swept returns a box that holds b and a margin, all along a move.
func (b Box) Swept(move geom.Vec, margin int64) Box {
	lo, hi := b.Corners()
	return Around(geom.Vec{X: lo.X + min(move.X, 0), Y: lo.Y + min(move.Y, 0)}, geom.Vec{X: hi.X + max(move.X, 0), Y: hi.Y + max(move.Y, 0)}, margin)
}

// Overlaps reports whether b and c have a point in common.
func (b Box) Overlaps(c Box) bool {
	return (int64(c.MaxX)-int64(b.MinX))|(int64(b.MaxX)-int64(c.MinX))|(int64(c.MaxY)-int64(b.MinY))|(int64(b.MaxY)-int64(c.MinY)) >= 0
}

// Holds reports whether all of c is in b.
func (b Box) Holds(c Box) bool { return b.union(c) == b }

func (b Box) union(c Box) Box {
	return Box{min(b.MinX, c.MinX), min(b.MinY, c.MinY), max(b.MaxX, c.MaxX), max(b.MaxY, c.MaxY)}
}

func (b Box) girth() int64 { return int64(b.MaxX) - int64(b.MinX) + int64(b.MaxY) - int64(b.MinY) }

// Probe is the region that a search covers: a box, or the track of one that moves.
// A visitor may shorten it on the way.
type Probe struct {
	Box       Box
	Direction geom.Vec // zero for a box that stays
	start     Box
}

// Track returns the probe of a box that moves by length in a direction.
func Track(start Box, direction geom.Vec, length int64) Probe {
	p := Probe{Direction: direction, start: start}
	if start.MinX == -1<<31 || start.MinY == -1<<31 || start.MaxX == 1<<31-1 || start.MaxY == 1<<31-1 {
		return Probe{Box: Box{-1 << 31, -1 << 31, 1<<31 - 1, 1<<31 - 1}} // where it starts is not known
	}
	p.Shorten(length)
	return p
}

// Shorten ends a track after length.
func (p *Probe) Shorten(length int64) {
	if p.Direction != (geom.Vec{}) {
		p.Box = p.start.Swept(p.Direction.FarTimes(length), 1<<coarse)
	}
}

// Meets reports whether b may have a point in the probe.
func (p *Probe) Meets(b Box) bool {
	return p.Box.Overlaps(b) && (p.Direction == geom.Vec{} || p.crosses(b))
}

// crosses reports whether b reaches into the endless strip of a track.
func (p *Probe) crosses(b Box) bool {
	s, d := p.start, p.Direction
	x0, x1 := (int64(b.MinX)-int64(s.MaxX))*(d.Y>>1), (int64(b.MaxX)-int64(s.MinX))*(d.Y>>1)
	y0, y1 := (int64(b.MinY)-int64(s.MaxY))*(d.X>>1), (int64(b.MaxY)-int64(s.MinY))*(d.X>>1)
	const slack = 16 * geom.Unit // for the rounding of the direction, across the whole world
	return min(x0, x1)-max(y0, y1) <= slack && max(x0, x1)-min(y0, y1) >= -slack
}

// Before reports whether a track comes to a before b, going by their corners.
func (p *Probe) Before(a, b Box) bool {
	return (int64(a.MinX)-int64(b.MinX))*(p.Direction.X>>1)+(int64(a.MinY)-int64(b.MinY))*(p.Direction.Y>>1) <= 0
}
