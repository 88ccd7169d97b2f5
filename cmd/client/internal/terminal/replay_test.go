package terminal

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

// record returns 2,000 ticks of eight bots. From tick wrong on, unless it is 0,
// the recorded world is not the one that arena computes.
func record(t *testing.T, wrong int64) []byte {
	var file bytes.Buffer
	match := sim.Match{Seed: 3, Slots: arena.MaxShips, Settings: arena.Settings(30)}
	out, err := replays.NewWriter(&file, arena.Game, match)
	if err != nil {
		t.Fatal(err)
	}
	var w arena.World
	arena.Game.Init(&w, match)
	var players []*arena.Bot
	for slot := range match.Slots {
		players = append(players, arena.NewBot(slot, match.Seed))
	}
	tick := sim.Tick[arena.Input]{Players: make([]sim.Player[arena.Input], match.Slots)}
	for tick.Number = 1; tick.Number <= 2000; tick.Number++ {
		for slot, bot := range players {
			tick.Players[slot] = sim.Player[arena.Input]{Present: true, Input: bot.Input(&w, tick.Number)}
		}
		if arena.Game.Step(&w, &tick); tick.Number == wrong {
			w.Ships[0].Wins++
		}
		if err := out.Write(&tick, &w); err != nil {
			t.Fatal(err)
		}
	}
	if err := out.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func open(t *testing.T, data []byte) *Replay {
	file, err := replays.NewFile(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	replay, err := NewReplay(file)
	if err != nil {
		t.Fatal(err)
	}
	return replay
}

func TestReplayControls(t *testing.T) {
	replay := open(t, record(t, 0))
	r := start(t, "", replay)
	r.seeAtLeast(`playing 1x .* tick +(\d+) of 2000`, 5)
	r.typeKeys(" 5")
	halfway := r.see(`paused  1x  0:16 / 0:33 .* tick 1000 of 2000`)
	r.typeKeys(".")
	r.see(`paused .* tick 1001 of`)
	r.typeKeys(",,")
	r.see(`paused .* tick  999 of`)
	r.press(tcell.KeyRight)
	r.see(`paused .* tick 1299 of`)
	r.press(tcell.KeyLeft)
	r.press(tcell.KeyLeft)
	r.see(`paused .* tick  699 of`)
	r.press(tcell.KeyPgDn)
	r.see(`(?s)The end.*ended .* tick 2000 of`)
	r.typeKeys("5")
	if again := r.see(`paused .* tick 1000 of`); again != halfway {
		t.Errorf("one tick has two pictures:\n%s\n%s", halfway, again)
	}
	r.press(tcell.KeyHome)
	r.typeKeys(",-----")
	r.see(`paused  0.125x .* tick    0 of`)
	r.typeKeys("9++++++++ ")
	r.see(`ended   16x .* tick 2000 of`)
	r.typeKeys("---- ")
	r.see(`playing 1x .* tick  +\d+ of`)
	r.typeKeys("q")
	if err := errors.Join(r.end(), replay.Err()); err != nil {
		t.Error(err)
	}
}

// play gives a replay frames of 10 ms each, on a clock of its own.
func play(r *Replay, frames int) {
	for range frames {
		r.update(r.shown.Add(10 * time.Millisecond))
	}
}

func TestSpeedScalesTime(t *testing.T) {
	data := record(t, 0)
	for keys, want := range map[string]int64{"": 60, "-": 30, "---": 8, "+": 120, " ": 0} {
		r := open(t, data)
		r.update(time.Now())
		for _, k := range keys {
			r.press(key(k), time.Time{})
		}
		// A frame on a busy machine may give up a tick.
		if play(r, 100); r.player.Tick() > want+1 || r.player.Tick() < want*9/10 {
			t.Errorf("after %q a second played %d ticks, want %d", keys, r.player.Tick(), want)
		}
	}
}

func TestAMismatchPausesOnceAndIsKept(t *testing.T) {
	replay := open(t, record(t, 10))
	r := start(t, "", replay)
	r.see(`(?s)not the match that was recorded.*paused .* tick   10 of 2000 MISMATCH at 10`)
	r.typeKeys(" ")
	r.seeAtLeast(`playing .* tick +(\d+) of 2000 MISMATCH at 10`, 20)
	r.typeKeys("q")
	r.end()
	if mismatch, ok := errors.AsType[*replays.MismatchError](replay.Err()); !ok || mismatch.Tick != 10 {
		t.Errorf("got %v", replay.Err())
	}
}

func TestACutReplayPlaysToTheCut(t *testing.T) {
	data := record(t, 0)
	r := start(t, "", open(t, data[:len(data)/2]))
	r.see(`playing .* cut short`)
	r.press(tcell.KeyEnd)
	r.see("The file is cut short here")
	r.seeAtLeast(`ended .* tick +(\d+) of`, 500)
}

func TestDamageStopsAReplayButNotTheViewer(t *testing.T) {
	data := record(t, 0)
	data[len(data)/2] ^= 0xff
	replay := open(t, data)
	r := start(t, "", replay)
	r.typeKeys("8")
	r.see(`Cannot play past tick \d+`)
	r.typeKeys("1")
	r.see(`paused .* tick  200 of`)
	r.typeKeys("q")
	if r.end(); replay.Err() == nil {
		t.Error("the damage is forgotten")
	}
}

func TestEverySizeShowsEightShipsScores(t *testing.T) {
	r := open(t, record(t, 0))
	for r.update(time.Now()); len(r.bursts) < 3; play(r, 1) {
		if r.ended() {
			t.Fatal("the replay showed no hits")
		}
	}
	for _, width := range []int{0, 1, 39, 40, 41, 63, 80, 300} {
		for _, height := range []int{0, 1, 9, 10, 11, 24, 90} {
			top, _, _ := strings.Cut(picture(r, width, height), "\n")
			if width >= minWidth && height >= minHeight && len(strings.Fields(top)) < arena.MaxShips {
				t.Errorf("%dx%d: the top line is %q", width, height, top)
			}
		}
	}
}
