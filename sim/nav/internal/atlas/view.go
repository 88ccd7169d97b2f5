package atlas

import "math/bits"

// view holds a layer as bits, turned so that going in one straight direction is
// counting up. So one scan serves all four. A place is the number of a cell's bit.
// Blocked cells surround the grid, so a scan ends within its row.
type view struct {
	origin, perX, perY int32 // a place is linear in the cell
	stride             int32 // the places in a row: a multiple of 64

	blocked []uint64
	// stops has the cells at which a jump ends: those that are blocked, and those
	// just past the end of a wall on either side, where a shortest path may turn.
	stops []uint64
}

// newView returns a view in direction d, with every cell blocked.
func newView(d int, width, height int32) view {
	length, rows := width, height
	if steps[d].X == 0 {
		length, rows = height, width
	}
	v := view{stride: Words(length+2) * 64}
	v.origin, v.perX, v.perY = 64+v.stride+1, steps[d].X, steps[d].Y
	if v.perX+v.perY < 0 {
		v.origin += length - 1
	}
	if v.perX == 0 {
		v.perX = v.stride
	} else {
		v.perY = v.stride
	}
	words := (rows+2)*v.stride/64 + 2 // and one at each end, for reading across words
	v.blocked, v.stops = make([]uint64, words), make([]uint64, words)
	for i := range v.blocked {
		v.blocked[i], v.stops[i] = ^uint64(0), ^uint64(0)
	}
	return v
}

func (v *view) place(c Cell) int32 { return v.origin + v.offset(c) }

func (v *view) offset(step Cell) int32 { return step.X*v.perX + step.Y*v.perY }

func (v *view) isBlocked(at int32) bool { return v.blocked[at>>6]>>uint(at&63)&1 != 0 }

func (v *view) flip(c Cell) {
	at := v.place(c)
	v.blocked[at>>6] ^= 1 << uint(at&63)
}

// window returns the blocked bits of 64 places.
func (v *view) window(at int32) uint64 {
	shift := uint(at & 63)
	return v.blocked[at>>6]>>shift | v.blocked[at>>6+1]<<1<<(63-shift)
}

// findStops brings the stops up to date in the rectangle with corners a and b.
func (v *view) findStops(a, b Cell) {
	words := v.stride / 64
	p, q := v.place(a)>>6-1, v.place(b)>>6-1
	wallEnds := func(i int32) uint64 { return (v.blocked[i]<<1 | v.blocked[i-1]>>63) &^ v.blocked[i] }
	for row := min(p, q) / words; row <= max(p, q)/words; row++ {
		for column := min(p%words, q%words); column <= max(p%words, q%words); column++ {
			i := 1 + row*words + column
			v.stops[i] = v.blocked[i] | wallEnds(i-words) | wallEnds(i+words)
		}
	}
}

// nextStop returns the first stop after a place in the grid.
func nextStop(stops []uint64, at int32) int32 {
	i := (at + 1) >> 6
	word := stops[i] & (^uint64(0) << uint((at+1)&63))
	for word == 0 {
		i++
		word = stops[i]
	}
	return i<<6 + int32(bits.TrailingZeros64(word))
}

// clear reports whether the places from first to last are all open.
func (v *view) clear(first, last int32) bool {
	for ; last-first >= 64; first += 64 {
		if v.window(first) != 0 {
			return false
		}
	}
	return v.window(first)<<uint(63-(last-first)) == 0
}
