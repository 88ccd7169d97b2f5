package netsim

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// These are the edges of a match: its lobby, its pauses, its last ticks, and the
// times when a process stands still. The oracle judges each of them first.

var usualLink = Link{RTT: 50 * ms}

// when makes a client do something once, on its first frame for which a condition holds.
func when(c *client, holds func(*control) bool, do func(*control)) {
	done := false
	also(c, func(c *control) {
		if !done && holds(c) {
			done = true
			do(c)
		}
	})
}

func inPhase(phase wire.Phase) func(*control) bool {
	return func(c *control) bool { return c.admitted && c.run.room.Stats().Phase == phase }
}

func after(d time.Duration) func(*control) bool { return func(c *control) bool { return c.Now() >= d } }

func judged(t *testing.T, r *run[world, input]) *result {
	t.Helper()
	res, err := r.play()
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func kinds(events []peer.Event, slot int) (kinds []string) {
	for _, e := range events {
		if e.Slot == slot && e.Kind != peer.Started {
			kinds = append(kinds, e.Kind.String())
		}
	}
	return kinds
}

func TestTheDesyncOfASlowMachineInTheLastTicksIsReported(t *testing.T) {
	for _, slow := range [][]int{{1}, {0, 1}} {
		t.Run(fmt.Sprint(len(slow), " slow"), func(t *testing.T) {
			c := config{Seed: 1, Ticks: 300, Clients: players(2, usualLink, 8)}
			for _, i := range slow {
				c.Clients[i].StepTime = 150 * ms
			}
			sabotage(&c.Clients[1], 280)
			r := prepare(t, gameAt(20), c)
			// A lone slow machine is dropped, and so has no say on that tick. Two keep each other's pace.
			res, want := judged(t, r), map[int]string{1: "completed", 2: "undecided"}[len(slow)]
			if res.Outcome != want || !slices.Equal(res.Desyncs, []int64{280}) || (res.Clients[1].Repairs == 1) != (want == "completed") {
				t.Errorf("%+v: %+v", r.result, res.Clients[1])
			}
		})
	}
}

func TestSlowMachinesAgreeOnTheLastTick(t *testing.T) {
	c := config{Seed: 1, Ticks: 300, Clients: players(2, usualLink, 8)}
	c.Clients[0].StepTime, c.Clients[1].StepTime = 150*ms, 200*ms
	if res := judged(t, prepare(t, gameAt(20), c)); res.Agreed != 300 || !res.Clients[0].Finished || !res.Clients[1].Finished {
		t.Errorf("%d are agreed: %+v", res.Agreed, res.Clients)
	}
}

func TestAClientThatTheRoomDidNotWaitForFindsItsOwnDesync(t *testing.T) {
	c := config{Seed: 1, Ticks: 300, Clients: players(2, usualLink, 8)}
	sabotage(&c.Clients[1], 295)
	at(&c.Clients[1], 280, func(c *control) { c.Freeze(6 * time.Second) })
	res := judged(t, prepare(t, game, c))
	if s := res.Clients[1]; res.Outcome != "completed" || s.Finished || code(s.Err) != wire.Diverged || !res.Clients[0].Finished {
		t.Errorf("%s: %+v", res.Outcome, res.Clients)
	}
}

func TestAStarterWhoQuitsInTheCountdownJoinsAndLeaves(t *testing.T) {
	c := config{Seed: 1, Ticks: 100, Clients: players(2, usualLink, 8)}
	when(&c.Clients[1], inPhase(wire.Countdown), (*control).Leave)
	heard := listen(&c.Clients[0])
	res := judged(t, prepare(t, game, c))
	slot := res.Clients[1].Slot
	if joined, left := changes(res, slot, sim.Joined), changes(res, slot, sim.Left); !slices.Equal(joined, []int64{1}) || !slices.Equal(left, []int64{2}) ||
		!slices.Equal(kinds(*heard, slot), []string{"joined", "left"}) {
		t.Errorf("it joined on %v and left on %v; the other heard %v", joined, left, *heard)
	}
}

func TestAPauseDoesNotOutliveEveryoneWhoCanEndIt(t *testing.T) {
	t.Run("one who had dropped resumes", func(t *testing.T) {
		c := config{Seed: 1, Ticks: 900, Clients: players(2, usualLink, 8)}
		at(&c.Clients[1], 100, func(c *control) { c.Outage(8 * time.Second) })
		at(&c.Clients[0], 450, (*control).Pause)
		when(&c.Clients[0], after(11500*ms), (*control).Leave)
		when(&c.Clients[1], after(12*time.Second), (*control).Resume)
		r := prepare(t, game, c)
		if res := judged(t, r); !res.Clients[1].Finished || r.progressAt > 25*time.Second {
			t.Errorf("the match took %v: %+v", r.progressAt, res.Clients[1])
		}
	})
	t.Run("a newcomer resumes", func(t *testing.T) {
		c := config{Seed: 1, Ticks: 300, Clients: players(3, usualLink, 8)}
		c.Clients[2].JoinAt = 4 * time.Second
		at(&c.Clients[0], 100, (*control).Pause)
		when(&c.Clients[0], after(6*time.Second), (*control).Leave)
		when(&c.Clients[2], func(c *control) bool { return c.frame.Paused && c.Now() > 7*time.Second }, (*control).Resume)
		r := prepare(t, game, c)
		if res := judged(t, r); res.Clients[2].Inputs < 100 || r.progressAt > 15*time.Second {
			t.Errorf("the match took %v: %+v", r.progressAt, res.Clients[2])
		}
	})
}

func TestWhoQuitsInAPauseIsAnnouncedAtOnceAndFreesItsSlot(t *testing.T) {
	c := config{Seed: 1, Ticks: 300, Clients: players(3, usualLink, 8)}
	c.Clients[2].JoinAt = 5 * time.Second // the same player again
	at(&c.Clients[0], 100, (*control).Pause)
	when(&c.Clients[1], after(4*time.Second), (*control).Leave)
	heard := listen(&c.Clients[0])
	var early []peer.Event
	when(&c.Clients[0], after(4200*ms), func(*control) { early = *heard })
	when(&c.Clients[0], after(25*time.Second), (*control).Resume)
	r := prepare(t, game, c)
	r.rules.Setup.Slots = 2
	res := judged(t, r)
	slot := res.Clients[1].Slot
	if !slices.Equal(kinds(early, slot), []string{"joined", "left"}) || !slices.Equal(kinds(*heard, slot), []string{"joined", "left", "joined"}) ||
		early[len(early)-1].Tick != changes(res, slot, sim.Left)[0] || res.Clients[2].Slot != slot || res.Clients[2].Inputs < 150 {
		t.Errorf("in the pause it heard %v, and in all %v: %+v", early, *heard, res.Clients[2])
	}
}

func TestAPlayerWhoIsBackWithinAPauseWasNeverGoneForTheGame(t *testing.T) {
	c := config{Seed: 1, Ticks: 300, Clients: players(2, usualLink, 8)}
	at(&c.Clients[0], 100, (*control).Pause)
	when(&c.Clients[1], inPhase(wire.Paused), func(c *control) { c.Halt(time.Minute) }) // for longer than Hold
	when(&c.Clients[0], after(70*time.Second), (*control).Resume)
	heard := listen(&c.Clients[0])
	res := judged(t, prepare(t, game, c))
	slot := res.Clients[1].Slot
	if !res.Clients[1].Finished || len(changes(res, slot, sim.Dropped)) > 0 || !slices.Equal(kinds(*heard, slot), []string{"joined", "dropped", "rejoined"}) {
		t.Errorf("the other heard %v: %+v", *heard, res.Clients[1])
	}
}

func TestARequestToPauseSurvivesALostConnection(t *testing.T) {
	c := config{Seed: 1, Ticks: 1500, Clients: players(2, usualLink, 8)}
	at(&c.Clients[1], 100, func(c *control) {
		c.Outage(time.Second)
		c.Pause()
		c.run.clock.after(500*ms, c.Cut)
	})
	when(&c.Clients[0], after(30*time.Second), (*control).Resume)
	res := judged(t, prepare(t, game, c))
	if i := slices.IndexFunc(res.Ticks, func(t sim.Tick[input]) bool { return t.Paused }); i < 150 || i > 200 {
		t.Errorf("the pause began on tick %d", i+1)
	}
}

func TestARefusedPauseSaysWhy(t *testing.T) {
	for want, arrange := range map[string]func(c []client) (noPause bool){
		"allows no pauses":   func(c []client) bool { at(&c[2], 50, (*control).Pause); return true },
		"before it starts":   func(c []client) bool { when(&c[2], inPhase(wire.Lobby), (*control).Pause); return false },
		"a spectator cannot": func(c []client) bool { c[2].Spectate = true; at(&c[2], 50, (*control).Pause); return false },
		"before it has joined": func(c []client) bool {
			c[2].JoinAt = 2 * time.Second
			when(&c[2], inPhase(wire.Running), (*control).Pause)
			return false
		},
	} {
		c := config{Seed: 1, Ticks: 200, Clients: players(3, usualLink, 8)}
		noPause := arrange(c.Clients)
		heard := listen(&c.Clients[2])
		r := prepare(t, game, c)
		r.rules.NoPause = noPause
		res := judged(t, r)
		if !slices.ContainsFunc(*heard, func(e peer.Event) bool { return e.Kind == peer.Refused && strings.Contains(e.Text, want) }) ||
			slices.ContainsFunc(res.Ticks, func(t sim.Tick[input]) bool { return t.Paused }) {
			t.Errorf("got %v, want %q", *heard, want)
		}
	}
}

func TestADelayedSpectatorResumesWhereItWas(t *testing.T) {
	for _, tick := range []int64{300, 2100} { // while the match runs, and after its end
		t.Run(fmt.Sprint("on tick ", tick), func(t *testing.T) {
			c := config{Seed: 1, Ticks: 3600, Clients: players(3, usualLink, 8)}
			c.Clients[2].Spectate, c.Clients[2].SpectatorDelay = true, 30*time.Second
			at(&c.Clients[2], tick, (*control).Cut)
			r := prepare(t, game, c)
			if s := judged(t, r).Clients[2]; len(r.clients[2].recorded) != 3600 || s.Reconnects != 1 || s.StalledTicks > 30 {
				t.Errorf("it saw %d ticks: %+v", len(r.clients[2].recorded), s)
			}
		})
	}
}

func TestASeatInTheLobbyOutlastsAnOutage(t *testing.T) {
	c := config{Seed: 1, Ticks: 100, Clients: players(2, usualLink, 8)}
	when(&c.Clients[0], after(0), func(c *control) { c.Freeze(14 * time.Second) })
	when(&c.Clients[1], inPhase(wire.Lobby), func(c *control) { c.Outage(11 * time.Second) })
	r := prepare(t, game, c)
	r.rules.StartTimeout = time.Minute
	if s := judged(t, r).Clients[1]; s.Reconnects != 1 || s.Inputs != 100 {
		t.Errorf("%+v", s)
	}
}

func TestASuspendedClientDialsWhenItWakes(t *testing.T) {
	for _, tick := range []int64{100, 1450} { // and gets back into the match, or to its end
		t.Run(fmt.Sprint("on tick ", tick), func(t *testing.T) {
			c := config{Seed: 1, Ticks: 1500, Clients: players(2, usualLink, 8)}
			at(&c.Clients[1], tick, func(c *control) { c.Halt(17 * time.Second) })
			if s := judged(t, prepare(t, game, c)).Clients[1]; !s.Finished || s.Reconnects != 1 {
				t.Errorf("%+v", s)
			}
		})
	}
}

func TestAServerThatStoodStillDropsNobody(t *testing.T) {
	for _, wait := range []bool{false, true} {
		for _, stall := range []time.Duration{5 * time.Second, 7 * time.Second} {
			c := config{Seed: 1, Ticks: 1500, Wait: wait, Clients: players(3, usualLink, 8)}
			at(&c.Clients[0], 1000, func(c *control) { c.run.stall(stall) })
			res := judged(t, prepare(t, game, c))
			for _, s := range res.Clients {
				if len(changes(res, s.Slot, sim.Dropped)) > 0 || !s.Finished || s.LateInputs > 60 {
					t.Errorf("wait %v, %v: %+v", wait, stall, s)
				}
			}
		}
	}
}

func TestAClientWhoseAddressGoesDeadIsBackBeforeItIsDropped(t *testing.T) {
	for name, fault := range map[string]func(*control){
		"both ways": (*control).strand,
		"upwards":   func(c *control) { c.end.stranded = true },
	} {
		t.Run(name, func(t *testing.T) {
			c := config{Seed: 1, Ticks: 1500, Clients: players(2, usualLink, 8)}
			at(&c.Clients[1], 1000, fault)
			res := judged(t, prepare(t, game, c))
			if s := res.Clients[1]; s.Reconnects != 1 || s.LateInputs > 120 || len(changes(res, s.Slot, sim.Dropped)) > 0 {
				t.Errorf("%+v", s)
			}
		})
	}
}

func TestAShortOutageKeepsTheConnection(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, Clients: players(2, Link{RTT: 200 * ms}, 8)}
	at(&c.Clients[1], 100, func(c *control) { c.Outage(4 * time.Second) })
	if s := play(t, c).Clients[1]; s.Reconnects > 0 {
		t.Errorf("%+v", s)
	}
}

// The old link's first signs of life may be lost, and a new link's greeting takes seconds here.
func TestALossyLinkIsSeldomReplacedJustAsItComesBack(t *testing.T) {
	var reconnects int64
	const matches = 400
	for _, seed := range seeds(matches, 10) {
		c := config{Seed: seed, Ticks: 500, Clients: players(2, Link{}, 8)}
		at(&c.Clients[1], 1, func(c *control) { _ = c.SetLink(Link{RTT: 400 * ms, Loss: 0.25}) })
		at(&c.Clients[1], 200, func(c *control) { c.Outage(2500*ms + time.Duration(seed)*ms) })
		reconnects += int64(play(t, c).Clients[1].Reconnects)
	}
	atMost(t, "reconnections", reconnects, matches/400)
}

func TestARefereeThatHangsEndsItsRoom(t *testing.T) {
	r := prepare(t, game, config{Seed: 1, Ticks: 6000, Referee: true, Clients: players(2, usualLink, 8)})
	run := r.rules.Go
	r.refereePatience, r.rules.Go = time.Minute, func(work, done func()) {
		if len(r.recorded) < 100 {
			run(work, done)
		}
	}
	res := judged(t, r)
	if res.Outcome != "crashed" || !strings.Contains(r.result.Reason, "the referee has not finished tick 1") || !res.Clients[0].Finished || r.clock.now > time.Minute {
		t.Errorf("after %v: %+v", r.clock.now, r.result)
	}
}

func TestLossIsMeasuredAtAnyFrameRateAndOrder(t *testing.T) {
	for _, rate := range []int{5, 10, 20, 60, 144} {
		c := config{Seed: 1, Ticks: 3000, Clients: players(2, Link{RTT: 80 * ms, Jitter: 30 * ms, Loss: 0.02, Reorder: 0.1}, 8)}
		c.Clients[0].FrameRate = rate
		sum, samples := 0.0, 0.0
		also(&c.Clients[0], func(c *control) {
			if c.Now() > 15*time.Second {
				sum, samples = sum+c.peer.Stats().Loss, samples+1
			}
		})
		if play(t, c); sum/samples < 0.01 || sum/samples > 0.035 {
			t.Errorf("at %d frames a second, 2%% reads as %.1f%%", rate, 100*sum/samples)
		}
	}
}

func TestEitherSideMaySpeakOnlyVersion1(t *testing.T) {
	for _, oldServer := range []bool{false, true} {
		c := config{Seed: 1, Ticks: 900, RepairByMajority: true, Clients: players(4, usualLink, 8)}
		c.Clients[3].JoinAt = 3 * time.Second
		sabotage(&c.Clients[2], 400)
		at(&c.Clients[0], 500, (*control).Pause)
		when(&c.Clients[1], inPhase(wire.Paused), (*control).Resume)
		at(&c.Clients[1], 600, (*control).Cut)
		r := prepare(t, game, c)
		r.onlyV1 = oldServer
		for _, i := range []int{0, 3} {
			if err := r.clients[i].install(peer.Config{V1: !oldServer}); err != nil {
				t.Fatal(err)
			}
		}
		res := complete(t, r)
		if res.Clients[1].Reconnects != 1 || res.Clients[2].Repairs != 1 || res.Clients[3].Inputs < 600 ||
			!slices.ContainsFunc(res.Ticks, func(t sim.Tick[input]) bool { return t.Resumed }) {
			t.Errorf("old server %v: %+v", oldServer, res.Clients)
		}
	}
}

func TestARoomNamesTheFeatureThatAClientLacks(t *testing.T) {
	c := config{Seed: 1, Ticks: 200, Clients: players(3, usualLink, 8)}
	c.Clients[2].JoinAt, c.Clients[2].Step = time.Second, step // its fate is not the oracle's concern
	r := prepare(t, game, c)
	r.rules.ShareIDs = true
	if err := r.clients[2].install(peer.Config{V1: true}); err != nil {
		t.Fatal(err)
	}
	if err := complete(t, r).Clients[2].Err; code(err) != wire.BadVersion || !strings.HasSuffix(err.Error(), "needs: profiles") {
		t.Error(err)
	}
}

func TestASpectatorWhoseSnapshotIsDueAfterTheEndSeesTheRest(t *testing.T) {
	c := config{Seed: 1, Ticks: 400, Clients: players(3, usualLink, 8)}
	c.Clients[2].Spectate, c.Clients[2].SpectatorDelay, c.Clients[2].JoinAt = true, 50*time.Second, 3*time.Second
	if s := judged(t, prepare(t, gameAt(20), c)).Clients[2]; !s.Finished {
		t.Errorf("%+v", s)
	}
}

func TestAJoinerWhomNobodyCanSupplyIsToldSo(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, Clients: players(2, usualLink, 8)}
	c.Clients[1].JoinAt = 8 * time.Second
	at(&c.Clients[0], 100, (*control).Crash)
	if err := judged(t, prepare(t, gameAt(20), c)).Clients[1].Err; !strings.Contains(fmt.Sprint(err), "nobody supplied a snapshot within 2m") {
		t.Error(err)
	}
}

// rewrite changes the checksums that a client sends.
func rewrite(c *client, change func(*wire.Checksums)) {
	c.Step = step // its fate is not the oracle's concern
	at(c, 0, func(c *control) {
		take := c.end.other.onMessage
		c.end.other.onMessage = func(lane wire.Lane, b []byte) {
			var codec wire.Codec
			if m, _ := codec.Decode(lane, b); m != nil {
				if sums, ok := m.(*wire.Checksums); ok {
					change(sums)
					b = codec.Encode(sums)
				}
			}
			take(lane, b)
		}
	})
}

func TestOneOfTwoPlayersCanNeitherFakeTheEndNorDenyIt(t *testing.T) {
	g := game
	g.Over = func(w *world) bool { return w.Tick == 900 }
	for name, c := range map[string]struct {
		over   int64
		freeze time.Duration
		room   string
	}{
		"deny":                  {0, 0, "undecided"},
		"fake":                  {120, 0, "undecided"},
		"fake in a long frame":  {120, 3 * time.Second, "undecided"},
		"fake in a long freeze": {120, 8 * time.Second, "completed"}, // the room cannot wait for ever, so the client must see to it
	} {
		config := config{Seed: 1, Ticks: 2000, Clients: players(2, usualLink, 8)}
		rewrite(&config.Clients[0], func(m *wire.Checksums) { m.Over = c.over })
		config.Clients[1].Step = step
		at(&config.Clients[1], 100, func(o *control) { o.Freeze(c.freeze) })
		r := prepare(t, g, config)
		res := judged(t, r)
		if told, _ := r.clients[1].peer.Result(); res.Outcome != c.room || told.Outcome != wire.Undecided {
			t.Errorf("%s: the room says %+v, and the honest player %+v", name, r.result, told)
		}
	}
}
