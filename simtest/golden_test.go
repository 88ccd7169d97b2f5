package simtest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

func TestGoldenRecordsOnceAndThenHoldsTheGameToIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), "testdata", "match.replay")
	sound := planted(func(*World) {})
	fails := func(g sim.Game[World, Input], want string) {
		t.Helper()
		if err := simtest.Golden(g, script, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	fails(planted(func(*World) { panic("oops") }), "oops")
	fails(sound, "has been recorded")
	recorded, _ := os.ReadFile(path)
	if err := simtest.Golden(sound, script, path); err != nil {
		t.Fatal(err)
	}
	fails(planted(func(w *World) { w.Target++ }), "tick 20")
	newer := sound
	newer.Version = "2"
	fails(newer, `version "1"`)
	if now, _ := os.ReadFile(path); !bytes.Equal(now, recorded) {
		t.Error("the file was overwritten")
	}
	if err := os.WriteFile(path, recorded[:len(recorded)-5], 0o666); err != nil {
		t.Fatal(err)
	}
	fails(sound, "is cut")
}

func TestAScriptMayDropAPlayerWhoHoldsAKey(t *testing.T) {
	var held [6]bool // by tick
	game := sim.Game[int64, bool]{Name: "keys", Version: "1", TickRate: 60, Step: func(w *int64, t *sim.Tick[bool]) {
		held[t.Number] = t.Players[1].Input
		if t.Players[1].Input {
			*w += t.Number
		}
	}}
	script := simtest.Script[int64, bool]{Match: sim.Match{Slots: 2}, Ticks: 5, Play: func(_ *int64, t *sim.Tick[bool]) {
		switch p := &t.Players[1]; t.Number {
		case 1:
			p.Input = true
		case 3:
			p.Present, p.Change = false, sim.Dropped
		case 5:
			p.Present, p.Change = true, sim.Rejoined
		}
	}}
	if err := simtest.Sync(game, script); err != nil {
		t.Error(err)
	}
	path := filepath.Join(t.TempDir(), "match.replay")
	if err := simtest.Golden(game, script, path); err == nil || !strings.Contains(err.Error(), "has been recorded") {
		t.Fatal(err)
	}
	if err := simtest.Golden(game, script, path); err != nil || held != [6]bool{1: true, 2: true, 5: true} {
		t.Errorf("the key was held on %v: %v", held, err)
	}
}
