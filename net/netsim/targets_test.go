package netsim

import (
	"flag"
	"testing"
	"time"
)

var (
	allTargets   = flag.Bool("targets", false, "average every target figure over 20 seeds")
	chaosSeeds   = flag.Int("chaos", 200, "seeds of random faults")
	sessionSeeds = flag.Int("sessions", 100, "seeds of random sessions")
	firstSeed    = flag.Uint64("seed", 1, "the first seed")
)

// The figures are of 3,600 ticks that follow a start of 2 s.
const (
	warmUp   = 120
	measured = 3600
)

func seeds(n, short int) (seeds []uint64) {
	if testing.Short() {
		n = min(n, short)
	}
	for i := range uint64(n) {
		seeds = append(seeds, *firstSeed+i)
	}
	return seeds
}

// targetSeeds returns a sample of the 20 seeds, unless all are asked for.
func targetSeeds(t *testing.T, sample int) []uint64 {
	if *allTargets {
		sample = 20
	} else if testing.Short() {
		t.Skip("the figures are averages of long matches")
	}
	return seeds(sample, sample)
}

// tally sums what clients did between two ticks.
type tally struct {
	Stats
	time time.Duration
}

func (sum *tally) measure(c *client, from, to int64) {
	add := func(sign int64) func(*control) {
		return func(c *control) {
			s := c.Stats()
			sum.Rollbacks += sign * s.Rollbacks
			sum.RolledBack += sign * s.RolledBack
			sum.StalledTicks += sign * s.StalledTicks
			sum.Inputs += sign * s.Inputs
			sum.LateInputs += sign * s.LateInputs
			sum.SentBytes += sign * s.SentBytes
			sum.ReceivedBytes += sign * s.ReceivedBytes
			sum.time += time.Duration(sign) * c.Now()
		}
	}
	at(c, from, add(-1))
	at(c, to, add(+1))
}

func (sum *tally) replaced() float64 { return 100 * float64(sum.LateInputs) / float64(sum.Inputs) }

func atMost[T int | int64 | float64 | time.Duration](t *testing.T, what string, got, limit T) {
	t.Helper()
	if got <= limit {
		t.Logf("%s: %v (limit %v)", what, got, limit)
	} else {
		t.Errorf("%s: %v, over the limit of %v", what, got, limit)
	}
}

// routine measures players on equal links, and counts their datagrams by size.
func routine(t *testing.T, sample, n int, link Link) (sum tally, sizes [1101]int) {
	for _, seed := range targetSeeds(t, sample) {
		c := config{Seed: seed, Ticks: warmUp + measured + 60, Clients: players(n, link, 8)}
		for i := range c.Clients {
			sum.measure(&c.Clients[i], warmUp, warmUp+measured)
		}
		r := prepare(t, game, c)
		for _, c := range r.clients {
			c.watch = func(datagram []byte) { sizes[len(datagram)]++ }
		}
		complete(t, r)
	}
	return sum, sizes
}

func TestTargetTwoPlayers(t *testing.T) {
	// On a steady link the depth is 4 or 5 by the phase of the frames, so it takes all the seeds.
	sum, _ := routine(t, 20, 2, Link{RTT: 50 * ms, Loss: 0.05})
	atMost(t, "stalled ticks", sum.StalledTicks, 0)
	atMost(t, "inputs replaced, %", sum.replaced(), 0.2)
	atMost(t, "mean depth", depth(sum.Stats), 4.5)
	atMost(t, "bytes sent a second", float64(sum.SentBytes)/sum.time.Seconds(), 2000)
	atMost(t, "bytes received a second", float64(sum.ReceivedBytes)/sum.time.Seconds(), 2000)
}

func TestTargetEightPlayers(t *testing.T) {
	sum, sizes := routine(t, 2, 8, Link{RTT: 150 * ms, Jitter: 20 * ms, Loss: 0.1})
	atMost(t, "stalled ticks", sum.StalledTicks, 0)
	atMost(t, "inputs replaced, %", sum.replaced(), 1)
	atMost(t, "mean depth", depth(sum.Stats), 11.5)
	all, size := 0, 0
	for _, n := range sizes {
		all += n
	}
	for seen := sizes[0]; 100*seen < 99*all; seen += sizes[size] {
		size++
	}
	atMost(t, "bytes in 99% of datagrams", size, 160)
}

func TestTargetOneBadLink(t *testing.T) {
	const worsens, settled, silent = 1000, 1180, 3000
	var before, after, settledBad tally
	var deepest [2]int
	var back, slowest time.Duration
	runs := targetSeeds(t, 20)
	for _, seed := range runs {
		c := config{Seed: seed, Ticks: warmUp + measured + 60, Clients: players(4, Link{RTT: 40 * ms}, 8)}
		for i := range c.Clients[:3] {
			before.measure(&c.Clients[i], warmUp, worsens)
			after.measure(&c.Clients[i], worsens, warmUp+measured)
			also(&c.Clients[i], func(c *control) {
				if _, tick := c.World(); tick > warmUp {
					deepest[bit(tick > worsens)] = max(deepest[bit(tick > worsens)], c.peer.Stats().Depth)
				}
			})
		}
		bad := &c.Clients[3]
		at(bad, worsens, func(c *control) { _ = c.SetLink(Link{RTT: 400 * ms, Loss: 0.25}) })
		settledBad.measure(bad, settled, silent)

		// It is back when the room uses its inputs and its picture is live again.
		var returns, took time.Duration
		var replaced int64
		var usedSince time.Duration
		at(bad, silent, func(c *control) { c.Outage(3 * time.Second); returns = c.Now() + 3*time.Second })
		also(bad, func(c *control) {
			room := c.run.room.Stats()
			if room.Replaced != replaced {
				replaced, usedSince = room.Replaced, c.Now()
			}
			if _, tick := c.World(); took == 0 && returns > 0 && c.Now() > returns && tick > room.Tick && c.Now()-usedSince > 50*ms {
				took = c.Now() - returns
			}
		})
		play(t, c)
		if took == 0 {
			t.Fatalf("seed %d: the fourth player never came back", seed)
		}
		back, slowest = back+took, max(slowest, took)
	}
	atMost(t, "stalled ticks of the others", before.StalledTicks+after.StalledTicks, 0)
	atMost(t, "growth of their mean depth", depth(after.Stats)-depth(before.Stats), 1)
	atMost(t, "growth of their deepest rollback", deepest[1]-deepest[0], 3)
	atMost(t, "inputs of the fourth replaced, %", settledBad.replaced(), 5)
	atMost(t, "seconds until it is back", back.Seconds()/float64(len(runs)), 1)
	atMost(t, "its slowest return", slowest, time.Second)
}
