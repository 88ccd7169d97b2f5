// Package golden holds every architecture to one recorded match of arena.
package golden

import (
	"embed"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/simtest"
)

const (
	path  = "arena.replay"
	ticks = 10_800
	slots = 5
)

// The pattern also matches this file, so the package still compiles when the
// replay has been deleted to record it for a new version of the game.
//
//go:embed arena*
var files embed.FS

// script has bots play for three minutes, while one of them comes and goes.
func script() simtest.Script[arena.World, arena.Input] {
	var bots [slots]*arena.Bot
	for slot := range bots {
		bots[slot] = arena.NewBot(slot, 1)
	}
	changes := map[int64]sim.Change{100: sim.Dropped, 200: sim.Rejoined, 300: sim.Left, 400: sim.Joined}
	return simtest.Script[arena.World, arena.Input]{
		Match: sim.Match{Seed: 1, Slots: slots, Settings: arena.Settings(46)},
		Ticks: ticks,
		Play: func(w *arena.World, t *sim.Tick[arena.Input]) {
			if c, ok := changes[t.Number]; ok {
				t.Players[2] = sim.Player[arena.Input]{Change: c, Present: c == sim.Rejoined || c == sim.Joined}
			}
			for slot, bot := range bots {
				if t.Players[slot].Present {
					t.Players[slot].Input = bot.Input(w, t.Number)
				}
			}
		},
	}
}

func TestGoldenArena(t *testing.T) {
	f, err := files.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()

	// The replay guards only the rules that its match exercises.
	var kinds [arena.PickedUp + 1]int
	var seen ecs.Cursor
	var round arena.Round
	game := arena.Game
	game.Step = func(w *arena.World, t *sim.Tick[arena.Input]) {
		arena.Game.Step(w, t)
		for hit := range w.Hits.Read(&seen) {
			kinds[hit.Kind]++
		}
		round = w.Round
	}
	r, err := replays.Verify(t.Context(), f, game)
	if err != nil || r.Cut || r.Compared != ticks {
		t.Fatalf("%+v, %v", r, err)
	}
	for kind, n := range kinds {
		if n == 0 || round.Number < 2 {
			t.Errorf("the match had %d hits of kind %d in %d rounds", n, kind, round.Number)
		}
	}
}

// This is the test that records the replay, if there is none.
func TestRecording(t *testing.T) {
	if testing.Short() {
		t.Skip("verifies the same file as TestGoldenArena")
	}
	if err := simtest.Golden(arena.Game, script(), path); err != nil {
		t.Fatal(err)
	}
}

func TestSync(t *testing.T) {
	s := script()
	s.Ticks = 500
	if err := simtest.Sync(arena.Game, s); err != nil {
		t.Fatal(err)
	}
}
