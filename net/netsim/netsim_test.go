package netsim

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/sim"
)

func TestTheOracleCatchesAGameThatIsNotDeterministic(t *testing.T) {
	g, calls := game, int64(0)
	g.Step = func(w *world, t *sim.Tick[input]) { calls++; w.Bias = calls }
	_, err := Run(g, config{Seed: 7, Ticks: 100, Clients: players(2, Link{RTT: 50 * ms}, 4)})
	if err == nil || !strings.HasPrefix(err.Error(), "seed 7: client 0 has checksum") {
		t.Error(err)
	}
}

func TestEachCheckOfTheOracleCanFail(t *testing.T) {
	type played = *run[world, input]
	for want, spoil := range map[string]func(played){
		"another tick 10":   func(r played) { r.clients[1].recorded[9].tick.Paused = true },
		"agreed on":         func(r played) { r.recorded[9].checksum++ },
		"the result has":    func(r played) { r.result.Checksum++ },
		"not the next one":  func(r played) { r.clients[0].sent = nil },
		"has no tick":       func(r played) { r.clients[1].sent = []sentCommand{{tick: 5, slot: r.clients[1].peer.Slot()}} },
		"client 1 is stuck": func(r played) { r.clients[1].frame.Over = false },
		"match is stuck":    func(r played) { r.result = nil },
		"recorded tick 11":  func(r played) { r.recorded[9].tick = match.Tick{Number: 11} },
	} {
		c := config{Seed: 1, Ticks: 150, Clients: players(2, Link{RTT: 50 * ms}, 4)}
		at(&c.Clients[0], 5, func(c *control) { _ = c.Send([]byte("x")) })
		r := prepare(t, gameAt(15), c)
		complete(t, r)
		spoil(r)
		if err := r.judge(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	for want, c := range map[string]config{
		"Config.Ticks is 0":     {Clients: []client{{}}},
		"needs a player":        {Ticks: 1, Clients: []client{{Spectate: true}, {JoinAt: ms}}},
		"client 1: Loss is NaN": {Ticks: 1, Clients: []client{{}, {Link: Link{Loss: math.NaN()}}}},
		"Loss is 5":             {Ticks: 1, Clients: []client{{Link: Link{Loss: 5}}}},
		"RTT is -1ms":           {Ticks: 1, Clients: []client{{Link: Link{RTT: -ms}}}},
		"Window is -1":          {Ticks: 1, Clients: []client{{Window: -1}}},
		"MaxDelay is 1":         {Ticks: 1, Clients: []client{{Delay: 2, MaxDelay: 1}}},
		"Players is 65":         {Ticks: 1, Clients: make([]client, 65)},
	} {
		if res, err := Run(game, c); res != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestALinkDoesWhatItSays(t *testing.T) {
	const n = 40000
	r := prepare(t, game, config{Ticks: 1, Clients: []client{{Link: Link{RTT: 100 * ms, Jitter: 20 * ms, Loss: 0.2, Burst: 4, Duplicate: 0.1, Reorder: 0.1}}}})
	near, far := connect(&r.clients[0].path)
	var copies [n]int
	earliest, heldUp := time.Hour, 0
	far.onDatagram = func(b []byte) {
		if i := int(b[0])<<8 | int(b[1]); copies[i] == 0 {
			earliest, heldUp = min(earliest, r.clock.now), heldUp+int(bit(r.clock.now > 60*ms))
		}
		copies[int(b[0])<<8|int(b[1])]++
	}
	for i := range n {
		near.Datagram([]byte{byte(i >> 8), byte(i)})
	}
	for r.clock.step() {
	}
	var lost, bursts, doubled float64
	for i, c := range copies {
		lost, doubled = lost+float64(bit(c == 0)), doubled+float64(bit(c == 2))
		bursts += float64(bit(c == 0 && (i == 0 || copies[i-1] > 0)))
	}
	for what, pair := range map[string][2]float64{
		"loss": {lost / n, 0.2}, "burst": {lost / bursts, 4}, "duplicates": {doubled / (n - lost), 0.1},
		"held up": {float64(heldUp) / (n - lost), 0.08}, "least latency": {earliest.Seconds(), 0.04},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.1 {
			t.Errorf("%s is %v, not about %v", what, pair[0], pair[1])
		}
	}
}

func TestAClientMeasuresItsLink(t *testing.T) {
	c := config{Seed: 1, Ticks: 1200, Clients: players(2, Link{RTT: 120 * ms, Jitter: 24 * ms, Loss: 0.1}, 8)}
	r := prepare(t, game, c)
	complete(t, r)
	if s := r.clients[0].peer.Stats(); s.RoundTrip < 110*ms || s.RoundTrip > 130*ms || s.Jitter < 4*ms || s.Jitter > 14*ms || s.Loss < 0.05 || s.Loss > 0.17 {
		t.Errorf("%+v", s)
	}
}
