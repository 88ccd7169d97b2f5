package netsim

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/lockstep/lockstep/sim"
)

func TestLockstepWithADelayOfTheRoundTripPlusTwoNeverStalls(t *testing.T) {
	for _, roundTrip := range []int{0, 3, 6, 12} {
		for _, seed := range seeds(16, 3) { // the seed draws the phases of clocks and frames
			c := config{Seed: seed, Ticks: 200, Wait: seed%2 == 0, Clients: players(2, Link{RTT: time.Duration(roundTrip) * time.Second / 60}, 4)}
			for i := range c.Clients {
				c.Clients[i].Lockstep, c.Clients[i].Delay = true, roundTrip+2
			}
			res := play(t, c)
			undisturbed(t, res, 0, 1)
			if res.Clients[0].Rollbacks > 0 || res.Clients[0].Delay != roundTrip+2 {
				t.Fatalf("seed %d: %+v", seed, res.Clients[0])
			}
		}
	}
}

func TestAdaptiveDelayFollowsTheLink(t *testing.T) {
	c := config{Seed: 1, Ticks: 2400, Clients: players(2, Link{RTT: 50 * ms, Jitter: 5 * ms}, 8)}
	c.Clients[0].Lockstep = true
	c.Clients[1].Delay, c.Clients[1].MaxDelay = 1, 5
	var delays [2][]int
	var calm tally
	for i := range c.Clients {
		for _, tick := range []int64{500, 1100, 2350} {
			at(&c.Clients[i], tick, func(c *control) { delays[i] = append(delays[i], c.Stats().Delay) })
		}
		at(&c.Clients[i], 600, func(c *control) { _ = c.SetLink(Link{RTT: 250 * ms}) })
		at(&c.Clients[i], 1200, func(c *control) { _ = c.SetLink(Link{RTT: 200 * ms}) })
	}
	calm.measure(&c.Clients[0], 900, 1200)
	play(t, c)
	if d := delays[0]; d[0] < 4 || d[0] > 6 || d[1] < 16 || d[1] > 22 || d[2] < 13 || d[2] >= d[1] || calm.StalledTicks > 0 {
		t.Errorf("lockstep had delays of %v at 3, 15 and 12 ticks of round trip, and %d stalled ticks", d, calm.StalledTicks)
	}
	if d := delays[1]; !slices.Equal(d, []int{1, 5, 5}) {
		t.Errorf("a delay of 1 to 5 was %v", d)
	}
}

// presser holds Fire for single frames, and numbers each press in Weapon.
func presser(every int, presses *int) func(*control) input {
	frames := 0
	return func(c *control) input {
		_, tick := c.World()
		if frames++; frames%every > 0 || tick < 10 || tick > c.run.config.Ticks-60 {
			return input{}
		}
		*presses++
		return input{Fire: true, Weapon: uint8(*presses%255 + 1)}
	}
}

// ticksOfPresses counts the ticks on which client 0 really pressed, and fails if
// two in a row have the same press.
func ticksOfPresses(t *testing.T, res *result) (pressed, replaced int) {
	var last uint8
	for _, tick := range res.Ticks {
		switch p := tick.Players[res.Clients[0].Slot]; {
		case p.Replaced:
			replaced++
		case p.Input.Fire != (p.Input.Weapon != 0), p.Input.Fire && p.Input.Weapon == last:
			t.Fatalf("tick %d has %+v after press %d", tick.Number, p.Input, last)
		case p.Input.Fire:
			pressed, last = pressed+1, p.Input.Weapon
		}
	}
	return pressed, replaced
}

func TestChangingTheDelayNeitherLosesNorDoublesAPress(t *testing.T) {
	for _, seed := range seeds(6, 2) {
		c := config{Seed: seed, Ticks: 1000, Wait: seed%2 == 0, Clients: players(2, Link{RTT: 80 * ms, Loss: 0.1}, 8)}
		presses := 0
		var seen []int
		p := &c.Clients[0]
		p.Play, p.Delay = presser(3, &presses), 2
		for i, delay := range []int{6, 0, 3, 3} {
			at(p, int64(200*i+200), func(c *control) { seen = append(seen, c.Stats().Delay); _ = c.SetDelay(delay, 0) })
		}
		res := play(t, c)
		pressed, replaced := ticksOfPresses(t, res)
		if !slices.Equal(seen, []int{2, 6, 0, 3}) || presses < 250 || pressed > presses || pressed < presses-replaced || c.Wait && replaced > 0 {
			t.Errorf("seed %d: delays %v; %d presses reached %d ticks, with %d replaced", seed, seen, presses, pressed, replaced)
		}
	}
}

func TestAPressOfOneFrameReachesExactlyOneTick(t *testing.T) {
	for _, rate := range []struct{ frames, every int }{{30, 2}, {30, 3}, {45, 4}, {60, 2}, {144, 7}, {240, 5}, {240, 13}} {
		c := config{Seed: 1, Ticks: 500, Clients: players(2, Link{RTT: 50 * ms}, 8)}
		presses := 0
		c.Clients[0].Play, c.Clients[0].FrameRate = presser(rate.every, &presses), rate.frames
		if pressed, replaced := ticksOfPresses(t, play(t, c)); pressed != presses || presses < 50 || replaced > 0 {
			t.Errorf("%+v: %d presses reached %d ticks, with %d replaced", rate, presses, pressed, replaced)
		}
	}
}

func TestAMispredictedTickArrivesWhenTheWindowIsFull(t *testing.T) {
	c := config{Seed: 1, Ticks: 300, Clients: players(2, Link{RTT: 200 * ms, Loss: 0.1}, 1)}
	c.Clients[0].Window = 4
	r := prepare(t, game, c)
	res := complete(t, r) // the oracle compares it with an offline run
	if s := r.clients[0].peer.Stats(); s.MaxDepth != 4 || s.StalledTicks < 100 || res.Clients[1].StalledTicks > 0 {
		t.Errorf("%+v", s)
	}
}

func TestASlowClockThatStartsLateDoesNotDeepenTheOthersRollbacks(t *testing.T) {
	for _, rate := range []int{15, 30, 60, 128} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			var others [2]tally
			var slow tally
			lowest, highest := int64(math.MaxInt64), int64(math.MinInt64)
			for i := range others {
				c := config{Seed: 1, Ticks: 900, Clients: players(3, Link{RTT: 60 * ms}, 4)}
				others[i].measure(&c.Clients[0], 200, 880)
				others[i].measure(&c.Clients[1], 200, 880)
				if p := &c.Clients[2]; i == 1 {
					p.Drift = -0.04
					at(p, 0, func(c *control) { c.Freeze(500*ms + 10*time.Second/time.Duration(rate)) })
					slow.measure(p, 200, 880)
					also(p, func(c *control) {
						if _, tick := c.World(); tick > 200 && tick < 880 {
							lead := tick - c.run.room.Stats().Tick
							lowest, highest = min(lowest, lead), max(highest, lead)
						}
					})
				}
				if res := complete(t, prepare(t, gameAt(rate), c)); i == 1 && res.Clients[2].LateInputs == 0 {
					t.Error("the slow client did not start late")
				}
			}
			if highest-lowest > 2 || slow.LateInputs > 0 || slow.StalledTicks > 0 {
				t.Errorf("the lead ranged from %d to %d: %+v", lowest, highest, slow)
			}
			atMost(t, "growth of the others' depth", depth(others[1].Stats)-depth(others[0].Stats), 0.25)
		})
	}
}

func TestNoInputIsReplacedWithoutLatencyOrDelay(t *testing.T) {
	for _, seed := range seeds(10, 2) {
		undisturbed(t, play(t, config{Seed: seed, Ticks: 300, Clients: players(2, Link{}, 2)}), 0, 1)
	}
}

func TestThePictureNeverJumps(t *testing.T) {
	c := config{Seed: 1, Ticks: 1500, Clients: players(2, Link{RTT: 50 * ms, Jitter: 10 * ms, Loss: 0.05}, 8)}
	p := &c.Clients[0]
	p.FrameRate, p.Drift = 144, 0.02
	at(p, 300, func(c *control) { _ = c.SetDelay(6, 0) })
	at(p, 600, func(c *control) { _ = c.SetLink(Link{RTT: 200 * ms}) })
	at(p, 900, func(c *control) { _ = c.SetLink(Link{RTT: 120 * ms}) })
	last, frames := 0.0, 0
	also(p, func(c *control) {
		now := float64(c.frame.Tick) + c.frame.Blend
		if speed := (now - last) * 144 / 60; c.frame.Tick > 20 && c.frame.Tick < 1490 {
			if frames++; speed < 0.7 || speed > 1.3 {
				t.Fatalf("the picture moved at %.2f times its speed on tick %d", speed, c.frame.Tick)
			}
		}
		last = now
	})
	if play(t, c); frames < 3000 {
		t.Errorf("only %d frames", frames)
	}
}

func TestCatchingUpAfterAHitchIsCapped(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, Clients: players(2, Link{RTT: 50 * ms}, 8)}
	at(&c.Clients[1], 100, func(c *control) { c.Freeze(3 * time.Second) })
	var last, longest int64
	also(&c.Clients[1], func(c *control) {
		_, tick := c.World()
		last, longest = tick, max(longest, tick-last)
	})
	res := play(t, c)
	undisturbed(t, res, 0)
	if late := res.Clients[1].LateInputs; longest != 15 || late < 170 || late > 190 {
		t.Errorf("the longest step was %d ticks, and %d inputs were late", longest, late)
	}
}

func TestAMissingInputIsRepeatedAndThenReleased(t *testing.T) {
	c := config{Seed: 1, Ticks: 300, Clients: players(2, Link{RTT: 50 * ms}, 8)}
	c.Clients[1].Play = func(*control) input { return input{X: 7} }
	at(&c.Clients[1], 100, func(c *control) { c.Outage(time.Second) })
	var substitutes []int8
	res := play(t, c)
	for _, tick := range res.Ticks {
		if p := tick.Players[res.Clients[1].Slot]; p.Replaced {
			substitutes = append(substitutes, p.Input.X)
		}
	}
	if n := len(substitutes); n < 55 || !slices.Equal(substitutes, append(slices.Repeat([]int8{7}, 15), make([]int8, n-15)...)) {
		t.Errorf("the substitutes were %v", substitutes)
	}
}

func TestWaitStallsAndReplacesNothing(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, Wait: true, Clients: players(3, Link{RTT: 50 * ms, Loss: 0.2, Burst: 4}, 8)}
	at(&c.Clients[1], 100, func(c *control) { c.Outage(2 * time.Second) })
	at(&c.Clients[2], 300, func(c *control) { c.Freeze(6 * time.Second) })
	res := play(t, c)
	for i, s := range res.Clients {
		if s.LateInputs > 0 || !s.Finished {
			t.Errorf("client %d: %+v", i, s)
		}
	}
	if res.Clients[0].StalledTicks < 300 || len(changes(res, res.Clients[1].Slot, sim.Dropped)) > 0 || len(changes(res, res.Clients[2].Slot, sim.Dropped)) != 1 {
		t.Errorf("the room should wait for the outage, and drop the frozen game: %+v", res.Clients)
	}
}

func TestManyPlayersWhoseInputsChangeOnEveryTickHaveOneHistory(t *testing.T) {
	for _, n := range []int{3, 4, 8, 64} {
		c := config{Seed: 1, Ticks: int64(min(600, 4800/n)), Clients: players(n, Link{RTT: 60 * ms, Jitter: 10 * ms}, 1)}
		c.Clients[1].Link.Loss = 0.25
		r := prepare(t, game, c)
		complete(t, r)
		for i, c := range r.clients {
			if len(c.recorded) != len(r.recorded) {
				t.Errorf("%d players: the oracle compared only %d ticks of client %d", n, len(c.recorded), i)
			}
		}
	}
}

func TestLargeInputsThatChangeOnEveryTick(t *testing.T) {
	type wide [32]byte
	g := sim.Game[world, wide]{Name: "wide", Version: "1", TickRate: 60, Step: func(w *world, t *sim.Tick[wide]) {
		for _, p := range t.Players {
			w.Mix = w.Mix*31 + uint64(p.Input[0]) + uint64(p.Input[31])
		}
	}}
	for _, n := range []int{2, 40} { // the ticks of 40 players fit no datagram
		c := Config[world, wide]{Seed: 1, Ticks: int64(100 + 1000/n), Wait: true}
		for range n {
			c.Clients = append(c.Clients, Client[world, wide]{Link: Link{RTT: 150 * ms, Loss: 0.2 / float64(n/2), Burst: 6}, Play: func(c *Control[world, wide]) (in wide) {
				for i := range in {
					in[i] = byte(c.Rand().Uint32())
				}
				return in
			}})
		}
		res, err := Run(g, c)
		if err != nil || int64(len(res.Ticks)) != c.Ticks || res.Clients[0].Rollbacks == 0 || res.Clients[0].Checksum != res.Checksum {
			t.Errorf("%d players: %v, %+v", n, err, res.Clients[0])
		}
	}
}

// Ticks and sequence numbers have 16 bits in a datagram, and so has the count
// of shifts, which a long pause takes through its limit.
func TestNothingChangesWhenTheWireCountersWrap(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes 65,536 ticks to reach the limit")
	}
	const wrap = 1 << 16
	c := config{Seed: 1, Ticks: wrap + 2000, Clients: players(2, Link{RTT: 12 * ms, Loss: 0.02, Duplicate: 0.05, Reorder: 0.01}, 8)}
	var before, across tally
	before.measure(&c.Clients[0], 2000, 6000)
	across.measure(&c.Clients[0], wrap-2100, wrap+1900)
	r := prepare(t, gameAt(240), c)
	at(&r.clients[0].config, 7000, func(c *control) {
		c.Pause()
		r.clock.after(wrap*time.Second/240-time.Second, r.resume)
	})
	res := complete(t, r)
	if across.StalledTicks > 0 || across.replaced() > before.replaced()+0.2 || math.Abs(depth(across.Stats)-depth(before.Stats)) > 0.5 || res.Clients[0].Reconnects > 0 {
		t.Errorf("before the wrap %+v\nacross it %+v", before, across)
	}
}

func TestTheSlowestAndTheFastestTickRates(t *testing.T) {
	for _, rate := range []int{1, 5, 240} {
		c := config{Seed: 1, Ticks: int64(max(4*rate, 40)), Clients: players(3, Link{RTT: 50 * ms}, 30)}
		for i := range c.Clients {
			c.Clients[i].FrameRate = 60
		}
		c.Clients[2].JoinAt = time.Duration(c.Ticks/2) * time.Second / time.Duration(rate)
		res := complete(t, prepare(t, gameAt(rate), c))
		if undisturbed(t, res, 0, 1, 2); res.Clients[2].Inputs == 0 {
			t.Errorf("at %d ticks a second, the late player never got in", rate)
		}
	}
}

// A slow Step makes for few frames, and each must send the inputs up to the next.
func TestAGameThatDrawsFewFramesHasItsInputsInTime(t *testing.T) {
	for _, rate := range []int{5, 8, 10, 12} {
		c := config{Seed: 1, Ticks: 1500, Clients: players(2, Link{RTT: 50 * ms}, 2)}
		c.Clients[1].FrameRate = rate
		var slow tally
		slow.measure(&c.Clients[1], 300, 1400)
		if undisturbed(t, play(t, c), 0); slow.Inputs < 1000 || slow.LateInputs+slow.StalledTicks > 0 {
			t.Errorf("at %d frames a second: %+v", rate, slow.Stats)
		}
	}
}
