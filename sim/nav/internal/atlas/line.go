package atlas

// Sees reports whether the line between the centres of two cells of the grid
// touches only open cells, if only at a corner. The two themselves do not count.
func (l *Layer) Sees(a, b Cell) bool {
	if !l.atlas.contains(a) || !l.atlas.contains(b) {
		return false
	}
	dx, dy, step := abs(b.X-a.X), abs(b.Y-a.Y), direction(a, b)
	// The sign of lead says which edge of the cell the line leaves by.
	for c, lead := a, dx-dy; c != b; {
		switch {
		case lead > 0:
			c.X, lead = c.X+step.X, lead-2*dy
		case lead < 0:
			c.Y, lead = c.Y+step.Y, lead+2*dx
		case !l.Open(Cell{c.X + step.X, c.Y}) || !l.Open(Cell{c.X, c.Y + step.Y}):
			return false
		default:
			c, lead = c.plus(step), lead+2*(dx-dy)
		}
		if c != b && !l.Open(c) {
			return false
		}
	}
	return true
}

// AnyCost is a limit for [Layer.Walkable] that every cell meets.
const AnyCost = 256

// Walkable reports whether the unit can slide in a straight line between two cells
// of the grid, with its whole square on open cells that cost at most limit.
func (l *Layer) Walkable(a, b Cell, limit uint32) bool {
	// The line is cut into runs along its longer axis.
	d, along, across := 0, b.X-a.X, b.Y-a.Y
	if abs(across) > abs(along) {
		d, along, across = 1, across, along
	}
	if along < 0 {
		a, along, across = b, -along, -across
	}
	v, side := &l.views[d], Cell{steps[d].Y * sign(across), steps[d].X * sign(across)}
	rows, priced := abs(across), l.atlas.costly > 0 && limit < AnyCost
	for k := int32(0); k <= rows; k, a = k+1, a.plus(side) {
		first, last := int32(0), along
		if k > 1 {
			first = along * (k - 1) / rows
		}
		if k+1 < rows {
			last = (along*(k+1) + rows - 1) / rows
		}
		if at := v.place(a); !v.clear(at+first, at+last) {
			return false
		}
		for ; priced && first <= last; first++ {
			if l.atlas.cost(l.atlas.index(a)+first*l.offsets[d]) > limit {
				return false
			}
		}
	}
	return true
}

// Straighten drops the turns of the path that the unit can walk past. A shortcut
// crosses no cell that costs more than the cheapest of those that it replaces.
func (s *Search) Straighten() {
	l, path := s.layer, s.Path
	kept := 1
	for from := 0; from < len(path)-1; kept++ {
		to, limit := from+1, s.cheapest(path[from], path[from+1])
		// One turn that is out of sight often hides another that is not.
		for next := to + 1; next < len(path) && next <= to+3; next++ {
			limit = min(limit, s.cheapest(path[next-1], path[next]))
			s.Work += 1 + int64(Octile(path[from], path[next])/(8*Straight))
			if l.Walkable(path[from], path[next], limit) {
				to = next
			}
		}
		path[kept], from = path[to], to
	}
	s.Path = path[:kept]
}

// cheapest returns the least cost of the cells that a leg of a path enters.
func (s *Search) cheapest(from, to Cell) uint32 {
	least := uint32(AnyCost)
	for step := direction(from, to); s.layer.atlas.costly > 0 && from != to; {
		from = from.plus(step)
		least = min(least, s.layer.Cost(from))
	}
	return least
}
