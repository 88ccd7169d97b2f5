package netsim

import (
	"testing"
	"time"

	"github.com/lockstep/lockstep/sim"
)

const ms = time.Millisecond

type input struct {
	X, Y   int8
	Weapon uint8
	Fire   bool
}

// world depends on everything that a tick can carry.
type world struct {
	Tick int64
	Mix  uint64
	Bias int64 // only a saboteur changes it
}

type (
	config  = Config[world, input]
	client  = Client[world, input]
	control = Control[world, input]
	result  = Result[input]
)

func step(w *world, t *sim.Tick[input]) {
	mix := func(values ...uint64) {
		for _, v := range values {
			w.Mix = (w.Mix^v)*0x9e3779b97f4a7c15 + 1
		}
	}
	w.Tick++
	mix(uint64(t.Number), bit(t.Paused), bit(t.Resumed))
	for _, p := range t.Players {
		in := p.Input
		mix(uint64(in.X), uint64(in.Y), uint64(in.Weapon), bit(in.Fire), bit(p.Present), bit(p.Replaced), uint64(p.Change))
	}
	for _, c := range t.Commands {
		mix(uint64(c.Slot))
		for _, b := range c.Data {
			mix(uint64(b))
		}
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

var game = sim.Game[world, input]{
	Name: "mix", Version: "1", TickRate: 60, Step: step,
	Init: func(w *world, m sim.Match) { w.Mix = m.Seed },
}

func gameAt(rate int) sim.Game[world, input] {
	g := game
	g.TickRate = rate
	return g
}

// masher changes all four bytes of its input on about one frame in n.
func masher(n int) func(*control) input {
	var in input
	return func(c *control) input {
		if r := c.Rand(); r.IntN(n) == 0 {
			in = input{int8(r.Uint32()), int8(r.Uint32()), uint8(r.Uint32()), !in.Fire}
		}
		return in
	}
}

func players(n int, link Link, changeEvery int) []client {
	clients := make([]client, n)
	for i := range clients {
		clients[i] = client{Link: link, Play: masher(changeEvery)}
	}
	return clients
}

// also makes a client do something more before each frame.
func also(c *client, do func(*control)) {
	play := c.Play
	c.Play = func(c *control) (in input) {
		if do(c); play != nil {
			in = play(c)
		}
		return in
	}
}

// at makes a client do something once, when its picture reaches a tick.
func at(c *client, tick int64, do func(*control)) {
	done := false
	also(c, func(c *control) {
		if w, now := c.World(); w != nil && now >= tick && !done {
			done = true
			do(c)
		}
	})
}

// sabotage makes a client's world differ from each of these ticks on.
func sabotage(c *client, ticks ...int64) {
	c.Step = func(w *world, t *sim.Tick[input]) {
		step(w, t)
		for _, tick := range ticks {
			if t.Number == tick {
				w.Bias++
			}
		}
	}
}

func prepare(t testing.TB, g sim.Game[world, input], c config) *run[world, input] {
	t.Helper()
	r, err := newRun(g, c)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// complete plays a match to its last tick. Besides the oracle, it asserts that
// there really was one: ticks advanced, worlds changed, predictions failed.
func complete(t testing.TB, r *run[world, input]) *result {
	t.Helper()
	res, err := r.play()
	if err != nil {
		t.Fatal(err)
	}
	n := len(res.Ticks)
	if res.Outcome != "completed" || int64(n) != r.config.Ticks {
		t.Fatalf("seed %d: %s after %d of %d ticks", r.config.Seed, res.Outcome, n, r.config.Ticks)
	}
	if r.recorded[0].checksum == res.Checksum {
		t.Fatalf("seed %d: the world never changed", r.config.Seed)
	}
	for i, s := range res.Clients {
		c := r.config.Clients[i]
		if s.Finished && s.Err == nil && s.Checksum != res.Checksum {
			t.Fatalf("seed %d: client %d ended on checksum %x of tick %d, not on %x", r.config.Seed, i, s.Checksum, s.Verified, res.Checksum)
		}
		predicts := !c.Lockstep && !c.Spectate && c.Delay == 0 && c.MaxDelay == 0 && c.Link.RTT >= 40*ms && r.config.Direct == nil
		if s.Finished && predicts && r.rules.Players > 1 && s.Rollbacks == 0 {
			t.Fatalf("seed %d: client %d never rolled back", r.config.Seed, i)
		}
	}
	return res
}

func play(t testing.TB, c config) *result {
	t.Helper()
	return complete(t, prepare(t, game, c))
}

// changes returns the ticks on which a slot changed in one way.
func changes(res *result, slot int, change sim.Change) (ticks []int64) {
	for _, t := range res.Ticks {
		if t.Players[slot].Change == change {
			ticks = append(ticks, t.Number)
		}
	}
	return ticks
}

func commands(res *result) (n int) {
	for _, t := range res.Ticks {
		n += len(t.Commands)
	}
	return n
}

func depth(s Stats) float64 { return float64(s.RolledBack) / float64(max(s.Rollbacks, 1)) }

// undisturbed asserts that the clients neither stalled nor lost an input.
func undisturbed(t testing.TB, res *result, clients ...int) {
	t.Helper()
	for _, i := range clients {
		if s := res.Clients[i]; !s.Finished || s.StalledTicks > 0 || s.LateInputs > 0 {
			t.Errorf("client %d was disturbed: %+v", i, s)
		}
	}
}
