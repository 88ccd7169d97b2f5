package client_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

func TestLookShowsARoomAndTakesNoPlace(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Limits: server.Limits{Spectators: -1}})
	_, err := client.Look(t.Context(), s.URL(), game, client.Config{Room: "r"})
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Code != client.Gone || s.Stats().RoomsUsed != 0 {
		t.Errorf("a look at no room: %v", err)
	}

	host := nettest.Join(t, s.URL(), game, client.Config{Room: "r", Lobby: true, Slots: 3, Settings: []byte("bog"), Profiles: []string{"Ann"}})
	look := func(phase client.Phase, state client.SeatState) {
		t.Helper()
		r, err := client.Look(t.Context(), s.URL(), game, client.Config{Room: "r"})
		if err != nil || r.Phase != phase || r.Host != 0 || string(r.Settings) != "bog" || len(r.Seats) != 3 ||
			r.Seats[0].State != state || r.Seats[0].Profile.Claimed != "Ann" || r.Seats[1].State != client.Free {
			t.Errorf("got %+v, %v", r, err)
		}
	}
	look(client.InLobby, client.Waiting)
	if err := host.Start(); err != nil {
		t.Fatal(err)
	}
	host.Advance(5)
	look(client.InMatch, client.Playing)
	if r := s.Rooms()[0]; len(r.Players) != 1 || r.Spectators != 0 {
		t.Errorf("the room is %+v", r)
	}
}

type belfry struct{ Bells ecs.Events[int64] }

var bells = sim.Game[belfry, bool]{
	Name: "bells", Version: "1", TickRate: 60,
	Step: func(w *belfry, t *sim.Tick[bool]) {
		w.Bells.Advance()
		if t.Number%5 == 1 {
			w.Bells.Send(t.Number)
		}
	},
}

func TestRematchHasEffectsASeedAndAReplayOfItsOwn(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Players: 1, Ticks: 11, Rematch: true}})
	c, err := client.Dial(t.Context(), s.URL(), bells, client.Config{Record: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	effects := rollback.NewEffects(func(w *belfry) *ecs.Events[int64] { return &w.Bells }, rollback.All)
	c.Watch(effects)

	seeds, files := map[uint64]bool{}, map[string]bool{"": true}
	for match := range 2 {
		rung := map[rollback.Status][]int64{}
		nettest.Await(t, "the end", func() bool {
			frame, err := c.Update(false)
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range effects.Drain() {
				rung[e.Status] = append(rung[e.Status], e.Event)
			}
			return frame.Over
		})
		if want := []int64{1, 6, 11}; !slices.Equal(rung[rollback.Predicted], want) || !slices.Equal(rung[rollback.Confirmed], want) || len(rung) != 2 {
			t.Errorf("match %d rang %v", match, rung)
		}
		seed, file := c.Match().Seed, c.Result().Replay
		if seeds[seed] || files[file] {
			t.Errorf("match %d has the seed %d and the replay %q, after %v and %v", match, seed, file, seeds, files)
		}
		seeds[seed], files[file] = true, true
		if !c.Roster().Rematch {
			t.Error("the roster offers no rematch")
		}
		if err := c.Rematch(); err != nil {
			t.Fatal(err)
		}
	}
}
