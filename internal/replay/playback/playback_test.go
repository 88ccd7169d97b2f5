package playback

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
)

func verify(t *testing.T, file []byte, game *match.Runner, opts Options) (Result, error) {
	r, err := replayfile.NewReader(bytes.NewReader(file))
	rt.Check(t, err)
	return Verify(t.Context(), r, game, opts)
}

func TestKilledRecordingVerifiesUpToItsLastWholeChunk(t *testing.T) {
	file, game := rt.Recording{Last: 70}.Of(t, rt.Game), rt.Bind(t, rt.Game)
	reached := map[int64]bool{}
	for size := len(file) - 1; ; size -= 23 {
		res, err := verify(t, file[:size], game, Options{})
		if errors.Is(err, ErrNoChecksums) {
			rt.Contains(t, err.Error(), "cut short")
			break
		}
		if err != nil || !res.Cut || res.Compared != res.LastTick || res.Checksum != rt.WorldAt(t, rt.Game, res.LastTick).Checksum() {
			t.Fatalf("%d of %d bytes: %+v, %v", size, len(file), res, err)
		}
		reached[res.LastTick] = true
	}
	if len(reached) != 7 {
		t.Errorf("the cuts ended at ticks %v, not at each of 7 chunks", reached)
	}
}

func TestAnotherVersionIsRefusedBeforeTickZero(t *testing.T) {
	file := rt.Recording{Last: 5}.Of(t, rt.Game)
	newer := rt.Game
	newer.Version = "2"
	newer.Init = func(*rt.World, sim.Match) { t.Error("Init ran") }
	_, verifying := verify(t, file, rt.Bind(t, newer), Options{})
	_, playing := NewPlayer(rt.Open(t, file), rt.Bind(t, newer))
	for _, err := range []error{verifying, playing} {
		rt.Contains(t, fmt.Sprint(err), `version "1"`, `version "2"`)
	}
}

func TestTicksWithoutChecksumsProveNothing(t *testing.T) {
	game, faulty := rt.Bind(t, rt.Game), rt.Sabotaged(15, rt.Nudge)
	unvouched := func(from, to int64) rt.Recording {
		return rt.Recording{Last: 70, Edit: func(r *replayfile.Record) { r.Agreed = r.Tick.Number < from || r.Tick.Number > to }}
	}
	if res, err := verify(t, unvouched(10, 19).Of(t, rt.Game), game, Options{}); err != nil || res.Compared != 60 {
		t.Errorf("%+v, %v", res, err)
	}
	if _, err := verify(t, unvouched(1, 70).Of(t, rt.Game), game, Options{}); err != ErrNoChecksums {
		t.Errorf("no checksums: %v", err)
	}
	for to, want := range map[int64]string{19: "tick 20 differs", 70: "tick 60 differs" /* by its keyframe */} {
		_, err := verify(t, unvouched(10, to).Of(t, faulty), game, Options{})
		rt.Contains(t, fmt.Sprint(err), want)
	}
}

func TestCopyGainsKeyframesAndKeepsEveryTick(t *testing.T) {
	game := rt.Bind(t, rt.Game)
	for first, want := range map[int64]string{0: "[60 120]", 45: "[45 60 120]", 60: "[60 120]"} {
		relay := rt.Recording{First: first, Last: 130, Relay: true}.Of(t, rt.Game)
		var copied bytes.Buffer
		before, err := verify(t, relay, game, Options{Copy: &copied})
		rt.Check(t, err)
		if after, err := verify(t, copied.Bytes(), game, Options{}); err != nil || after != before {
			t.Errorf("the copy gives %+v, %v; want %+v", after, err, before)
		}
		var ticks []int64
		for _, k := range rt.Open(t, copied.Bytes()).Keyframes {
			ticks = append(ticks, k.Tick)
		}
		if fmt.Sprint(ticks) != want {
			t.Errorf("from tick %d: keyframes %v", first, ticks)
		}
	}
}

func TestBadKeyframeIsNeverUsed(t *testing.T) {
	game := rt.Bind(t, rt.Game)
	for want, snapshot := range map[string][]byte{
		"not a snapshot":       []byte("rubbish"),
		"not the world that w": rt.WorldAt(t, rt.Game, 2).Encode(),
	} {
		var file bytes.Buffer
		w, err := replayfile.NewWriter(&file, replayfile.Header{Game: game.Game, Setup: rt.Setup})
		rt.Check(t, err)
		rt.Check(t, w.Tick(new(rt.Tick(1)), rt.WorldAt(t, rt.Game, 1).Checksum(), true))
		rt.Check(t, w.Keyframe(1, snapshot))
		rt.Check(t, w.Tick(new(rt.Tick(2)), rt.WorldAt(t, rt.Game, 2).Checksum(), true))
		rt.Check(t, w.Close())

		f := rt.Open(t, file.Bytes())
		p, err := NewPlayer(f, game)
		rt.Check(t, err)
		rt.Contains(t, fmt.Sprint(p.SeekTick(t.Context(), 2)), "keyframe of tick 1", want)
		_, err = Stored(f, f.Keyframes[0])
		rt.Contains(t, fmt.Sprint(err), "keyframe of tick 1", want)
		_, err = verify(t, file.Bytes(), game, Options{})
		rt.Contains(t, fmt.Sprint(err), "tick 1")
	}
}

func TestSeekingGivesBothWorldsAndGoesThroughKeyframes(t *testing.T) {
	const last = 200
	var want [last + 1]uint64
	world := rt.WorldAt(t, rt.Game, 0)
	for n := range int64(last + 1) {
		want[n] = world.Checksum()
		rt.Check(t, world.Step(new(rt.Tick(n+1)), nil))
	}
	steps, counted := 0, rt.Game
	counted.Step = func(w *rt.World, tick *sim.Tick[rt.Input]) { steps++; rt.Game.Step(w, tick) }

	rng := rand.New(rand.NewPCG(1, 2))
	for _, r := range []rt.Recording{{Last: last}, {First: 45, Last: last}, {Last: last, Relay: true}} {
		p, err := NewPlayer(rt.Open(t, r.Of(t, rt.Game)), rt.Bind(t, counted))
		rt.Check(t, err)
		targets := []int64{-5, 60, 61, 60, 59, 120, 120, 121, 45, 46, 999}
		for range 20 {
			targets = append(targets, rng.Int64N(last))
		}
		for _, target := range append(targets, last) {
			steps = 0
			rt.Check(t, p.SeekTick(t.Context(), target))
			tick := min(max(target, r.First), last)
			previous, current := p.Worlds()
			if p.Tick() != tick || current.Checksum() != want[tick] || previous.Checksum() != want[max(tick-1, r.First)] {
				t.Fatalf("seeking tick %d gave other worlds, at tick %d", target, p.Tick())
			}
			if !r.Relay && steps > 60 {
				t.Errorf("seeking tick %d took %d steps", target, steps)
			}
		}
		if err := p.Step(); err != io.EOF || p.Tick() != last {
			t.Errorf("at the end: %v", err)
		}
	}
}

func TestPlayerOutlivesMismatchPanicAndCancellation(t *testing.T) {
	f := rt.Open(t, rt.Recording{Last: 70}.Of(t, rt.Game))
	p, err := NewPlayer(f, rt.Bind(t, rt.Sabotaged(1, rt.Nudge)))
	rt.Check(t, err)
	rt.Contains(t, fmt.Sprint(p.Step(), p.Step()), "tick 1 differs", "tick 2 differs")

	p, err = NewPlayer(f, rt.Bind(t, rt.Sabotaged(5, func(*rt.World) { panic("boom") })))
	rt.Check(t, err)
	rt.Contains(t, fmt.Sprint(p.SeekTick(t.Context(), 9), p.Step()), "tick 5: boom", "tick 5: boom")
	rt.Check(t, p.SeekTick(t.Context(), 4))
	rt.Check(t, p.SeekTick(t.Context(), 65))

	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.SeekTick(ended, 70); err != context.Canceled || p.Tick() != 65 {
		t.Errorf("at tick %d: %v", p.Tick(), err)
	}
	if err := p.SeekTick(&overdue{Context: t.Context()}, 70); err != context.DeadlineExceeded || p.Tick() != 65 {
		t.Errorf("past the deadline, at tick %d: %v", p.Tick(), err)
	}
	rt.Check(t, p.Step())
}

// overdue is a context whose timer has had no chance to fire, as in WebAssembly.
type overdue struct {
	context.Context
	fired bool // only once somebody waits
}

func (*overdue) Deadline() (time.Time, bool) { return time.Unix(1, 0), true }

func (o *overdue) Done() <-chan struct{} {
	done := make(chan struct{})
	close(done)
	o.fired = true
	return done
}

func (o *overdue) Err() error {
	if o.fired {
		return context.DeadlineExceeded
	}
	return nil
}

func TestDiffNamesWhatPartsFirst(t *testing.T) {
	a := rt.Open(t, rt.Recording{Last: 60}.Of(t, rt.Game))
	on25 := func(edit func(*match.Tick)) rt.Recording {
		return rt.Recording{First: 20, Last: 50, Edit: func(r *replayfile.Record) {
			if r.Tick.Number == 25 {
				edit(&r.Tick)
			}
		}}
	}
	for want, b := range map[string]rt.Recording{
		" 0 []": on25(func(*match.Tick) {}),
		"input 25 [Players[2].Input: {Add:0} != {Add:-1}]":                    on25(func(t *match.Tick) { t.Inputs[2] = 255 }),
		"input 25 [Players[0].Replaced: false != true]":                       on25(func(t *match.Tick) { t.Replaced = 1 }),
		"input 25 [Players[2].Present: true != false Players[2].Change: unch": on25(func(t *match.Tick) { t.Present, t.Left = 3, 4 }),
		"input 25 [Paused: false != true]":                                    on25(func(t *match.Tick) { t.Paused = true }),
		"input 25 [Commands length: 1 != 0]":                                  on25(func(t *match.Tick) { t.Commands = nil }),
		`input 25 [Commands[0].Data: "spawn" of 5 bytes != "spoon" of 5`:      on25(func(t *match.Tick) { t.Commands[0].Data = []byte("spoon") }),
		"setup 0 [Seed: 5 != 6]":                                              {Last: 5, Header: func(h *replayfile.Header) { h.Setup.Seed++ }},
		`A is a replay of "pairs" and B of "x"`:                               {Last: 5, Header: func(h *replayfile.Header) { h.Game.Name = "x" }},
	} {
		p, err := Diff(t.Context(), a, rt.Open(t, b.Of(t, rt.Game)))
		rt.Contains(t, fmt.Sprintf("%s %d %v %v", p.Cause, p.Tick, p.Differences, err), want)
	}
}
