package client_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

type (
	digest = nettest.World
	keys   = nettest.Input
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// frozen returns a local client that shows its first world, and moves only by steps.
func frozen(t *testing.T, cfg client.Config) *nettest.Client {
	c := must(client.Local(nettest.Game(), cfg))
	t.Cleanup(func() { c.Close() })
	succeed(t, c.SetSpeed(0))
	must(c.Update(keys{}))
	return c
}

func stepBy(c *nettest.Client, ticks int, in ...keys) (f client.Frame[digest]) {
	for range ticks {
		c.Step()
		f = must(c.UpdateAll(in))
	}
	return f
}

func eventsOf(f client.Frame[digest]) (kinds []string) {
	for _, e := range f.Events {
		kinds = append(kinds, fmt.Sprint(e.Kind, " ", e.Slot))
	}
	return kinds
}

// The ticks of a match online, with a command and a pause, are entered again offline.
func TestSameInputsGiveTheSameChecksumsOfflineAndOnline(t *testing.T) {
	t.Parallel()
	g := nettest.Game()
	step := g.Step
	g.Init = func(w *digest, m sim.Match) { w.Digest = m.Seed + uint64(len(m.Profile(1).Claimed)+m.Slots) }
	g.Step = func(w *digest, t *sim.Tick[keys]) {
		step(w, t)
		if t.Paused || t.Resumed {
			w.Digest += uint64(t.Number)
		}
	}
	cfg := client.Config{Profiles: []string{"Ann", "Bo"}, Slots: 3, Ticks: 60, Seed: 7}
	var online []sim.Tick[keys]
	var sums [2][]uint64
	s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Policy: server.Wait}})
	c := must(client.Dial(t.Context(), s.URL(), g, cfg))
	defer c.Close()
	c.Watch(rollback.OnConfirmed(func(c rollback.Confirmation[digest, keys]) {
		tick := *c.Tick
		tick.Players, tick.Commands = slices.Clone(tick.Players), slices.Clone(tick.Commands)
		online, sums[0] = append(online, tick), append(sums[0], c.Checksum)
	}))
	var frames uint32
	nettest.Await(t, "the end", func() bool {
		frames++
		f := must(c.UpdateAll([]keys{{Keys: frames}, {Keys: frames / 3}}))
		if f.Paused {
			c.Resume()
		}
		if slices.Contains(eventsOf(f), "joined 1") {
			succeed(t, c.SendFor(1, []byte("go")))
			c.Pause()
		}
		return f.Over
	})

	local := must(client.Local(g, cfg))
	defer local.Close()
	local.Watch(rollback.OnConfirmed(func(c rollback.Confirmation[digest, keys]) { sums[1] = append(sums[1], c.Checksum) }))
	succeed(t, local.SetSpeed(0))
	must(local.Update(keys{}))
	var last client.Frame[digest]
	for _, tick := range online {
		for _, command := range tick.Commands {
			succeed(t, local.SendFor(command.Slot, command.Data))
		}
		if local.Resume(); tick.Paused {
			local.Pause()
		}
		last = stepBy(local, 1, tick.Players[0].Input, tick.Players[1].Input)
	}
	if len(sums[0]) != 60 || !slices.Equal(sums[0], sums[1]) || !slices.ContainsFunc(online, func(t sim.Tick[keys]) bool { return t.Paused }) {
		t.Errorf("online %x\noffline %x", sums[0], sums[1])
	}
	if got, want := local.Result(), c.Result(); !last.Over || last.Current.Commands != 1 || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("offline %+v, online %+v", got, want)
	}
}

func TestLocalMatchKeepsItsPaceAtAnySpeedAndFrameRate(t *testing.T) {
	for _, speed := range []float64{0, 0.05, 1, 3, 100} {
		for _, fps := range []time.Duration{25, 144} {
			synctest.Test(t, func(t *testing.T) {
				c := frozen(t, client.Config{})
				succeed(t, c.SetSpeed(speed))
				shown := 1.0
				for range 2 * fps {
					time.Sleep(time.Second / fps)
					f := must(c.Update(keys{}))
					if now := float64(f.Tick) + f.Blend; now < shown-1e-6 {
						t.Fatalf("at speed %v the picture went back from %v to %v", speed, shown, now)
					} else {
						shown = now
					}
				}
				if want := 1 + 120*speed; shown < want-0.01 || shown > want+0.01 {
					t.Errorf("at speed %v and %d fps, two seconds reach %v, not %v", speed, fps, shown, want)
				}
			})
		}
	}
}

func TestLocalInputHasNoDelayAndALongFrameIsNotMadeUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := must(client.Local(nettest.Game(), client.Config{Slots: 1, Seed: 1, Delay: 5}))
		defer c.Close()
		if got := eventsOf(must(c.Update(keys{}))); !slices.Equal(got, []string{"started 0"}) {
			t.Errorf("the first frame has %q", got)
		}
		time.Sleep(time.Millisecond)
		if f := must(c.Update(keys{Keys: 5})); f.Tick != 1 || f.Current.Digest != 31+5+1 {
			t.Errorf("tick %d has %+v", f.Tick, f.Current)
		}
		time.Sleep(time.Hour)
		must(c.Update(keys{}))
		if f := must(c.Update(keys{})); f.Tick != 1+15 {
			t.Errorf("an hour's frame led to tick %d", f.Tick)
		}
	})
}

func TestLocalPauseStandsStillAndCanBeSteppedThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := frozen(t, client.Config{})
		succeed(t, c.SetSpeed(1))
		var story []string
		frame := func() {
			time.Sleep(100 * time.Millisecond)
			f := must(c.Update(keys{}))
			story = append(story, fmt.Sprint(f.Tick, f.Paused, c.Roster().Phase == client.InPause, eventsOf(f)))
		}
		c.Pause()
		frame()
		frame()
		succeed(t, c.Step())
		frame()
		c.Resume()
		frame()
		want := []string{"1 true true [joined 0 paused 0]", "1 true true []", "2 true true []", "8 false false [resumed 0]"}
		if !slices.Equal(story, want) {
			t.Errorf("got %q", story)
		}
	})
}

func TestLocalPauseNeedsNoTickAtSpeedZero(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := frozen(t, client.Config{})
		stepBy(c, 1)
		want := func(story string) {
			t.Helper()
			time.Sleep(100 * time.Millisecond)
			f := must(c.Update(keys{}))
			if got := fmt.Sprint(f.Tick, f.Paused, c.Roster().Phase == client.InPause, eventsOf(f)); got != story {
				t.Errorf("got %q, want %q", got, story)
			}
		}
		c.Pause()
		want("1 true true [paused 0]")
		paused := must(c.SaveState())
		c.Resume()
		want("1 false false [resumed 0]")
		succeed(t, c.LoadState(paused), c.SetSpeed(1))
		want("1 true true []")
		want("1 true true []")
		succeed(t, c.Step(), c.SetSpeed(0))
		want("2 true true []")
		c.Resume()
		want("2 false false [resumed 0]")
		succeed(t, c.Step())
		want("3 false false []")
	})
}

func TestSaveStateLoadsAtOnceAndStartsAReplayOfItsOwn(t *testing.T) {
	dir := t.TempDir()
	c := frozen(t, client.Config{Ticks: 30, Record: dir})
	start := must(c.SaveState())
	stepBy(c, 10, keys{Keys: 1})
	state := must(c.SaveState())
	first := *stepBy(c, 20, keys{Keys: 2}).Current
	for _, again := range []struct {
		from client.State
		ones int
	}{{state, 0}, {start, 10}, {state, 0}} {
		succeed(t, c.LoadState(again.from))
		if f := must(c.Update(keys{})); f.Tick != again.from.Tick() || f.Over || !f.Correction.Reset {
			t.Fatalf("after loading tick %d the frame is %+v", again.from.Tick(), f)
		}
		stepBy(c, again.ones, keys{Keys: 1})
		if f := stepBy(c, 20, keys{Keys: 2}); !f.Over || *f.Current != first {
			t.Errorf("from tick %d: %+v, and at first %+v", again.from.Tick(), f.Current, first)
		}
	}
	succeed(t, c.Close())
	paths := must(filepath.Glob(filepath.Join(dir, "*.replay")))
	for _, path := range paths {
		verify(t, path, 30)
	}
	if len(paths) != 4 {
		t.Errorf("replays: %q", paths)
	}
	if err := frozen(t, client.Config{}).LoadState(state); err == nil {
		t.Error("another client took the state")
	}
}

// verify plays a replay to its last tick, and returns its first.
func verify(t *testing.T, path string, last int64) (first int64) {
	t.Helper()
	file := must(replays.Open(path))
	defer file.Close()
	if _, err := replays.Verify(t.Context(), bytes.NewReader(must(os.ReadFile(path))), nettest.Game()); err != nil || file.Info().LastTick != last {
		t.Errorf("%s ends on tick %d: %v", path, file.Info().LastTick, err)
	}
	return file.Info().FirstTick
}

func TestLocalMatchHasALobbyMessagesAndRematches(t *testing.T) {
	g := nettest.Game()
	g.Init = func(w *digest, m sim.Match) { w.Digest = uint64(len(m.Settings) + len(m.Profile(0).Claimed)) }
	c := must(client.Local(g, client.Config{Lobby: true, Ticks: 1}))
	defer c.Close()
	succeed(t, c.SetSpeed(0), c.SetReady(true), c.SetSettings([]byte("map")), c.SetProfile(0, "Ann"), c.Say("hi"))
	f, r := must(c.Update(keys{})), c.Roster()
	if f.Current != nil || f.Events[0].Text != "hi" || r.Phase != client.InLobby || r.Host != 0 || r.Seats[0].Ready || r.Seats[0].Profile.Claimed != "Ann" {
		t.Fatalf("the lobby has the frame %+v and the roster %+v", f, r)
	}
	var seeds []uint64
	for range 2 {
		succeed(t, c.SetReady(true))
		if f := must(c.Update(keys{})); f.Current == nil || f.Current.Digest != 6 {
			t.Fatalf("the match starts with %+v", f)
		}
		succeed(t, c.SetSettings(nil))
		if f := stepBy(c, 1); !f.Over || !slices.Equal(eventsOf(f), []string{"refused 0", "joined 0"}) || f.Events[0].Request != client.ToSetSettings || f.Events[1].Request != "" {
			t.Fatalf("the last frame is %+v", f)
		}
		seeds = append(seeds, c.Match().Seed)
		succeed(t, c.Rematch())
	}
	if seeds[0] == seeds[1] {
		t.Error("the rematch has the same seed")
	}
	succeed(t, c.Close())
	if _, err := c.Update(keys{}); !errors.Is(err, client.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestLocalMatchReportsAPanicAndBadData(t *testing.T) {
	c := must(client.Local(nettest.Game(func(*digest, int64) { panic("boom") }), client.Config{}))
	defer c.Close()
	must(c.Update(keys{}))
	c.Step()
	if _, err := c.Update(keys{}); err == nil || !errors.As(err, new(*sim.PanicError)) {
		t.Errorf("got %v", err)
	}
	g := nettest.Game()
	g.Load = func([]byte) (sim.Data, error) { return sim.Data{}, errors.New("no such map") }
	c = must(client.Local(g, client.Config{}))
	defer c.Close()
	nettest.Await(t, "the error", func() bool {
		_, err := c.Update(keys{})
		return err != nil && strings.Contains(err.Error(), "no such map")
	})
}

func TestBadConfigsAndSavesAreNamed(t *testing.T) {
	var save, over bytes.Buffer
	c := frozen(t, client.Config{Slots: 2})
	if err := c.Save(&save); err == nil {
		t.Error("tick 0 was saved")
	}
	stepBy(c, 5)
	succeed(t, c.Save(&save), c.Save(&over))
	ended := nettest.Game()
	ended.Over = func(w *digest) bool { return w.Joined > 0 }
	if _, err := client.Local(ended, client.Config{Load: &over}); err == nil || !strings.Contains(err.Error(), "was over by tick 5") {
		t.Errorf("a finished match: %v", err)
	}
	load := func() *bytes.Reader { return bytes.NewReader(save.Bytes()) }
	for phrase, cfg := range map[string]client.Config{
		"cannot bring a save":           {Load: load(), Spectate: true},
		"too few for 3 local players":   {Slots: 2, LocalPlayers: 3},
		"needs a save":                  {SavedSlots: []int{1}},
		"SavedSlots has 2 slots, for 1": {Load: load(), SavedSlots: []int{0, 1}},
		"the save has 2 slots":          {Load: load(), SavedSlots: []int{2}},
		"the save is of tick 5":         {Load: load(), Ticks: 5},
		"cut short":                     {Load: bytes.NewReader(save.Bytes()[:save.Len()-1])},
	} {
		if _, err := client.Local(nettest.Game(), cfg); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("want %q, got %v", phrase, err)
		}
	}
}

func TestLocalSpectatorWatchesAMatchWithoutPlayers(t *testing.T) {
	c := frozen(t, client.Config{Spectate: true, Record: t.TempDir()})
	var ticks, present int
	c.Watch(rollback.OnConfirmed(func(c rollback.Confirmation[digest, keys]) {
		ticks++
		for _, p := range c.Tick.Players {
			if p.Present {
				present++
			}
		}
	}))
	stepBy(c, 5)
	if ticks != 5 || present != 0 || c.Slot() != -1 || len(c.LocalSlots()) != 0 || c.Roster().Seats[0].State != client.Free {
		t.Errorf("%d ticks, %d inputs, slot %d of %v, roster %+v", ticks, present, c.Slot(), c.LocalSlots(), c.Roster())
	}
	if err := c.Send([]byte("x")); err == nil || !strings.Contains(err.Error(), "can only watch") {
		t.Errorf("a command: %v", err)
	}
	state := must(c.SaveState())
	stepBy(c, 2)
	succeed(t, c.LoadState(state))
	if f := must(c.Update(keys{})); f.Tick != 5 {
		t.Errorf("back on tick %d", f.Tick)
	}
	succeed(t, c.Close())
}

func TestFailedSaveLeavesTheEarlierOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "quick.save")
	c := frozen(t, client.Config{})
	stepBy(c, 5)
	succeed(t, c.SaveFile(path))
	before := must(os.ReadFile(path))
	err := frozen(t, client.Config{}).SaveFile(path)
	if files := must(os.ReadDir(filepath.Dir(path))); err == nil || len(files) != 1 || !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Errorf("after %v the folder has %v", err, files)
	}
}

func TestRequestsBeforeTheFrameOfAStartOrALoadAreKept(t *testing.T) {
	c := must(client.Local(nettest.Game(), client.Config{Ticks: 9}))
	defer c.Close()
	succeed(t, c.SetSpeed(0), c.Send([]byte("early")))
	must(c.Update(keys{}))
	if f := stepBy(c, 1); f.Current.Commands != 1 {
		t.Error("the command before the first frame is lost")
	}
	running := must(c.SaveState())
	c.Pause()
	stepBy(c, 1)
	paused := must(c.SaveState())

	succeed(t, c.LoadState(paused))
	c.Resume()
	must(c.Update(keys{}))
	if f := stepBy(c, 1); f.Paused {
		t.Error("the Resume after LoadState is lost")
	}
	succeed(t, c.Send([]byte("of the undone future")))
	for _, when := range []string{"during the match", "after its end"} {
		succeed(t, c.LoadState(running), c.Send([]byte("again")))
		c.Pause()
		must(c.Update(keys{}))
		if f := stepBy(c, 1); !f.Paused || f.Current.Commands != 2 {
			t.Errorf("%s, the tick after LoadState is %+v with %+v", when, f, f.Current)
		}
		stepBy(c, 7)
	}
}

func TestClosedLocalMatchStaysOver(t *testing.T) {
	c := frozen(t, client.Config{Ticks: 2})
	state := must(c.SaveState())
	stepBy(c, 2)
	succeed(t, c.Close())
	for call, err := range map[string]error{"LoadState": c.LoadState(state), "Step": c.Step(), "Rematch": c.Rematch()} {
		if err == nil {
			t.Errorf("%s works after Close", call)
		}
	}
	if f := must(c.Update(keys{})); !f.Over || f.Tick != 2 || c.Roster().Rematch {
		t.Errorf("the frame is %+v, and the roster %+v", f, c.Roster())
	}
}

func TestFinishedGameDoesNotReplaceASave(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"", nettest.Listen(t, server.Config{}).URL()} {
		path := filepath.Join(t.TempDir(), "auto.save")
		c := must(open(t.Context(), url, client.Config{Players: 1}))
		defer c.Close()
		nettest.Await(t, "a save", func() bool {
			must(c.Update(Input{}))
			return c.SaveFile(path) == nil
		})
		succeed(t, c.Send([]byte("surrender")))
		playOut(c)
		if err := c.SaveFile(path); err == nil || !strings.Contains(err.Error(), "the game is over") {
			t.Errorf("at %q: %v", url, err)
		}
		must(client.Local(Game, client.Config{Load: bytes.NewReader(must(os.ReadFile(path)))})).Close()
	}
}
