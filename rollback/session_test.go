package rollback_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// randomMatch returns ticks, from index 1, and the checksums of an offline run.
func randomMatch(r *rand.Rand, length int64) (ticks []*tick, checksums []uint64) {
	var w world
	ticks, checksums = []*tick{nil}, []uint64{sim.Checksum(&w)}
	inputs := make([]input, 2)
	for n := int64(1); n <= length; n++ {
		if r.IntN(3) == 0 {
			inputs[r.IntN(2)] = input{Move: int8(r.IntN(3) - 1), Hits: uint8(r.IntN(3))}
		}
		t := tickOf(n, inputs...)
		switch r.IntN(30) {
		case 0:
			t.Commands = []sim.Command{{Slot: 1, Data: []byte{1}}}
		case 1:
			t.Players[1] = sim.Player[input]{Change: sim.Dropped}
		case 2:
			t.Players[0].Replaced = true
		case 3:
			t.Paused = true
		}
		ticks = append(ticks, t)
		scratch := *t
		scratch.Players = slices.Clone(t.Players)
		step(&w, &scratch)
		checksums = append(checksums, sim.Checksum(&w))
	}
	return ticks, checksums
}

// Ticks arrive in bursts, often with the window full. Checksums, and with them
// ids, generations and row order, must be those of a peer that never predicts.
func TestAnyArrivalPatternEqualsAnOfflineRun(t *testing.T) {
	const length = 300
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 1))
		ticks, want := randomMatch(r, length)
		config := rollback.Config{Slot: r.IntN(3) - 1, Window: []int{0, 1, 4, 32}[seed%4], KeepBytes: r.IntN(3) * 5000}
		g := game
		if seed%3 == 0 {
			g.Predict = func(last input, ahead int) input { return input{Move: last.Move / int8(ahead)} }
		}
		s := start(t, g, config)
		effects := rollback.NewEffects(hits, rollback.All)
		s.Watch(effects)
		got, rollbacks, stalls := want[:1:1], 0, 0
		open, confirmed := map[rollback.Effect[hit]]int{}, 0
		for target := int64(0); s.Verified() < length; {
			for n := r.IntN(8) * r.IntN(2); n > 0 && s.Confirmed() < length; n-- {
				if err := s.Confirm(ticks[s.Confirmed()+1]); err != nil {
					t.Fatal(err)
				}
			}
			target = min(target+r.Int64N(6), length)
			if target > 0 {
				s.SetInput(target, ticks[target].Players[max(config.Slot, 0)].Input)
			}
			p := advance(t, s, target)
			if p.First != int64(len(got)) || p.Depth > config.Window || s.Tick() > s.Confirmed()+int64(config.Window) {
				t.Fatalf("seed %d: %+v at tick %d", seed, p, s.Tick())
			}
			got = append(got, p.Checksums...)
			rollbacks += min(p.Depth, 1)
			if p.Stalled {
				stalls++
			}
			if r.IntN(4) == 0 {
				s.Agree(s.Verified() - r.Int64N(20))
			}
			for _, n := range []int64{s.Oldest(), s.Verified()} {
				if w := s.World(n); w == nil || sim.Checksum(w) != want[n] {
					t.Fatalf("seed %d: the kept world of tick %d is missing or wrong", seed, n)
				}
			}
			for _, e := range effects.Drain() {
				key := rollback.Effect[hit]{Tick: e.Tick, Event: e.Event}
				if e.Status == rollback.Predicted {
					open[key]++
				} else {
					open[key]--
				}
				if open[key] < 0 {
					t.Fatalf("seed %d: %v was never predicted", seed, e)
				}
				if e.Status == rollback.Confirmed {
					confirmed++
				}
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: the checksums are not those of the offline run", seed)
		}
		if config.Window > 0 && rollbacks == 0 || config.Window < 32 && stalls == 0 {
			t.Errorf("seed %d: %d rollbacks and %d stalls prove nothing", seed, rollbacks, stalls)
		}
		for _, tk := range ticks[1:] {
			confirmed -= int(tk.Players[0].Input.Hits + tk.Players[1].Input.Hits)
		}
		for key, n := range open {
			if n != 0 || confirmed != 0 {
				t.Fatalf("seed %d: %v is still open, or %d too many were confirmed", seed, key, confirmed)
			}
		}
	}
}

func TestOnlyAWrongPredictionRollsBack(t *testing.T) {
	s := start(t, game, rollback.Config{Window: 8})
	if p := advance(t, s, 3); p.Stepped != 0 || p.Stalled {
		t.Errorf("before the first confirmed tick: %+v", p)
	}
	confirm(t, s, input{Move: 1})
	if p := advance(t, s, 20); p.Stepped != 9 || !p.Stalled {
		t.Errorf("up to the window: %+v", p)
	}
	confirm(t, s, input{Move: 1}, input{Move: 1})
	if p := advance(t, s, 9); p.Depth != 0 || len(p.Checksums) != 2 {
		t.Errorf("right predictions: %+v", p)
	}
	confirm(t, s, input{Move: 1}, input{})
	if p := advance(t, s, 9); p.Depth != 5 {
		t.Errorf("tick 5 of 9 was wrong: %+v", p)
	}
	s.SetInput(8, input{Move: 1})
	if p := advance(t, s, 9); p.Depth != 2 {
		t.Errorf("a local input for tick 8 of 9: %+v", p)
	}
	if previous, current := s.Worlds(); previous.Ages.Len() != 5 || current.Ages.Len() != 5 || previous == current {
		t.Errorf("the worlds have %d and %d rows", previous.Ages.Len(), current.Ages.Len())
	}
}

// dividing divides by zero, inside a loop over a column, when slot 1 holds Move at 2 on tick 3.
func dividing() sim.Game[world, input] {
	g := game
	g.Step = func(w *world, t *tick) {
		for _, age := range w.Ages.Each() {
			*age += 1 / (t.Number*int64(t.Players[1].Input.Move) - 6)
		}
		step(w, t)
	}
	return g
}

func TestPanicOnAPredictedTickOnlyEndsThePrediction(t *testing.T) {
	s, offline := start(t, dividing(), rollback.Config{Window: 8}), start(t, dividing(), rollback.Config{})
	confirm(t, s, input{Move: 2})
	if p := advance(t, s, 6); s.Tick() != 2 || !p.Stalled {
		t.Fatalf("%+v at tick %d", p, s.Tick())
	}
	confirm(t, s, input{Move: 2}, input{Move: -1}, input{Move: 3})
	confirm(t, offline, input{Move: 2}, input{Move: 2}, input{Move: -1}, input{Move: 3})
	got, want := advance(t, s, 6).Checksums, advance(t, offline, 4).Checksums[1:]
	if s.Tick() != 6 || !slices.Equal(got, want) {
		t.Errorf("at tick %d with checksums %x, want %x", s.Tick(), got, want)
	}
}

func TestPanicInPredictOnlyEndsThePrediction(t *testing.T) {
	g := game
	g.Predict = func(last input, ahead int) input {
		if last.Move != 0 && ahead > int(last.Move) {
			panic("no guess")
		}
		return last
	}
	s, offline := start(t, g, rollback.Config{Window: 8}), start(t, game, rollback.Config{})
	for _, c := range []struct {
		move int8
		tick int64
	}{
		{3, 4}, // on a new tick
		{3, 5},
		{-1, 3}, // on one that was predicted before
		{9, 8},
	} {
		confirm(t, s, input{Move: c.move})
		confirm(t, offline, input{Move: c.move})
		p, want := advance(t, s, 8), advance(t, offline, 8)
		if s.Tick() != c.tick || p.Stalled != (c.tick < 8) || !slices.Equal(p.Checksums, want.Checksums) {
			t.Errorf("%+v: at tick %d after %+v, want checksums %v", c, s.Tick(), p, want.Checksums)
		}
	}
}

func TestPanicOnAConfirmedTickIsAnError(t *testing.T) {
	s := start(t, dividing(), rollback.Config{Window: 8})
	confirm(t, s, input{Move: 2}, input{Move: 2}, input{Move: 2}, input{})
	p, err := s.Advance(4)
	var fault *sim.PanicError
	if !errors.As(err, &fault) || fault.Tick != 3 || !strings.Contains(fault.Value, "divide by zero") ||
		!strings.Contains(fault.Stack, "session_test.go") || len(p.Checksums) != 2 {
		t.Fatalf("%+v, %v", p, err)
	}
	if _, again := s.Advance(4); again != err {
		t.Errorf("the next call gave %v", again)
	}
}

func TestWriteThroughAKeptPointerIsAnError(t *testing.T) {
	var kept *int64
	g := game
	g.Step = func(w *world, t *tick) {
		if kept != nil {
			*kept++
			return
		}
		w.Ages.Put(w.Entities.Spawn(), 0)
		for _, kept = range w.Ages.Each() {
		}
	}
	s := start(t, g, rollback.Config{})
	confirm(t, s, make([]input, 66)...)
	if _, err := s.Advance(66); err == nil || !strings.Contains(err.Error(), "Ages.Values") {
		t.Errorf("got %v", err)
	}
}

func TestAWorldThatIsOverStandsStill(t *testing.T) {
	g := game
	g.Over = func(w *world) bool { return w.Ages.Len() == 3 }
	s := start(t, g, rollback.Config{Window: 8})
	confirm(t, s, input{Move: 1})
	if advance(t, s, 5); s.Over() {
		t.Fatal("a prediction ended the match")
	}
	confirm(t, s, input{}, input{Move: 1}, input{Move: 1}, input{Move: 1})
	if sums := advance(t, s, 5).Checksums; !s.Over() || sums[1] == sums[2] || sums[2] != sums[3] {
		t.Errorf("over %v, with checksums %x", s.Over(), sums)
	}
}

func TestWorldsAreKeptUntilAgreedWithinTheBudget(t *testing.T) {
	for _, c := range []struct{ budget, kept int }{{0, 101}, {1, 3}} {
		s := start(t, game, rollback.Config{KeepBytes: c.budget})
		confirm(t, s, make([]input, 100)...)
		advance(t, s, 100)
		count := func() (kept int) {
			for n := range int64(101) {
				if s.World(n) != nil {
					kept++
				}
			}
			return kept
		}
		if count() != c.kept || s.Oldest() != 0 {
			t.Errorf("budget %d keeps %d worlds from tick %d", c.budget, count(), s.Oldest())
		}
		if s.Agree(100); count() != 2 || s.Oldest() != 100 {
			t.Errorf("after agreement, budget %d keeps %d worlds and starts at %d", c.budget, count(), s.Oldest())
		}
	}
}

func TestLoadChecksTheSnapshotAndPlaysOn(t *testing.T) {
	ticks, want := randomMatch(rand.New(rand.NewPCG(1, 2)), 40)
	play := func(s *session, last int64) []uint64 {
		for s.Confirmed() < last {
			if err := s.Confirm(ticks[s.Confirmed()+1]); err != nil {
				t.Fatal(err)
			}
		}
		return advance(t, s, last+4).Checksums
	}
	donor := start(t, game, rollback.Config{})
	play(donor, 20)
	snapshot := sim.Encode(donor.World(20))
	for _, ahead := range []int64{0, 30} { // a join, and a repair
		s := start(t, game, rollback.Config{Window: 4})
		play(s, ahead)
		if err := s.Load(20, snapshot, want[19]); err == nil || s.Verified() != ahead {
			t.Fatalf("a wrong checksum gave %v", err)
		}
		if err := s.Load(20, snapshot, want[20]); err != nil {
			t.Fatal(err)
		}
		if got := play(s, 40); !slices.Equal(got, want[21:]) {
			t.Errorf("loaded at tick %d: other checksums", ahead)
		}
	}
}

func TestMisuseIsRefused(t *testing.T) {
	fresh := func(slots int, c rollback.Config) error {
		_, err := rollback.New(game, sim.Match{Slots: slots}, c)
		return err
	}
	s := start(t, game, rollback.Config{})
	for want, err := range map[string]error{
		"Match.Slots is 65":      fresh(65, rollback.Config{}),
		"Config.Slot is 2":       fresh(2, rollback.Config{Slot: 2}),
		"Config.Window is -1":    fresh(2, rollback.Config{Window: -1}),
		"Config.KeepBytes is -1": fresh(2, rollback.Config{KeepBytes: -1}),
		"after tick 0":           s.Confirm(tickOf(2, input{}, input{})),
		"cannot be of tick":      s.Load(1<<63-1, sim.Encode(new(world)), sim.Checksum(new(world))),
		"has 1 players":          s.Confirm(tickOf(1, input{})),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSteadyPlayDoesNotAllocate(t *testing.T) {
	s := start(t, game, rollback.Config{Window: 8})
	effects := rollback.NewEffects(hits, rollback.All)
	s.Watch(effects)
	next, depth := tickOf(0, input{}, input{}), 0
	play := func() {
		next.Number++
		next.Players[1].Input = input{Move: int8(next.Number%2*2 - 1), Hits: uint8(next.Number % 3)}
		if err := s.Confirm(next); err != nil {
			t.Fatal(err)
		}
		depth = advance(t, s, next.Number+6).Depth
		s.Agree(next.Number - 10)
		effects.Drain()
	}
	for range 200 {
		play()
	}
	if n := testing.AllocsPerRun(200, play); n != 0 || depth != 6 {
		t.Errorf("%v allocations per tick, at depth %d", n, depth)
	}
}

// Otherwise only the peers that roll back could add rows to the column again.
func TestAPanicThatTheGameRecoversEndsWithItsTick(t *testing.T) {
	g := game
	g.Step = func(w *world, t *tick) {
		w.Ages.Put(w.Entities.Spawn(), t.Number)
		defer func() { _ = recover() }()
		for range w.Ages.Each() {
			panic("a bad command")
		}
	}
	s := start(t, g, rollback.Config{})
	confirm(t, s, make([]input, 3)...)
	advance(t, s, 3)
	if _, w := s.Worlds(); w.Ages.Len() != 3 {
		t.Errorf("%d rows after 3 ticks", w.Ages.Len())
	}
}
