package rollback_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

func tolerant(s *session, ticks int) *rollback.Effects[world, hit] {
	e := rollback.NewEffects(hits, rollback.All)
	e.Tolerate(ticks)
	s.Watch(e)
	return e
}

func TestAnEventThatOnlyMovedIsTheSame(t *testing.T) {
	for _, c := range []struct {
		name            string
		predicted, real []int64 // the ticks with a hit; 8 ticks are predicted
		want            string
	}{
		{"later", []int64{5}, []int64{7}, "[5 predicted 5 confirmed]"},
		{"earlier", []int64{5}, []int64{3}, "[5 predicted 5 confirmed]"},
		{"to a tick not yet simulated", []int64{8}, []int64{10}, "[8 predicted 8 confirmed]"},
		{"too late", []int64{5}, []int64{8}, "[5 predicted 8 predicted 8 confirmed 5 cancelled]"},
		{"too early", []int64{5}, []int64{2}, "[5 predicted 2 predicted 2 confirmed 5 cancelled]"},
		{"gone", []int64{5}, nil, "[5 predicted 5 cancelled]"},
		{"a burst", []int64{2, 5, 8}, []int64{4, 7, 10}, "[2 predicted 5 predicted 8 predicted 2 confirmed 5 confirmed 8 confirmed]"},
		{"one more", []int64{5}, []int64{5, 6}, "[5 predicted 5 confirmed 6 predicted 6 confirmed]"},
		{"two become one", []int64{4, 6}, []int64{5}, "[4 predicted 6 predicted 4 confirmed 6 cancelled]"},
	} {
		s := start(t, game, rollback.Config{Window: 8})
		effects := tolerant(s, 2)
		at := func(ticks []int64, n int64) input {
			if slices.Contains(ticks, n) {
				return input{Hits: 1}
			}
			return input{}
		}
		for n := range int64(9) {
			s.SetInput(n, at(c.predicted, n))
		}
		var got []string
		for _, confirmed := range []int64{1, 8, 9, 10, 11} {
			for n := s.Confirmed() + 1; n <= confirmed; n++ {
				if err := s.Confirm(tickOf(n, at(c.real, n), input{})); err != nil {
					t.Fatal(err)
				}
			}
			advance(t, s, max(confirmed, 8))
			for _, e := range effects.Drain() {
				got = append(got, fmt.Sprint(e.Tick, e.Status))
			}
		}
		if fmt.Sprint(got) != c.want {
			t.Errorf("%s: told %v", c.name, got)
		}
	}
}

// Whatever arrives when, and also across repairs, each Predicted gets one answer, the
// Confirmed are the real events, and fewer are started than without a tolerance.
func TestATolerantEffectsLosesAndRepeatsNothing(t *testing.T) {
	const length = 200
	var started [2]int
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 3))
		ticks, _ := randomMatch(r, length)
		tolerance := 1 + r.IntN(5)
		for n := range int64(20) {
			ticks = append(ticks, tickOf(length+1+n, input{}, input{}))
		}
		s := start(t, game, rollback.Config{Slot: -1, Window: 10})
		exact, loose := tolerant(s, 0), tolerant(s, tolerance)
		open := map[rollback.Effect[hit]]int{}
		var real, told [2][]int64 // by slot
		for s.Verified() < length+20 {
			for n := r.IntN(4); n > 0 && s.Confirmed() < length+20; n-- {
				if err := s.Confirm(ticks[s.Confirmed()+1]); err != nil {
					t.Fatal(err)
				}
			}
			advance(t, s, s.Tick()+r.Int64N(5))
			if w := s.World(s.Oldest()); r.IntN(40) == 0 {
				if err := s.Load(s.Oldest(), sim.Encode(w), sim.Checksum(w)); err != nil {
					t.Fatal(err)
				}
			}
			s.Agree(s.Verified() - 5)
			for _, e := range exact.Drain() {
				if e.Status == rollback.Confirmed {
					real[e.Event.Slot] = append(real[e.Event.Slot], e.Tick)
				} else if e.Status == rollback.Predicted {
					started[0]++
				}
			}
			for _, e := range loose.Drain() {
				key := rollback.Effect[hit]{Tick: e.Tick, Event: e.Event}
				switch e.Status {
				case rollback.Predicted:
					open[key]++
					started[1]++
					continue
				case rollback.Confirmed:
					told[e.Event.Slot] = append(told[e.Event.Slot], e.Tick)
				}
				open[key]--
				if open[key] < 0 {
					t.Fatalf("seed %d: %v was never predicted", seed, e)
				}
			}
		}
		for key, n := range open {
			if n != 0 {
				t.Fatalf("seed %d: %v is still open", seed, key)
			}
		}
		near := func(a, b int64) bool { return max(a-b, b-a) <= int64(tolerance) }
		if !slices.EqualFunc(real[0], told[0], near) || !slices.EqualFunc(real[1], told[1], near) {
			t.Fatalf("seed %d: confirmed %v for %v", seed, told, real)
		}
	}
	if started[1] >= started[0] {
		t.Errorf("%d were started with a tolerance, and %d without", started[1], started[0])
	}
}

func TestARewindMovesNoEvent(t *testing.T) {
	s := start(t, game, rollback.Config{Window: 1})
	effects := tolerant(s, 4)
	confirm(t, s, input{}, input{Hits: 1})
	advance(t, s, 3)
	effects.Drain()
	if err := s.Rewind(1, sim.Encode(s.World(1)), sim.Checksum(s.World(1))); err != nil {
		t.Fatal(err)
	}
	confirm(t, s, input{Hits: 1})
	advance(t, s, 2)
	if got := fmt.Sprint(effects.Drain()); got != "[{3 {1} cancelled} {2 {1} predicted} {2 {1} confirmed}]" {
		t.Errorf("told %s", got)
	}
}

func TestTolerateRefusesMistakes(t *testing.T) {
	for name, mistake := range map[string]func(*session){
		"negative":    func(s *session) { tolerant(s, -1) },
		"too many":    func(s *session) { tolerant(s, 65) },
		"after Watch": func(s *session) { tolerant(s, 0).Tolerate(1) },
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s was accepted", name)
				}
			}()
			mistake(start(t, game, rollback.Config{}))
		}()
	}
}
