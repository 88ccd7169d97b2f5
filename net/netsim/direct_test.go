package netsim

import (
	"flag"
	"reflect"
	"testing"
	"time"

	"github.com/lockstep/lockstep/sim"
)

var directSeeds = flag.Int("direct", 30, "seeds of random faults with direct links")

// meanDepth is that of two players, each a round trip from the server.
func meanDepth(t *testing.T, server time.Duration, direct *Link) float64 {
	const ticks = 900
	var sum tally
	for _, seed := range targetSeeds(t, 20) {
		c := config{Seed: seed, Ticks: warmUp + ticks + 60, Clients: players(2, Link{RTT: server}, 8), Direct: direct}
		for i := range c.Clients {
			sum.measure(&c.Clients[i], warmUp, warmUp+ticks)
		}
		play(t, c)
	}
	if sum.Rollbacks == 0 {
		t.Fatal("nobody rolled back")
	}
	return depth(sum.Stats)
}

func TestTargetDirectDepth(t *testing.T) {
	atMost(t, "mean depth at 80 ms from the server and 20 ms apart", meanDepth(t, 80*ms, &Link{RTT: 20 * ms}), 2)
	atMost(t, "mean depth at 100 ms apart, either way", meanDepth(t, 50*ms, &Link{RTT: 100 * ms}), 3.6)
	if *allTargets {
		t.Logf("by the relay alone: %v and %v", meanDepth(t, 80*ms, nil), meanDepth(t, 50*ms, nil))
	}
}

// pressDelays returns the mean and the longest time from a frame on which one player
// presses to the first on which the other's world has it.
func pressDelays(t *testing.T, direct *Link) (mean, longest time.Duration) {
	g := game
	g.Step = func(w *world, t *sim.Tick[input]) {
		w.Tick++
		w.Bias = int64(t.Players[0].Input.Weapon) + int64(t.Players[1].Input.Weapon)
	}
	var presses time.Duration
	for _, seed := range targetSeeds(t, 20) {
		var pressed uint8
		var pressedAt, drawnAt time.Duration
		shown := true
		presser := func(c *control) input {
			if _, tick := c.World(); shown && tick > warmUp && tick < 400 && c.Rand().IntN(4) == 0 {
				pressed, pressedAt, shown = pressed+1, c.Now(), false
			}
			return input{Weapon: pressed}
		}
		watcher := func(c *control) input {
			if w, _ := c.World(); !shown && w.Bias == int64(pressed) {
				shown, presses = true, presses+1
				mean, longest = mean+drawnAt-pressedAt, max(longest, drawnAt-pressedAt)
			}
			drawnAt = c.Now()
			return input{}
		}
		link := Link{RTT: 80 * ms}
		_, err := Run(g, config{Seed: seed, Ticks: 420, Direct: direct, Clients: []client{{Link: link, Play: presser}, {Link: link, Play: watcher}}})
		if err != nil || !shown || pressed < 10 {
			t.Fatalf("seed %d: %d presses, the last shown: %v; %v", seed, pressed, shown, err)
		}
	}
	return mean / presses, longest
}

func TestTargetDirectPress(t *testing.T) {
	mean, longest := pressDelays(t, &Link{RTT: 20 * ms})
	atMost(t, "longest time until a press shows", longest, 10*ms+time.Second/60)
	t.Logf("the mean: %v", mean)
	if *allTargets {
		mean, longest = pressDelays(t, nil)
		t.Logf("by the relay alone: %v, and at most %v", mean, longest)
	}
}

// blind returns players whose inputs depend on nothing that they see.
func blind(seed uint64, direct *Link) config {
	return config{Seed: seed, Ticks: 600, Clients: players(3, Link{RTT: 80 * ms}, 4), Direct: direct}
}

func TestNoFaultOfADirectLinkChangesAConfirmedTick(t *testing.T) {
	for name, c := range map[string]struct {
		fault func(c *control)
		heard int // by the others, afterwards
	}{
		"none": {func(*control) {}, 2},
		"cut":  {func(c *control) { c.direct.path.link.Loss = 1 }, 1},
		"lies": {func(c *control) {
			c.direct.lie = func(b []byte) []byte { return append(b[:3], 4, 0b1, 99) } // X is 99 on four ticks
		}, 1},
		"nonsense": {func(c *control) { c.direct.lie = func(b []byte) []byte { return b[:2] } }, 1},
	} {
		for _, seed := range seeds(2, 1) {
			want := play(t, blind(seed, nil))
			cfg := blind(seed, &Link{RTT: 20 * ms})
			at(&cfg.Clients[0], 200, c.fault)
			var before, after int
			at(&cfg.Clients[1], 190, func(c *control) { before = c.Stats().DirectPeers })
			at(&cfg.Clients[1], 300, func(c *control) { after = c.Stats().DirectPeers })
			got := play(t, cfg)
			if !reflect.DeepEqual(got.Ticks, want.Ticks) || got.Checksum != want.Checksum {
				t.Errorf("%s, seed %d: the ticks differ from those of the relay alone", name, seed)
			}
			if before != 2 || after != c.heard {
				t.Errorf("%s, seed %d: %d players were heard before and %d after, not 2 and %d", name, seed, before, after, c.heard)
			}
			undisturbed(t, got, 0, 1, 2)
		}
	}
}

func TestPlayersAreIntroducedAgainAfterAResumeAndStaySoInARematch(t *testing.T) {
	c := blind(1, &Link{RTT: 20 * ms})
	c.Matches, c.Ticks = 2, 300
	c.Clients[2].Profiles = []string{"a", "b"}
	c.Clients = append(c.Clients, client{Spectate: true})
	at(&c.Clients[0], 60, (*control).Cut)
	looks := 0
	for i, want := range []int{2, 2, 2, 0} {
		also(&c.Clients[i], func(c *control) {
			if _, tick := c.World(); tick == 250 {
				looks++
				if got := c.Stats().DirectPeers; got != want {
					t.Errorf("client %d hears %d others, not %d", i, got, want)
				}
			}
		})
	}
	if res := play(t, c); res.Clients[0].Reconnects != 1 || looks < 8 {
		t.Errorf("%d reconnects and %d looks", res.Clients[0].Reconnects, looks)
	}
}

func TestOnlyEightMachinesAreIntroduced(t *testing.T) {
	c := config{Seed: 1, Ticks: 90, Clients: players(10, Link{}, 4), Direct: &Link{}}
	heard := map[int]int{}
	for i := range c.Clients {
		at(&c.Clients[i], 60, func(c *control) { heard[c.Stats().DirectPeers]++ })
	}
	play(t, c)
	if want := map[int]int{7: 8, 0: 2}; !reflect.DeepEqual(heard, want) {
		t.Errorf("clients by the number that they hear: %v, not %v", heard, want)
	}
}

// Run more with: go test ./net/netsim -run RandomDirect -direct 10000
func TestRandomDirectLinks(t *testing.T) {
	var heard, shunned int64
	runs := seeds(*directSeeds, 6)
	for _, seed := range runs {
		g, c := randomMatch(seed)
		if seed%3 == 0 {
			g, c = randomSession(seed)
		}
		c.Direct = &Link{RTT: time.Duration(seed%100) * ms, Loss: 0.02}
		r := prepare(t, g, c)
		if _, err := r.play(); err != nil {
			t.Errorf("%v (repeat it with -run RandomDirect -direct 1 -seed %d)", err, seed)
		}
		for _, c := range r.clients {
			heard, shunned = heard+c.direct.heard, shunned+int64(len(c.direct.shunned))
		}
	}
	t.Logf("%d hints were heard, and %d liars shunned", heard, shunned)
	if len(runs) >= 30 && (heard == 0 || shunned == 0) {
		t.Error("that is too few")
	}
}
