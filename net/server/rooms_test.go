package server_test

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

func TestLimitsRefuseWithAReason(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Limits: server.Limits{Rooms: 1, Spectators: 1}})
	refused(t, s, client.Config{Spectate: true}, client.Gone, "no room")
	sit(t, s, client.Config{Players: 1})
	sit(t, s, client.Config{Spectate: true})
	refused(t, s, client.Config{}, client.Full, "room is full")
	refused(t, s, client.Config{Spectate: true}, client.Full, "1 spectators")
	refused(t, s, client.Config{Room: "second"}, client.Full, "limit of 1 rooms")
	newer := game
	newer.Version = "2"
	_, err := client.Dial(t.Context(), s.URL(), newer, client.Config{})
	wantError(t, err, client.OtherGame, `version "2" of "digest", not version "1"`)
	if n := metric(t, s, `refusals_total{reason="full"}`); n != 3 {
		t.Errorf("%v refusals counted", n)
	}

	for phrase, limits := range map[string]server.Limits{
		"server is at its limit of 1 connections":  {Connections: 1},
		"address is at its limit of 1 connections": {ConnectionsPerAddress: 1},
	} {
		s := nettest.Listen(t, server.Config{Limits: limits})
		first := sit(t, s, client.Config{})
		refused(t, s, client.Config{}, client.Full, phrase)
		first.Close()
		nettest.Await(t, "a free connection", func() bool { return s.Stats().Connections == 0 })
		sit(t, s, client.Config{})
	}
	refused(t, nettest.Listen(t, server.Config{Limits: server.Limits{HelloSize: 16}}), client.Config{}, client.Limit, "limit of 16")
}

func TestRefereeRefusesOtherVersionsAndLeavesNoRoom(t *testing.T) {
	t.Parallel()
	newer := game
	newer.Version = "2"
	s := nettest.Listen(t, server.Config{Referees: []server.Referee{server.NewReferee(newer)}})
	refused(t, s, client.Config{}, client.OtherGame, `version "1" of "digest", not version "2"`)
	nettest.Await(t, "no room", func() bool { return s.Stats().Rooms == 0 })
}

func TestCreatedRooms(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{OnlyCreatedRooms: true})
	refused(t, s, client.Config{Room: "final"}, client.Gone, `no room "final"`)
	rules := server.RoomConfig{Slots: 3, Seed: 7, Settings: []byte("map")}
	if err := s.CreateRoom("final", rules); err != nil {
		t.Fatal(err)
	}
	if s.CreateRoom("final", rules) == nil || s.CreateRoom("a\nb", rules) == nil || s.CreateRoom("big", server.RoomConfig{Slots: 65}) == nil {
		t.Error("a bad room was made")
	}
	// It outlasts a player who looks in and leaves, and overrules every wish.
	for range 2 {
		c := sit(t, s, client.Config{Room: "final", Players: 8, Slots: 8, Seed: 1, Settings: []byte("mine")})
		if m := c.Match(); m.Slots != 3 || m.Seed != 7 || string(m.Settings) != "map" {
			t.Errorf("got %+v", m)
		}
		c.Close()
		nettest.Await(t, "the player to leave", func() bool { return s.Stats().Connections == 0 })
	}
	if err := s.CreateRoom("unwanted", server.RoomConfig{StartTimeout: time.Millisecond}); err != nil {
		t.Fatal(err)
	}
	nettest.Await(t, "the unwanted room to expire", func() bool { return s.Stats().Rooms == 1 })
}

func TestAnOutdatedClientThatCameAndWentLocksNobodyOut(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{})
	if err := s.CreateRoom("final", server.RoomConfig{Ticks: 20}); err != nil {
		t.Fatal(err)
	}
	old, cfg := game, client.Config{Room: "final"}
	old.Version = "0"
	first, err := client.Dial(t.Context(), s.URL(), old, cfg)
	if err != nil {
		t.Fatal(err)
	}
	refused(t, s, cfg, client.OtherGame, `not version "0"`)
	first.Close()
	nettest.Await(t, "the player to leave", func() bool { return s.Stats().Connections == 0 })
	a, b := nettest.Join(t, s.URL(), game, cfg), nettest.Join(t, s.URL(), game, cfg)
	if a.Finish(client.Completed).Ticks != 20 || b.Finish(client.Completed).Checksum != s.Result().Checksum {
		t.Error("the match was not played")
	}
}

func TestNameIsFreeAgainAfterItsMatch(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{})
	var seeds [2]uint64
	for i := range seeds {
		p := nettest.Join(t, s.URL(), game, client.Config{Players: 1, Ticks: 10})
		p.Finish(client.Completed)
		seeds[i] = p.Match().Seed
	}
	if seeds[0] == seeds[1] {
		t.Errorf("both matches have the seed %d", seeds[0])
	}
}

func TestRoomsLeaveNothingBehind(t *testing.T) {
	rooms := 2000
	if testing.Short() {
		rooms = 200
	}
	var played atomic.Int64
	s := nettest.Listen(t, server.Config{Record: t.TempDir(), OnResult: func(r server.Result) {
		if r.Outcome == server.Completed && r.Ticks == 3 && r.Replay != "" {
			played.Add(1)
		}
	}})
	// One room in five plays and records a match; the others end as lobbies.
	visit := func(number int) {
		c, err := client.Dial(t.Context(), s.URL(), game, client.Config{Room: fmt.Sprint(number), Players: 1, Ticks: 3})
		if err != nil {
			t.Error(err)
		} else if number%5 != 0 {
			c.Close()
		} else if err := playOut(c); err != nil {
			t.Error(err)
		}
	}
	churn := func(n int) {
		var next atomic.Int64
		var wg sync.WaitGroup
		for range 60 {
			wg.Go(func() {
				for i := int(next.Add(1)); i <= n && !t.Failed(); i = int(next.Add(1)) {
					visit(i)
				}
			})
		}
		wg.Wait()
		nettest.Await(t, "an empty server", func() bool { stats := s.Stats(); return stats.Rooms+stats.Connections+stats.Players == 0 })
	}

	goroutines := runtime.NumGoroutine()
	churn(200) // fills what is made once: coders, tables, the runtime's own
	before := heap()
	churn(rooms)
	if want := int64(200+rooms) / 5; played.Load() != want {
		t.Errorf("%d matches were played, want %d", played.Load(), want)
	}
	nettest.Await(t, "the goroutines to end", func() bool { return runtime.NumGoroutine() <= goroutines })
	// QUIC remembers a closed connection for a few round trips.
	const slack = 256 << 10
	for start := time.Now(); heap() > before+slack; time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > 10*time.Second {
			t.Fatalf("the heap grew from %d to %d bytes", before, heap())
		}
	}
	t.Logf("after %d rooms: %d goroutines (%d before), %d bytes of heap (%d before)", rooms, runtime.NumGoroutine(), goroutines, heap(), before)
}

func playOut(c *nettest.Client) error {
	defer c.Close()
	for start := time.Now(); time.Since(start) < nettest.Patience; time.Sleep(time.Second / 30) {
		if frame, err := c.Update(nettest.Input{}); err != nil || frame.Over {
			return err
		}
	}
	return fmt.Errorf("the match never ended: %+v", c.Stats())
}
