// Package spatial finds entities by where they are: in a circle or a box, nearest
// to a place, or near each other. Entities are points, so add their size to the
// distances. Shapes are left to package physics, and walls to package nav.
//
// Distances are exact for all values, and bounds are inclusive. Ties go to the
// lower entity index. So a result depends only on which entity is where, and not
// on the order of the rows or on how they got there.
package spatial

import (
	"cmp"
	"slices"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
)

// Index is a column of points that can be searched, to put in a game's world. The
// zero value is empty and ready, and it has no bounds or cell size to choose.
//
// A query counts as a read of Points, so queries may run in parallel and on a frame.
// The first one after a write or a rollback pays for the pages that changed. Once the
// index and the slice given to a query have reached their size, nothing is allocated.
//
// Inside Each or a join that writes Points, queries see the column as it was at the
// first of them, or at the first after a Put.
type Index struct {
	// Points is all the state. The game writes it in any way it likes.
	Points ecs.Column[Point]

	cache ecs.Cache[tree]
}

// Point is the component that places an entity in an [Index].
type Point struct {
	Position fixed.Vector2
	// Layer is a number from 0 to 63, such as a team. Higher ones wrap around.
	Layer uint8
}

// Filter narrows a query. The zero value lets every entity pass.
type Filter struct {
	// Skip has the bit 1<<Layer of each layer to leave out. A query passes over whole
	// regions that hold only such layers, so this is much faster than Accept.
	Skip uint64
	// Except is an entity to leave out, such as the one that asks.
	Except ecs.Entity
	// Accept, unless it is nil, has the last word. It must only read the world: whom
	// it is asked about, and in which order, differs from peer to peer.
	Accept func(ecs.Entity) bool
}

func (f *Filter) passes(it *item) bool {
	return it.bit()&^f.Skip != 0 && it.entity != f.Except && (f.Accept == nil || f.Accept(it.entity))
}

// Pair is two entities, of which A has the lower index.
type Pair struct{ A, B ecs.Entity }

func (x *Index) tree() *tree { return x.cache.Get(func(t *tree) { t.update(&x.Points) }) }

// AppendInBox appends to dst the entities from the corner low to the corner high, by
// rising index. There are none if low is above high on either axis.
func (x *Index) AppendInBox(dst []ecs.Entity, low, high fixed.Vector2, f Filter) []ecs.Entity {
	return x.appendIn(dst, &region{box: box{placeOf(low), placeOf(high)}, Filter: f})
}

// AppendInCircle appends to dst the entities within radius of centre, by rising
// index. There are none if radius is negative.
func (x *Index) AppendInCircle(dst []ecs.Entity, centre fixed.Vector2, radius fixed.Real, f Filter) []ecs.Entity {
	if radius < 0 {
		return dst
	}
	at := placeOf(centre)
	return x.appendIn(dst, &region{box{at, at}, squareOf(radius), f})
}

func (x *Index) appendIn(dst []ecs.Entity, r *region) []ecs.Entity {
	if r.low.x > r.high.x || r.low.y > r.high.y {
		return dst
	}
	start := len(dst)
	dst = r.collect(dst, &x.tree().root)
	slices.SortFunc(dst[start:], byIndex)
	return dst
}

// Nearest returns the entity that is nearest to a place and no farther than within,
// or false if there is none. For any distance, pass [fixed.MaxReal].
func (x *Index) Nearest(to fixed.Vector2, within fixed.Real, f Filter) (ecs.Entity, bool) {
	var best [1]candidate
	n := x.tree().nearest(best[:], to, within, &f)
	return best[0].entity, n > 0
}

// AppendNearest appends to dst the k entities that are nearest to a place, or as many
// as are no farther than within. The nearest comes first.
func (x *Index) AppendNearest(dst []ecs.Entity, k int, to fixed.Vector2, within fixed.Real, f Filter) []ecs.Entity {
	t := x.tree()
	k = min(k, len(t.rows))
	if k <= 0 {
		return dst
	}
	best := t.candidates.Get()
	*best = slices.Grow((*best)[:0], k)[:k]
	for _, c := range (*best)[:t.nearest(*best, to, within, &f)] {
		dst = append(dst, c.entity)
	}
	t.candidates.Put(best)
	return dst
}

// AppendPairs appends to dst every pair of entities that both pass the filter and are
// within a distance of each other, by the index of A and then that of B. A clump of
// n entities has n×(n-1)/2 pairs; [Index.AppendNearest] bounds the work for each.
func (x *Index) AppendPairs(dst []Pair, within fixed.Real, f Filter) []Pair {
	if within < 0 {
		return dst
	}
	start, root := len(dst), &x.tree().root
	dst = (&pairing{squareOf(within), f}).collect(dst, root, root)
	slices.SortFunc(dst[start:], func(p, q Pair) int { return cmp.Or(byIndex(p.A, q.A), byIndex(p.B, q.B)) })
	return dst
}

func byIndex(a, b ecs.Entity) int { return cmp.Compare(a.Index(), b.Index()) }
