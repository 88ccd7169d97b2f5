package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/sim/ecs"
)

// byName takes a token for the player's id.
func byName(_ context.Context, r server.Request) (server.Ticket, error) {
	return server.Ticket{Player: r.Token}, nil
}

func wantRefusal(t *testing.T, url string, cfg client.Config, code client.Code, phrase string) {
	t.Helper()
	c, err := client.Dial(t.Context(), url, nettest.Game(), cfg)
	if err == nil {
		c.Close()
	}
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Code != code || !strings.Contains(e.Reason, phrase) {
		t.Errorf("want %s with %q, got %v", code, phrase, err)
	}
}

func TestMatchSavedAloneGoesOnOnlineAndTheReverse(t *testing.T) {
	t.Parallel()
	var alone, together bytes.Buffer
	c := frozen(t, client.Config{Slots: 3})
	stepBy(c, 40, keys{Keys: 1})
	succeed(t, c.Save(&alone))
	bring := func() client.Config {
		return client.Config{Load: bytes.NewReader(alone.Bytes()), Players: 2, Ticks: 70}
	}

	strict := nettest.Listen(t, server.Config{})
	wantRefusal(t, strict.URL(), bring(), client.Denied, "--allow-saves")
	s := nettest.Listen(t, server.Config{Record: t.TempDir(), Room: server.RoomConfig{AllowSaves: true}})
	other := must(client.Dial(t.Context(), s.URL(), nettest.Game(), client.Config{Room: "new"}))
	defer other.Close()
	cfg := bring()
	cfg.Room = "new"
	wantRefusal(t, s.URL(), cfg, client.Denied, "must join first")

	cfg = bring()
	cfg.Record = t.TempDir()
	host := nettest.Join(t, s.URL(), nettest.Game(), cfg)
	wantRefusal(t, s.URL(), client.Config{SavedSlots: []int{0}}, client.Full, "the slots [0] are not free")
	friend := nettest.Join(t, s.URL(), nettest.Game(), client.Config{})
	result := s.Result()
	succeed(t, host.Wait(), friend.Wait(), friend.Save(&together))
	if w := friend.World(); result.Origin != server.OriginClientSave || result.FirstTick != 40 || result.Ticks != 70 || w.Joined != 2 || w.Dropped+w.Rejoined != 0 {
		t.Errorf("the result is %+v, and the world %+v", result, w)
	}
	if verify(t, result.Replay, 70) != 40 || verify(t, host.Result().Replay, 70) != 40 {
		t.Error("the replays do not begin with the save")
	}

	c = frozen(t, client.Config{Load: &together})
	if s := c.Stats(); c.Slot() != 1 || s.Tick != 70 || s.Checksum != result.Checksum {
		t.Errorf("slot %d has %+v", c.Slot(), s)
	}
	if f := stepBy(c, 1); !slices.Equal(eventsOf(f), []string{"dropped 0"}) || c.Roster().Seats[0].State != client.Away {
		t.Errorf("offline the first tick has %q", eventsOf(f))
	}
}

func TestRefereeSavesAndItsSaveKeepsStrangersOut(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Admit: byName, Referees: []server.Referee{server.NewReferee(nettest.Game())}})
	var save bytes.Buffer
	ann := nettest.Join(t, s.URL(), nettest.Game(), client.Config{Token: "ann"})
	if err := s.Save(t.Context(), "default", &save); err == nil || !strings.Contains(err.Error(), "has not started") {
		t.Errorf("in the lobby: %v", err)
	}
	nettest.Join(t, s.URL(), nettest.Game(), client.Config{Token: "bo"})
	nettest.Await(t, "some ticks", func() bool { return ann.Stats().Agreed > 10 })
	succeed(t, s.Save(t.Context(), "default", &save), s.End("default", ""))
	s.Result()

	if err := s.CreateRoom("next", server.RoomConfig{Save: save.Bytes(), Slots: 3}); err == nil || !strings.Contains(err.Error(), "the save has 2 slots") {
		t.Errorf("with other slots: %v", err)
	}
	succeed(t, s.CreateRoom("next", server.RoomConfig{Save: save.Bytes()}))
	bo := nettest.Join(t, s.URL(), nettest.Game(), client.Config{Room: "next", Token: "bo"})
	wantRefusal(t, s.URL(), client.Config{Room: "next", Token: "eve"}, client.Full, "kept for the players of its save")
	nettest.Join(t, s.URL(), nettest.Game(), client.Config{Room: "next", Token: "ann"})
	first := bo.Hear(client.Started).Tick
	nettest.Await(t, "more ticks", func() bool { return bo.Stats().Agreed > first+10 })
	succeed(t, s.End("next", ""))
	r := s.Result()
	if got := fmt.Sprint(r.Players); r.Origin != server.OriginServerSave || r.FirstTick != first || first <= 10 || got != fmt.Sprintf("[{0 ann %d 0 } {1 bo %[1]d 0 }]", first+1) {
		t.Errorf("after a start on tick %d, the result is %+v", first, r)
	}
}

type (
	soldier        struct{ Health, Ammo, Owner int32 }
	patchedSoldier struct{ Ammo, Health, Morale, Owner int32 }

	army[S any] struct {
		Entities ecs.Entities
		Soldiers ecs.Column[S]
	}
)

// armyGame has 5,000 soldiers, one of whom changes on each tick.
func armyGame[S any](version string, fields func(*S) (health, ammo, owner *int32)) sim.Game[army[S], keys] {
	return sim.Game[army[S], keys]{
		Name: "army", Version: version, TickRate: 60,
		Init: func(w *army[S], m sim.Match) {
			for i := range int32(5000) {
				var s S
				health, ammo, owner := fields(&s)
				*health, *ammo, *owner = 10000+i, i, i%int32(m.Slots)
				w.Soldiers.Put(w.Entities.Spawn(), s)
			}
		},
		Step: func(w *army[S], t *sim.Tick[keys]) {
			for _, s := range w.Soldiers.Each() {
				_, ammo, owner := fields(s)
				*ammo += int32(t.Players[*owner].Input.Keys % 3)
			}
		},
	}
}

// muster has eight players join in some order, and play until done says so. Each is then closed.
func muster[S any](t *testing.T, g sim.Game[army[S], keys], url string, order []int, save []byte, done func(int, *client.Client[army[S], keys], client.Frame[army[S]]) bool) {
	var wg sync.WaitGroup
	defer wg.Wait()
	for n, player := range order {
		cfg := client.Config{Token: fmt.Sprint("player ", player), Players: 8, Lockstep: true}
		if n == 0 && save != nil {
			cfg.Load, cfg.Players = bytes.NewReader(save), 0
		}
		c := must(client.Dial(t.Context(), url, g, cfg))
		wg.Go(func() {
			defer c.Close()
			for start := time.Now(); ; time.Sleep(time.Second / 60) {
				f, err := c.Update(keys{Keys: uint32(player)})
				if err != nil || time.Since(start) > nettest.Patience {
					t.Errorf("player %d: %v", player, err)
					return
				}
				if f.Current != nil && done(player, c, f) {
					return
				}
			}
		})
	}
}

func TestEightPlayersResumeALargeMatchOnANewServerAndAfterAPatch(t *testing.T) {
	t.Parallel()
	listen := func() *nettest.Server {
		return nettest.Listen(t, server.Config{Admit: byName, Room: server.RoomConfig{AllowSaves: true}})
	}
	type first = army[soldier]
	g := armyGame("1", func(s *soldier) (_, _, _ *int32) { return &s.Health, &s.Ammo, &s.Owner })
	var save bytes.Buffer
	var saved first
	var tick int64
	muster(t, g, listen().URL(), []int{0, 1, 2, 3, 4, 5, 6, 7}, nil, func(player int, c *client.Client[first, keys], f client.Frame[first]) bool {
		if player == 3 && f.Tick >= 10 && !f.Paused {
			c.Pause()
		}
		there := f.Paused && c.Stats().Confirmed == f.Tick
		if there && player == 3 {
			sim.Copy(&saved, f.Current)
			tick = f.Tick
			if err := c.Save(&save); err != nil {
				t.Error(err)
			}
		}
		return there
	})

	order := []int{5, 7, 0, 3, 6, 1, 4, 2}
	var firsts [8]uint64
	muster(t, g, listen().URL(), order, save.Bytes(), func(player int, c *client.Client[first, keys], f client.Frame[first]) bool {
		if firsts[player] == 0 {
			firsts[player] = sim.Checksum(f.Current)
			if c.Slot() != player || f.Tick != tick || firsts[player] != sim.Checksum(&saved) {
				t.Errorf("player %d starts in slot %d on tick %d with %x; saved were tick %d and %x", player, c.Slot(), f.Tick, firsts[player], tick, sim.Checksum(&saved))
			}
		}
		return c.Stats().Agreed > tick+5
	})

	type second = army[patchedSoldier]
	patched := armyGame("2", func(s *patchedSoldier) (_, _, _ *int32) { return &s.Health, &s.Ammo, &s.Owner })
	var compared [8]int
	muster(t, patched, listen().URL(), order, save.Bytes(), func(player int, c *client.Client[second, keys], f client.Frame[second]) bool {
		if f.Tick == tick && compared[player] == 0 {
			for row := range f.Current.Soldiers.Len() {
				if old, _ := saved.Soldiers.Get(f.Current.Soldiers.OwnerAt(row)); f.Current.Soldiers.ValueAt(row) == (patchedSoldier{Ammo: old.Ammo, Health: old.Health, Owner: old.Owner}) {
					compared[player]++
				}
			}
		}
		return c.Stats().Agreed > tick+5
	})
	if slices.Min(compared[:]) != 5000 {
		t.Errorf("after the patch, the soldiers with their old values number %v", compared)
	}
}
