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
