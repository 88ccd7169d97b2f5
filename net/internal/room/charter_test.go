package room

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

var store = flag.Bool("store", false, "write the sealed match in testdata, if it is missing")

// storedMatch is what a server has sealed. In a rolling deploy a later release must take it over,
// so its file is never replaced.
type storedMatch struct {
	Term                wire.Term
	Secret              wire.Secret
	Pass, Bundle        []byte
	Newest              int64
	CharterOfEveryField []byte
}

const storedPath = "testdata/v1.sealed.json"

// everyField has no zero in a field that travels, so that one which is renamed is missed.
var everyField = &charter{
	Rules: Config{
		Game:    match.Game{Name: "g", Version: "1", TickRate: 2, Fingerprint: 3, DataHash: 4, ChecksumVersion: 5, InputSize: 6},
		Setup:   match.Setup{Seed: 1, Slots: 2, Settings: []byte{3}, Profiles: []match.Profile{{ID: "i", Vouched: "v", Claimed: "c"}}, DataHash: 4},
		Origin:  Origin{Saved: wire.Saved{Tick: 1, Checksum: 2, Held: 3, Present: 4, Paused: true, Tags: []wire.Tag{{5}}}, Strict: true},
		Players: 1, Ticks: 2, Tolerance: 3, MaxRepairs: 4, Linger: 5, Pauses: 6, PauseTime: 7, StallTime: 8, Speed: 9,
		MaxPause: 10, SpectatorDelay: 11, Timeout: 12, Hold: 13, StartTimeout: 14, History: 15, MaxSpectators: 16, MaxCommand: 17,
		CommandBudget: 18, CommandRate: 19, MaxSnapshot: 20, MaxAhead: 21, DatagramRate: 22, MessageRate: 23,
		ShareTags: true, Wait: true, RepairByMajority: true, Lobby: true, HostSpeed: true, Maps: true, ShareIDs: true, Direct: true,
		FollowSlowest: true, PauseForDropped: true, NoLateJoin: true, NoPause: true, KeepEmpty: true,
	},
	Refereed: true, Rematch: true, Brought: true, Ending: true,
	Needs: 1, Match: 2, Edition: 3, Speed: 4, WantedSpeed: 5, Pauser: 6, Joined: 7, Departed: 8, Kept: 9,
	Banned: map[string]wire.Error{"p": {Code: wire.Denied, Reason: "r"}},
	Result: wire.Result{Outcome: wire.Stopped, Tick: 1, Agreed: 2, Checksum: 3, Reason: "r", Desyncs: []wire.Desync{{Tick: 4, Slots: []int{5}, Verdict: match.ByMajority}}},
	Stints: []Stint{{Slot: 1, Player: "p", Joined: 2, Left: 3, Reason: "r", Dropped: 4}},
	Machines: []charterMachine{{
		Secret: wire.Secret{1}, Player: "p", Features: 2, Elects: true,
		Seats: []charterSeat{{Slot: 3, Since: 4, Starter: true, Profile: match.Profile{ID: "i"}}},
	}},
}

func storeMatch(t *testing.T) {
	g := inFleet(t, Config{Ticks: 200, Hold: time.Hour}, "a")
	p := g.puppets[0]
	g.Message(g.time, p.Conn, wire.Commands, new(wire.Codec).Encode(&wire.Submit{Data: []byte("go")}))
	g.run(second)
	data, _ := json.MarshalIndent(storedMatch{
		p.welcome.Term, p.welcome.Secret, p.pass.Sealed, wire.AppendBundle(nil, p.charter.Sealed, &g.term.journal), g.log.newest(),
		everyField.seal(g.term.stamp),
	}, "", "\t")
	if err := os.WriteFile(storedPath, append(data, '\n'), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestAMatchOfAnEarlierReleaseIsTakenOver(t *testing.T) {
	if _, err := os.Stat(storedPath); err != nil && *store {
		storeMatch(t)
	}
	var s storedMatch
	data, err := os.ReadFile(storedPath)
	if err != nil || json.Unmarshal(data, &s) != nil {
		t.Fatalf("%s cannot be read: %v", storedPath, err)
	}
	if c, err := openCharter(testFleet.Key.For(s.Term.Match), s.CharterOfEveryField); err != nil || !reflect.DeepEqual(c, everyField) {
		t.Errorf("the charter opens as %+v, %v", c, err)
	}

	sealed, ticks, err := wire.ParseBundle(s.Bundle)
	if err != nil {
		t.Fatal(err)
	}
	next := mustering(t, s.Term.Match)
	p := next.receive(&puppet{welcome: wire.Welcome{Secret: s.Secret, Term: s.Term}, pass: wire.Pass{Sealed: s.Pass}, charter: wire.Charter{Sealed: sealed}}, ticks)
	next.run(4 * second)
	if w := p.welcome; w.Term.Number != 2 || w.Newest != s.Newest || w.Applied != 1 || w.Forked || next.config.Hold != time.Hour || next.log.newest() != 200 {
		t.Errorf("the match reaches tick %d, after the welcome %+v and %v", next.log.newest(), w, p.closed)
	}
}

func TestARoomThatThousandsHaveLeftCanStillMove(t *testing.T) {
	g := inFleet(t, Config{}, "a")
	for i := range maxStints - 1 {
		g.roster.stints = append(g.roster.stints, &Stint{Player: fmt.Sprintf("%0128d", i), Joined: 1, Left: 2})
	}
	g.run(second + 1)
	next := g.successor()
	next.receive(g.puppets[0], &g.term.journal)
	if !next.confirms(10) {
		t.Fatal("the match has not gone on")
	}
	if s := next.roster.stints; len(s) < 800 || s[0].Player != "a" || s[len(s)-1].Player != g.roster.stints[maxStints-1].Player {
		t.Errorf("it remembers %d players, from %q", len(s), s[0].Player)
	}
}
