package netsim

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// listen collects a client's events, but for those of its last frame.
func listen(c *client) *[]peer.Event {
	var events []peer.Event
	also(c, func(c *control) { events = append(events, c.frame.Events...) })
	return &events
}

func code(err error) wire.Code {
	var closed *wire.Error
	if errors.As(err, &closed) {
		return closed.Code
	}
	return wire.Done
}

func TestEveryoneSeesALeaveOnOneTick(t *testing.T) {
	for _, crash := range []bool{false, true} {
		// How long its inputs are cut off before it goes puts its last one after,
		// at or before the room's tick.
		for _, when := range []struct {
			tick int64
			mute time.Duration
		}{{0, 0}, {1, 0}, {50, 0}, {50, 17 * ms}, {50, 34 * ms}, {50, 100 * ms}} {
			c := config{Seed: 1, Ticks: 450, Clients: players(4, Link{RTT: 50 * ms}, 4)}
			c.Clients[3].Spectate = true
			at(&c.Clients[2], when.tick, func(c *control) {
				c.Outage(when.mute)
				if crash {
					c.run.clock.after(when.mute, c.Crash)
				} else {
					c.run.clock.after(when.mute, c.Leave)
				}
			})
			heard := []*[]peer.Event{listen(&c.Clients[0]), listen(&c.Clients[1]), listen(&c.Clients[3])}
			r := prepare(t, game, c)
			r.rules.Hold = time.Second
			res := complete(t, r)
			slot := res.Clients[2].Slot
			joined, left := changes(res, slot, sim.Joined), changes(res, slot, sim.Left)
			if len(left) != len(joined) || when.tick > 0 && len(left) != 1 || len(changes(res, slot, sim.Dropped)) != int(bit(crash)) {
				t.Fatalf("crash %v, %+v: it joined on %v and left on %v", crash, when, joined, left)
			}
			for _, events := range heard {
				var ticks []int64
				for _, e := range *events {
					if e.Kind == peer.Left && e.Slot == slot {
						ticks = append(ticks, e.Tick)
					}
				}
				if !slices.Equal(ticks, left) {
					t.Errorf("crash %v, %+v: a client saw the leave on %v, and the stream has it on %v", crash, when, ticks, left)
				}
			}
			undisturbed(t, res, 0, 1)
		}
	}
}

func TestALateJoinerGetsASnapshotAndNobodyPauses(t *testing.T) {
	for _, referee := range []bool{false, true} {
		for _, seed := range seeds(8, 2) {
			c := config{Seed: seed, Ticks: 500, Referee: referee, Wait: seed%2 == 0, Clients: players(3, Link{RTT: 100 * ms}, 8)}
			c.Clients[2].JoinAt = 3*time.Second + time.Duration(seed)*317*ms
			r := prepare(t, game, c)
			res := complete(t, r)
			undisturbed(t, res, 0, 1, 2)
			joined := changes(res, 2, sim.Joined)
			if len(joined) != 1 || r.clients[2].recorded[0].tick.Number < 60 {
				t.Fatalf("seed %d: it joined on %v, and simulated from %d", seed, joined, r.clients[2].recorded[0].tick.Number)
			}
			if took := time.Duration(joined[0])*time.Second/60 + time.Second - c.Clients[2].JoinAt; took > 1500*ms {
				t.Errorf("seed %d: joining took about %v", seed, took)
			}
		}
	}
}

// tamper lets a test change what a client sends on its bulk lane.
func tamper(c *client, change func(b []byte) (send bool)) {
	at(c, 1, func(c *control) {
		server := c.end.other
		take := server.onMessage
		server.onMessage = func(lane wire.Lane, b []byte) {
			if lane != wire.Bulk || change(b) {
				take(lane, b)
			}
		}
	})
}

func TestAnotherDonorIsAskedWhenOneFails(t *testing.T) {
	for name, change := range map[string]func([]byte) bool{
		"silent": func([]byte) bool { return false },
		"damaged": func(b []byte) bool {
			if m, _ := new(wire.Codec).Decode(wire.Bulk, b); fmt.Sprintf("%T", m) == "*wire.Chunk" {
				b[len(b)-1] ^= 1
			}
			return true
		},
	} {
		c := config{Seed: 1, Ticks: 700, Clients: players(3, Link{RTT: 50 * ms}, 8)}
		c.Clients[2].JoinAt = 4 * time.Second
		var first *client
		for i := range c.Clients[:2] {
			tamper(&c.Clients[i], func(b []byte) bool {
				if first == nil {
					first = &c.Clients[i]
				}
				return first != &c.Clients[i] || change(b)
			})
		}
		res := play(t, c)
		if undisturbed(t, res, 0, 1, 2); first == nil || len(changes(res, 2, sim.Joined)) != 1 {
			t.Errorf("%s: no donor failed, or nobody joined", name)
		}
	}
}

func TestALostConnectionResumesItsSlot(t *testing.T) {
	for name, c := range map[string]struct {
		fault   func(*control)
		dropped int
	}{
		"cut":    {func(c *control) { c.Cut() }, 0},
		"outage": {func(c *control) { c.Outage(7 * time.Second) }, 1},
	} {
		config := config{Seed: 1, Ticks: 800, Clients: players(2, Link{RTT: 50 * ms, Loss: 0.02}, 8)}
		at(&config.Clients[1], 100, c.fault)
		res := play(t, config)
		s := res.Clients[1]
		if !s.Finished || s.Reconnects != 1 || len(changes(res, s.Slot, sim.Dropped)) != c.dropped ||
			len(changes(res, s.Slot, sim.Rejoined)) != c.dropped || res.Ticks[799].Players[s.Slot].Replaced || res.Clients[0].StalledTicks > 0 {
			t.Errorf("%s: %+v", name, res.Clients)
		}
	}
}

func TestAClientGivesUpOnASilentServer(t *testing.T) {
	c := config{Seed: 1, Ticks: 1500, Clients: players(2, Link{RTT: 50 * ms}, 8)}
	at(&c.Clients[1], 100, func(c *control) { c.Outage(time.Minute) })
	s := play(t, c).Clients[1]
	if code(s.Err) != wire.Timeout || s.Err.Error() != "the server has not answered for 15s" {
		t.Errorf("%v", s.Err)
	}
}

func TestAGameThatStoodStillForLongRecovers(t *testing.T) {
	for _, history := range []time.Duration{time.Minute, 2 * time.Second} { // from ticks, and from a snapshot
		c := config{Seed: 1, Ticks: 1800, Clients: players(2, Link{RTT: 50 * ms}, 8)}
		at(&c.Clients[1], 100, func(c *control) { c.Freeze(20 * time.Second) })
		r := prepare(t, game, c)
		r.rules.History = history
		res := complete(t, r)
		undisturbed(t, res, 0)
		back, skipped := changes(res, res.Clients[1].Slot, sim.Rejoined), len(r.clients[1].recorded) < 1800
		if len(back) != 1 || back[0] > 1450 || !res.Clients[1].Finished || skipped != (history < time.Minute) {
			t.Errorf("history %v: back on %v, skipped %v: %+v", history, back, skipped, res.Clients[1])
		}
	}
}

func TestTheMatchWaitsForItsOnlyPlayer(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, Clients: players(1, Link{RTT: 50 * ms}, 8)}
	at(&c.Clients[0], 100, func(c *control) { c.Freeze(2 * time.Minute) })
	res := play(t, c)
	if dropped, back := changes(res, 0, sim.Dropped), changes(res, 0, sim.Rejoined); len(back) != 1 || back[0] != dropped[0]+1 {
		t.Errorf("dropped on %v, and back on %v", dropped, back)
	}
}

func TestAMatchThatEveryoneLeftIsAbandoned(t *testing.T) {
	c := config{Seed: 1, Ticks: 6000, Clients: players(2, Link{RTT: 50 * ms}, 8)}
	at(&c.Clients[0], 50, (*control).Leave)
	at(&c.Clients[1], 100, (*control).Crash)
	res, err := Run(game, c)
	if err != nil || res.Outcome != "abandoned" || len(res.Ticks) < 100 || len(res.Ticks) > 500 {
		t.Errorf("%v: %s after %d ticks", err, res.Outcome, len(res.Ticks))
	}
}

func TestAPauseTakesNoTicksAndCostsNoInputs(t *testing.T) {
	for _, wait := range []bool{false, true} {
		c := config{Seed: 1, Ticks: 400, Wait: wait, Clients: players(3, Link{RTT: 100 * ms}, 8)}
		c.Clients[2].Lockstep = true
		at(&c.Clients[0], 100, func(c *control) {
			c.Pause()
			c.run.clock.after(20*time.Second, c.run.clients[1].Resume)
		})
		pausedFrames := 0
		also(&c.Clients[2], func(c *control) { pausedFrames += int(bit(c.frame.Paused)) })
		res := play(t, c)
		undisturbed(t, res, 0, 1, 2)
		i := slices.IndexFunc(res.Ticks, func(t sim.Tick[input]) bool { return t.Paused })
		if i < 95 || i > 105 || !res.Ticks[i+1].Resumed || pausedFrames < 1150 || pausedFrames > 1250 {
			t.Errorf("paused on tick %d, for %d frames", i+1, pausedFrames)
		}
	}
}

func TestAPauseEndsByItself(t *testing.T) {
	c := config{Seed: 1, Ticks: 200, Clients: players(2, Link{RTT: 50 * ms}, 8)}
	at(&c.Clients[0], 100, (*control).Pause)
	r := prepare(t, game, c)
	r.rules.MaxPause = 10 * time.Second
	if complete(t, r); r.progressAt < 13*time.Second || r.progressAt > 15*time.Second {
		t.Errorf("the match took %v", r.progressAt)
	}
}

func TestTheMatchEndsOnTheTickOnWhichTheGameIsOver(t *testing.T) {
	g := game
	g.Over = func(w *world) bool { return w.Tick == 77 }
	for _, referee := range []bool{false, true} {
		c := config{Seed: 1, Ticks: 1000, Referee: referee, Clients: players(3, Link{RTT: 100 * ms, Loss: 0.1}, 8)}
		c.Clients[2].Spectate = true
		r := prepare(t, g, c)
		res, err := r.play()
		if err != nil || res.Outcome != "completed" || len(res.Ticks) != 77 {
			t.Fatalf("%v: %s after %d ticks", err, res.Outcome, len(res.Ticks))
		}
		for i, c := range r.clients {
			if w, tick := c.World(); tick != 77 || sim.Checksum(w) != res.Checksum || len(c.recorded) != 77 || c.Stats().StalledTicks > 10 {
				t.Errorf("client %d ended on tick %d with %d recorded: %+v", i, tick, len(c.recorded), c.Stats())
			}
		}
	}
}

func TestADelayedSpectatorSeesNothingEarly(t *testing.T) {
	for _, joinAt := range []time.Duration{0, 5 * time.Second} {
		c := config{Seed: 1, Ticks: 900, Clients: players(3, Link{RTT: 50 * ms}, 8)}
		at(&c.Clients[0], 600, func(c *control) { _ = c.Send([]byte("secret")) })
		p := &c.Clients[2]
		p.Spectate, p.JoinAt = true, joinAt
		frames := 0
		also(p, func(c *control) {
			room, known := c.run.room.Stats().Tick, c.peer.Stats().Confirmed
			if _, shown := c.World(); room < 900 && known > 0 {
				if known > room-180 {
					t.Fatalf("it has tick %d when the room is at %d", known, room)
				}
				frames += int(bit(shown > room-200))
			}
		})
		r := prepare(t, game, c)
		r.rules.SpectatorDelay = 3 * time.Second
		if undisturbed(t, complete(t, r), 0, 1); frames < 300 || !r.clients[2].frame.Over || r.clients[2].frame.Tick != 900 {
			t.Errorf("joining at %v, it kept pace for %d frames: %+v", joinAt, frames, r.clients[2].Stats())
		}
	}
}

func TestSpectatorsThatStopReadingOrDieHarmNobody(t *testing.T) {
	c := config{Seed: 1, Ticks: 2400, Wait: true, Clients: players(4, Link{RTT: 50 * ms}, 8)}
	also(&c.Clients[0], func(c *control) {
		if _, tick := c.World(); tick > 0 && tick < 2300 {
			_ = c.Send(make([]byte, 200))
		}
	})
	c.Clients[2].Spectate, c.Clients[3].Spectate = true, true
	at(&c.Clients[3], 100, (*control).Crash)
	queued := 0
	at(&c.Clients[2], 100, func(c *control) { c.end.deaf = true })
	at(&c.Clients[2], 0, func(c *control) {
		c.run.clock.after(40*time.Second, func() {
			for lane := range wire.Lane(wire.Lanes) {
				queued += c.end.other.Backlog(lane)
			}
			c.Crash()
		})
	})
	res := play(t, c)
	undisturbed(t, res, 0, 1)
	if commands(res) < 2200 || queued == 0 || queued > 160<<10 {
		t.Errorf("%d commands, of which %d bytes were queued for the spectator", commands(res), queued)
	}
}

// The joiner's snapshot is from before the slot became free.
func TestAJoinerDoesNotTakeTheSlotsLastPlayerForItself(t *testing.T) {
	c := config{Seed: 1, Ticks: 500, Clients: players(4, Link{RTT: 50 * ms}, 8)}
	c.Clients[2].Spectate, c.Clients[2].JoinAt, c.Clients[3].JoinAt = true, 3*time.Second, 4500*ms
	at(&c.Clients[1], 170, func(c *control) { c.Outage(300 * ms) })
	at(&c.Clients[1], 200, (*control).Leave)
	res := play(t, c)
	s := res.Clients[3]
	joins := changes(res, s.Slot, sim.Joined)
	if len(joins) != 2 || s.Inputs != c.Ticks-joins[1]+1 || s.LateInputs > 0 {
		t.Errorf("its slot was joined on ticks %v: %+v", joins, s)
	}
}
