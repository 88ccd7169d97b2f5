package nav_test

import (
	"testing"

	"github.com/lockstep/lockstep/internal/tool/navscene"
	"github.com/lockstep/lockstep/sim/nav"
)

// comb returns a map whose only way from left to right winds through all of it.
func comb() *navscene.Scene {
	s := navscene.New(100, 60)
	for i := range int32(9) {
		s.Fill(10+10*i, i%2*6, 1, 54, true)
	}
	return s
}

func TestAnOverrunIsPaidOffBeforeTheNextSearch(t *testing.T) {
	g, q := &comb().Grid, nav.Query{From: cell(0, 0), To: cell(99, 0)}
	var b nav.Budget
	if _, r := g.Search(nil, q, &b); r != nav.Deferred {
		t.Errorf("with no budget: %v", r)
	}
	b.Refill(1000)
	b.Refill(1000) // and the first is lost
	g.Search(nil, q, &b)
	work, found := 1000-b.Left(), int64(0)
	if work < 100 || work > 1000 {
		t.Fatalf("the search was charged %d", work)
	}
	for range 1000 {
		b.Refill(10)
		if _, r := g.Search(nil, q, &b); r == nav.Found {
			found++
		}
	}
	if want := 10 * 1000 / work; found < want || found > want+1 {
		t.Errorf("%d searches of %d each, on a budget of 10,000 in all", found, work)
	}
}

func TestAGoalThatCannotBeReachedIsAnsweredWithoutWork(t *testing.T) {
	s := comb()
	s.Fill(50, 0, 1, 60, true)
	var b nav.Budget
	for _, to := range []nav.Cell{cell(99, 0), cell(50, 5), cell(-1, 0), cell(1<<30, -1<<31)} {
		path, r := s.Grid.Search([]nav.Cell{cell(7, 7)}, nav.Query{To: to}, &b)
		if _, flows := s.Grid.Flow(&nav.Field{Goal: to}, cell(0, 0), &b); r != nav.NoPath || flows != nav.NoPath || len(path) != 1 || b.Left() != 0 {
			t.Errorf("to %v: %v, %v and %v, with %d left", to, path, r, flows, b.Left())
		}
		if c, ok := s.Grid.Nearest(cell(0, 0), to, 1); !ok || !s.Grid.Reachable(cell(0, 0), c, 1) {
			t.Errorf("nearest to %v: %v, %v", to, c, ok)
		}
	}
}

func TestAFieldIsPaidForOverTicksWhateverTheCacheHolds(t *testing.T) {
	ticks := func(g *nav.Grid, from nav.Cell) (n int) {
		var b nav.Budget
		f := nav.Field{Goal: cell(99, 0)}
		for r := nav.Deferred; r == nav.Deferred; n++ {
			b.Refill(500)
			if _, r = g.Flow(&f, from, &b); b.Left() < 0 {
				t.Fatalf("an overrun of %d", -b.Left())
			}
		}
		if _, r := g.Flow(&f, from, new(nav.Budget)); r != nav.Found {
			t.Errorf("what was paid for is %v", r)
		}
		return n
	}
	g := &comb().Grid
	// The map has 5,514 open cells.
	if cold, warm, close := ticks(g, cell(0, 0)), ticks(g, cell(0, 0)), ticks(g, cell(95, 5)); cold != 12 || warm != 12 || close != 1 {
		t.Errorf("%d ticks cold, %d warm and %d from close by; want 12, 12 and 1", cold, warm, close)
	}
}

func TestASmallBudgetServesEveryAgentInTurn(t *testing.T) {
	s := comb()
	s.Crowd.Work = 300
	for i, e := range s.Block(2, 2, 1, 40) {
		s.Send(at(95, 2+float64(i)), e)
	}
	setOut := map[int]bool{}
	for tick := range 200 {
		// The first agents keep asking for new paths.
		for i, e := range s.Agents[:5] {
			s.Send(at(91+float64(tick%2), 2+float64(i)), e)
		}
		s.Step()
		for i, e := range s.Agents {
			if s.Agent(e).Position.X > at(4, 0).X {
				setOut[i] = true
			}
		}
		if tick == 12 && len(setOut) > 20 {
			t.Errorf("%d agents are already on their way", len(setOut))
		}
	}
	for i := 5; i < 40; i++ {
		if !setOut[i] {
			t.Errorf("agent %d never set out", i)
		}
	}
}
