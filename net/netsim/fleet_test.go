package netsim

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/sim"
)

func fleetOf(seed uint64, machines int, link Link) config {
	c := config{Seed: seed, Ticks: 900, Servers: 3, Clients: players(machines, link, 5)}
	for i := range c.Clients {
		also(&c.Clients[i], func(c *control) {
			if c.Rand().IntN(10) == 0 {
				_ = c.Send([]byte{byte(c.Rand().Uint32())}) // a refused command is not owed
			}
		})
	}
	return c
}

// longestStandstill has a client note the longest time for which its picture stood still.
func longestStandstill(c *client) *time.Duration {
	var longest, movedAt time.Duration
	var shown int64
	also(c, func(c *control) {
		if _, tick := c.World(); tick != shown || tick < 30 {
			shown, movedAt = tick, c.Now()
		}
		if shown < c.run.config.Ticks {
			longest = max(longest, c.Now()-movedAt)
		}
	})
	return &longest
}

func unmoved(t *testing.T, res *result, clients ...int) {
	t.Helper()
	for _, i := range clients {
		s := res.Clients[i]
		if !s.Finished || s.Repairs > 0 || s.Slot >= 0 && len(changes(res, s.Slot, sim.Dropped)) > 0 {
			t.Errorf("client %d noticed the move: %+v", i, s)
		}
	}
}

func TestMatchOutlivesItsServer(t *testing.T) {
	for name, test := range map[string]struct {
		servers int
		fault   func(*control)
		within  time.Duration
	}{
		"crash":     {2, func(c *control) { c.KillServer(0) }, 2 * time.Second},
		"restart":   {1, func(c *control) { c.KillServer(3 * time.Second) }, 4 * time.Second},
		"hand-over": {2, (*control).StopServer, 300 * ms},
		"hang":      {2, func(c *control) { c.run.stall(20 * time.Second) }, 2 * time.Second},
	} {
		for _, referee := range []bool{false, true} {
			c := fleetOf(1, 4, Link{RTT: 80 * ms, Jitter: 10 * ms, Loss: 0.01})
			c.Servers, c.Referee = test.servers, referee
			c.Clients = append(c.Clients, client{Spectate: true, JoinAt: time.Second, SpectatorDelay: 6 * time.Second, Link: Link{RTT: 40 * ms}})
			at(&c.Clients[0], 700, test.fault)
			stood := longestStandstill(&c.Clients[1])
			r := prepare(t, game, c)
			res := complete(t, r)
			unmoved(t, res, 0, 1, 2, 3, 4)
			t.Logf("%s: the picture stood still for %v", name, *stood)
			if want := map[bool]string{false: "unanimous", true: "referee"}[referee]; res.Moves != 1 || *stood > test.within || res.Basis != want {
				t.Errorf("%s: %d moves, a standstill of %v, and a result by %s", name, res.Moves, *stood, res.Basis)
			}
			for _, client := range r.clients {
				if len(client.recorded) != 900 {
					t.Errorf("%s: client %d has recorded %d ticks", name, client.index, len(client.recorded))
				}
			}
		}
	}
}

func TestPauseAndRematchSurviveAMove(t *testing.T) {
	c := fleetOf(1, 2, Link{RTT: 60 * ms})
	c.Ticks, c.Matches = 300, 2
	at(&c.Clients[1], 100, (*control).Pause)
	when(&c.Clients[0], after(4*time.Second), func(c *control) { c.KillServer(0) })
	when(&c.Clients[0], after(12*time.Second), func(c *control) {
		if !c.frame.Paused || c.run.reign.term() != 2 {
			t.Errorf("in term %d the frame is %+v", c.run.reign.term(), c.frame)
		}
		c.Resume()
	})
	if res := play(t, c); len(res.Earlier) != 1 || res.Earlier[0].Moves != 1 || res.Earlier[0].Outcome != "completed" {
		t.Errorf("the first match: %+v", res.Earlier)
	}
}

func TestHandOverWithoutASuccessorKeepsTheMatch(t *testing.T) {
	c := fleetOf(1, 2, Link{RTT: 60 * ms})
	c.Servers = 2
	at(&c.Clients[0], 100, func(c *control) {
		c.run.hosts[1].kill(0)
		c.StopServer()
	})
	stood := longestStandstill(&c.Clients[1])
	res := play(t, c)
	if unmoved(t, res, 0, 1); res.Moves != 0 || *stood > 50*ms {
		t.Errorf("%d moves, and a standstill of %v", res.Moves, *stood)
	}
}

// A plot is a way to lose a server, for n machines. It returns those that must play to the end
// undisturbed, or nil if no majority is left.
var plots = map[string]func(c *config, r *rand.Rand, tick int64) (spared []int){
	"crash": func(c *config, r *rand.Rand, tick int64) []int {
		at(&c.Clients[0], tick, func(c *control) { c.KillServer(time.Duration(r.IntN(3)) * 800 * ms) })
		return from(0, c)
	},
	"hand-over": func(c *config, _ *rand.Rand, tick int64) []int {
		at(&c.Clients[0], tick, (*control).StopServer)
		return from(0, c)
	},
	"the successor dies too": func(c *config, r *rand.Rand, tick int64) []int {
		later := time.Duration(r.Int64N(int64(4 * time.Second)))
		at(&c.Clients[0], tick, func(c *control) {
			c.KillServer(0)
			c.run.clock.after(later, func() { c.run.hosts[1].kill(0) })
		})
		return from(0, c)
	},
	"players die with the server": func(c *config, r *rand.Rand, tick int64) []int {
		dead := 1 + r.IntN(len(c.Clients)-1)
		at(&c.Clients[0], tick, func(c *control) {
			c.KillServer(0)
			for _, o := range c.run.clients[:dead] {
				o.Crash()
			}
		})
		if 2*dead >= len(c.Clients) {
			return nil
		}
		return from(dead, c)
	},
	"partition": func(c *config, r *rand.Rand, tick int64) []int {
		n, cut, total := len(c.Clients), 1+r.IntN(len(c.Clients)), r.IntN(2) == 0
		at(&c.Clients[0], tick, func(c *control) {
			for _, o := range c.run.clients[:cut] {
				o.Partition(time.Hour)
			}
			for _, o := range c.run.clients[cut:n] {
				for _, h := range c.run.hosts[1:] {
					if total { // they stay with the old server, and can reach no other
						o.severedUntil[h] = time.Hour
					}
				}
			}
		})
		if 2*cut > n {
			return from(0, c)[:cut]
		}
		return from(cut, c)
	},
}

func from(first int, c *config) (clients []int) {
	for i := first; i < len(c.Clients); i++ {
		clients = append(clients, i)
	}
	return clients
}

// Run all with: go test ./net/netsim -run LostServers -chaos 80000
func TestLostServers(t *testing.T) {
	names := []string{"crash", "hand-over", "the successor dies too", "players die with the server", "partition"}
	seen := map[string]int{}
	// In these, all but one machine go back to a server that has restarted.
	for _, seed := range append(seeds(*chaosSeeds/4, 10), 3140, 8315, 12600, 18995) {
		r, name := rand.New(rand.NewPCG(seed, 1)), names[seed%5]
		c := fleetOf(seed, 2+r.IntN(4), Link{})
		for i := range c.Clients {
			c.Clients[i].Link = Link{RTT: time.Duration(10+r.IntN(180)) * ms, Jitter: time.Duration(r.IntN(20)) * ms, Loss: r.Float64() / 20}
			c.Clients[i].FrameRate = 30
		}
		c.Ticks, c.Referee, c.Wait = 420, r.IntN(3) == 0, r.IntN(4) == 0
		spared := plots[name](&c, r, 60+r.Int64N(240))
		c.Clients = append(c.Clients, client{Spectate: true, Link: Link{RTT: 50 * ms}, JoinAt: 500 * ms})
		res, err := Run(gameAt(30), c)
		if err != nil {
			t.Errorf("%s: %v (repeat it with -run LostServers -chaos 4 -seed %d)", name, err, seed)
			continue
		}
		seen[name+": "+res.Outcome]++
		if (res.Outcome == "completed") != (spared != nil) {
			t.Errorf("%s: seed %d ends as %s", name, seed, res.Outcome)
		}
		for _, i := range spared {
			if s := res.Clients[i]; !s.Finished || len(changes(res, s.Slot, sim.Dropped)) > 0 {
				t.Errorf("%s: seed %d: client %d was dropped: %+v", name, seed, i, s)
			} else if s.Repairs > 0 {
				seen["reloads"]++
			}
		}
		if last := res.Clients[len(c.Clients)-2]; spared == nil && (last.Err == nil || !strings.Contains(last.Err.Error(), "no majority is left")) {
			t.Errorf("%s: seed %d: the survivor is told %v", name, seed, last.Err)
		}
	}
	t.Log(seen)
}

// Run all with: go test ./net/netsim -run FleetUnder -chaos 40000
func TestFleetUnderRandomFaults(t *testing.T) {
	seen := map[string]int{}
	runs := seeds(*chaosSeeds/4, 20)
	for _, seed := range runs {
		g, c := randomMatch(seed)
		c.Servers = 1 + int(seed%3)
		if seed%5 == 0 {
			c.Direct = &Link{RTT: 20 * ms}
		}
		res, err := Run(g, c)
		if err != nil {
			t.Errorf("%v (repeat it with -run FleetUnder -chaos 4 -seed %d)", err, seed)
			continue
		}
		seen[res.Outcome]++
		seen["moves"] += res.Moves
	}
	if t.Log(seen); len(runs) >= 20 && (seen["moves"] == 0 || 10*seen["completed"] < 6*len(runs)) {
		t.Errorf("of %d matches: %v", len(runs), seen)
	}
}

func TestAChangeOfAddressOnALossyLinkDoesNotSendAClientToASuccessor(t *testing.T) {
	var detours uint64
	for _, seed := range seeds(40, 4) {
		c := config{Seed: seed, Ticks: 700, Servers: 2, Clients: players(3, Link{RTT: 40 * ms}, 8)}
		at(&c.Clients[1], 1, func(c *control) { _ = c.SetLink(Link{RTT: 40 * ms, Loss: 0.3}) })
		at(&c.Clients[1], 300, func(c *control) {
			c.strand()
			_ = c.SetLink(Link{RTT: 40 * ms}) // so that no dial is lost
		})
		detoured := false
		also(&c.Clients[1], func(c *control) { detoured = detoured || c.host == c.run.hosts[1] })
		play(t, c)
		detours += bit(detoured)
	}
	atMost(t, "clients that greeted the successor", int(detours), 0)
}
