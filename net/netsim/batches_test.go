package netsim

import (
	"slices"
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

// spectate makes a client watch.
func spectate(c *client) { c.Spectate, c.Play = true, nil }

func TestBatchesStallNobodyInARoomThatTakesFewTicksAhead(t *testing.T) {
	for _, seed := range seeds(4, 1) {
		c := config{Seed: seed, Ticks: 600, Clients: players(3, Link{RTT: 60 * ms, Jitter: 4 * ms}, 20)}
		spectate(&c.Clients[2])
		var sum tally
		for i := range c.Clients {
			sum.measure(&c.Clients[i], warmUp, 540)
		}
		r := prepare(t, game, c)
		r.rules.MaxAhead = 7 // just enough for that link
		complete(t, r)
		atMost(t, "stalled ticks", sum.StalledTicks, 0)
	}
}

func TestASpectatorsBatchFitsOneDatagram(t *testing.T) {
	for _, rate := range []int{128, 240} {
		c := config{Seed: 1, Ticks: 1000, Clients: players(1+4000/rate, Link{RTT: 60 * ms}, 1)}
		spectate(&c.Clients[0])
		var sum tally
		sum.measure(&c.Clients[0], 400, 900)
		complete(t, prepare(t, gameAt(rate), c))
		atMost(t, "stalled ticks", sum.StalledTicks, 0)
		// A tick has 6 bytes for each player, and comes once.
		atMost(t, "bytes for each input", float64(sum.ReceivedBytes)/500/float64(len(c.Clients)-1), 7)
	}
}

func TestALateTickDoesNotHoldUpASpectatorsBatch(t *testing.T) {
	c := config{Seed: 1, Ticks: 900, Clients: players(3, Link{RTT: 60 * ms, Jitter: 40 * ms}, 20)}
	spectate(&c.Clients[2])
	c.Clients[2].Link = Link{}
	// With no latency, a tick is withheld for as long as the room has it and the spectator has not.
	var newest []int64
	var longest int
	also(&c.Clients[2], func(c *control) {
		newest = append(newest, c.run.room.Stats().Tick)
		if has := c.peer.Stats().Confirmed; has > warmUp {
			first, _ := slices.BinarySearch(newest, has+1)
			longest = max(longest, len(newest)-first)
		}
	})
	c.Speed = 0.5
	play(t, c)
	// One that is confirmed just after a batch has gone waits for the whole 50 ms.
	atMost(t, "beats for which a tick was withheld", longest, 3)
}

// A successor has only the ticks that the players bring.
func TestASpectatorNeedsNoRepairWhenItsServerDies(t *testing.T) {
	for _, seed := range seeds(8, 2) {
		c := config{Seed: seed, Ticks: 400, Servers: 2, Clients: players(4, Link{RTT: 40 * ms}, 30)}
		spectate(&c.Clients[2])
		spectate(&c.Clients[3])
		c.Clients[3].Delay = 8 // and so it gets no batches
		at(&c.Clients[0], 200+int64(seed), func(c *control) { c.KillServer(0) })
		res := play(t, c)
		if repairs := res.Clients[2].Repairs + res.Clients[3].Repairs; res.Moves != 1 || repairs > 0 {
			t.Errorf("seed %d: %d moves and %d repairs", seed, res.Moves, repairs)
		}
	}
}
