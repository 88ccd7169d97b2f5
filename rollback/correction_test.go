package rollback_test

import (
	"math/rand/v2"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// The session advances any number of times between two frames, and keeps as few
// worlds as it may.
func TestACorrectionHasTheLastFrameAsItWasAndAsItIs(t *testing.T) {
	const length = 200
	corrections := 0
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 2))
		ticks, _ := randomMatch(r, length)
		now := map[int64]uint64{0: 0} // Mix of each tick's newest simulation
		g := game
		g.Step = func(w *world, t *tick) { step(w, t); now[t.Number] = w.Mix }
		s := start(t, g, rollback.Config{Window: 12, KeepBytes: 1})
		if c := s.Correction(); c != (rollback.Correction[world]{Reset: true}) {
			t.Fatalf("the first is %+v", c)
		}
		for s.Verified() < length {
			drawn, depth := s.Tick(), 0
			was := [2]uint64{now[drawn-1], now[drawn]}
			for range r.IntN(4) {
				for n := r.IntN(5); n > 0 && s.Confirmed() < length; n-- {
					if err := s.Confirm(ticks[s.Confirmed()+1]); err != nil {
						t.Fatal(err)
					}
				}
				before := s.Tick()
				depth = max(depth, advance(t, s, min(before+r.Int64N(6), length)).Depth-int(before-drawn))
				s.Agree(s.Verified())
			}
			c := s.Correction()
			if depth == 0 {
				if c != (rollback.Correction[world]{}) {
					t.Fatalf("seed %d: %+v without a rollback", seed, c)
				}
				continue
			}
			corrections++
			got := [...]uint64{c.OldPrevious.Mix, c.OldCurrent.Mix, c.NewPrevious.Mix, c.NewCurrent.Mix, c.Common.Mix}
			want := [...]uint64{was[0], was[1], now[drawn-1], now[drawn], now[drawn-int64(depth)]}
			if c.Depth != depth || c.Reset || got != want {
				t.Fatalf("seed %d, tick %d: depth %d with %x, want %d with %x", seed, drawn, c.Depth, got, depth, want)
			}
		}
	}
	if corrections < 200 {
		t.Errorf("%d corrections prove little", corrections)
	}
}

func TestAWorldThatDoesNotFollowIsAReset(t *testing.T) {
	g := game
	g.Step = func(w *world, t *tick) {
		if t.Number == 3 && t.Players[1].Input.Move == 2 {
			panic("mispredicted")
		}
		step(w, t)
	}
	for name, upset := range map[string]func(*session){
		"a panic": func(s *session) { confirm(t, s, input{Move: 2}) },
		"a load after a rollback": func(s *session) {
			confirm(t, s, input{Move: 1})
			advance(t, s, 5)
			if err := s.Load(1, sim.Encode(s.World(1)), sim.Checksum(s.World(1))); err != nil {
				t.Fatal(err)
			}
		},
	} {
		s := start(t, g, rollback.Config{Window: 8})
		confirm(t, s, input{})
		advance(t, s, 5)
		s.Correction()
		upset(s)
		advance(t, s, 5)
		if c, next := s.Correction(), s.Correction(); c != (rollback.Correction[world]{Reset: true}) || next.Reset {
			t.Errorf("%s gave %+v, and then %+v", name, c, next)
		}
	}
}

func TestCorrectionsReuseTheirWorlds(t *testing.T) {
	s := start(t, game, rollback.Config{Window: 8})
	seen := map[*world]bool{}
	for frame := range int64(100) {
		confirm(t, s, input{Hits: uint8(frame % 2)})
		advance(t, s, frame+5)
		s.Agree(s.Verified())
		c := s.Correction()
		seen[c.OldCurrent], seen[c.NewCurrent] = true, true
	}
	if len(seen) < 3 || len(seen) > 12 {
		t.Errorf("100 rollbacks of 4 ticks went through %d worlds", len(seen))
	}
}
