package room

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

func TestSendingEarlyDoesNotSpeedUpTheMatch(t *testing.T) {
	g := started(t, Config{})
	g.puppets[0].ahead, g.puppets[1].ahead = 100, 100
	sent := g.puppets[0].datagrams
	if g.run(200); g.log.newest() != 210 || g.puppets[0].closed != nil {
		t.Errorf("200 beats took the match from tick 10 to %d: %v", g.log.newest(), g.puppets[0].closed)
	}
	if n := g.puppets[0].datagrams - sent; n != 200 {
		t.Errorf("200 ticks took %d datagrams", n)
	}
}

func TestRoomsOfOneRateAreDueTogether(t *testing.T) {
	for _, at := range []time.Duration{1, 19 * time.Millisecond, 1000*24*time.Hour + 333*time.Millisecond} {
		r, err := New(Config{Game: testGame, Go: func(_, _ func()) {}}, at)
		if err != nil || r.Due()%period != 0 || r.Due() <= at || r.Due() > at+period {
			t.Errorf("made at %v, it is due at %v: %v", at, r.Due(), err)
		}
	}
}

func TestAServerThatStoodStillReplacesNoInputs(t *testing.T) {
	g := started(t, Config{})
	g.time += time.Second
	g.Advance(g.time)
	if s := g.Stats(); s.Lateness != time.Second-period || s.Tick != 11 {
		t.Errorf("%+v", s)
	}
	if g.run(10); g.Stats().Replaced > 0 || g.log.newest() != 21 {
		t.Errorf("%+v", g.Stats())
	}
}

func TestASilentClientGetsFewDatagrams(t *testing.T) {
	g := started(t, Config{})
	p := g.puppets[1]
	p.mute = true
	g.run(10)
	sent := p.datagrams
	if g.run(100); p.datagrams-sent != 20 {
		t.Errorf("%d datagrams in 2 s", p.datagrams-sent)
	}
	if g.run(150); p.closed == nil || p.closed.Code != wire.Timeout {
		t.Errorf("after 5 s: %v", p.closed)
	}
}

func TestRefusals(t *testing.T) {
	other := testGame
	other.Version = "2"
	for want, c := range map[string]struct {
		config Config
		hello  wire.Hello
		player string
		code   wire.Code
	}{
		"all 2 slots are taken":          {code: wire.Full},
		"takes no more players":          {config: Config{NoLateJoin: true, Setup: match.Setup{Slots: 3}}, code: wire.Full},
		"takes 0 spectators":             {config: Config{MaxSpectators: -1}, hello: wire.Hello{Spectate: true}, code: wire.Full},
		"delay of 2m0s":                  {hello: wire.Hello{Spectate: true, Delay: 2 * time.Minute}, code: wire.Limit},
		`"2" of "test", not version "1"`: {hello: wire.Hello{Game: other}, code: wire.OtherGame},
		"no longer held":                 {hello: wire.Hello{Secret: wire.Secret{9}}, code: wire.Gone},
		"in the room already":            {player: "a", code: wire.Denied},
		"cannot resume as a spectator":   {hello: wire.Hello{Spectate: true, Secret: wire.Secret{1}}, code: wire.Protocol},
	} {
		g := started(t, c.config)
		_, err := g.try(c.hello, c.player)
		var refusal *wire.Error
		if !errors.As(err, &refusal) || refusal.Code != c.code || !strings.Contains(refusal.Reason, want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if g.run(5); g.log.newest() != 15 || g.Stats().Players != 2 {
			t.Errorf("%q disturbed the match: %+v", want, g.Stats())
		}
	}
}

func TestTheSecretReplacesALiveConnection(t *testing.T) {
	g := started(t, Config{})
	old := g.puppets[1]
	p := g.join(wire.Hello{Secret: old.welcome.Secret, Confirmed: 10, Checked: 5}, "")
	p.checked = 5
	if g.run(20); p.Slot() != 1 || p.welcome.Snapshot || old.closed.Code != wire.Replaced || p.closed != nil || g.Stats().Replaced > 0 {
		t.Errorf("%+v, %v, %v", p.welcome, old.closed, p.closed)
	}
}

func TestARestartedProgramTakesItsSlotBack(t *testing.T) {
	var events []EventKind
	g := started(t, Config{Hooks: Hooks{Event: func(e Event) { events = append(events, e.Kind) }}})
	g.puppets[1].mute = true
	g.run(100)
	if _, err := g.try(wire.Hello{}, "c"); err == nil {
		t.Error("a stranger took the slot")
	}
	p := g.join(wire.Hello{}, "b")
	if g.run(5); p.Slot() != 1 || !slices.Equal(events, []EventKind{Joined, Joined, Dropped, Rejoined}) || g.Knows(wire.Secret{2}) {
		t.Errorf("slot %d, events %v", p.Slot(), events)
	}
}

func TestTheLogStaysShortInALongMatch(t *testing.T) {
	g := started(t, Config{History: 10 * time.Second})
	length := func() int64 { return g.log.End - g.log.First }
	stuck := g.join(wire.Hello{Spectate: true}, "")
	stuck.behind = true
	longest := int64(0)
	for range 2000 {
		g.run(1)
		longest = max(longest, length())
	}
	g.Disconnected(g.time, stuck.Conn, true)
	if g.run(250); longest < 500 || longest > 502 || length() > 52 || g.recorded < 2000 {
		t.Errorf("it held up to %d ticks for a spectator that was stuck, and holds %d now; %d recorded", longest, length(), g.recorded)
	}
}

func TestASlowRefereeStallsItsRoomInsteadOfFillingMemory(t *testing.T) {
	var keyframes []int64
	g := started(t, Config{Referee: testReferee, Hooks: Hooks{Keyframe: func(tick int64, _ []byte) { keyframes = append(keyframes, tick) }}})
	g.stalled = true
	if g.run(2000); g.log.newest() < 750 || g.log.newest() > 760 || len(g.jobs) != 2 {
		t.Fatalf("at tick %d, with %d parts of jobs", g.log.newest(), len(g.jobs))
	}
	g.stalled = false
	if g.run(1000); g.recorded < 1700 || g.Stats().Desyncs > 0 || !slices.Equal(keyframes, []int64{1500}) {
		t.Errorf("%d ticks recorded, keyframes %v: %+v", g.recorded, keyframes, g.Stats())
	}
}

func TestStopAndCloseEachFinishOnceWithEveryTickRecorded(t *testing.T) {
	for name, end := range map[string]func(*rig){
		"stop":  func(g *rig) { g.Stop(g.time, "bye"); g.run(600) },
		"close": func(g *rig) { g.Close(g.time, wire.Shutdown, "bye") },
	} {
		g := started(t, Config{Referee: testReferee})
		end(g)
		if !g.Done() || g.puppets[0].closed == nil {
			t.Errorf("%s: the room is not done", name)
		}
		g.Close(g.time, wire.Shutdown, "again")
		g.run(5)
		if len(g.results) != 1 || g.results[0].Outcome != wire.Stopped || g.results[0].Tick != 10 || g.results[0].Reason != "bye" || g.recorded != 10 {
			t.Errorf("%s: %d ticks recorded: %+v", name, g.recorded, g.results)
		}
		if _, err := g.try(wire.Hello{Secret: wire.Secret{1}}, ""); err == nil {
			t.Errorf("%s: a player came back to a room that is done", name)
		}
	}
}

func TestALobbyDoesNotLastForEver(t *testing.T) {
	for _, keep := range []bool{false, true} {
		g := newRig(t, Config{KeepEmpty: keep, StartTimeout: 2 * time.Second})
		g.Disconnected(g.time, g.join(wire.Hello{}, "").Conn, true)
		if g.run(2); g.Done() == keep {
			t.Errorf("KeepEmpty %v: done is %v after the last one left", keep, g.Done())
		}
		if g.run(100); !g.Done() || len(g.results) != 1 || g.results[0].Outcome != wire.Abandoned {
			t.Errorf("KeepEmpty %v: %+v", keep, g.results)
		}
	}
}

func TestCheckNamesWhatIsOutOfRange(t *testing.T) {
	for want, c := range map[string]Config{
		"Players is -1":      {Players: -1},
		"Slots is 2; use 3":  {Players: 3, Setup: match.Setup{Slots: 2}},
		"Timeout is 1ms":     {Timeout: time.Millisecond},
		"MaxCommand is":      {MaxCommand: 2 << 20},
		"CommandBudget is 1": {CommandBudget: 1},
		"MaxAhead is 481":    {MaxAhead: 481},
	} {
		if err := c.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := (Config{}).Check(); err != nil {
		t.Error(err)
	}
}

// Whatever a third player sends, the match of the other two goes on.
//
// Fuzz with -fuzzminimizetime 10x, or nearly all the time goes to minimizing.
func FuzzMember(f *testing.F) {
	var codec wire.Codec
	for _, m := range []wire.Message{
		&wire.Checksums{First: 1, Sums: []uint64{1, 9}, Over: 1}, &wire.Have{IDs: []int64{1}}, &wire.Loaded{ID: 1, OK: true},
		&wire.Submit{Data: []byte("x")}, &wire.Offer{ID: 1, Size: 1}, &wire.Chunk{Data: []byte{1}}, &wire.Goodbye{Fault: "\n"},
		&wire.Ask{Serial: 1, For: wire.ToSay, Text: "x"}, &wire.Prepared{Edition: 1}, &wire.Fence{Match: 1}, &wire.Ping{Milliseconds: 1},
	} {
		f.Add(slices.Clone(codec.Encode(m)), []byte{3, 0, 9, 0, 5, 2, 0, 12, 3, 1, 7})
	}
	f.Fuzz(func(t *testing.T, message, datagram []byte) {
		for lane := range wire.Lane(wire.Lanes) {
			g := started(t, Config{Setup: match.Setup{Slots: 3}, RepairByMajority: true, NoPause: true})
			p := g.join(wire.Hello{}, "")
			p.mute = true
			for range 3 {
				g.Datagram(g.time, p.Conn, datagram)
				g.Message(g.time, p.Conn, lane, message)
				g.run(5)
			}
			if g.log.newest() < 23 || g.Stats().Players < 2 {
				t.Errorf("%+v", g.Stats())
			}
		}
	})
}

func TestARoomDoesNotCountItsOwnStandstillAsSilence(t *testing.T) {
	g := started(t, Config{Wait: true})
	g.time += time.Minute
	g.Advance(g.time)
	g.Disconnected(g.time, g.puppets[1].Conn, false) // as QUIC will have it after so long
	g.run(100)
	p := g.join(wire.Hello{Secret: wire.Secret{2}, Confirmed: g.log.newest(), Checked: 10}, "")
	p.checked = 10
	if g.run(10); g.puppets[0].closed != nil || g.roster.present != 3 || g.roster.seats[1].since != 1 || g.Stats().Tick < 20 {
		t.Errorf("%v: %+v", g.puppets[0].closed, g.Stats())
	}
}

func TestASeatThatIsReservedInTheLobbyYieldsOnlyWhenItIsNeeded(t *testing.T) {
	g := newRig(t, Config{Players: 3})
	g.join(wire.Hello{}, "")
	g.join(wire.Hello{}, "").mute = true
	g.run(400)
	g.join(wire.Hello{}, "").mute = true
	if _, err := g.try(wire.Hello{}, ""); err == nil {
		t.Error("it yielded after 8 s")
	}
	if g.run(150); !g.Knows(wire.Secret{2}) {
		t.Error("it yielded to nobody")
	}
	if p := g.join(wire.Hello{}, ""); p.Slot() != 1 || g.Knows(wire.Secret{2}) {
		t.Errorf("the newcomer has slot %d", p.Slot())
	}
}

func TestASpectatorCannotResumeItsWayPastItsDelay(t *testing.T) {
	g := started(t, Config{SpectatorDelay: time.Second})
	p := g.join(wire.Hello{Spectate: true}, "")
	p.behind = true
	g.run(100)
	p = g.join(wire.Hello{Spectate: true, Secret: p.welcome.Secret, Confirmed: 110, Checked: 110}, "")
	if !p.welcome.Snapshot || p.welcome.Newest != 60 {
		t.Errorf("%+v", p.welcome)
	}
}

func TestARepeatedRequestToPauseDoesNotUndoALaterResume(t *testing.T) {
	g := started(t, Config{})
	p := g.puppets[0]
	ask := func(p *puppet, wish wire.Ask) wire.Phase {
		g.Message(g.time, p.Conn, wire.Control, new(wire.Codec).Encode(&wish))
		g.run(2)
		return g.Stats().Phase
	}
	got := []wire.Phase{ask(p, wire.Ask{Serial: 1}), ask(g.puppets[1], wire.Ask{Serial: 1, For: wire.ToResume}), ask(p, wire.Ask{Serial: 1})}
	if !slices.Equal(got, []wire.Phase{wire.Paused, wire.Running, wire.Running}) {
		t.Error(got)
	}
}

func TestDiallingAgainAndAgainDoesNotKeepAnEndedRoom(t *testing.T) {
	g := started(t, Config{Ticks: 20})
	deserted := time.Duration(0)
	for start := g.time; !g.Done() && g.time-start < 5*time.Minute; g.run(200) {
		if p, err := g.try(wire.Hello{Secret: wire.Secret{1}, Confirmed: 10, Checked: 10}, ""); err == nil {
			p.checked = 10
		}
		if deserted == 0 && g.Deserted() {
			deserted = g.time - start
		}
	}
	if !g.Done() || deserted == 0 || deserted > 20*time.Second {
		t.Errorf("done: %v; deserted after %v", g.Done(), deserted)
	}
}

func TestPausingAgainAndAgainDoesNotExcuseAMissingInput(t *testing.T) {
	g := started(t, Config{Wait: true})
	p := g.puppets[0]
	wish := func(on bool) { g.Message(g.time, p.Conn, wire.Control, new(wire.Codec).Encode(&wire.Pause{On: on})) }
	wish(true)
	g.run(1)
	p.ahead = 0
	for range 10 {
		wish(false)
		g.run(200)
		wish(true)
	}
	if g.roster.present != 2 {
		t.Errorf("on tick %d the slots %b are present", g.log.newest(), g.roster.present)
	}
}

func TestAClientThatNeverLoadsItsSnapshotHoldsOnlySoManyTicks(t *testing.T) {
	g := started(t, Config{Referee: testReferee})
	g.run(100)
	p := g.join(wire.Hello{Spectate: true}, "")
	p.behind = true
	var held int64
	for range 20 {
		p.idle = false
		g.run(5)
		p.idle = true
		g.run(2000)
		held = max(held, g.log.End-g.log.First)
	}
	if p.closed != nil || held < 2000 || held > g.ticks(loadLimit+61*time.Second) {
		t.Errorf("the log holds %d ticks: %v", held, p.closed)
	}
}
