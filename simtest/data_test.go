package simtest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

type purse struct{ Gold, Names int64 }

// mine returns a game whose data is a list of yields, and a script with a late join.
func mine(yield int64, dig func(yields []int64)) (sim.Game[purse, bool], simtest.Script[purse, bool]) {
	veins := sim.NewLoader(func([]byte) ([]int64, uint64, error) {
		yields := []int64{yield, 0}
		hash, err := sim.HashData(yields)
		return yields, hash, err
	})
	g := sim.Game[purse, bool]{
		Name: "mine", Version: "1", TickRate: 60, Load: veins.Load,
		Init: func(w *purse, m sim.Match) { w.Names = int64(len(m.Profile(0).ID)) },
		Step: func(w *purse, t *sim.Tick[bool]) {
			w.Gold += veins.From(t.Data)[0]
			w.Names += int64(len(t.Profile(1).Claimed))
			dig(veins.From(t.Data))
		},
	}
	return g, simtest.Script[purse, bool]{
		Match: sim.Match{Slots: 2, Profiles: []sim.Profile{{ID: "ada"}}}, Ticks: 20,
		Play: func(w *purse, t *sim.Tick[bool]) {
			if t.Number == 10 {
				t.Players[1].Change, t.Profiles = sim.Joined, []sim.Profile{1: {Claimed: "Bo"}}
			}
			if t.Number == 20 && (w.Names != 5 || veins.From(t.Data)[0] == 0) {
				panic("a profile or the data did not arrive")
			}
		},
	}
}

func wantText(t *testing.T, err error, want string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestDataAndProfilesReachTheGame(t *testing.T) {
	g, script := mine(3, func([]int64) {})
	path := filepath.Join(t.TempDir(), "mine.replay")
	wantText(t, simtest.Golden(g, script, path), "has been recorded")
	if err, again := simtest.Sync(g, script), simtest.Golden(g, script, path); err != nil || again != nil {
		t.Errorf("got %v and %v", err, again)
	}
	g, script = mine(4, func([]int64) {})
	wantText(t, simtest.Golden(g, script, path), "use the same data files")

	script.Play = func(_ *purse, t *sim.Tick[bool]) { t.Profiles = []sim.Profile{2: {ID: "x"}} }
	wantText(t, simtest.Sync(g, script), "tick 1: Script.Play: there are 3 profiles for 2 slots")
}

func TestSyncFindsAWriteToTheData(t *testing.T) {
	wantText(t, simtest.Sync(mine(3, func(yields []int64) { yields[1] = 1 })), "wrote to its read-only data")
	wantText(t, simtest.Sync(mine(3, func(yields []int64) { yields[0]++ })), "other matches share: tick 1: ")
}

func TestSyncFindsALoaderThatVaries(t *testing.T) {
	g, script := mine(3, func([]int64) {})
	var hash uint64
	g.Load = sim.NewLoader(func([]byte) ([]int64, uint64, error) {
		hash++
		return nil, hash, nil
	}).Load
	wantText(t, simtest.Sync(g, script), "and then 0000000000000002 for the same settings")
}
