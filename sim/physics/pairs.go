package physics

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/lockstep/lockstep/sim/physics/internal/broad"
	"github.com/lockstep/lockstep/sim/physics/internal/geom"
)

// pairer finds the pairs of pieces whose boxes overlap, of which one is awake. It
// starts afresh on every pass.
type pairer struct {
	pieces []*piece // the awake ones
	boxes  []broad.Box
	tiles  []piece // copies, for the pairs to point to
	found  []pair
	pairs  []pair // found, in the order of their ids
	order  broad.Sorter

	sleepers []int32 // rows that an awake body touches
}

// pair has the lower id first.
type pair struct{ a, b *piece }

func (p pair) touch() Touch { return Touch{p.a.body, p.b.body, p.a.number, p.b.number} }

// compareTouches is the order of contacts.
func compareTouches(a, b *Touch) int {
	if i, j := uint64(slot(a.A))<<32|uint64(slot(a.B)), uint64(slot(b.A))<<32|uint64(slot(b.B)); i != j {
		return cmp.Compare(i, j)
	}
	return cmp.Compare(int64(a.ShapeA)<<32+int64(a.ShapeB), int64(b.ShapeA)<<32+int64(b.ShapeB))
}

// findPairs also wakes the sleepers that awake bodies have reached.
func (w *stepper) findPairs(s *Scene, x *index) {
	w.pieces, w.boxes, w.tiles, w.found = w.pieces[:0], w.boxes[:0], w.tiles[:0], w.found[:0]
	for row := range x.awake.all() {
		w.enter(s, x, row)
	}
	for len(w.sleepers) > 0 {
		w.queue = w.queue[:0]
		for _, row := range w.sleepers {
			w.wake(s, int(row))
		}
		w.sleepers = w.sleepers[:0]
		w.spread(s, x)
		// Pairs that have become awake on both sides are the sweep's to find.
		w.found = slices.DeleteFunc(w.found, func(p pair) bool { return p.a.is(isAwake) && p.b.is(isAwake) })
		for _, e := range w.queue {
			row, _ := rowOf(&s.bodies, e)
			w.enter(s, x, row)
		}
	}
	for _, p := range w.sweep.Pairs(w.boxes) {
		if a, b := w.pieces[p.A], w.pieces[p.B]; x.wants(s, a, b) {
			w.add(a, b)
		}
	}
	w.sortPairs()
}

// enter lists the pieces of an awake body, and pairs them with those that are not awake.
func (w *stepper) enter(s *Scene, x *index, row int) {
	for id := x.bodies[row].shapes; id != 0; id = items(&s.shapes)[id-1].next {
		a := &x.parts[id-1].piece
		if a.layers == 0 || a.mask == 0 {
			continue
		}
		w.pieces, w.boxes = append(w.pieces, a), append(w.boxes, a.box)
		w.search.cover(a.box)
		x.searchStill(s, &w.search, func(b *piece) {
			if !x.wants(s, a, b) {
				return
			}
			if b.is(isTile) {
				w.tiles = append(w.tiles, *b) // if that moves them, earlier pairs keep the old copies
				b = &w.tiles[len(w.tiles)-1]
			}
			w.add(a, b)
			if b.is(isDynamic) && (a.traits|b.traits)&isSensor == 0 {
				var m geom.Manifold
				if p := w.found[len(w.found)-1]; w.touches(s, x, &m, p.a, p.b, false) {
					w.sleepers = append(w.sleepers, b.row)
				}
			}
		})
	}
}

// wants reports whether two pieces can have a contact.
func (x *index) wants(s *Scene, a, b *piece) bool {
	either := a.traits | b.traits
	switch {
	case a.body == b.body || !a.admits(b):
		return false
	case either&isSensor != 0:
		return true
	case a.traits&b.traits&isJoined != 0:
		if a.is(isStatic) { // it may hold thousands
			a, b = b, a
		}
		for row := range x.jointsOf.of(a.body) {
			if j := &values(&s.joints)[row]; !j.Collide && (j.A == b.body || j.B == b.body) {
				return false
			}
		}
	}
	return either&isDynamic != 0
}

func (w *pairer) add(a, b *piece) {
	if slot(b.body) < slot(a.body) {
		a, b = b, a
	}
	w.found = append(w.found, pair{a, b})
}

func (w *pairer) sortPairs() {
	highest := uint32(0)
	for _, p := range w.found {
		highest |= slot(p.b.body)
	}
	shift := bits.Len32(highest)
	w.order.Reset()
	for i, p := range w.found {
		w.order.Add(uint64(slot(p.a.body))<<shift|uint64(slot(p.b.body)), int32(i))
	}
	w.pairs = w.pairs[:0]
	sorted, run := w.order.Sort(), 0
	for i, item := range sorted {
		w.pairs = append(w.pairs, w.found[item.Value])
		if i+1 < len(sorted) && sorted[i+1].Key == item.Key {
			continue
		}
		if run < i { // two bodies that meet with several shapes
			slices.SortFunc(w.pairs[run:], func(p, q pair) int {
				return cmp.Or(cmp.Compare(p.a.number, q.a.number), cmp.Compare(p.b.number, q.b.number))
			})
		}
		run = i + 1
	}
}

// touches sets m to the contact of two solid pieces, and reports whether they have one.
// Held says that they had one in the pass before.
func (w *stepper) touches(s *Scene, x *index, m *geom.Manifold, a, b *piece, held bool) bool {
	oneWay := x.meet(s, m, a, b, margin)
	if m.Count == 0 || !oneWay || held {
		return m.Count > 0
	}
	// It came from above if it was there a pass ago.
	for _, p := range m.Points[:m.Count] {
		at := a.Origin.Add(p.At)
		closing := x.velocityAt(s, a, at).Sub(x.velocityAt(s, b, at)).Dot(m.Normal)
		if p.Gap+max(closing, 0)/w.rate < -landing {
			return false
		}
	}
	return true
}

// velocityAt returns that of a point of the world which lies on a piece.
func (x *index) velocityAt(s *Scene, p *piece, at geom.Vec) geom.Vec {
	if !p.is(isAwake) {
		return geom.Vec{}
	}
	b, m := &x.bodies[p.row], &values(&s.motions)[p.row]
	arm := at.Sub(x.scale.vec(m.Position)).Sub(b.center.Rotate(b.q)).Left()
	lever, spin := geom.Vec{X: arm.X * b.perMeter >> 22, Y: arm.Y * b.perMeter >> 22}, b.speedOf(m.Spin)
	return x.scale.vec(m.Velocity).Add(geom.Vec{X: lever.X * spin >> 20, Y: lever.Y * spin >> 20})
}
