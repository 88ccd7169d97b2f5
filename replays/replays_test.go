package replays_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

func TestWriterRefusesTicksThatWouldNotReplay(t *testing.T) {
	w, err := replays.NewWriter(io.Discard, Game, sim.Match{Slots: 1})
	if err != nil {
		t.Fatal(err)
	}
	one := []sim.Player[Input]{{Present: true}}
	for want, tick := range map[string]sim.Tick[Input]{
		"cannot follow tick 0": {Number: 2, Players: one},
		"has 0 players":        {Number: 1},
		"not Present":          {Number: 1, Players: []sim.Player[Input]{{Input: Input{Add: 1}}}},
		"command of slot 1":    {Number: 1, Players: one, Commands: []sim.Command{{Slot: 1}}},
	} {
		if err := w.Write(&tick, new(World)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := w.Write(&sim.Tick[Input]{Number: 1, Players: one}, new(World)); err != nil {
		t.Errorf("after the refusals: %v", err)
	}
}

func TestPanicIsAPanicError(t *testing.T) {
	broken := Game
	broken.Step = func(w *World, t *sim.Tick[Input]) { w.Total += 2 + 0/(5-t.Number) }
	_, verifying := replays.Verify(t.Context(), bytes.NewReader(record(10)), broken)
	player, err := replays.NewPlayer(open(record(10)), broken)
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range []error{verifying, player.SeekTick(t.Context(), 10)} {
		if p, ok := errors.AsType[*sim.PanicError](err); !ok || p.Tick != 5 {
			t.Errorf("got %v", err)
		}
	}
}
