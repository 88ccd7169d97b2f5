package netsim

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// checkReport asserts that a report has all the evidence of a saboteur's tick.
func checkReport(t *testing.T, reports []*match.Report, tick int64, slot int, verdict match.Verdict) {
	t.Helper()
	if len(reports) != 1 {
		t.Fatalf("%d reports", len(reports))
	}
	r := reports[0]
	if r.Tick != tick || r.AgreedTick != tick-1 || r.Verdict != verdict || len(r.Sides) != 2 || len(r.Ticks) != 1 || r.Ticks[0].Number != tick {
		t.Fatalf("%+v", r)
	}
	var agreed world
	if err := sim.Decode(&agreed, r.Agreed); err != nil || agreed.Tick != tick-1 || agreed.Bias != 0 {
		t.Errorf("the agreed world is %+v: %v", agreed, err)
	}
	for i, side := range r.Sides {
		var w world
		guilty := slices.ContainsFunc(side.Peers, func(p match.Peer) bool { return p.Slot == slot })
		err := sim.Decode(&w, side.World)
		if err != nil || w.Tick != tick || sim.Checksum(&w) != side.Checksum || (w.Bias != 0) != guilty || side.Peers[0].Platform.OS == "" ||
			verdict != match.Undecided && guilty != (i == 1) {
			t.Errorf("side %d, of %+v, has the world %+v: %v", i, side.Peers, w, err)
		}
	}
}

func TestNoFalseDesyncWhenEveryPredictionIsWrong(t *testing.T) {
	res := play(t, config{Seed: 1, Ticks: 600, Clients: players(2, Link{RTT: 300 * ms}, 1)})
	if s := res.Clients[0]; len(res.Desyncs) > 0 || s.Rollbacks < 550 || depth(s) < 17 {
		t.Errorf("desyncs %v: %+v", res.Desyncs, s)
	}
}

func TestADivergedClientIsRepairedInPlace(t *testing.T) {
	for name, c := range map[string]struct {
		config
		players int
		tick    int64
		verdict match.Verdict
	}{
		"majority":          {config{RepairByMajority: true}, 3, 200, match.ByMajority},
		"referee":           {config{Referee: true}, 2, 200, match.ByReferee},
		"referee and alone": {config{Referee: true}, 1, 200, match.ByReferee},
		"first tick":        {config{RepairByMajority: true, Wait: true}, 3, 1, match.ByMajority},
		"last tick":         {config{RepairByMajority: true}, 3, 400, match.ByMajority},
	} {
		t.Run(name, func(t *testing.T) {
			c.Seed, c.Ticks, c.Clients = 1, 400, players(c.players, Link{RTT: 100 * ms, Loss: 0.02}, 8)
			sabotage(&c.Clients[0], c.tick)
			r := prepare(t, game, c.config)
			res := complete(t, r)
			s := res.Clients[0]
			if s.Repairs != 1 || !s.Finished || s.Checksum != res.Checksum || s.Inputs < 380 || !slices.Equal(res.Desyncs, []int64{c.tick}) {
				t.Errorf("desyncs %v: %+v", res.Desyncs, s)
			}
			for _, other := range res.Clients[1:] {
				if other.StalledTicks > 0 || other.Repairs > 0 {
					t.Errorf("%+v", other)
				}
			}
			checkReport(t, r.reports, c.tick, s.Slot, c.verdict)
		})
	}
}

func TestTheRefereeOverrulesEveryone(t *testing.T) {
	c := config{Seed: 1, Ticks: 300, Referee: true, Clients: players(2, Link{RTT: 50 * ms}, 8)}
	sabotage(&c.Clients[0], 100)
	sabotage(&c.Clients[1], 100)
	if res := play(t, c); res.Clients[0].Repairs != 1 || res.Clients[1].Repairs != 1 || len(res.Desyncs) != 1 {
		t.Errorf("%+v", res.Clients)
	}
}

func TestADesyncThatNothingSettlesEndsTheMatchWithAReport(t *testing.T) {
	for _, n := range []int{2, 3} {
		c := config{Seed: 1, Ticks: 600, RepairByMajority: n == 2, Clients: players(n, Link{RTT: 100 * ms, Loss: 0.05}, 8)}
		sabotage(&c.Clients[1], 200)
		r := prepare(t, game, c)
		r.rules.ShareReports = true
		res, err := r.play()
		if err != nil || res.Outcome != "undecided" || r.result.Tick != 199 || len(res.Ticks) < 200 || r.recorded[199].agreed {
			t.Fatalf("%v: %+v", err, r.result)
		}
		if slots := r.result.Desyncs[0].Slots; !slices.Contains(slots, res.Clients[1].Slot) || len(slots) != 4-n {
			t.Errorf("%d players: the result names slots %v", n, slots)
		}
		checkReport(t, r.reports, 200, res.Clients[1].Slot, match.Undecided)
		for _, c := range r.clients { // as if the server had nowhere to write
			checkReport(t, c.reports, 200, res.Clients[1].Slot, match.Undecided)
		}
	}
}

func TestEvidenceArrivesThoughTheDivergedClientQuitsWhenItIsTold(t *testing.T) {
	for _, seed := range seeds(10, 2) {
		c := config{Seed: seed, Ticks: 400, RepairByMajority: true, Clients: players(3, Link{RTT: 100 * ms, Loss: 0.1}, 8)}
		sabotage(&c.Clients[2], 100)
		also(&c.Clients[2], func(c *control) {
			if slices.ContainsFunc(c.frame.Events, func(e peer.Event) bool { return e.Kind == peer.Desynced }) {
				c.Crash()
			}
		})
		r := prepare(t, game, c)
		res := complete(t, r)
		if !r.clients[2].crashed {
			t.Fatalf("seed %d: it was never told", seed)
		}
		checkReport(t, r.reports, 100, res.Clients[2].Slot, match.ByMajority)
	}
}

func TestAClientThatKeepsDivergingIsDropped(t *testing.T) {
	c := config{Seed: 1, Ticks: 700, RepairByMajority: true, Clients: players(3, Link{RTT: 50 * ms}, 8)}
	sabotage(&c.Clients[2], 100, 200, 300, 400, 500)
	res := play(t, c)
	undisturbed(t, res, 0, 1)
	s := res.Clients[2]
	if s.Repairs != 3 || code(s.Err) != wire.Diverged || !strings.Contains(s.Err.Error(), "tick 400") || len(changes(res, s.Slot, sim.Left)) != 1 {
		t.Errorf("%+v", s)
	}
}

func TestAnOverdueChecksumAbstainsAndIsStillCompared(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, RepairByMajority: true, Clients: players(3, Link{RTT: 50 * ms}, 8)}
	sabotage(&c.Clients[2], 110)
	at(&c.Clients[2], 100, func(c *control) {
		c.Freeze(4 * time.Second)
		c.run.clock.after(3*time.Second, func() {
			if n := len(c.run.recorded); n < 150 || n > 170 {
				t.Errorf("3 s after one player froze on tick 100, %d ticks are settled", n)
			}
		})
	})
	if res := play(t, c); res.Clients[2].Repairs != 1 || !slices.Equal(res.Desyncs, []int64{110}) {
		t.Errorf("desyncs %v: %+v", res.Desyncs, res.Clients[2])
	}
}

func TestASpectatorsDesyncIsItsOwn(t *testing.T) {
	c := config{Seed: 1, Ticks: 400, Clients: players(3, Link{RTT: 50 * ms}, 8)}
	c.Clients[2].Spectate = true
	sabotage(&c.Clients[2], 100)
	res := play(t, c)
	if undisturbed(t, res, 0, 1); len(res.Desyncs) > 0 || res.Clients[2].Repairs != 1 {
		t.Errorf("desyncs %v: %+v", res.Desyncs, res.Clients[2])
	}
}

func TestAPanicOnAMispredictedTickIsHarmless(t *testing.T) {
	g, panics := game, 0
	g.Predict = func(input, int) input { return input{Weapon: 1} } // nobody really sends it
	g.Step = func(w *world, t *sim.Tick[input]) {
		step(w, t)
		if t.Number%50 == 0 {
			panics++
			w.Mix /= uint64((t.Players[0].Input.Weapon - 1) & (t.Players[1].Input.Weapon - 1))
			panics--
		}
	}
	c := config{Seed: 1, Ticks: 300, Clients: []client{{Link: Link{RTT: 100 * ms}}, {Link: Link{RTT: 100 * ms}}}}
	if res := complete(t, prepare(t, g, c)); panics < 6 || res.Clients[0].LateInputs > 0 {
		t.Errorf("%d panics: %+v", panics, res.Clients[0])
	}
}

func TestAPanicOnAConfirmedTickIsAnErrorAndTheReplayIsKept(t *testing.T) {
	g := game
	g.Step = func(w *world, t *sim.Tick[input]) {
		if step(w, t); t.Number == 100 {
			panic("out of mana")
		}
	}
	for referee, outcome := range map[bool]string{false: "abandoned", true: "crashed"} {
		r := prepare(t, g, config{Seed: 1, Ticks: 3000, Referee: referee, Clients: players(2, Link{RTT: 50 * ms}, 8)})
		res, err := r.play()
		for _, err := range []error{err, res.Clients[0].Err, res.Clients[1].Err} {
			var panicked *sim.PanicError
			if !errors.As(err, &panicked) || panicked.Tick != 100 || !strings.Contains(panicked.Stack, "desync_test.go") {
				t.Fatalf("referee %v: %v", referee, err)
			}
		}
		if res.Outcome != outcome || len(r.recorded) < 100 || !r.recorded[98].agreed || r.recorded[99].agreed || len(r.clients[0].recorded) != 100 {
			t.Errorf("referee %v: %s, with %d ticks on the server and %d on a client", referee, res.Outcome, len(r.recorded), len(r.clients[0].recorded))
		}
	}
}
