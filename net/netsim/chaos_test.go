package netsim

import (
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"github.com/lockstep/lockstep/sim"
)

// randomMatch has random rules and clients, who send commands and suffer chaos.
func randomMatch(seed uint64) (sim.Game[world, input], config) {
	r := rand.New(rand.NewPCG(seed, 0))
	one := func(in int) bool { return r.IntN(in) == 0 }
	upTo := func(d time.Duration) time.Duration { return time.Duration(r.Int64N(int64(d))) }
	g := gameAt([]int{15, 30, 60, 60, 60, 128}[r.IntN(6)])
	seconds := 4 + r.IntN(12)
	c := config{Seed: seed, Ticks: int64(seconds * g.TickRate), Chaos: true, Wait: one(4), Referee: one(3), RepairByMajority: one(2)}
	if end := c.Ticks * 3 / 4; one(4) {
		g.Over = func(w *world) bool { return w.Tick >= end }
	}
	for i := range 2 + r.IntN(4) {
		p := client{
			Play: masher(1 + r.IntN(12)), Lockstep: one(5), Window: []int{0, 0, 4, 12}[r.IntN(4)],
			FrameRate: []int{0, 0, 30, 60, 144}[r.IntN(5)], Drift: float64(r.IntN(41)-20) / 1000,
			Link: Link{RTT: upTo(200 * ms), Jitter: upTo(20 * ms), Loss: float64(r.IntN(10)) / 100},
		}
		if i > 0 && one(3) {
			p.JoinAt = upTo(time.Duration(seconds) * time.Second)
		}
		if p.Spectate = i > 0 && one(5); p.Spectate && one(2) {
			p.SpectatorDelay = upTo(3 * time.Second)
		}
		if i > 0 && one(8) {
			sabotage(&p, 1+r.Int64N(c.Ticks))
		}
		also(&p, func(c *control) {
			if r := c.Rand(); r.IntN(60) == 0 {
				data := make([]byte, 1<<r.IntN(15)-1)
				for i := range data[:min(len(data), 8)] {
					data[i] = byte(r.Uint32())
				}
				_ = c.Send(data) // a refused command is not owed
			}
		})
		c.Clients = append(c.Clients, p)
	}
	return g, c
}

// In this seed, the hello of a link that a client has given up arrives after that of its next.
func TestAClientOvertakenByItsOwnHelloDialsAgain(t *testing.T) {
	if _, err := Run(randomMatch(98154)); err != nil {
		t.Error(err)
	}
}

// Run all with: go test ./net/netsim -run RandomFaults -chaos 10000
func TestRandomFaults(t *testing.T) {
	runs := seeds(*chaosSeeds, 40)
	seen := map[string]int64{}
	for _, seed := range runs {
		res, err := Run(randomMatch(seed))
		if err != nil {
			t.Errorf("%v (repeat it with -run RandomFaults -chaos 1 -seed %d)", err, seed)
			continue
		}
		seen[res.Outcome]++
		seen["ticks"] += int64(len(res.Ticks))
		seen["commands"] += int64(commands(res))
		for _, tick := range res.Ticks {
			seen["pauses"] += int64(bit(tick.Paused))
			for _, p := range tick.Players {
				seen[p.Change.String()]++
			}
		}
		for _, c := range res.Clients {
			seen["rollbacks"] += c.Rollbacks
			seen["repairs"] += c.Repairs
			seen["reconnects"] += c.Reconnects
			seen["finished"] += int64(bit(c.Finished))
			seen["shut out"] += int64(bit(c.Err != nil))
		}
	}
	t.Log(seen)
	if len(runs) < 40 {
		return
	}
	for _, what := range []string{"ticks", "commands", "pauses", "joined", "left", "dropped", "rejoined", "rollbacks", "repairs", "reconnects"} {
		if seen[what] == 0 {
			t.Errorf("no run had any %s", what)
		}
	}
	if 10*seen["completed"] < 8*int64(len(runs)) {
		t.Errorf("only %d of %d matches were completed", seen["completed"], len(runs))
	}
}

func TestOneSeedGivesOneRun(t *testing.T) {
	var last *result
	for _, seed := range seeds(10, 3) {
		a, _ := Run(randomMatch(seed))
		b, _ := Run(randomMatch(seed))
		if len(a.Ticks) == 0 || !reflect.DeepEqual(a, b) || reflect.DeepEqual(a, last) {
			t.Fatalf("seed %d: %d ticks; the runs differ from each other, or equal those of the seed before", seed, len(a.Ticks))
		}
		last = a
	}
}
