package spatial

import (
	"math/bits"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/numeric/wide"
	"github.com/lockstep/lockstep/sim/ecs"
)

// rank orders entities by distance, and then by index.
type rank struct {
	square
	index uint32
}

func (a rank) after(b rank) bool {
	return a.exceeds(b.square) || a.square == b.square && a.index > b.index
}

type candidate struct {
	rank
	entity ecs.Entity
}

// search looks for the entities nearest to a place.
type search struct {
	place
	filter *Filter
	best   []candidate // in order
	found  int
	limit  rank // whatever comes after it is of no interest

	// An item within the limit has a square of at most bound, with its differences shifted.
	shift uint
	bound uint64
}

// nearest fills best as far as it can, and returns how far that is.
func (t *tree) nearest(best []candidate, to fixed.Vector2, within fixed.Real, f *Filter) int {
	if within < 0 {
		return 0
	}
	s := search{place: placeOf(to), filter: f, best: best}
	s.narrow(rank{squareOf(within), ecs.MaxEntities})
	s.visit(&t.root)
	return s.found
}

func (s *search) visit(n *node) {
	if n == nil || n.layers&^s.filter.Skip == 0 || (rank{squares(n.gaps(s.place, s.place)), n.lowest}).after(s.limit) {
		return
	}
	if n.items != nil {
		s.scan(n.items)
		return
	}
	if n.level < 0 {
		for _, c := range n.children {
			s.visit(c)
		}
		return
	}
	// The place's own quarter comes first, since it most likely rules out the others.
	xSide, dx := side(s.x, n.sample.x, n.level)
	ySide, dy := side(s.y, n.sample.y, n.level)
	own, near, far := xSide|ySide<<1, 1, 2
	if dy < dx {
		near, far = 2, 1
	}
	s.visit(n.children[own&3])
	if squares(min(dx, dy), 0).exceeds(s.limit.square) {
		return
	}
	s.visit(n.children[(own^near)&3])
	if squares(max(dx, dy), 0).exceeds(s.limit.square) {
		return
	}
	s.visit(n.children[(own^far)&3])
	s.visit(n.children[(own^3)&3])
}

// side returns on which side of a branch's middle v lies, and how far from it.
func side(v, sample uint64, level int) (upper int, distance uint64) {
	middle := (sample>>(level&63) | 1) << (level & 63)
	if v >= middle {
		upper = 1
	}
	return upper, apart(v, middle)
}

func (s *search) scan(items []item) {
	for i := s.next(items, 0); i < len(items); i = s.next(items, i+1) {
		s.offer(&items[i])
	}
}

// next passes over items that are skipped or surely too far. An overflow can only
// come from one that is far, so it may stop at that one in vain, but misses none.
func (s *search) next(items []item, i int) int {
	x, y, skip, shift, bound := s.x, s.y, s.filter.Skip, s.shift&63, s.bound
	for ; uint(i) < uint(len(items)); i++ {
		it := &items[i]
		dx, dy := int64(it.x-x)>>shift, int64(it.y-y)>>shift
		// Where layers are mixed, a branch on the layer could not be predicted.
		if uint64(dx*dx+dy*dy)|skip>>(it.layer&63)<<63 <= bound {
			break
		}
	}
	return i
}

// narrow sets the limit, and its rough form of about 40 bits. Rounding adds less than
// 1 to each difference, and so less than 2√(2n) + 2 to a square n. The slack covers that.
func (s *search) narrow(limit rank) {
	s.limit = limit
	s.shift = uint(bits.Len64(limit.hi)+25) / 2
	rough := wide.Uint{Hi: limit.hi, Lo: limit.lo}.Rsh(2 * s.shift).Lo
	s.bound = rough + rough>>10 + 1<<12
}

func (s *search) offer(it *item) {
	r := rank{squares(apart(it.x, s.x), apart(it.y, s.y)), it.entity.Index()}
	if r.after(s.limit) || !s.filter.passes(it) {
		return
	}
	s.found = min(s.found+1, len(s.best))
	i := s.found - 1
	for ; i > 0 && s.best[i-1].after(r); i-- {
		s.best[i] = s.best[i-1]
	}
	s.best[i] = candidate{r, it.entity}
	if s.found == len(s.best) {
		s.narrow(s.best[s.found-1].rank)
	}
}
