package netsim

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// levels loads the sum of the settings' bytes.
var levels = sim.NewLoader(func(settings []byte) (sum uint64, hash uint64, err error) {
	for _, b := range settings {
		sum += uint64(b)
	}
	return sum, sum + 1, nil
})

// sessionGame depends on its data and on every profile.
func sessionGame(rate int) sim.Game[world, input] {
	learn := func(w *world, profiles []sim.Profile) {
		for slot, p := range profiles {
			for _, b := range []byte(p.Claimed) {
				w.Mix = w.Mix*31 + uint64(b) + uint64(slot)
			}
		}
	}
	g := gameAt(rate)
	g.Load = levels.Load
	g.Init = func(w *world, m sim.Match) {
		w.Mix = m.Seed + levels.From(m.Data)
		learn(w, m.Profiles)
	}
	g.Step = func(w *world, t *sim.Tick[input]) {
		step(w, t)
		w.Mix += levels.From(t.Data)
		learn(w, t.Profiles)
	}
	return g
}

func texts(events []peer.Event, kind peer.EventKind) (texts []string) {
	for _, e := range events {
		if e.Kind == kind {
			texts = append(texts, fmt.Sprint(e.Slot, ":", e.Text))
		}
	}
	return texts
}

func inLobby(c *control) bool { return c.peer.Roster() != nil && c.peer.Roster().Phase == wire.Lobby }

func TestCouchAndRemotePlayersPlayThreeMatchesOnOneConnection(t *testing.T) {
	for _, referee := range []bool{false, true} {
		c := config{Seed: 1, Ticks: 200, Lobby: true, Matches: 3, Referee: referee, Clients: players(4, Link{RTT: 60 * ms, Loss: 0.03, Reorder: 0.1}, 4)}
		c.Clients[0].Profiles, c.Clients[1].Profiles, c.Clients[3].Spectate = []string{"Ann", "Bo"}, []string{"Cy"}, true
		c.Clients[2].ReadyAfter = 2 * time.Second
		for i := range c.Clients[:3] {
			when(&c.Clients[i], after(time.Second), func(c *control) { _ = c.SetSettings([]byte{byte(7 + c.index)}) }) // only the host's counts
		}
		when(&c.Clients[2], inLobby, func(c *control) { _ = c.SetProfile("Di") })
		also(&c.Clients[0], func(c *control) {
			if _, tick := c.World(); tick == 50 {
				_ = c.Send([]byte{byte(c.LocalPlayer())})
			}
		})
		var host int
		var pings []int
		when(&c.Clients[3], after(2*time.Second), func(c *control) {
			host = c.peer.Roster().Host
			for _, s := range c.peer.Roster().Seats {
				pings = append(pings, s.Ping)
			}
		})
		r := prepare(t, sessionGame(60), c)
		res := judged(t, r)
		checksums := map[uint64]bool{}
		for _, m := range append(res.Earlier, res) {
			checksums[m.Checksum] = true
			var last world
			err := json.Unmarshal(m.World, &last)
			if want := map[bool]string{true: "referee", false: "unanimous"}[referee]; err != nil || last.Tick != 200 || m.Basis != want || commands(m) < 2 {
				t.Errorf("%s, %s, %d commands: %v", m.Basis, m.World, commands(m), err)
			}
			for i, s := range m.Clients {
				if !s.Finished || s.Checksum != m.Checksum || s.Reconnects > 0 || s.LateInputs > 6 {
					t.Errorf("client %d: %+v", i, s)
				}
			}
		}
		var names []string
		for _, p := range r.room.Setup().Profiles {
			names = append(names, p.Claimed)
		}
		chooser := slices.IndexFunc(res.Clients, func(s Stats) bool { return s.Slot == host })
		if slices.Sort(names); len(checksums) != 3 || fmt.Sprint(names) != "[Ann Bo Cy Di]" || !slices.Equal(r.room.Setup().Settings, []byte{byte(7 + chooser)}) ||
			len(pings) != 4 || slices.Min(pings) < 50 || slices.Max(pings) > 90 {
			t.Errorf("%d different matches of %v, with the settings %v of host %d; pings %v", len(checksums), names, r.room.Setup().Settings, host, pings)
		}
	}
}

func TestCouchPlayersSeeEachOtherWithoutRollbacks(t *testing.T) {
	c := config{Seed: 1, Ticks: 300, Clients: players(1, Link{RTT: 150 * ms}, 1)}
	c.Clients[0].Profiles = make([]string, wire.MaxLocalPlayers)
	res := judged(t, prepare(t, game, c))
	if s, tick := res.Clients[0], res.Ticks[100]; s.Rollbacks > 0 || s.LateInputs > 0 || tick.Players[6].Input == tick.Players[7].Input || res.Basis != "alone" {
		t.Errorf("%s: %+v", res.Basis, s)
	}
}

func TestTwoCouchPlayersCannotOutvoteOneMachine(t *testing.T) {
	c := config{Seed: 1, Ticks: 300, RepairByMajority: true, Clients: players(2, usualLink, 8)}
	c.Clients[0].Profiles = []string{"", ""}
	sabotage(&c.Clients[0], 100)
	r := prepare(t, game, c)
	if res := judged(t, r); res.Outcome != "undecided" || res.Clients[1].Repairs > 0 || len(r.result.Desyncs[0].Slots) != 3 || res.World != nil {
		t.Errorf("%+v", r.result)
	}
}

func TestALateJoinersProfileReachesStepAndSpectators(t *testing.T) {
	c := config{Seed: 1, Ticks: 400, Clients: players(4, Link{RTT: 60 * ms, Loss: 0.05}, 8)}
	c.Clients[2].JoinAt, c.Clients[2].Profiles, c.Clients[3].Spectate = 3*time.Second, []string{strings.Repeat("x", 4096), "y"}, true
	res := complete(t, prepare(t, sessionGame(60), c))
	slot := res.Clients[2].Slot
	if p := res.Ticks[changes(res, slot, sim.Joined)[0]-1].Profiles; len(p) != 4 || len(p[slot].Claimed) != 4096 || p[slot+1].Claimed != "y" {
		t.Errorf("%d profiles", len(p))
	}
}

func TestNewSettingsMakeEveryoneUnreadyAndTheHostsRolePassesOn(t *testing.T) {
	c := config{Seed: 1, Ticks: 60, Lobby: true, Clients: players(3, usualLink, 8)}
	c.Clients[1].Link.RTT, c.Clients[2].Link.RTT = 100*ms, 150*ms // they come in this order
	c.Clients[1].ReadyAfter, c.Clients[2].ReadyAfter = time.Second, time.Minute
	var ready []bool
	for _, d := range []time.Duration{2 * time.Second, 3500 * ms} {
		when(&c.Clients[2], after(d), func(c *control) { ready = append(ready, c.peer.Roster().Seats[1].Ready) })
	}
	when(&c.Clients[0], after(3*time.Second), func(c *control) { _ = c.SetSettings([]byte{1}) })
	when(&c.Clients[1], after(4*time.Second), func(c *control) { _ = c.Start() })
	when(&c.Clients[0], after(5*time.Second), (*control).Leave)
	when(&c.Clients[1], after(6*time.Second), func(c *control) { _ = c.Start() })
	heard := listen(&c.Clients[1])
	r := prepare(t, sessionGame(60), c)
	res := judged(t, r)
	if !slices.Equal(ready, []bool{true, false}) || fmt.Sprint(texts(*heard, peer.Refused)) != "[1:only the host can do that]" ||
		res.Outcome != "completed" || res.Clients[2].Inputs != 60 || r.progressAt > 9*time.Second {
		t.Errorf("ready %v; heard %v; %s after %v", ready, *heard, res.Outcome, r.progressAt)
	}
}

func TestAClientWithOtherDataIsRefusedInTheLobbyAndAfterIt(t *testing.T) {
	for _, joinAt := range []time.Duration{200 * ms, 4 * time.Second} {
		for _, referee := range []bool{false, true} {
			c := config{Seed: 1, Ticks: 300, Referee: referee, Clients: players(3, usualLink, 8)}
			c.Clients[2].JoinAt, c.Clients[2].Step = joinAt, step // its fate is not the oracle's concern
			when(&c.Clients[1], after(0), func(c *control) { c.Freeze(time.Second) })
			r := prepare(t, sessionGame(60), c)
			honest := r.game
			r.game.Load = sim.NewLoader(func([]byte) (uint64, uint64, error) { return 0, 99, nil }).Load
			if err := r.clients[2].install(peer.Config{}); err != nil {
				t.Fatal(err)
			}
			r.game = honest
			if err := complete(t, r).Clients[2].Err; code(err) != wire.OtherGame || !strings.Contains(err.Error(), "0000000000000063, and the room's 0000000000000001") {
				t.Errorf("joining at %v, referee %v: %v", joinAt, referee, err)
			}
		}
	}
}

func TestAHostMayBeReadyAtOnceAndMayCorrectSettingsThatDoNotLoad(t *testing.T) {
	g := sessionGame(60)
	g.Load = func(settings []byte) (sim.Data, error) {
		if string(settings) == "typo" {
			return sim.Data{}, errors.New("no such map")
		}
		return levels.Load(settings)
	}
	for _, referee := range []bool{false, true} {
		c := config{Seed: 1, Ticks: 60, Lobby: true, Referee: referee, Clients: players(2, usualLink, 8)}
		c.Clients[0].ReadyAfter, c.Clients[1].Link.RTT = time.Minute, 100*ms
		for d, settings := range map[time.Duration]string{time.Second: "typo", 3 * time.Second: "dunes"} {
			when(&c.Clients[0], after(d), func(c *control) { _, _ = c.SetSettings([]byte(settings)), c.peer.SetReady(true) })
		}
		heard := listen(&c.Clients[0])
		r := prepare(t, g, c)
		if complete(t, r); r.progressAt > 6*time.Second || !strings.HasSuffix(fmt.Sprint(texts(*heard, peer.Refused)), "no such map]") {
			t.Errorf("after %v: %v", r.progressAt, *heard)
		}
	}
	c := config{Seed: 1, Ticks: 60, Settings: []byte("typo"), Clients: players(1, usualLink, 8)}
	if _, err := Run(g, c); !strings.Contains(fmt.Sprint(err), "no such map") {
		t.Errorf("without a lobby: %v", err)
	}
}

func TestADelayedSpectatorFollowsAFastMatch(t *testing.T) {
	c := config{Seed: 1, Ticks: 4000, Speed: 4, Clients: players(2, usualLink, 8)}
	c.Clients[1].Spectate, c.Clients[1].SpectatorDelay = true, 40*time.Second
	r := prepare(t, gameAt(15), c)
	if judged(t, r); len(r.clients[1].recorded) != 4000 {
		t.Errorf("it saw %d ticks", len(r.clients[1].recorded))
	}
}

func TestAMapThatLoadsSlowlyCostsNoConnection(t *testing.T) {
	r := prepare(t, sessionGame(60), config{Seed: 1, Ticks: 60, Clients: players(2, usualLink, 8)})
	r.clients[1].jobTime = 12 * time.Second
	at(&r.clients[1].config, 1, func(c *control) { c.jobTime = 0 })
	if res := complete(t, r); res.Clients[1].Reconnects > 0 || res.Clients[1].Inputs != 60 || r.progressAt < 12*time.Second {
		t.Errorf("after %v: %+v", r.progressAt, res.Clients[1])
	}
}

func TestMessagesPassInTheLobbyInAPauseAndAfterTheEnd(t *testing.T) {
	c := config{Seed: 1, Ticks: 200, Lobby: true, Matches: 2, Clients: players(4, usualLink, 8)}
	c.Clients[3].Spectate, c.Clients[0].ReadyAfter = true, time.Second
	at(&c.Clients[0], 50, (*control).Pause)
	when(&c.Clients[0], after(500*ms), func(c *control) { _ = c.Say("lobby") })
	when(&c.Clients[0], inPhase(wire.Paused), func(c *control) {
		_ = c.Say("psst", c.run.clients[1].peer.Slot())
		c.Cut()
		c.Resume()
	})
	when(&c.Clients[0], func(c *control) bool { return c.again }, func(c *control) { _ = c.Say("gg") })
	heard := []*[]peer.Event{listen(&c.Clients[1]), listen(&c.Clients[2]), listen(&c.Clients[3])}
	res := judged(t, prepare(t, game, c))
	for i, want := range []string{"[%d:lobby %[1]d:psst %[1]d:gg]", "[%d:lobby %[1]d:gg]", "[%d:lobby %[1]d:gg]"} {
		if got := fmt.Sprint(texts(*heard[i], peer.Message)); got != fmt.Sprintf(want, res.Clients[0].Slot) || commands(res.Earlier[0]) > 0 {
			t.Errorf("client %d heard %s", i+1, got)
		}
	}
}

func TestAFloodOfMessagesIsRefusedAndHarmsNobody(t *testing.T) {
	c := config{Seed: 1, Ticks: 600, Clients: players(3, usualLink, 8)}
	n := 0
	also(&c.Clients[0], func(c *control) {
		for c.admitted && c.Say(fmt.Sprint(n, strings.Repeat(".", 1000))) == nil {
			n++
		}
	})
	at(&c.Clients[1], 300, func(c *control) {
		if err := c.Say(strings.Repeat(".", 1025)); !strings.Contains(fmt.Sprint(err), "over the limit of 1024") {
			t.Error(err)
		}
		_ = c.Say("me too")
	})
	flooder, other := listen(&c.Clients[0]), listen(&c.Clients[2])
	res := play(t, c)
	undisturbed(t, res, 0, 1, 2)
	passed, refused := texts(*other, peer.Message), texts(*flooder, peer.Refused)
	if len(passed) > 80 || len(refused) < 1000 || !strings.Contains(refused[0], "too many") || !slices.Contains(passed, fmt.Sprint(res.Clients[1].Slot, ":me too")) {
		t.Errorf("%d passed, and %d were refused", len(passed), len(refused))
	}
}

func TestALoserWhoSendsAnotherWorldWithTheSameChecksumDoesNotWin(t *testing.T) {
	for n, want := range map[int]string{2: "none", 3: "majority"} {
		c := config{Seed: 1, Ticks: 100, Clients: players(n, usualLink, 8)}
		c.Clients[0].Step, c.Clients[0].Profiles = step, []string{"", "", ""} // three players, and one vote
		forged := 0
		tamper(&c.Clients[0], func(b []byte) bool {
			if i := strings.Index(string(b), `"Bias":0`); i >= 0 {
				b[i+7] = '1'
				forged++
			}
			return true
		})
		if res := play(t, c); forged != 1 || res.Basis != want || strings.Contains(string(res.World), `"Bias":1`) || (res.World == nil) != (want == "none") {
			t.Errorf("%d machines, %d forgeries: %s: %s", n, forged, res.Basis, res.World)
		}
	}
}

func TestAResultSaysWhoLeftAndWhy(t *testing.T) {
	c := config{Seed: 1, Ticks: 1000, Clients: players(4, usualLink, 8)}
	at(&c.Clients[1], 50, (*control).Leave)
	at(&c.Clients[2], 50, (*control).Crash)
	c.Clients[3].Step = step // its fate is not the oracle's concern
	at(&c.Clients[3], 50, func(c *control) { _ = c.run.room.Kick(c.Now(), c.peer.Slot(), "cheating") })
	r := prepare(t, gameAt(20), c)
	res := complete(t, r)
	for i, want := range []string{"", "the player left", "the player was away for 35s", "cheating"} {
		j := slices.IndexFunc(r.result.Players, func(p room.Stint) bool { return p.Player == fmt.Sprint(i) })
		if p := r.result.Players[j]; p.Reason != want || (p.Left == 0) != (i == 0) || p.Slot != res.Clients[i].Slot {
			t.Errorf("client %d: %+v", i, p)
		}
	}
	if err := res.Clients[3].Err; code(err) != wire.Denied || err.Error() != "cheating" || res.Basis != "alone" {
		t.Errorf("%s: %v", res.Basis, err)
	}
}

func TestAPlayerWhoStallsFourSecondsInFiveSpendsItsAllowance(t *testing.T) {
	var took []time.Duration
	for _, allowance := range []time.Duration{0, 10 * time.Second} {
		c := config{Seed: 1, Ticks: 1800, Wait: true, StallTime: allowance, Clients: players(2, usualLink, 8)}
		next := 2 * time.Second
		also(&c.Clients[1], func(c *control) {
			if c.Now() >= next {
				next += 5 * time.Second
				c.Freeze(4 * time.Second)
			}
		})
		heard := listen(&c.Clients[0])
		r := prepare(t, game, c)
		res := judged(t, r)
		took = append(took, r.progressAt)
		if got := strings.Join(kinds(*heard, res.Clients[1].Slot), " "); allowance > 0 &&
			(!strings.HasPrefix(got, "joined lagging recovered lagging") || !strings.Contains(got, "dropped") || !strings.HasSuffix(got, "left") || code(res.Clients[1].Err) != wire.Limit) {
			t.Errorf("the other heard %q: %v", got, res.Clients[1].Err)
		}
	}
	t.Logf("a match of 30 s takes %v, and %v with an allowance of 10 s", took[0], took[1])
	if took[0] < 120*time.Second || took[1] > 42*time.Second {
		t.Error(took)
	}
}

func TestPausesAreRationedAndSayWhoseTheyAre(t *testing.T) {
	c := config{Seed: 1, Ticks: 400, Pauses: 2, PauseTime: 5 * time.Second, Clients: players(2, usualLink, 8)}
	for _, tick := range []int64{50, 100, 150} {
		at(&c.Clients[0], tick, (*control).Pause)
	}
	when(&c.Clients[1], inPhase(wire.Paused), (*control).Resume)
	at(&c.Clients[1], 200, (*control).Pause)
	heard := listen(&c.Clients[0])
	r := prepare(t, game, c)
	res := judged(t, r)
	a, b := res.Clients[0].Slot, res.Clients[1].Slot
	got := fmt.Sprint(texts(*heard, peer.Paused), texts(*heard, peer.Resumed), texts(*heard, peer.Refused))
	if want := fmt.Sprintf("[%d: %[1]d: %d:] [%[2]d: -1: -1:] [%[1]d:the player has had its 2 pauses]", a, b); got != want || r.progressAt > 18*time.Second {
		t.Errorf("after %v, got %s, want %s", r.progressAt, got, want)
	}
}

func TestARoomPausesForADroppedPlayerUntilItIsBack(t *testing.T) {
	for _, wait := range []bool{false, true} {
		c := config{Seed: 1, Ticks: 800, Wait: wait, PauseForDropped: true, Clients: players(2, usualLink, 8)}
		at(&c.Clients[1], 100, func(c *control) { c.Halt(time.Minute) })
		r := prepare(t, game, c)
		res := judged(t, r)
		dropped, back := changes(res, res.Clients[1].Slot, sim.Dropped), changes(res, res.Clients[1].Slot, sim.Rejoined)
		if len(back) != 1 || !res.Ticks[dropped[0]-1].Paused || back[0]-dropped[0] > 12 || r.progressAt > 80*time.Second {
			t.Errorf("wait %v: dropped on %v, back on %v, over after %v", wait, dropped, back, r.progressAt)
		}
	}
}

// smooth fails if a client's picture ever goes back, or leaps by more than some ticks in a frame.
func smooth(t *testing.T, c *client, most float64) {
	last := 0.0
	also(c, func(c *control) {
		now := float64(c.frame.Tick) + c.frame.Blend
		if c.frame.Tick > 30 && c.frame.Tick < c.run.config.Ticks-30 && (now < last || now-last > most) {
			t.Fatalf("the picture moved by %.2f ticks on tick %d", now-last, c.frame.Tick)
		}
		last = now
	})
}

func TestAMatchRunsAtAnySpeedAndDrawsSmoothly(t *testing.T) {
	for _, speed := range []float64{0.25, 0.7, 2, 4} {
		c := config{Seed: 1, Ticks: int64(600 * speed), Speed: speed, Clients: players(3, Link{RTT: 60 * ms, Jitter: 6 * ms, Loss: 0.02}, 8)}
		c.Clients[2].Spectate, c.Clients[2].SpectatorDelay = true, time.Second
		smooth(t, &c.Clients[0], 1.3*speed)
		r := prepare(t, game, c)
		res := complete(t, r)
		if s := res.Clients[0]; r.progressAt < 10500*ms || r.progressAt > 11500*ms || s.StalledTicks > 0 || s.LateInputs > c.Ticks/100 {
			t.Errorf("at %v times, 10 s took %v: %+v", speed, r.progressAt, s)
		}
	}
}

func TestTheHostChangesTheSpeedInMidMatch(t *testing.T) {
	c := config{Seed: 1, Ticks: 1500, Lobby: true, Clients: players(2, usualLink, 8)}
	c.Clients[1].Link.RTT = 100 * ms
	for tick, speed := range map[int64]float64{120: 4, 1080: 0.25, 1140: 1} {
		at(&c.Clients[0], tick, func(c *control) { _ = c.SetSpeed(speed) })
	}
	smooth(t, &c.Clients[1], 5.5)
	r := prepare(t, game, c)
	if res := complete(t, r); r.progressAt < 15*time.Second || r.progressAt > 18*time.Second || res.Clients[1].LateInputs > 40 {
		t.Errorf("2 + 4 + 4 + 6 s took %v: %+v", r.progressAt, res.Clients[1])
	}
}

func TestARoomFollowsItsSlowestMachine(t *testing.T) {
	c := config{Seed: 1, Ticks: 1200, FollowSlowest: true, Clients: players(3, usualLink, 8)}
	for i := range c.Clients {
		c.Clients[i].Lockstep, c.Clients[i].FrameRate = true, 60
	}
	at(&c.Clients[2], 100, func(c *control) { c.stepTime = 100 * ms }) // half the tick rate
	at(&c.Clients[2], 600, func(c *control) { c.stepTime = 0 })
	var behind time.Duration
	also(&c.Clients[2], func(c *control) { behind = max(behind, c.behind()) })
	heard := listen(&c.Clients[0])
	r := prepare(t, gameAt(20), c)
	res := complete(t, r)
	t.Logf("5 + 50 + 30 s took %v; the slow one was at most %v behind, and another stalled for %d ticks", r.progressAt, behind, res.Clients[0].StalledTicks)
	if got := kinds(*heard, res.Clients[2].Slot); behind > 2*time.Second || r.progressAt > 95*time.Second || res.Clients[0].StalledTicks > 10 ||
		slices.Contains(got, "dropped") || !slices.Contains(got, "lagging") || got[len(got)-1] != "recovered" {
		t.Errorf("the others heard %v", got)
	}
}

// randomSession is a random match with random things around it.
func randomSession(seed uint64) (sim.Game[world, input], config) {
	plain, c := randomMatch(seed)
	r := rand.New(rand.NewPCG(seed, 1))
	one := func(in int) bool { return r.IntN(in) == 0 }
	g := sessionGame(plain.TickRate)
	g.Over = plain.Over
	c.Ticks, c.Matches, c.Lobby = c.Ticks/2, 1+r.IntN(3), one(2)
	c.FollowSlowest, c.PauseForDropped, c.Speed = one(4), one(4), []float64{0, 0, 0.5, 2}[r.IntN(4)]
	if one(3) || c.PauseForDropped {
		c.Pauses, c.PauseTime, c.StallTime = 2, 20*time.Second, 8*time.Second
	}
	for i := range c.Clients {
		p, said := &c.Clients[i], 0
		if p.Step != nil {
			wrong := 1 + r.Int64N(c.Ticks)
			p.Step = func(w *world, t *sim.Tick[input]) {
				g.Step(w, t)
				w.Bias += int64(bit(t.Number == wrong))
			}
		}
		for range r.IntN(3) {
			p.Profiles = append(p.Profiles, fmt.Sprint("p", r.IntN(100)))
		}
		p.ReadyAfter = time.Duration(r.IntN(1500)) * ms
		also(p, func(c *control) {
			switch r := c.Rand(); r.IntN(600) {
			case 0, 1, 2, 3:
				said++
				_ = c.Say(fmt.Sprint(said), r.Perm(2)[:r.IntN(2)]...)
			case 4, 5:
				_ = c.SetProfile(fmt.Sprint("q", r.IntN(100)))
			case 6:
				_ = c.SetSettings([]byte{byte(r.Uint32())})
			case 7:
				_ = c.SetSpeed(0.5 + r.Float64()*2)
			}
		})
	}
	return g, c
}

// Run more with: go test ./net/netsim -run RandomSessions -sessions 10000
func TestRandomSessions(t *testing.T) {
	runs, seen := seeds(*sessionSeeds, 40), map[string]int{}
	for _, seed := range runs {
		res, err := Run(randomSession(seed))
		if err != nil {
			t.Errorf("%v (repeat it with -run RandomSessions -sessions 1 -seed %d)", err, seed)
			continue
		}
		seen["rematches"] += len(res.Earlier)
		for _, m := range append(res.Earlier, res) {
			seen[m.Outcome]++
			seen[m.Basis]++
		}
	}
	t.Log(seen)
	for _, what := range []string{"rematches", "completed", "referee", "unanimous", "alone"} {
		if seen[what] == 0 && len(runs) >= 40 {
			t.Errorf("no run had any %s", what)
		}
	}
}
