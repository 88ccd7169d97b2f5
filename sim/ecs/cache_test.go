package ecs_test

import (
	"bytes"
	"slices"
	"sync"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// ledger has two caches over the same two sources.
type ledger struct {
	Entities ecs.Entities
	Gold     ecs.Column[int64]
	Debts    ecs.List[int64]
	Totals   [2]ecs.Cache[total]
}

type total struct {
	goldSeen    ecs.Mirror[int64]
	debtsSeen   ecs.Watch
	gold, debts int64
	refreshes   int
	scratch     ecs.Pool[int64]
}

func (l *ledger) total(i int) *total {
	return l.Totals[i].Get(func(t *total) {
		changed := t.goldSeen.Update(&l.Gold,
			func(_ int, _ ecs.Entity, v int64) { t.gold -= v },
			func(_ int, _ ecs.Entity, v int64) { t.gold += v })
		if t.debtsSeen.Update(&l.Debts, nil) {
			changed, t.debts = true, 0
			for _, v := range l.Debts.All() {
				t.debts += v
			}
		}
		if changed {
			t.refreshes++
		}
	})
}

// balance is a query that needs working memory.
func (l *ledger) balance(i int) int64 {
	t := l.total(i)
	sum := t.scratch.Get()
	defer t.scratch.Put(sum)
	*sum = t.gold
	*sum -= t.debts
	return *sum
}

const accounts = 3000

func newLedger() *ledger {
	l := new(ledger)
	for range accounts {
		l.Gold.Put(l.Entities.Spawn(), 3)
		l.Debts.Append(1)
	}
	return l
}

func TestACacheIsNotState(t *testing.T) {
	type group struct{ index ecs.Cache[map[string]float64] }
	type with struct {
		First  ecs.Cache[func()]
		Scores [2]struct {
			Points int32
			memo   ecs.Cache[[]*int]
		}
		Gold   ecs.Column[int64]
		Groups [3]group
	}
	type without struct {
		Scores [2]struct{ Points int32 }
		Gold   ecs.Column[int64]
	}
	var a with
	var b without
	a.Scores[1].Points, b.Scores[1].Points = 7, 7
	a.Scores[1].memo.Get(func(v *[]*int) { *v = append(*v, nil) })
	a.Groups[2].index.Get(func(m *map[string]float64) { *m = map[string]float64{"": 1} })
	// A snapshot's header has the fingerprint.
	if !bytes.Equal(sim.Encode(&a), sim.Encode(&b)) || sim.Checksum(&a) != sim.Checksum(&b) {
		t.Error("caches show in the snapshot or the checksum")
	}
	if diffs := sim.Diff(&a, new(with)); len(diffs) != 1 || diffs[0].Path != "Scores[1].Points" {
		t.Errorf("the differences are %v", diffs)
	}
}

func TestCopyNeverSharesAValue(t *testing.T) {
	source, warm, cold := newLedger(), newLedger(), new(ledger)
	own, warmOwn := source.total(0), warm.total(0)
	sim.Copy(warm, source)
	sim.Copy(cold, source)
	if source.Totals[0].Get(nil) != own || warm.Totals[0].Get(nil) != warmOwn || cold.Totals[0].Get(nil).refreshes != 0 {
		t.Fatal("Copy moved a value")
	}
	var worlds sync.WaitGroup
	for i, l := range []*ledger{source, warm, cold} {
		worlds.Go(func() {
			for round := range int64(50) {
				l.Gold.Put(l.Gold.OwnerAt(0), 3+round*int64(i))
				if got, want := l.balance(0), 2*accounts+round*int64(i); got != want {
					t.Errorf("world %d has %d, want %d", i, got, want)
				}
			}
		})
	}
	worlds.Wait()
}

func TestParallelReadersRefreshEachCacheOnce(t *testing.T) {
	l := newLedger()
	const rounds = 30
	for round := range int64(rounds) {
		// This leaves pages without ids, which the first reader has to give them.
		l.Gold.Put(l.Gold.OwnerAt(int(round)*100), 5)
		l.Debts.Set(int(round)*100, 2)
		var readers sync.WaitGroup
		for reader := range 4 {
			readers.Go(func() {
				for range ecs.Query(&l.Gold) {
					if got, want := l.balance(reader%2), 2*accounts+round+1; got != want {
						t.Errorf("round %d: got %d, want %d", round, got, want)
					}
					break
				}
				l.balance(1 - reader%2)
			})
		}
		readers.Wait()
	}
	if a, b := l.total(0).refreshes, l.total(1).refreshes; a != rounds || b != rounds {
		t.Errorf("%d and %d refreshes in %d rounds", a, b, rounds)
	}
}

func TestQueriesInsideEachRefreshOnceAndHideNoWrite(t *testing.T) {
	l, snapshot := newLedger(), new(ledger)
	const warm, cold, first = 0, 1, 700
	l.total(warm)
	sim.Copy(snapshot, l)
	row := 0
	for _, gold := range l.Gold.Each() {
		*gold++
		// Both see the column as it was at their first query in the loop.
		if want := int64(2*accounts + first + 1); row >= first && (l.balance(warm) != want || l.balance(cold) != want) {
			t.Fatalf("row %d: got %d and %d, want %d", row, l.balance(warm), l.balance(cold), want)
		}
		row++
	}
	if a, b := l.Totals[warm].Get(nil).refreshes, l.Totals[cold].Get(nil).refreshes; a != 2 || b != 1 {
		t.Errorf("%d and %d refreshes, want 2 and 1", a, b)
	}
	sim.Copy(snapshot, l)
	if l.balance(warm) != 3*accounts || l.balance(cold) != 3*accounts || len(sim.Diff(snapshot, l)) > 0 {
		t.Error("a cache or a snapshot missed writes of the loop")
	}
}

func TestAPutInsideEachShowsAtOnce(t *testing.T) {
	l := newLedger()
	for e, gold := range l.Gold.Each() {
		before := l.balance(0)
		l.Gold.Put(e, *gold+10)
		if got := l.balance(0); got != before+10 {
			t.Errorf("got %d after %d", got, before)
		}
		break
	}
}

func TestAPanicInAnUpdateEmptiesTheCache(t *testing.T) {
	l := newLedger()
	l.total(0)
	func() {
		defer func() { _ = recover() }()
		l.Totals[0].Get(func(t *total) {
			t.gold = -1
			panic("half done")
		})
	}()
	if got := l.balance(0); got != 2*accounts {
		t.Errorf("got %d", got)
	}
}

func TestAWarmCacheAllocatesNothing(t *testing.T) {
	l, saved := newLedger(), new(ledger)
	sim.Copy(saved, l)
	if n := testing.AllocsPerRun(10, func() {
		l.balance(0)
		sim.Despawn(l, l.Gold.OwnerAt(5))
		l.Debts.Set(9, 2)
		l.balance(0)
		sim.Copy(l, saved)
		l.balance(0)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

// Games will copy the manual's index, so it has to stand up to ordinary use.
func TestTheManualsIndexLetsALoopMoveWhatItFound(t *testing.T) {
	var b Board
	var want []ecs.Entity
	for range 3 {
		e := b.Entities.Spawn()
		b.Tiles.Put(e, Tile{})
		want = append(want, e)
	}
	for x := range int32(10) {
		var moved []ecs.Entity
		for _, e := range b.AppendOn(nil, Tile{X: x}) {
			moved = append(moved, e)
			b.Tiles.Put(e, Tile{X: x + 1})
			b.AppendOn(nil, Tile{X: x + 1})
		}
		if !slices.Equal(moved, want) {
			t.Fatalf("moved %v from tile %d, want %v", moved, x, want)
		}
	}
	if tiles := len(b.byTile.Get(nil).pieces); tiles != 1 {
		t.Errorf("the index has %d tiles, and the pieces stand on one", tiles)
	}
}
