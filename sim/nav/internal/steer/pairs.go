package steer

import "sort"

// A body looks at no more neighbours than this, so that a heap of agents on one
// point costs no more than a crowd. It takes longer to spread.
const (
	maxLooks = 192
	// maxLargeLooks is for a body that is much larger or faster than most.
	maxLargeLooks = 768
)

// pair is two bodies that may meet in this tick or the next.
type pair struct {
	a, b   int32
	normal Point // from a to b
	gap    int32 // between their rims; negative if they overlap
	lead   int32 // 1 if a has the right of way, -1 if b has
}

// reach is the radius within which b takes notice.
func (b *Body) reach() int32 { return b.Radius + b.Radius/2 + b.Stride }

// site is what the search for pairs reads of a body.
type site struct {
	at           Point
	reach, strip int32
}

// arrange sorts the bodies into strips along x, so high that two ordinary bodies
// can only meet within a strip or across one border. Ties stay in their order.
func (s *Solver) arrange(bodies []Body) {
	var total int64
	for i := range bodies {
		total += int64(bodies[i].reach())
	}
	bound := int32(2 * total / int64(len(bodies)))
	s.ordinary = 0
	for i := range bodies {
		if reach := bodies[i].reach(); reach <= bound {
			s.ordinary = max(s.ordinary, reach)
		}
	}
	s.keys = s.keys[:0]
	for i := range bodies {
		at := bodies[i].At
		s.keys = append(s.keys, uint64(s.strip(at.Y))<<(rowBits+xBits)|uint64(at.X>>xShift)<<rowBits|uint64(i))
	}
	s.keys, s.spare = sortKeys(s.keys, resize(s.spare, len(bodies)))
	s.bodies, s.sites = resize(s.bodies, len(bodies)), resize(s.sites, len(bodies))
	for i, key := range s.keys {
		b := &bodies[key%(1<<rowBits)]
		s.bodies[i], s.sites[i] = mover{Body: *b}, site{b.At, b.reach(), int32(key >> (rowBits + xBits))}
	}
}

// A key is a strip, x in quarters of a cell, and the body's place in the input.
const (
	rowBits = 32
	xBits   = 14
	xShift  = Shift - 2
)

func (s *Solver) strip(y int32) int32 { return max(y, 0) / (2 * s.ordinary) }

// sortKeys is a stable radix sort by all but the row.
func sortKeys(keys, spare []uint64) (sorted, rest []uint64) {
	const digitBits = 7
	var used uint64
	for _, key := range keys {
		used |= key
	}
	for shift := uint(rowBits); used>>shift != 0; shift += digitBits {
		var starts [1 << digitBits]int32
		for _, key := range keys {
			starts[key>>shift%(1<<digitBits)]++
		}
		at := int32(0)
		for digit, count := range starts {
			starts[digit], at = at, at+count
		}
		for _, key := range keys {
			start := &starts[key>>shift%(1<<digitBits)]
			spare[*start] = key
			*start++
		}
		keys, spare = spare, keys
	}
	return keys, spare
}

func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+n/4)
	}
	return s[:n]
}

// before reports whether t is sorted before every body at x in a strip.
func (t *site) before(strip, x int32) bool {
	return t.strip < strip || t.strip == strip && t.at.X>>xShift < x>>xShift
}

// findPairs lists the bodies whose reaches overlap.
func (s *Solver) findPairs() {
	s.pairs = s.pairs[:0]
	below := 0 // where the last look at the next strip began
	for i := range s.sites {
		t := &s.sites[i]
		if t.reach > s.ordinary {
			s.pairLarge(i)
			continue
		}
		span := t.reach + s.ordinary
		for below < len(s.sites) && s.sites[below].before(t.strip+1, t.at.X-2*s.ordinary) {
			below++
		}
		s.pairRun(i, i+1, t.strip, t.at.X+span, s.ordinary, maxLooks/3)
		s.pairRun(i, below, t.strip+1, t.at.X+span, s.ordinary, maxLooks*2/3)
	}
}

// pairLarge pairs a body that is not ordinary with those that reach no further.
func (s *Solver) pairLarge(i int) {
	t := &s.sites[i]
	span := 2 * t.reach
	first, last := s.strip(t.at.Y-span), s.strip(t.at.Y+span)
	for strip := first; strip <= last; strip++ {
		from := sort.Search(len(s.sites), func(j int) bool { return !s.sites[j].before(strip, t.at.X-span) })
		s.pairRun(i, from, strip, t.at.X+span, t.reach, maxLargeLooks/int(last-first+1))
	}
}

// pairRun pairs body i with those from j on, up to x in a strip, that reach at most limit.
func (s *Solver) pairRun(i, j int, strip, x, limit int32, looks int) {
	t, sites := s.sites[i], s.sites[:min(j+looks, len(s.sites))]
	for ; j < len(sites) && sites[j].before(strip, x+1<<xShift); j++ {
		u := &sites[j]
		way := u.at.Sub(t.at)
		if !way.Within(t.reach+u.reach) || u.reach > limit || u.reach == t.reach && j <= i {
			continue
		}
		s.addPair(int32(i), int32(j), way)
	}
}

func (s *Solver) addPair(i, j int32, way Point) {
	a, b := &s.bodies[i], &s.bodies[j]
	if a.Role == Fixed && b.Role == Fixed {
		return
	}
	normal, distance := way.Split()
	if distance == 0 {
		normal = apart(i, j)
	}
	s.pairs = append(s.pairs, pair{a: i, b: j, normal: normal, gap: distance - a.Radius - b.Radius})
}

// apart returns a direction for two bodies on one point, which differs from pair to pair.
func apart(i, j int32) Point {
	h := (uint32(i)*0x9E3779B1 ^ uint32(j)) * 0x85EBCA6B
	unit, _ := Point{int32(h)>>15 | 1, int32(h<<12) >> 15}.Split()
	return unit
}
