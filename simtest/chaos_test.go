package simtest_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

type shop struct {
	Stock [4]int32
	Open  bool
	Away  int32
}

func shopGame(step func(w *shop, t *sim.Tick[Input])) sim.Game[shop, Input] {
	return sim.Game[shop, Input]{Name: "shop", Version: "1", TickRate: 60, Step: step}
}

func chaotic(seed uint64) simtest.Script[shop, Input] {
	return simtest.Script[shop, Input]{Match: sim.Match{Seed: seed, Slots: 3}, Ticks: 300, Chaos: true}
}

func TestChaosFindsAnUncheckedIndex(t *testing.T) {
	_, file, line, _ := runtime.Caller(0)
	g := shopGame(func(w *shop, t *sim.Tick[Input]) {
		for _, c := range t.Commands {
			if len(c.Data) == 3 && c.Data[0] == 2 {
				w.Stock[c.Data[1]]++
			}
		}
	})
	for seed := range uint64(10) {
		err := simtest.Sync(g, chaotic(seed))
		if _, ok := errors.AsType[*sim.PanicError](err); !ok {
			t.Fatalf("seed %d: got %v", seed, err)
		}
		wantText(t, err, "the game panicked on tick 1: runtime error: index out of range")
		wantText(t, err, fmt.Sprintf("with length 4\n\tat %s:%d\nThis script", file, line+4))
		if text := err.Error(); strings.Count(text, "sim.Command{") != 1 || strings.Contains(text, "t.Players") {
			t.Errorf("seed %d was not shrunk: %v", seed, err)
		}
	}
}

// Only one command in thousands gets this far.
func TestChaosGuessesALetter(t *testing.T) {
	g := shopGame(func(w *shop, t *sim.Tick[Input]) {
		for _, c := range t.Commands {
			if len(c.Data) >= 2 && c.Data[0] == 'b' && t.Players[c.Slot].Input.Heal > 0 && t.Number > 100 {
				w.Stock[c.Data[1]]++
			}
		}
	})
	for seed := range uint64(5) {
		s := chaotic(seed)
		s.Ticks = 600
		wantText(t, simtest.Sync(g, s), `[]byte("b\x04")`)
	}
}

func TestChaosDamagesTheCommandsOfPlay(t *testing.T) {
	g := shopGame(func(w *shop, t *sim.Tick[Input]) {
		for _, c := range t.Commands {
			if item, ok := strings.CutPrefix(string(c.Data), "purchase item "); ok {
				if i, err := strconv.Atoi(item); err == nil && i < len(w.Stock) {
					w.Stock[i]++
				}
			}
		}
	})
	s, calls := chaotic(1), int64(0)
	s.Play = func(_ *shop, t *sim.Tick[Input]) {
		calls++
		if t.Number == 200 {
			t.Commands = []sim.Command{{Data: []byte("purchase item 3")}}
		}
	}
	wantText(t, simtest.Sync(g, s), `[]byte("purchase item -`)
	if calls != s.Ticks {
		t.Errorf("Play was called %d times", calls)
	}
}

// pasted is what Sync printed in the test below.
func pasted() simtest.Script[shop, Input] {
	script := simtest.Script[shop, Input]{
		Match: sim.Match{Seed: 1, Slots: 3},
		Ticks: 4,
		Play: func(_ *shop, t *sim.Tick[Input]) {
			switch t.Number {
			case 2:
				t.Players[2].Present, t.Players[2].Change = false, sim.Dropped
			case 3:
				t.Players[0].Input.Heal = -128
			case 4:
				t.Players[2].Present, t.Players[2].Change = true, sim.Rejoined
			}
		},
	}
	return script
}

// The fault takes an input, a drop and a rejoin, and is a desync and no panic.
func TestAShrunkScriptCanBePasted(t *testing.T) {
	var outside int32
	g := shopGame(func(w *shop, t *sim.Tick[Input]) {
		w.Open = w.Open || t.Players[0].Input.Heal < 0
		if w.Open && t.Players[2].Change == sim.Rejoined {
			outside++
			w.Away = outside
		}
	})
	const want = "system \"Step\" gave another result on a decoded copy of the same world:\n\tAway: "
	err := simtest.Sync(g, chaotic(1))
	wantText(t, err, want)
	wantText(t, simtest.Sync(g, pasted()), want)
	source, readErr := os.ReadFile("chaos_test.go")
	if readErr != nil {
		t.Skip(readErr)
	}
	_, script, _ := strings.Cut(fmt.Sprint(err), "\n\n")
	if script == "" || !strings.Contains(strings.ReplaceAll(string(source), "\r", ""), strings.ReplaceAll(script, "\n", "\n\t")) {
		t.Errorf("pasted is not the script in %v", err)
	}
}

func TestChaosDoesAllThatAServerMayAndNoMore(t *testing.T) {
	type seat uint8
	const free, here, away seat = 0, 1, 2
	type room struct{ Seats [3]seat }
	moves := map[sim.Change]map[seat]seat{
		sim.Unchanged: {free: free, here: here, away: away},
		sim.Joined:    {free: here}, sim.Dropped: {here: away}, sim.Rejoined: {away: here}, sim.Left: {here: free, away: free},
	}
	seen := map[string]bool{}
	g := sim.Game[room, bool]{Name: "room", Version: "1", TickRate: 60, Step: func(w *room, t *sim.Tick[bool]) {
		anyone := false
		for slot, p := range t.Players {
			next, ok := moves[p.Change][w.Seats[slot]]
			if !ok || p.Present != (next == here) {
				panic(fmt.Sprintf("%+v in seat %d", p, w.Seats[slot]))
			}
			seen[fmt.Sprint(p.Change, w.Seats[slot])] = true
			w.Seats[slot], anyone = next, anyone || p.Present
		}
		for _, c := range t.Commands {
			anyone = anyone && t.Players[c.Slot].Present
		}
		if !anyone {
			panic("nobody is there, or a sender is not")
		}
	}}
	for seed := range uint64(5) {
		script := simtest.Script[room, bool]{Match: sim.Match{Seed: seed, Slots: 3}, Ticks: 300, Chaos: true, Play: func(_ *room, t *sim.Tick[bool]) {
			if change, ok := map[int64]sim.Change{100: sim.Dropped, 200: sim.Rejoined}[t.Number]; ok {
				t.Players[1] = sim.Player[bool]{Change: change, Present: change == sim.Rejoined}
			}
		}}
		if err := simtest.Sync(g, script); err != nil {
			t.Fatal(err)
		}
	}
	if len(seen) != 8 {
		t.Errorf("saw only %v", seen)
	}
}

func TestAFailureThatDoesNotRepeatIsStillReported(t *testing.T) {
	once := true
	err := simtest.Sync(shopGame(func(_ *shop, t *sim.Tick[Input]) {
		if len(t.Commands) > 0 && once {
			once = false
			panic("once")
		}
	}), chaotic(1))
	wantText(t, err, ": once\n\tat ")
	wantText(t, err, "not shrunk")
}
