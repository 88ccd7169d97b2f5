package netsim

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

var allPairs = flag.Bool("pairs", false, "play every pair of events under every variation, not a sample of those")

// stage is a match in which two events can be made to happen in any phase. Clients 0
// and 1 are the subjects, 2 is a bystander who holds each phase open, 3 watches with
// a delay, and 4 and 5 join when told to.
type stage struct {
	*run[world, input]
	diverges [2]int64 // the tick on which each subject's world goes wrong
	joiners  int
}

var mishaps = []struct {
	name string
	do   func(s *stage, c *control)
}{
	{"leave", func(_ *stage, c *control) { c.Leave() }},
	{"crash", func(_ *stage, c *control) { c.Crash() }},
	{"cut", func(_ *stage, c *control) { c.Cut() }},
	{"freeze", func(_ *stage, c *control) { c.Freeze(7 * time.Second) }},
	{"pause", func(_ *stage, c *control) { c.Pause() }},
	{"resume", func(_ *stage, c *control) { c.Resume() }},
	{"join", func(s *stage, _ *control) { s.clients[4+s.joiners].start(); s.joiners++ }},
	{"diverge", func(s *stage, c *control) { s.diverges[c.index] = c.peer.Stats().Tick + 1 }},
	{"suspend", func(_ *stage, c *control) { c.Halt(17 * time.Second) }},
	{"strand", func(_ *stage, c *control) { c.strand() }},
	{"outage", func(_ *stage, c *control) { c.Outage(11 * time.Second) }},
	{"stall", func(s *stage, _ *control) { s.stall(6 * time.Second) }},
}

type variation struct {
	gap                 time.Duration // between the two events
	same, wait, referee bool          // same: both happen to one subject
}

func variations() (all []variation) {
	for _, gap := range []time.Duration{0, 200 * ms, 6 * time.Second} {
		for flags := range 8 {
			all = append(all, variation{gap, flags&1 != 0, flags&2 != 0, flags&4 != 0})
		}
	}
	return all
}

func playPair(t *testing.T, phase wire.Phase, first, second int, v variation) (reached bool, res *result, err error) {
	const ticks = 500
	s := &stage{}
	c := config{Seed: 1, Ticks: ticks, Wait: v.wait, Referee: v.referee, RepairByMajority: true, Clients: players(6, usualLink, 4)}
	c.Clients[3].Spectate, c.Clients[3].SpectatorDelay = true, 2*time.Second
	c.Clients[4].JoinAt, c.Clients[5].JoinAt = ms, ms
	for i, event := range []int{first, second} {
		if subject := i * int(bit(!v.same)); mishaps[event].name == "diverge" {
			c.Clients[subject].Step = func(w *world, t *sim.Tick[input]) {
				step(w, t)
				w.Bias += int64(bit(t.Number == s.diverges[subject]))
			}
		}
	}

	bystander := &c.Clients[2]
	switch phase {
	case wire.Lobby:
		when(bystander, after(0), func(c *control) { c.Freeze(8 * time.Second) })
	case wire.Paused:
		at(bystander, 40, (*control).Pause)
	case wire.Settling, wire.Ended:
		// The subjects are still short of the last tick: slow ones are waited for, and
		// those whose games stand still are not.
		for i := range c.Clients[:2] {
			at(&c.Clients[i], ticks-20, func(c *control) {
				if phase == wire.Settling {
					c.stepTime = 200 * ms
				} else {
					c.Outage(9 * time.Second)
				}
			})
		}
	}
	var pausedAt time.Duration
	also(bystander, func(c *control) {
		if !c.frame.Paused {
			pausedAt = c.Now()
		} else if c.Now()-pausedAt > 25*time.Second {
			pausedAt = c.Now()
			c.Resume()
		}
	})

	s.run = prepare(t, gameAt(20), c)
	s.rules.StartTimeout = 40 * time.Second
	s.onCue = s.clients[4:]
	happen := func(event int, subject *control) {
		if !subject.ended() {
			mishaps[event].do(s, subject)
		}
	}
	var cue func()
	cue = func() {
		stats := s.room.Stats()
		if stats.Phase != phase || !s.clients[0].admitted || !s.clients[1].admitted || phase == wire.Running && stats.Tick < 40 {
			if !s.room.Done() {
				s.clock.after(20*ms, cue)
			}
			return
		}
		reached = true
		happen(first, s.clients[0])
		s.clock.after(v.gap, func() { happen(second, s.clients[bit(!v.same)]) })
	}
	s.clock.after(0, cue)
	res, err = s.play()
	return reached, res, err
}

// Each pair is played in each phase under one variation, in turn. Run them all with:
// go test ./net/netsim -run EveryPair -pairs
func TestEveryPairOfEventsInEveryPhase(t *testing.T) {
	all, events, turn := variations(), len(mishaps), 0
	if testing.Short() {
		events = 3
	}
	outcomes := map[string]int{}
	for phase := wire.Lobby; phase <= wire.Ended; phase++ {
		for pair := range events * events {
			chosen := all
			if !*allPairs {
				turn += 7 // which has no factor in common with their number
				chosen = all[turn%len(all):][:1]
			}
			for _, v := range chosen {
				first, second := pair/events, pair%events
				name := fmt.Sprintf("%v: %s, then %s, %+v", phase, mishaps[first].name, mishaps[second].name, v)
				reached, res, err := playPair(t, phase, first, second, v)
				outcomes[res.Outcome]++
				outcomes["desyncs"] += len(res.Desyncs)
				// Only a starter who goes in the lobby, or a desync without a majority, can spoil the match.
				spoilt := phase == wire.Lobby && res.Outcome == "abandoned" || !v.referee && res.Outcome == "undecided" &&
					slices.Contains([]string{mishaps[first].name, mishaps[second].name}, "diverge")
				if err != nil || !reached || res.Outcome != "completed" && !spoilt {
					t.Errorf("%s: %s, the phase was reached: %v: %v", name, res.Outcome, reached, err)
				}
			}
		}
	}
	t.Log(outcomes)
}
