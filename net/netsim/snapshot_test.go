package netsim

import (
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// A world of 800 KB that does not compress takes many chunks and round trips.
func TestALargeSnapshotArrivesThoughItsDonorCrashesHalfway(t *testing.T) {
	type large struct {
		World world
		Noise ecs.List[uint64]
	}
	g := sim.Game[large, input]{
		Name: "large", Version: "1", TickRate: 30,
		Init: func(w *large, m sim.Match) {
			noise := sim.NewRand(m.Seed)
			for range 100_000 {
				w.Noise.Append(noise.Uint64())
			}
		},
		Step: func(w *large, t *sim.Tick[input]) { step(&w.World, t) },
	}
	player := Client[large, input]{
		Link: Link{RTT: 100 * ms, Loss: 0.01},
		Play: func(c *Control[large, input]) input { return input{X: int8(c.Rand().IntN(3))} },
	}
	donor, joiner, crashes := player, player, 0
	joiner.JoinAt = 4 * time.Second
	donor.Play = func(c *Control[large, input]) input {
		if crashes == 0 && c.end != nil && c.end.Backlog(wire.Bulk) > 0 && c.Stats().SentBytes > 400_000 {
			crashes++
			c.Crash()
		}
		return player.Play(c)
	}
	res, err := Run(g, Config[large, input]{Seed: 1, Ticks: 600, Clients: []Client[large, input]{donor, donor, joiner}})
	if err != nil {
		t.Fatal(err)
	}
	if s := res.Clients[2]; crashes != 1 || s.ReceivedBytes < 800_000 || s.Inputs < 150 || s.Rollbacks == 0 || s.Checksum != res.Checksum {
		t.Errorf("%d crashes: %+v", crashes, s)
	}
	if stalled := res.Clients[0].StalledTicks + res.Clients[1].StalledTicks; stalled > 0 {
		t.Errorf("the donors stalled for %d ticks", stalled)
	}
}
