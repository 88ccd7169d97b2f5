package spatial_test

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"sync"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/spatial"
)

type world struct {
	Entities ecs.Entities
	Index    spatial.Index
}

// A scatter draws a coordinate or a distance.
type scatter func(r *sim.Rand) fixed.Real

func lattice(r *sim.Rand) fixed.Real { return fixed.FromInt(r.IntN(13) - 6) }

var scatters = map[string]scatter{
	"plain":   func(r *sim.Rand) fixed.Real { return r.RealBetween(-500*fixed.One, 500*fixed.One) },
	"lattice": lattice,
	"stacks":  func(r *sim.Rand) fixed.Real { return fixed.Real(r.IntN(2)) },
	"dust":    func(r *sim.Rand) fixed.Real { return fixed.Real(r.IntN(1 << 16)) },
	"scales":  func(r *sim.Rand) fixed.Real { return fixed.Real(r.Uint64()) >> r.IntN(64) },
	"ends": func(r *sim.Rand) fixed.Real {
		return [...]fixed.Real{fixed.MinReal, fixed.MaxReal - 3, -2}[r.IntN(3)] + fixed.Real(r.IntN(4))
	},
}

func (s scatter) vector(r *sim.Rand) fixed.Vector2 { return fixed.Vector2{X: s(r), Y: s(r)} }

// churn spawns, moves and despawns. Most changes move the population towards size.
func (w *world) churn(r *sim.Rand, s scatter, changes, size int) {
	points := &w.Index.Points
	for range changes {
		p := spatial.Point{Position: s.vector(r), Layer: uint8(r.IntN(3) * 33)}
		switch move := r.IntN(3) == 0; {
		case points.Len() == 0 || !move && points.Len() < size:
			points.Put(w.Entities.Spawn(), p)
		case move:
			points.Put(points.OwnerAt(r.IntN(points.Len())), p)
		default:
			sim.Despawn(w, points.OwnerAt(r.IntN(points.Len())))
		}
	}
}

type ask struct {
	a, b   fixed.Vector2
	within fixed.Real
	k      int
	filter spatial.Filter
}

func (w *world) ask(r *sim.Rand, s scatter) ask {
	q := ask{a: s.vector(r), b: s.vector(r), within: s(r), k: r.IntN(60)}
	if r.IntN(4) == 0 {
		q.within = fixed.MaxReal
	}
	if points := &w.Index.Points; r.IntN(2) == 0 && points.Len() > 0 {
		row := r.IntN(points.Len())
		q.a, q.filter.Except, q.filter.Skip = points.ValueAt(row).Position, points.OwnerAt(row), r.Uint64()
	}
	if r.IntN(3) == 0 {
		q.filter.Accept = func(e ecs.Entity) bool { return e.Index()%3 != 0 }
	}
	return q
}

type answers struct {
	box, circle, nearest []ecs.Entity
	first                ecs.Entity
	found                bool
}

func (q ask) of(x *spatial.Index) (a answers) {
	a.box = x.AppendInBox(nil, q.a, q.b, q.filter)
	a.circle = x.AppendInCircle(nil, q.a, q.within, q.filter)
	a.nearest = x.AppendNearest(nil, q.k, q.a, q.within, q.filter)
	a.first, a.found = x.Nearest(q.a, q.within, q.filter)
	return a
}

func (a answers) equal(b answers) bool {
	return slices.Equal(a.box, b.box) && slices.Equal(a.circle, b.circle) && slices.Equal(a.nearest, b.nearest) &&
		a.first == b.first && a.found == b.found
}

type placed struct {
	entity ecs.Entity
	fixed.Vector2
	square *big.Int
}

func (q ask) passing(x *spatial.Index) (all []placed) {
	for e, p := range ecs.Query(&x.Points) {
		if f := q.filter; f.Skip&(1<<(p.Layer%64)) == 0 && e != f.Except && (f.Accept == nil || f.Accept(e)) {
			all = append(all, placed{entity: e, Vector2: p.Position})
		}
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Compare(a.entity.Index(), b.entity.Index()) })
	return all
}

func (q ask) byBruteForce(x *spatial.Index) (a answers) {
	var near []placed
	for _, p := range q.passing(x) {
		if q.a.X <= p.X && p.X <= q.b.X && q.a.Y <= p.Y && p.Y <= q.b.Y {
			a.box = append(a.box, p.entity)
		}
		if p.WithinDistance(q.a, q.within) {
			dx, dy := big.NewInt(int64(p.X-q.a.X)), big.NewInt(int64(p.Y-q.a.Y))
			p.square = dx.Add(dx.Mul(dx, dx), dy.Mul(dy, dy))
			a.circle, near = append(a.circle, p.entity), append(near, p)
		}
	}
	slices.SortStableFunc(near, func(a, b placed) int { return a.square.Cmp(b.square) })
	for _, p := range near[:min(q.k, len(near))] {
		a.nearest = append(a.nearest, p.entity)
	}
	if len(near) > 0 {
		a.first, a.found = near[0].entity, true
	}
	return a
}

func (q ask) pairsByBruteForce(x *spatial.Index) (pairs []spatial.Pair) {
	all := q.passing(x)
	for i, a := range all {
		for _, b := range all[i+1:] {
			if a.WithinDistance(b.Vector2, q.within) {
				pairs = append(pairs, spatial.Pair{A: a.entity, B: b.entity})
			}
		}
	}
	return pairs
}

func TestQueriesMatchBruteForceThroughEditsAndRollbacks(t *testing.T) {
	rounds := 80
	if testing.Short() {
		rounds = 25
	}
	for name, s := range scatters {
		var w, past world
		r := sim.NewRand(1)
		for round := range rounds {
			w.churn(&r, s, 1<<r.IntN(11), [...]int{700, 200, 0, 300}[round/10%4])
			switch r.IntN(6) {
			case 0:
				sim.Copy(&past, &w)
			case 1:
				w.Index.Nearest(fixed.Vector2{}, 0, spatial.Filter{}) // so that it sees what is undone
				sim.Copy(&w, &past)
			}
			for i := range 8 {
				q := w.ask(&r, s)
				if got, want := q.of(&w.Index), q.byBruteForce(&w.Index); !got.equal(want) {
					t.Fatalf("%s, round %d: %+v gives\n%v, want\n%v", name, round, q, got, want)
				}
				if i > 0 || w.Index.Points.Len() > 300 {
					continue
				}
				if got, want := w.Index.AppendPairs(nil, q.within, q.filter), q.pairsByBruteForce(&w.Index); !slices.Equal(got, want) {
					t.Fatalf("%s, round %d: %+v gives %d pairs, want %d", name, round, q, len(got), len(want))
				}
			}
		}
	}
}

// On a lattice most enemies tie. One index is updated, one is rebuilt from a
// snapshot, and one has its rows in the opposite order.
func TestGoldenEnemiesAtEqualDistancesHaveOneOrder(t *testing.T) {
	var updated world
	r, digest := sim.NewRand(2), xxhash.New()
	for round := range 20 {
		updated.churn(&r, lattice, 150, 400)
		var rebuilt, reversed world
		if err := sim.Decode(&rebuilt, sim.Encode(&updated)); err != nil {
			t.Fatal(err)
		}
		for points, row := &updated.Index.Points, updated.Index.Points.Len()-1; row >= 0; row-- {
			reversed.Index.Points.Put(points.OwnerAt(row), points.ValueAt(row))
		}
		for range 10 {
			q := updated.ask(&r, lattice)
			want := q.of(&updated.Index)
			if !q.of(&rebuilt.Index).equal(want) || !q.of(&reversed.Index).equal(want) {
				t.Fatalf("round %d: %+v has several answers", round, q)
			}
			fmt.Fprintln(digest, want.box, want.circle, want.nearest, want.first)
		}
		fmt.Fprintln(digest, updated.Index.AppendPairs(nil, 0, spatial.Filter{}))
	}
	if got := digest.Sum64(); got != 0x38d94c332531cee1 {
		t.Errorf("digest %#x", got)
	}
}

func TestALoopThatMovesPointsSeesThemAsAtItsFirstQuery(t *testing.T) {
	var w, before world
	r := sim.NewRand(3)
	w.churn(&r, lattice, 900, 600)
	sim.Copy(&before, &w)
	for _, p := range w.Index.Points.Each() {
		if q := before.ask(&r, lattice); !q.of(&w.Index).equal(q.of(&before.Index)) {
			t.Fatalf("%+v sees the loop's writes", q)
		}
		p.Position.X += fixed.Half
	}
	if q := (ask{within: 3 * fixed.One}); !q.of(&w.Index).equal(q.byBruteForce(&w.Index)) {
		t.Error("the writes are not seen after the loop")
	}
}

func TestQueriesRunInParallelAndInsideAFilter(t *testing.T) {
	var w world
	r := sim.NewRand(4)
	for range 5 {
		w.churn(&r, lattice, 200, 200)
		var readers sync.WaitGroup
		for range 4 {
			q := w.ask(&r, lattice)
			q.filter.Accept = func(e ecs.Entity) bool {
				p, _ := w.Index.Points.Get(e)
				return len(w.Index.AppendNearest(nil, 3, p.Position, 0, spatial.Filter{})) < 3
			}
			readers.Go(func() {
				if !q.of(&w.Index).equal(q.byBruteForce(&w.Index)) {
					t.Errorf("%+v is answered wrongly", q)
				}
			})
		}
		readers.Wait()
	}
}

func TestMovingAndAskingAllocateNothing(t *testing.T) {
	var w world
	r := sim.NewRand(5)
	w.churn(&r, lattice, 1500, 500)
	asked, step := 0, fixed.FromInt(100)
	march := func() {
		for range 2 {
			for _, p := range w.Index.Points.Each() {
				p.Position.X += step
			}
			step = -step
			var (
				entities [600]ecs.Entity
				pairs    [2000]spatial.Pair
				at       = w.Index.Points.ValueAt(0).Position
				count    int
			)
			f := spatial.Filter{Accept: func(ecs.Entity) bool { count++; return true }}
			w.Index.AppendInBox(entities[:0], at, at, f)
			w.Index.AppendInCircle(entities[:0], at, 5*fixed.One, f)
			w.Index.AppendNearest(entities[:0], 100, at, fixed.MaxReal, f)
			w.Index.Nearest(at, fixed.One, f)
			w.Index.AppendPairs(pairs[:0], 0, f)
			asked += count
		}
	}
	for range 5 {
		march()
	}
	if n := testing.AllocsPerRun(5, march); n != 0 || asked == 0 {
		t.Errorf("%v allocations, and the filter was asked %d times", n, asked)
	}
}
