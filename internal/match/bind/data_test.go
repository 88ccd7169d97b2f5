package bind_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/sim"
)

type tally struct{ Sum int64 }

// counted returns a game that adds up the length of its settings, and the number
// of its loads. Loading "slow" waits for release.
func counted(t *testing.T, release <-chan struct{}) (*match.Runner, *atomic.Int32) {
	loads := new(atomic.Int32)
	sizes := sim.NewLoader(func(settings []byte) (int64, uint64, error) {
		loads.Add(1)
		switch string(settings) {
		case "slow":
			<-release
		case "missing":
			return 0, 0, errors.New("no such map")
		case "panic":
			panic("boom")
		}
		return int64(len(settings)), 100 + uint64(len(settings)), nil
	})
	runner, err := bind.Game(sim.Game[tally, bool]{
		Name: "g", Version: "1", TickRate: 60, Load: sizes.Load,
		Init: func(w *tally, m sim.Match) { w.Sum = sizes.From(m.Data) },
		Step: func(w *tally, t *sim.Tick[bool]) { w.Sum += sizes.From(t.Data) },
	})
	if err != nil {
		t.Fatal(err)
	}
	return runner, loads
}

func TestEachWorldStepsWithTheDataOfItsMatch(t *testing.T) {
	runner, _ := counted(t, nil)
	setup := match.Setup{Slots: 1, Settings: []byte("abc")}
	started, err := runner.Start(setup)
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := runner.Decode(setup, started.Encode())
	if err != nil {
		t.Fatal(err)
	}
	other, err := runner.Start(match.Setup{Slots: 1, Settings: []byte("another")})
	if err != nil {
		t.Fatal(err)
	}
	for _, w := range []match.World{started.CopyTo(other), started, decoded} {
		if err := w.Step(&match.Tick{Number: 1, Inputs: []byte{0}}, nil); err != nil || string(w.Fields()) != `{"Sum":6}` {
			t.Errorf("got %s, %v", w.Fields(), err)
		}
	}
}

func TestDataThatCannotBeUsed(t *testing.T) {
	runner, _ := counted(t, nil)
	for want, setup := range map[string]match.Setup{
		"loading the game's data: no such map":                     {Settings: []byte("missing")},
		"loading the game's data: the game panicked":               {Settings: []byte("panic")},
		"0000000000000064 here, and 0000000000000007 in the match": {DataHash: 7},
	} {
		setup.Slots = 1
		if _, err := runner.Start(setup); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := new(match.Setup{DataHash: 7}).LoadData(nil); !strings.Contains(fmt.Sprint(err), "loads none") {
		t.Errorf("a game without a loader got %v", err)
	}
}

func TestTheCacheKeepsTheNewestSuccesses(t *testing.T) {
	runner, loads := counted(t, nil)
	load := func(want int32, settings ...string) {
		t.Helper()
		loads.Store(0)
		for _, s := range settings {
			_, _ = runner.Load([]byte(s))
		}
		if loads.Load() != want {
			t.Errorf("%q took %d loads, want %d", settings, loads.Load(), want)
		}
	}
	load(8, "a", "b", "c", "d", "e", "f", "g", "h")
	load(2, "missing", "missing")
	load(1, "a", "i", "a", "c")
	load(1, "b")
}

func TestASlowLoadIsSharedAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		runner, loads := counted(t, release)
		var rooms sync.WaitGroup
		for range 5 {
			rooms.Go(func() {
				if data, err := runner.Load([]byte("slow")); data.Hash != 104 {
					t.Errorf("got %v, %v", data, err)
				}
			})
		}
		synctest.Wait()
		_, err := runner.Load([]byte("quick"))
		close(release)
		rooms.Wait()
		if err != nil || loads.Load() != 2 {
			t.Errorf("%d loads: %v", loads.Load(), err)
		}
	})
}

func TestMatchCarriesOnlyDataThatIsRight(t *testing.T) {
	runner, _ := counted(t, nil)
	data, _ := runner.Load([]byte("abc"))
	for name, c := range map[string]struct {
		setup match.Setup
		want  match.Data
	}{
		"loaded":         {match.Setup{Settings: []byte("abc"), Data: data}, data},
		"other settings": {match.Setup{Settings: []byte("xyz"), Data: data}, match.Data{}},
		"another hash":   {match.Setup{Settings: []byte("abc"), Data: data, DataHash: 7}, match.Data{Hash: 7}},
	} {
		if got := bind.Setup(bind.Match(c.setup)); match.Data(bind.Match(c.setup).Data) != c.want || got.DataHash != c.want.Hash {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

// A game that looks at len(Profiles) must not desync between the wire and a file.
func TestProfilesHaveOneForm(t *testing.T) {
	for _, c := range []struct {
		sent []match.Profile
		want []sim.Profile
	}{
		{make([]match.Profile, 2), nil},
		{[]match.Profile{{ID: "a"}}, []sim.Profile{{ID: "a"}, {}}},
	} {
		codec, _ := bind.NewCodec[bool]()
		var copied match.Tick
		copied.Set(&match.Tick{Inputs: []byte{0, 0}, Profiles: c.sent})
		tick := sim.Tick[bool]{Profiles: []sim.Profile{{ID: "stale"}}}
		codec.Tick(&tick, &copied, 2)
		m := bind.Match(match.Setup{Slots: 2, Profiles: c.sent})
		if !reflect.DeepEqual(m.Profiles, c.want) || !reflect.DeepEqual(tick.Profiles, c.want) {
			t.Errorf("%q became %q and %q", c.sent, m.Profiles, tick.Profiles)
		}
	}
}
