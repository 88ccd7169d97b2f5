package broad

import "math/bits"

// Sweep finds the overlaps in a set of boxes. It remembers nothing but its
// memory, so it costs the same after a rollback.
//
// It cuts the plane into bands about twice as high as the mean box, which gives at
// most 2.5 entries a box, and sweeps each band from left to right.
type Sweep struct {
	order   Sorter
	entries []entry
	pairs   []Pair
}

// Pair is the indexes of two boxes.
type Pair struct{ A, B int32 }

type entry struct {
	left, right int64 // the band, and below it x
	minY, maxY  int32
	index       int32
	starts      int32 // 1 in the lowest band of the box
}

// Pairs returns each pair of boxes that overlap, once. The result is valid until
// the next call.
func (s *Sweep) Pairs(boxes []Box) []Pair {
	if len(boxes) < 2 {
		return nil
	}
	all, heights := boxes[0], int64(0)
	for _, b := range boxes {
		all = all.union(b)
		heights += int64(b.MaxY) - int64(b.MinY) + 1
	}
	bandBits := uint(bits.Len64(uint64(2 * heights / int64(len(boxes)))))
	xBits := uint(bits.Len32(uint32(all.MaxX - all.MinX)))
	bandBits = max(bandBits, 2) // so that a key has at most 62 bits
	band := func(y int32) uint64 { return uint64(uint32(y-all.MinY)) >> bandBits }

	s.order.Reset()
	for i, b := range boxes {
		for at, last := band(b.MinY), band(b.MaxY); at <= last; at++ {
			s.order.Add(at<<xBits|uint64(uint32(b.MinX-all.MinX)), int32(i))
		}
	}
	entries := s.entries[:0]
	for _, item := range s.order.Sort() {
		b := boxes[item.Value]
		e := entry{int64(item.Key), int64(item.Key) + int64(b.MaxX) - int64(b.MinX), b.MinY, b.MaxY, item.Value, 0}
		if item.Key>>xBits == band(b.MinY) {
			e.starts = 1
		}
		entries = append(entries, e)
	}
	pairs := s.pairs[:0]
	for i := range entries {
		a := &entries[i]
		for j := i + 1; j < len(entries) && entries[j].left <= a.right; j++ {
			// Of the bands that two boxes share, only the lowest is the first of either.
			b := &entries[j]
			if (int64(a.maxY)-int64(b.minY))|(int64(b.maxY)-int64(a.minY))|int64((a.starts|b.starts)-1) >= 0 {
				pairs = append(pairs, Pair{a.index, b.index})
			}
		}
	}
	s.entries, s.pairs = entries, pairs
	return pairs
}
