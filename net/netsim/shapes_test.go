package netsim

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/lockstep/lockstep/sim"
)

func TestChaosAtTheLimitsOfRateSlotsAndInputSize(t *testing.T) {
	none := func(*rand.Rand) (in struct{}) { return in }
	widest := func(r *rand.Rand) (in [32]byte) {
		for i := range in {
			in[i] = byte(r.Uint32())
		}
		return in
	}
	for _, seed := range seeds(2, 1) {
		for _, slots := range []int{1, 3} {
			playShape(t, seed, 1, slots, 40, none)
			playShape(t, seed, 1, slots, 40, widest)
			playShape(t, seed, 240, slots, 1200, none)
			playShape(t, seed, 240, slots, 1200, widest)
		}
	}
	playShape(t, 1, 10, 64, 30, widest)
}

func playShape[I comparable](t *testing.T, seed uint64, rate, slots int, ticks int64, draw func(*rand.Rand) I) {
	var zero I
	g := sim.Game[world, I]{Name: "shape", Version: "1", TickRate: rate, Step: func(w *world, t *sim.Tick[I]) {
		w.Tick++
		for _, p := range t.Players {
			w.Mix = w.Mix*31 + bit(p.Input != zero) + 2*uint64(p.Change) + 16*uint64(len(t.Commands))
		}
	}}
	c := Config[world, I]{Seed: seed, Ticks: ticks, Chaos: true, Referee: seed%2 == 0}
	for i := range slots {
		c.Clients = append(c.Clients, Client[world, I]{
			Link: Link{RTT: 100 * ms, Loss: 0.05}, FrameRate: 30, JoinAt: time.Duration(i%3/2) * time.Second,
			Play: func(c *Control[world, I]) I {
				if c.Rand().IntN(30) == 0 {
					_ = c.Send([]byte{1}) // a refused command is not owed
				}
				return draw(c.Rand())
			},
		})
	}
	res, err := Run(g, c)
	if err != nil || int64(len(res.Ticks)) != ticks || res.Clients[0].Checksum != res.Checksum || res.Clients[0].Inputs == 0 {
		t.Errorf("%d slots with %T at %d Hz: %v, %+v", slots, zero, rate, err, res)
	}
}

// The room speaks once a tick, which its clients must not take for silence.
func TestATimeoutShorterThanATickDropsNobody(t *testing.T) {
	r := prepare(t, gameAt(1), config{Seed: 1, Ticks: 20, Clients: players(2, Link{RTT: 20 * ms}, 1)})
	r.rules.Timeout = 500 * ms
	if res := complete(t, r); res.Clients[0].Reconnects+res.Clients[1].Reconnects > 0 {
		t.Errorf("%+v", res.Clients)
	}
}
