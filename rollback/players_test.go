package rollback_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

func TestCouchPlayersAreNeverMispredicted(t *testing.T) {
	s := start(t, game, rollback.Config{Window: 8})
	confirm(t, s, input{})
	inputs := func(n int64) []input { return []input{{Move: int8(n)}, {Hits: uint8(n)}} }
	for n := int64(2); n <= 6; n++ {
		for slot, in := range inputs(n) {
			s.SetInputOf(slot, n, in)
		}
	}
	advance(t, s, 6)
	for n := int64(2); n <= 6; n++ {
		if err := s.Confirm(tickOf(n, inputs(n)...)); err != nil {
			t.Fatal(err)
		}
	}
	if p := advance(t, s, 6); p.Depth != 0 || s.Verified() != 6 {
		t.Errorf("rolled back %d ticks, and verified up to %d", p.Depth, s.Verified())
	}
}

func TestProfilesAloneMakeAPredictionWrong(t *testing.T) {
	g := game
	g.Step = func(w *world, t *tick) {
		w.Mix += uint64(len(t.Profile(1).Claimed))
		clear(t.Profiles) // a careless game must not lose them for a later run
	}
	s := start(t, g, rollback.Config{Window: 8})
	confirm(t, s, input{})
	advance(t, s, 4)
	joined := tickOf(2, input{}, input{})
	joined.Profiles = []sim.Profile{{}, {Claimed: "Ada"}}
	if err := s.Confirm(joined); err != nil {
		t.Fatal(err)
	}
	clear(joined.Profiles)
	p := advance(t, s, 4)
	if _, w := s.Worlds(); p.Depth != 3 || w.Mix != 3 {
		t.Errorf("rolled back %d ticks to a sum of %d; only tick 2 has the profile", p.Depth, w.Mix)
	}
	crowded := tickOf(3, input{}, input{})
	crowded.Profiles = []sim.Profile{2: {ID: "x"}}
	if err := s.Confirm(crowded); !strings.Contains(fmt.Sprint(err), "3 profiles") {
		t.Errorf("got %v", err)
	}
}

func TestDataIsLoadedOnlyIfItIsNotThere(t *testing.T) {
	loads := 0
	sizes := sim.NewLoader(func(settings []byte) (uint64, uint64, error) {
		loads++
		return uint64(len(settings)), 9, nil
	})
	g := game
	g.Load, g.Step = sizes.Load, func(w *world, t *tick) { w.Mix += sizes.From(t.Data) }
	ready, _ := sizes.Load([]byte("abc"))
	for _, c := range []struct {
		settings string
		data     sim.Data
		loads    int
	}{{"abc", sim.Data{}, 1}, {"abc", ready, 0}, {"abcd", ready, 1}, {"abc", sim.Data{Hash: 9}, 1}} {
		loads = 0
		s, err := rollback.New(g, sim.Match{Slots: 2, Settings: []byte(c.settings), Data: c.data}, rollback.Config{Window: 8})
		if err != nil {
			t.Fatal(err)
		}
		confirm(t, s, input{})
		advance(t, s, 3)
		if _, w := s.Worlds(); loads != c.loads || w.Mix != 3*uint64(len(c.settings)) {
			t.Errorf("%+v: %d loads, and a sum of %d", c, loads, w.Mix)
		}
	}
	if _, err := rollback.New(g, sim.Match{Slots: 2, Data: sim.Data{Hash: 8}}, rollback.Config{}); !strings.Contains(fmt.Sprint(err), "use the same data files") {
		t.Errorf("another hash gave %v", err)
	}
}
