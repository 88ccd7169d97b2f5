package ecs_test

import (
	"slices"
	"sync"
	"testing"

	"github.com/lockstep/lockstep/sim/ecs"
)

func TestLoopsFollowTheFirstColumn(t *testing.T) {
	a, b, c, d := column(6, 1, 4, 2, 5, 3, 0), column(0, 2, 4, 6, 8, 1), column(2, 4, 6), column(2, 7, 6)
	wantEqual(t, "Pairs", indexes(ecs.Pairs(a, b)), 6, 1, 4, 2, 0)
	wantEqual(t, "Pairs reversed", indexes(ecs.Pairs(b, a)), 0, 2, 4, 6, 1)
	wantEqual(t, "Triples", indexes(ecs.Triples(a, b, c)), 6, 4, 2)
	wantEqual(t, "Quadruples", indexes(ecs.Quadruples(a, b, c, d)), 6, 2)
	wantEqual(t, "Join", indexes(ecs.Join(a, b)), 6, 1, 4, 2, 0)
	wantEqual(t, "Join3", indexes(ecs.Join3(a, b, c)), 6, 4, 2)
	wantEqual(t, "Join4", indexes(ecs.Join4(a, b, c, d)), 6, 2)
}

func TestLoopsYieldEachColumnInItsPlace(t *testing.T) {
	a, b, c, d := column(), column(7), column(7, 8), column(7, 8, 9)
	for i, col := range []*ecs.Column[int32]{a, b, c, d} {
		col.Put(entity(0, 0), int32(i+1))
	}
	var got []int32
	for _, r := range ecs.Triples(a, b, c) {
		got = append(got, r.First, r.Second, r.Third)
	}
	for _, r := range ecs.Quadruples(a, b, c, d) {
		got = append(got, r.First, r.Second, r.Third, r.Fourth)
	}
	for _, r := range ecs.Join3(a, b, c) {
		got = append(got, *r.First, r.Second, r.Third)
	}
	for _, r := range ecs.Join4(a, b, c, d) {
		got = append(got, *r.First, r.Second, r.Third, r.Fourth)
	}
	wantEqual(t, "values", got, 1, 2, 3, 1, 2, 3, 4, 1, 2, 3, 1, 2, 3, 4)
}

func TestFilters(t *testing.T) {
	a, even, low := column(0, 1, 2, 3, 4, 5), column(4, 2, 0), column(0, 1)
	f := []ecs.Filter{ecs.With(even), ecs.Without(low)}
	b := column(0, 1, 2, 3, 4, 5)
	for name, got := range map[string][]uint32{
		"Query":        indexes(ecs.Query(a, f...)),
		"Pairs":        indexes(ecs.Pairs(a, b, f...)),
		"Triples":      indexes(ecs.Triples(a, b, b, f...)),
		"Quadruples":   indexes(ecs.Quadruples(a, b, b, b, f...)),
		"Each":         indexes(a.Each(f...)),
		"Join":         indexes(ecs.Join(a, b, f...)),
		"Join3":        indexes(ecs.Join3(a, b, b, f...)),
		"Join4":        indexes(ecs.Join4(a, b, b, b, f...)),
		"many filters": indexes(ecs.Query(a, append(slices.Repeat(f[:1], 11), f[1])...)),
	} {
		wantEqual(t, name, got, 2, 4)
	}
	wantPanic(t, "zero Filter", func() { indexes(ecs.Query(a, ecs.Filter{})) })
}

func TestFiringBulletsAddsToTheColumnsBeingRanged(t *testing.T) {
	var es ecs.Entities
	var position, gun ecs.Column[int32]
	for i, e := range spawn(&es, 3) {
		position.Put(e, int32(10*i))
		gun.Put(e, 1)
	}
	for _, r := range ecs.Pairs(&position, &gun) {
		bullet := es.Spawn()
		position.Put(bullet, r.First+r.Second)
		gun.Put(bullet, 1) // a bullet that was visited would fire without end
		if !position.Has(bullet) {
			t.Fatal("the live column must have the bullet at once")
		}
	}
	wantEqual(t, "positions", values(ecs.Query(&position)), 0, 10, 20, 1, 11, 21)
}

func TestExpiringLifetimesVisitsEveryRowOnce(t *testing.T) {
	life := column(1, 5, 0, 4, 2)
	var seen []int32
	for e, left := range ecs.Query(life) {
		seen = append(seen, left)
		if left <= 1 {
			life.Remove(e)
		} else {
			life.Put(e, left-1)
		}
	}
	wantEqual(t, "seen", seen, 1, 5, 0, 4, 2)
	wantEqual(t, "left", values(ecs.Query(life)), 1, 4, 3)
}

func TestAQueryStartsWhenItIsRanged(t *testing.T) {
	c := column(1)
	q := ecs.Query(c)
	c.Put(entity(2, 0), 2)
	wantEqual(t, "first ranging", values(q), 1, 2)
	c.Remove(entity(1, 0))
	wantEqual(t, "second ranging", values(q), 2)
}

func TestParallelReaders(t *testing.T) {
	a, b := column(0, 1, 2, 3), column(3, 1)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			own := column(0, 1, 2, 3)
			for range 200 {
				for _, r := range ecs.Join(own, a, ecs.With(b)) {
					*r.First += r.Second * int32(len(indexes(ecs.Pairs(a, b))))
				}
			}
			if got := values(ecs.Query(own)); !slices.Equal(got, []int32{0, 401, 2, 1203}) {
				t.Errorf("sums = %v", got)
			}
		})
	}
	wg.Wait()
	if !a.Remove(entity(0, 0)) {
		t.Error("the column must be writable again")
	}
}
