package netsim

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// The oracle holds every client's ticks against the room's, so a command that
// is in the stream once was applied once everywhere, on one tick.

func TestACommandAndAQuitInOneTick(t *testing.T) {
	for _, seed := range seeds(10, 2) {
		for _, polite := range []bool{true, false} {
			c := config{Seed: seed, Ticks: 200, Clients: players(3, Link{RTT: 80 * ms, Loss: 0.1}, 8)}
			at(&c.Clients[2], 50, func(c *control) {
				_ = c.Send([]byte("resign"))
				if polite {
					c.Leave()
				} else {
					c.run.clock.after(time.Duration(seed)*20*ms, c.Crash)
				}
			})
			if n := commands(play(t, c)); n > 1 || polite && n != 1 {
				t.Errorf("seed %d, polite %v: applied %d times", seed, polite, n)
			}
		}
	}
}

func TestALargeCommandSentDuringAnOutageIsAppliedOnce(t *testing.T) {
	for _, cut := range []bool{false, true} {
		c := config{Seed: 1, Ticks: 500, Clients: players(3, Link{RTT: 80 * ms, Loss: 0.05}, 8)}
		data := bytes.Repeat([]byte("01234"), 4000)
		at(&c.Clients[2], 50, func(c *control) {
			c.Outage(2 * time.Second)
			if err := c.Send(data); err != nil {
				t.Error(err)
			}
			if cut {
				c.run.clock.after(2200*ms, c.Cut) // with the command on its way, or just in
			}
		})
		res := play(t, c)
		i := slices.IndexFunc(res.Ticks, func(t sim.Tick[input]) bool { return len(t.Commands) > 0 })
		if commands(res) != 1 || !bytes.Equal(res.Ticks[i].Commands[0].Data, data) || res.Clients[0].StalledTicks > 0 {
			t.Errorf("cut %v: applied %d times: %+v", cut, commands(res), res.Clients[0])
		}
	}
}

func TestTheLargestCommandStallsNobodyInLockstep(t *testing.T) {
	c := config{Seed: 1, Ticks: 400, Clients: players(3, Link{RTT: 100 * ms, Loss: 0.02}, 8)}
	for i := range c.Clients {
		c.Clients[i].Lockstep, c.Clients[i].Delay = true, 12
	}
	at(&c.Clients[0], 50, func(c *control) {
		if err := c.Send(make([]byte, 64<<10+1)); err == nil {
			t.Error("a command over the limit was taken")
		}
		_ = c.Send(make([]byte, 64<<10))
	})
	res := play(t, c)
	if undisturbed(t, res, 0, 1, 2); commands(res) != 1 {
		t.Errorf("%d commands", commands(res))
	}
}

func TestABurstOfCommandsAffectsOnlyItsSender(t *testing.T) {
	c := config{Seed: 1, Ticks: 400, Clients: players(3, Link{RTT: 50 * ms}, 8)}
	at(&c.Clients[0], 50, func(c *control) {
		for i := range 400 {
			if err := c.Send([]byte{byte(i), byte(i >> 8)}); err != nil {
				t.Fatal(err)
			}
		}
	})
	at(&c.Clients[1], 55, func(c *control) { _ = c.Send([]byte("me too")) })
	res := play(t, c)
	undisturbed(t, res, 0, 1, 2)
	other := slices.IndexFunc(res.Ticks, func(t sim.Tick[input]) bool {
		return slices.ContainsFunc(t.Commands, func(c sim.Command) bool { return len(c.Data) > 2 })
	})
	if commands(res) != 401 || other > 65 {
		t.Errorf("%d commands; the other player's is on tick %d", commands(res), other+1)
	}
}

func TestAPlayerWhoSendsAllItCanGetsItsRate(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, Clients: players(2, Link{RTT: 50 * ms}, 8)}
	refused := 0
	also(&c.Clients[0], func(c *control) {
		refused += int(bit(errors.Is(c.Send(make([]byte, 4032)), peer.ErrBudget)))
	})
	res := play(t, c)
	undisturbed(t, res, 0, 1)
	if n := commands(res); refused == 0 || n < 50 || n > 16+4*10 { // a burst of 64 KiB, then 16 KiB a second
		t.Errorf("%d commands of 4 KiB were applied in 10 s, and %d refused", n, refused)
	}
}

// Together the players send faster than the slow link for which a command waits.
// That must not add up once the commands are applied.
func TestEarlierCommandsDoNotLengthenTheWaitForAPlayerWhoNeverAnswers(t *testing.T) {
	const quiet, sent = 900, 960
	c := config{Seed: 1, Ticks: 1100, Clients: players(4, Link{RTT: 50 * ms}, 8)}
	for i := range c.Clients {
		also(&c.Clients[i], func(c *control) {
			if _, tick := c.World(); tick > 0 && tick < quiet && tick%15 == 0 {
				_ = c.Send(make([]byte, 4000))
			}
		})
	}
	at(&c.Clients[3], quiet+30, func(c *control) { withhold[*wire.Have](c) })
	at(&c.Clients[0], sent, func(c *control) { _ = c.Send([]byte("order")) })
	res := play(t, c)
	tick := 1 + slices.IndexFunc(res.Ticks, func(t sim.Tick[input]) bool { return len(t.Commands) > 0 && len(t.Commands[0].Data) == 5 })
	if commands(res) < 200 || tick < sent+30 || tick > sent+35 {
		t.Errorf("of %d commands, that of tick %d is on tick %d, not half a second later", commands(res), sent, tick)
	}
}

// withhold keeps one kind of a client's messages from the room.
func withhold[M wire.Message](c *control) {
	server := c.end.other
	take := server.onMessage
	server.onMessage = func(lane wire.Lane, b []byte) {
		m, _ := new(wire.Codec).Decode(lane, b)
		if _, is := m.(M); !is {
			take(lane, b)
		}
	}
}
