package spatial

import "github.com/lockstep/lockstep/sim/ecs"

// region is all within reach of a box, which is a circle if the box is a point.
type region struct {
	box
	reach square
	Filter
}

func (r *region) touches(low, high place) bool { return !squares(r.gaps(low, high)).exceeds(r.reach) }

func (r *region) collect(dst []ecs.Entity, n *node) []ecs.Entity {
	if n == nil || n.layers&^r.Skip == 0 || !r.touches(n.low, n.high) {
		return dst
	}
	for i := range n.items {
		if it := &n.items[i]; r.touches(it.place, it.place) && r.passes(it) {
			dst = append(dst, it.entity)
		}
	}
	for _, c := range n.children {
		dst = r.collect(dst, c)
	}
	return dst
}

// pairing looks for entities within reach of each other.
type pairing struct {
	reach square
	Filter
}

// collect appends the pairs of one entity below a and one below b. The two nodes
// are the same, or neither is below the other.
func (p *pairing) collect(dst []Pair, a, b *node) []Pair {
	switch {
	case a == nil || b == nil || a.layers&^p.Skip == 0 || b.layers&^p.Skip == 0 || squares(a.gaps(b.low, b.high)).exceeds(p.reach):
	case a.items != nil && b.items != nil:
		dst = p.scan(dst, a, b)
	case a == b:
		for i, c := range a.children {
			for _, d := range a.children[i:] {
				dst = p.collect(dst, c, d)
			}
		}
	default:
		if a.items != nil || b.items == nil && b.level > a.level {
			a, b = b, a
		}
		for _, c := range a.children {
			dst = p.collect(dst, c, b)
		}
	}
	return dst
}

func (p *pairing) scan(dst []Pair, a, b *node) []Pair {
	for i := range a.items {
		one, others := &a.items[i], b.items
		if squares(b.gaps(one.place, one.place)).exceeds(p.reach) || !p.passes(one) {
			continue
		}
		if a == b {
			others = others[:i]
		}
		for j := range others {
			other := &others[j]
			switch {
			case squares(apart(one.x, other.x), apart(one.y, other.y)).exceeds(p.reach) || !p.passes(other):
			case one.entity.Index() < other.entity.Index():
				dst = append(dst, Pair{one.entity, other.entity})
			default:
				dst = append(dst, Pair{other.entity, one.entity})
			}
		}
	}
	return dst
}
