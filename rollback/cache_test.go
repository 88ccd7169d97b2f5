package rollback_test

import (
	"sync"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

const pageRows = 512 // of a column of int64

// field has plots, of which each tick raises a run by slot 1's input plus one.
type field struct {
	Entities ecs.Entities
	Heights  ecs.Column[int64]
	survey   ecs.Cache[survey]
}

type survey struct {
	pages ecs.Watch
	rows  ecs.Mirror[int64]
	sum   int64

	toldPages []int // since a test last reset these
	toldRows  int
}

func (f *field) surveyed() *survey {
	return f.survey.Get(func(s *survey) {
		s.pages.Update(&f.Heights, func(lo, hi int) {
			for row := lo; row < hi; row += pageRows {
				s.toldPages = append(s.toldPages, row/pageRows)
			}
		})
		s.rows.Update(&f.Heights,
			func(_ int, _ ecs.Entity, h int64) { s.sum -= h },
			func(_ int, _ ecs.Entity, h int64) { s.sum, s.toldRows = s.sum+h, s.toldRows+1 })
	})
}

func (f *field) sum() (sum int64) {
	for _, h := range ecs.Query(&f.Heights) {
		sum += h
	}
	return sum
}

// fieldSession raises the run of rows that runOf names on each tick, after
// calling before. It has confirmed tick 1, and so may predict.
func fieldSession(t *testing.T, plots int, runOf func(tick int64) (lo, hi int), before func(*field)) *rollback.Session[field, input] {
	t.Helper()
	g := sim.Game[field, input]{
		Name: "field", Version: "1", TickRate: 60,
		Init: func(f *field, _ sim.Match) {
			for range plots {
				f.Heights.Put(f.Entities.Spawn(), 0)
			}
		},
		Step: func(f *field, t *tick) {
			before(f)
			for row, hi := runOf(t.Number); row < hi; row++ {
				f.Heights.Put(f.Heights.OwnerAt(row), f.Heights.ValueAt(row)+1+int64(t.Players[1].Input.Move))
			}
		},
	}
	s, err := rollback.New(g, sim.Match{Slots: 2}, rollback.Config{Window: 8})
	if err != nil {
		t.Fatal(err)
	}
	confirmAndAdvance(t, s, 0, 1)
	return s
}

func confirmAndAdvance(t *testing.T, s *rollback.Session[field, input], move int8, target int64) rollback.Progress {
	t.Helper()
	if err := s.Confirm(tickOf(s.Confirmed()+1, input{}, input{Move: move})); err != nil {
		t.Fatal(err)
	}
	p, err := s.Advance(target)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestARollbackTellsACacheOnlyOfThePagesThatChanged(t *testing.T) {
	const plots, depth, perTick = 100_000, 8, 125 // 1% in all
	runOf := func(tick int64) (lo, hi int) { return int(tick) * 9_700, int(tick)*9_700 + perTick }
	var told []survey
	s := fieldSession(t, plots, runOf, func(f *field) {
		s := f.surveyed()
		if s.sum != f.sum() {
			t.Errorf("the cache has the sum %d, and the world %d", s.sum, f.sum())
		}
		told = append(told, survey{toldPages: s.toldPages, toldRows: s.toldRows})
		s.toldPages, s.toldRows = nil, 0
	})
	if _, err := s.Advance(1 + depth); err != nil {
		t.Fatal(err)
	}
	told = nil
	if p := confirmAndAdvance(t, s, 1, 1+depth); p.Depth != depth {
		t.Fatalf("rolled back %d ticks", p.Depth)
	}

	holding := map[int]bool{}
	for tick := range int64(depth) {
		lo, hi := runOf(2 + tick)
		holding[lo/pageRows], holding[(hi-1)/pageRows] = true, true
	}
	for _, page := range told[0].toldPages {
		if !holding[page] {
			t.Errorf("told of page %d, in which no row changed", page)
		}
	}
	// The cache had not yet looked at the writes of the last tick.
	if got := told[0].toldRows; got != (depth-1)*perTick || len(told[0].toldPages) == 0 {
		t.Errorf("told of %d rows in the pages %v", got, told[0].toldPages)
	}
}

func onePlotATick(tick int64) (lo, hi int) {
	lo = int(tick) * pageRows % (40 * pageRows)
	return lo, lo + 1
}

func TestAFrameCostsItsCacheWhatChangedSinceTheLast(t *testing.T) {
	inStep := map[*survey]bool{}
	s := fieldSession(t, 40*pageRows, onePlotATick, func(f *field) { inStep[f.surveyed()] = true })
	values := map[*survey]bool{}
	const ahead = 3
	for frame := range int64(200) {
		// Every fifth frame rolls back. Agreement lags, so that dozens of worlds rotate.
		p := confirmAndAdvance(t, s, int8(frame/5%2), s.Confirmed()+1+ahead)
		s.Agree(s.Verified() - 30)
		previous, current := s.Worlds()

		var readers sync.WaitGroup
		for _, w := range []*field{previous, current, previous, current} {
			readers.Go(func() {
				if got := w.surveyed().sum; got != w.sum() {
					t.Errorf("frame %d: the cache has the sum %d, and the world %d", frame, got, w.sum())
				}
			})
		}
		s.World(s.Verified()) // must leave alone the worlds that are being read
		s.Worlds()
		readers.Wait()

		a, b := previous.surveyed(), current.surveyed()
		if a == b || inStep[a] || inStep[b] {
			t.Fatalf("frame %d: two worlds share a value", frame)
		}
		for _, v := range []*survey{a, b} {
			if frame > 0 && len(v.toldPages) > p.Depth+p.Stepped {
				t.Fatalf("frame %d: told of the pages %v after %+v", frame, v.toldPages, p)
			}
			values[v], v.toldPages = true, nil
		}
	}
	if len(values) != 2 || len(inStep) != 1 {
		t.Errorf("the frames had %d values and Step had %d, want 2 and 1", len(values), len(inStep))
	}
}

func TestKeptTicksKeepNoCaches(t *testing.T) {
	s := fieldSession(t, 40*pageRows, onePlotATick, func(*field) {})
	for range 30 {
		confirmAndAdvance(t, s, 0, s.Confirmed()+1)
	}
	var kept []*field
	values := map[*survey]bool{}
	for tick := range s.Verified() + 1 {
		w := s.World(tick)
		kept, values[w.surveyed()] = append(kept, w), true
		if w.surveyed().sum != tick {
			t.Errorf("tick %d has the sum %d", tick, w.surveyed().sum)
		}
	}
	if len(values) != len(kept) {
		t.Errorf("%d worlds have %d values", len(kept), len(values))
	}
	confirmAndAdvance(t, s, 0, s.Confirmed()+1)
	for tick, w := range kept {
		if values[w.survey.Get(nil)] {
			t.Errorf("tick %d still has its value", tick)
		}
	}
}

func TestAFrameIsRightAfterARepair(t *testing.T) {
	s := fieldSession(t, 40*pageRows, onePlotATick, func(*field) {})
	_, current := s.Worlds()
	current.surveyed()
	var agreed field
	agreed.Heights.Put(agreed.Entities.Spawn(), 77)
	if err := s.Load(9, sim.Encode(&agreed), sim.Checksum(&agreed)); err != nil {
		t.Fatal(err)
	}
	_, current = s.Worlds()
	if got := current.surveyed().sum; got != 77 {
		t.Errorf("the sum is %d", got)
	}
}

func TestAFrameKeepsItsCachesWhateverWasAskedForFirst(t *testing.T) {
	s := fieldSession(t, 2000, func(tick int64) (lo, hi int) { return int(tick), int(tick) + 1 }, func(*field) {})
	values := func() [2]*survey {
		previous, current := s.Worlds()
		return [2]*survey{previous.surveyed(), current.surveyed()}
	}
	confirmAndAdvance(t, s, 0, 6)
	want := values()

	confirmAndAdvance(t, s, 0, 7)
	old := s.World(2) // as for a donor's snapshot
	if old.surveyed() == want[0] || old.surveyed() == want[1] || values() != want {
		t.Error("an old world took the caches of the frame")
	}

	if err := s.Load(2, sim.Encode(old), sim.Checksum(old)); err != nil {
		t.Fatal(err)
	}
	if _, current := s.Worlds(); current.surveyed() != want[1] {
		t.Error("a load lost the caches of the frame")
	}
}
