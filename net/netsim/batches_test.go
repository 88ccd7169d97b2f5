package netsim

import (
	"testing"
	"time"

	"github.com/lockstep/lockstep/sim"
)

// watched plays four players, and returns what the last client did and how many
// datagrams a tick it sent and got.
func watched(t *testing.T, g sim.Game[world, input], link Link, change func(*client)) (sum tally, datagrams float64) {
	const ticks = 1200
	c := config{Seed: 1, Ticks: warmUp + ticks + 60, Clients: players(5, link, 12)}
	last := &c.Clients[4]
	change(last)
	sum.measure(last, warmUp, warmUp+ticks)
	r := prepare(t, g, c)
	r.clients[4].watch = func([]byte) {
		if tick := r.clients[4].frame.Tick; tick >= warmUp && tick < warmUp+ticks {
			datagrams += 1.0 / ticks
		}
	}
	complete(t, r)
	return sum, datagrams
}

func TestQuietTicksComeInBatchesWhereThatCostsAPlayerNothing(t *testing.T) {
	clean, guessing := Link{RTT: 80 * ms}, game
	guessing.Predict = func(last input, _ int) input { return last }
	singly, datagrams := watched(t, guessing, clean, func(*client) {})
	atMost(t, "datagrams a tick that a game with Predict saves", 2-datagrams, 0.01)

	batched, datagrams := watched(t, game, clean, func(*client) {})
	atMost(t, "datagrams a tick, both ways", datagrams, 1.55)
	atMost(t, "growth of the mean depth", depth(batched.Stats)-depth(singly.Stats), 0.02)
	atMost(t, "stalled ticks and late inputs", batched.StalledTicks+batched.LateInputs, 0)

	for name, change := range map[string]func(*client){
		"in lockstep":            func(c *client) { c.Lockstep = true },
		"with an adaptive delay": func(c *client) { c.MaxDelay = 6 },
		"with a short window":    func(c *client) { c.Window = 8 },
		"on a lossy link":        func(c *client) { c.Link.Loss = 0.05 },
	} {
		_, datagrams := watched(t, game, clean, change)
		atMost(t, "datagrams a tick saved "+name, 2-datagrams, 0.01)
	}
}

func TestASpectatorGetsBatchesAndStillSeesATickOnEachFrame(t *testing.T) {
	for _, link := range []Link{{RTT: 2 * ms}, {RTT: 80 * ms, Jitter: 10 * ms}} {
		var shown, uneven int64
		var behind time.Duration
		sum, datagrams := watched(t, game, link, func(c *client) {
			c.Spectate, c.Play = true, nil
			also(c, func(c *control) {
				_, tick := c.World()
				if newest := c.run.room.Stats().Tick; tick > warmUp && tick < 1200 {
					uneven += int64(bit(tick != shown+1))
					behind = max(behind, time.Duration(newest-tick)*time.Second/60)
				}
				shown = tick
			})
		})
		atMost(t, "datagrams a tick, both ways", datagrams, 0.7)
		atMost(t, "stalled ticks", sum.StalledTicks, 0)
		atMost(t, "frames with more or less than one tick", uneven, 12)
		atMost(t, "time behind the room", behind, link.RTT/2+link.Jitter+100*ms)
	}
}
