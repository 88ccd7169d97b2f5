package room

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

func (g *rig) tell(p *puppet, lane wire.Lane, m wire.Message) {
	g.Message(g.time, p.Conn, lane, new(wire.Codec).Encode(m))
}

func TestARepeatedRequestGetsItsFirstAnswerAndDoesNothing(t *testing.T) {
	var a asks
	granted := 0
	for _, serial := range []int64{1, 2, 4, 1, 2, 4} {
		answer := a.answer(serial, func() string {
			granted++
			return strings.Repeat("no", int(serial%2))
		})
		if answer.Serial != serial || (answer.Refusal == "no") != (serial == 1) {
			t.Errorf("request %d: %+v", serial, answer)
		}
	}
	for serial := range int64(1000) {
		a.answer(5+serial, func() string { return "no" })
	}
	if granted != 3 || len(a.refusals) != wire.MaxAsks {
		t.Errorf("%d were granted, and %d refusals are kept", granted, len(a.refusals))
	}
}

func TestAResultNeedsMoreThanHalfOfTheMachinesThatWereThere(t *testing.T) {
	for _, c := range []struct {
		said     string
		electors int
		want     string
	}{
		{"{}", 1, "{} alone 1"}, {"{} {}", 2, "{} unanimous 2"}, {`{"A":1} {} {}`, 3, "{} majority 2"}, {"{} {}", 3, "{} majority 2"},
		{"{}", 2, " none 0"}, {`{} {"A":1}`, 2, " none 0"}, {"{} {}", 4, " none 0"}, {"", 0, " none 0"}, {"[]", 1, " none 0"}, {"{", 1, " none 0"},
	} {
		var testimonies [][]byte
		for s := range strings.FieldsSeq(c.said) {
			testimonies = append(testimonies, []byte(s))
		}
		if fields, basis, witnesses := weigh(testimonies, c.electors); fmt.Sprintf("%s %s %d", fields, basis, witnesses) != c.want {
			t.Errorf("%q of %d: %s, %s, %d", c.said, c.electors, fields, basis, witnesses)
		}
	}
}

func TestARematchIgnoresTheTrafficOfTheMatchBefore(t *testing.T) {
	g := newRig(t, Config{Players: 1, Ticks: 10, Referee: testReferee, NextSeed: func() uint64 { return 7 }})
	p := g.join(wire.Hello{Features: wire.AllFeatures}, "")
	g.run(50)
	g.tell(p, wire.Control, &wire.Ask{Serial: 1, For: wire.ForRematch})
	g.run(5) // its datagrams still have the old match's bits, and say that it is ready
	g.tell(p, wire.Control, &wire.Checksums{First: 9, Sums: []uint64{1}})
	g.tell(p, wire.Commands, &wire.Submit{})
	if w := p.welcome; w.Match != 1 || w.Setup.Seed != 7 || g.phase != wire.Lobby || p.closed != nil || p.machine.sender.submitted > 0 {
		t.Fatalf("%v in the phase %v: %+v", p.closed, g.phase, w)
	}
	g.tell(p, wire.Commands, &wire.Fence{Lane: wire.Commands, Match: 1})
	g.tell(p, wire.Commands, &wire.Submit{})
	p.match = 1
	if p.machine.sender.submitted != 1 {
		t.Error("a command after the fence was ignored")
	}
	if g.run(2); g.phase != wire.Countdown {
		t.Errorf("the phase is %v", g.phase)
	}
}

func TestNobodyIsReadyInTheLobbyOfARematch(t *testing.T) {
	g := newRig(t, Config{Players: 2, Ticks: 10, Lobby: true, Referee: testReferee, NextSeed: func() uint64 { return 7 }})
	players := []*puppet{g.join(wire.Hello{Features: wire.AllFeatures}, ""), g.join(wire.Hello{Features: wire.AllFeatures}, "")}
	for serial, ask := range []wire.Ask{{For: wire.ToBeReady, Number: 1}, {For: wire.ForRematch}} {
		ask.Serial = int64(serial + 1)
		for _, p := range players {
			g.tell(p, wire.Control, &ask)
		}
		g.run(50)
	}
	for i, p := range players {
		if r := p.roster; p.welcome.Match != 1 || r.Phase != wire.Lobby || r.Seats[0].Ready || r.Seats[1].Ready {
			t.Errorf("player %d, in match %d, was told %+v", i, p.welcome.Match, r)
		}
	}
}

// Clients do anything that is well formed, in any order. No transition is illegal, which
// would panic, and the room ends once they have all fallen silent.
func TestNoOrderOfRequestsBreaksARoom(t *testing.T) {
	rematches := int64(0)
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		one := func(in int) bool { return r.IntN(in) == 0 }
		c := Config{
			Players: 1 + r.IntN(2), Setup: match.Setup{Slots: 4}, Ticks: 20 + r.Int64N(40), Wait: one(2), Lobby: one(2), PauseForDropped: one(2),
			FollowSlowest: one(2), StallTime: time.Second, Timeout: 300 * time.Millisecond, Hold: time.Second, MaxPause: time.Second,
			StartTimeout: 10 * time.Second, Linger: time.Second, NextSeed: r.Uint64, KeepEmpty: true,
		}
		if one(2) {
			c.Referee = testReferee
		}
		g := newRig(t, c)
		for serial := range int64(200) {
			g.run(r.IntN(8))
			if len(g.puppets) == 0 || one(8) {
				h := wire.Hello{Features: wire.AllFeatures, Spectate: one(5), Look: one(10), Profiles: []string{"a", "b"}[:r.IntN(3)], Match: g.match}
				if len(g.puppets) > 0 && one(3) {
					h.Secret = g.puppets[r.IntN(len(g.puppets))].welcome.Secret
					if one(2) {
						h.Uses = wire.SeatKeys
					}
				}
				_, _ = g.try(h, []string{"", "x", "y"}[r.IntN(3)]) // a refusal is as good
				continue
			}
			p := g.puppets[len(g.puppets)-1-r.IntN(min(len(g.puppets), 4))]
			if p.match != g.match {
				p.match, p.checked = g.match, 0
				g.tell(p, wire.Control, &wire.Fence{Match: g.match})
			}
			switch r.IntN(20) {
			case 0:
				p.mute = !p.mute
			case 1:
				g.Disconnected(g.time, p.Conn, one(2))
			case 2:
				_ = g.Kick(g.time, r.IntN(4), "out")
			case 3, 4, 5, 6, 7:
				g.tell(p, wire.Control, &wire.Ask{Serial: serial, For: wire.ForRematch, Number: uint64(g.match)})
			default:
				g.tell(p, wire.Control, &wire.Ask{Serial: serial, For: wire.Want(r.IntN(10)), Number: []uint64{0, 1, 50, 1 << 63}[r.IntN(4)], Text: "t"})
			}
		}
		for _, p := range g.puppets {
			p.mute = true
		}
		if g.run(1000); !g.Done() || len(g.results) != int(g.match)+1 {
			t.Fatalf("seed %d: %d results of %d matches, in the phase %v", seed, len(g.results), g.match+1, g.phase)
		}
		rematches += g.match
	}
	if rematches < 50 {
		t.Errorf("only %d rematches", rematches)
	}
}

func TestLeavingAndComingBackEarnsNoNewRation(t *testing.T) {
	g := started(t, Config{Pauses: 1})
	for _, want := range []wire.Phase{wire.Paused, wire.Running} {
		p := g.puppets[len(g.puppets)-1]
		g.tell(p, wire.Control, &wire.Pause{On: true})
		if g.run(2); g.phase != want {
			t.Errorf("the phase is %v, not %v", g.phase, want)
		}
		g.tell(p, wire.Control, &wire.Pause{})
		g.tell(p, wire.Control, &wire.Goodbye{})
		g.join(wire.Hello{}, "b")
		if g.run(5); g.roster.present != 3 {
			t.Fatal("it has not joined again")
		}
	}
}

func TestAResultTellsOfThoseWhoWereKickedOrDroppedJustBeforeTheEnd(t *testing.T) {
	for want, remove := range map[string]func(*rig){
		"10 cheating": func(g *rig) { _ = g.Kick(g.time, 1, "cheating") },
		"260 the player was dropped, and was not back by the end": func(g *rig) { g.puppets[1].mute = true; g.run(300) },
	} {
		g := started(t, Config{})
		remove(g)
		g.Close(g.time, wire.Shutdown, "bye")
		if p := g.summary().Players; fmt.Sprint(p[1].Left, " ", p[1].Reason) != want || p[0].Left != 0 || len(g.electors()) != 1 {
			t.Errorf("got %+v, want %q", p, want)
		}
	}
}

func TestOnlyAPlayerCanKeepAFeatureOutOfARoom(t *testing.T) {
	g := newRig(t, Config{})
	old := g.join(wire.Hello{Spectate: true}, "")
	g.join(wire.Hello{Features: wire.AllFeatures, Profiles: []string{"a"}}, "")
	if old.closed == nil || !strings.HasSuffix(old.closed.Reason, "needs: profiles") {
		t.Errorf("the spectator: %v", old.closed)
	}
	g = newRig(t, Config{})
	g.join(wire.Hello{}, "")
	if _, err := g.try(wire.Hello{Features: wire.AllFeatures, Profiles: []string{"a"}}, ""); !strings.HasSuffix(fmt.Sprint(err), "too old for: profiles") {
		t.Error(err)
	}
}

func TestAHostWhoNeverLoadsDoesNotBlockAForcedStart(t *testing.T) {
	g := newRig(t, Config{Lobby: true, Maps: true})
	hello := wire.Hello{Features: wire.AllFeatures, Uses: wire.Maps}
	g.join(hello, "")
	g.tell(g.join(hello, ""), wire.Control, &wire.Prepared{Edition: 1, Hash: 9})
	if err := g.Start(g.time); err != nil {
		t.Fatal(err)
	}
	if g.run(240); g.phase != wire.Lobby {
		t.Error("it did not wait for the host")
	}
	if g.run(20); g.phase != wire.Countdown || g.roster.joined != 2 || g.Setup().DataHash != 9 {
		t.Errorf("%v, with the starters %b", g.phase, g.roster.joined)
	}
}

func TestALookIsNoWayPastADelayOrABan(t *testing.T) {
	g := started(t, Config{SpectatorDelay: time.Second})
	if err := g.Kick(g.time, 1, "out"); err != nil {
		t.Fatal(err)
	}
	for player, want := range map[string]string{"b": "out", "c": "only with a delay"} {
		if _, err := g.try(wire.Hello{Spectate: true, Look: true}, player); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	g = newRig(t, Config{KeepEmpty: true})
	first := g.join(wire.Hello{Spectate: true, Look: true}, "")
	second := g.join(wire.Hello{Spectate: true, Look: true, Secret: first.welcome.Secret}, "")
	if g.run(300); first.closed == nil || second.closed == nil {
		t.Errorf("after 6 s: %v, %v", first.closed, second.closed)
	}
}
