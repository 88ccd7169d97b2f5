package replaytest

import (
	"bytes"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/sim"
)

// Setup is that of every match here.
var Setup = match.Setup{Seed: 5, Slots: 3}

// Tick returns tick n of every match here. Slot 1 sends a command on every 25th.
func Tick(n int64) match.Tick {
	t := match.Tick{Number: n, Present: 7, Inputs: []byte{1, byte(n / 4 % 3), 0}}
	if n == 1 {
		t.Joined = 7
	}
	if n%25 == 0 {
		t.Commands = []match.Command{{Slot: 1, Data: []byte("spawn")}}
	}
	return t
}

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Bind returns the runner of g.
func Bind(t testing.TB, g sim.Game[World, Input]) *match.Runner {
	game, err := bind.Game(g)
	Check(t, err)
	return game
}

// WorldAt plays g up to a tick.
func WorldAt(t testing.TB, g sim.Game[World, Input], last int64) match.World {
	w, err := Bind(t, g).Start(Setup)
	Check(t, err)
	for n := int64(1); n <= last; n++ {
		Check(t, w.Step(new(Tick(n)), nil))
	}
	return w
}

// Recording says what a replay holds.
type Recording struct {
	First, Last int64
	Relay       bool // no keyframes but the one that it may begin with
	Header      func(*replayfile.Header)
	Edit        func(*replayfile.Record) // called before the tick is played
}

// Of records g, in chunks of 10 ticks.
func (r Recording) Of(t testing.TB, g sim.Game[World, Input]) []byte {
	var file bytes.Buffer
	h := replayfile.Header{Game: Bind(t, g).Game, Setup: Setup, FirstTick: r.First}
	if r.Header != nil {
		r.Header(&h)
	}
	w, err := replayfile.NewWriter(&file, h)
	Check(t, err)
	world := WorldAt(t, g, r.First)
	if r.First > 0 {
		Check(t, w.Keyframe(r.First, world.Encode()))
	}
	for n := r.First + 1; n <= r.Last; n++ {
		rec := replayfile.Record{Tick: Tick(n), Agreed: true}
		if r.Edit != nil {
			r.Edit(&rec)
		}
		Check(t, world.Step(&rec.Tick, nil))
		Check(t, w.Tick(&rec.Tick, world.Checksum(), rec.Agreed))
		if !r.Relay && replayfile.KeyframeDue(n, g.TickRate) {
			Check(t, w.Keyframe(n, world.Encode()))
		}
		if n%10 == 0 {
			Check(t, w.Flush())
		}
	}
	Check(t, w.Close())
	return file.Bytes()
}

// Open opens a replay in memory.
func Open(t testing.TB, file []byte) *replayfile.File {
	f, err := replayfile.NewFile(bytes.NewReader(file), int64(len(file)))
	Check(t, err)
	return f
}

// Report returns the report of a match in which slot 1 changed its world at the
// end of a tick, and slots 0 and 2 outvoted it. The agreed world is 3 ticks old.
func Report(t testing.TB, tick int64, change func(*World)) *match.Report {
	side := func(w match.World, arch string, slots ...int) match.Side {
		s := match.Side{Checksum: w.Checksum(), World: w.Encode()}
		for _, slot := range slots {
			s.Peers = append(s.Peers, match.Peer{Slot: slot, Platform: match.Platform{OS: "linux", Arch: arch, GoVersion: "go1.26.0", Build: "v1.0.0"}})
		}
		return s
	}
	return &match.Report{
		Game: Bind(t, Game).Game, Setup: Setup, Tick: tick, Verdict: match.ByMajority,
		AgreedTick: tick - 3, Agreed: WorldAt(t, Game, tick-3).Encode(),
		Ticks: []match.Tick{Tick(tick - 2), Tick(tick - 1), Tick(tick)},
		Sides: []match.Side{
			side(WorldAt(t, Game, tick), "amd64", 0, 2),
			side(WorldAt(t, Sabotaged(tick, change), tick), "arm64", 1),
		},
	}
}

// ReportFile returns the bytes of a report's file.
func ReportFile(t testing.TB, r *match.Report) []byte {
	var file bytes.Buffer
	Check(t, replayfile.WriteReport(&file, r))
	return file.Bytes()
}

// Save returns g after a tick, as slot 0 saved it. Slot 1 is free, and the player
// of slot 2 has dropped.
func Save(t testing.TB, g sim.Game[World, Input], tick int64) *match.Save {
	w := WorldAt(t, g, tick)
	return &match.Save{
		Game: Bind(t, g).Game, Setup: Setup, Tick: tick, Checksum: w.Checksum(), Snapshot: w.Encode(),
		Seats: []match.SavedSeat{{Held: true, Present: true, Local: true}, {}, {Held: true, Profile: match.Profile{Claimed: "Cy\x1b[2J"}}},
	}
}

// SaveFile returns the bytes of a save's file.
func SaveFile(t testing.TB, s *match.Save) []byte {
	var file bytes.Buffer
	Check(t, replayfile.WriteSave(&file, s))
	return file.Bytes()
}

// Contains fails the test unless text has each of the parts, in this order.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := []byte(text)
	for _, part := range parts {
		var found bool
		_, rest, found = bytes.Cut(rest, []byte(part))
		if !found {
			t.Errorf("%q is missing from its place in:\n%s", part, text)
			return
		}
	}
}
