package client_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

func wantRefused(t *testing.T, s *nettest.Server, cfg client.Config, code client.Code, reason string) {
	t.Helper()
	c, err := client.Dial(t.Context(), s.URL(), game, cfg)
	if err == nil {
		c.Close()
	}
	if e, ok := errors.AsType[*client.Error](err); !ok || e.Code != code || !strings.Contains(e.Reason, reason) {
		t.Errorf("got %v, want %s: %s", err, code, reason)
	}
}

func TestSeatKeyOutlastsASuspensionAndACrash(t *testing.T) {
	t.Parallel()
	var admitted atomic.Int64
	s := nettest.Listen(t, server.Config{Admit: countingCheck(&admitted, 2), Room: server.RoomConfig{Pauses: 1}})
	a := nettest.Join(t, s.URL(), game, client.Config{Room: "ours"})
	b := nettest.Join(t, s.URL(), game, client.Config{Room: "ours"})
	b.Advance(10)
	// Each program counts its commands and requests from the start.
	command := func(p *nettest.Player, count int32) {
		t.Helper()
		check(p.Send([]byte("hello")))
		nettest.Await(t, "the command", func() bool { return a.World().Commands == count })
	}
	command(b, 1)
	b.Pause()
	b.Hear(client.Paused)
	b.Resume()
	b.Hear(client.Resumed)

	first := b.SeatKey()
	wantRefused(t, s, client.Config{SeatKey: first}, client.Denied, "in the room already")
	b.Advance(10)
	if err := b.Suspend(); err != nil || b.Wait() != client.ErrClosed {
		t.Fatalf("Suspend: %v, and then Update: %v", err, b.Wait())
	}
	wantRefused(t, s, client.Config{SeatKey: first, LocalPlayers: 2}, client.Denied, "holds 1 slots")
	cable := impair.Wrap(loopback(t), impair.Link{})
	t.Cleanup(func() { cable.Close() })
	b = nettest.Join(t, s.URL(), game, client.Config{SeatKey: " " + first + "\r\n", PacketConn: cable})
	command(b, 2)
	b.Pause()
	if e := b.Hear(client.Refused); e.Request != client.ToPause {
		t.Errorf("a second pause, with a ration of one: %+v", e)
	}
	wantRefused(t, s, client.Config{SeatKey: first}, client.Gone, "no longer held")

	// This one only seems to have crashed, and must not win the seat back.
	cable.SetDown(true)
	socket := &brittle{PacketConn: loopback(t)}
	c := nettest.Join(t, s.URL(), game, client.Config{SeatKey: b.SeatKey(), PacketConn: socket})
	cable.SetDown(false)
	if e, ok := errors.AsType[*client.Error](b.Wait()); !ok || e.Code != client.Gone && e.Code != client.Replaced {
		t.Errorf("the program that was taken over ended with %v", b.Wait())
	}
	command(c, 3)

	// A later connection of the same program is no new start.
	key := c.SeatKey()
	socket.broken.Store(true)
	a.Advance(10)
	socket.broken.Store(false)
	nettest.Await(t, "the resume", func() bool { return c.Stats().Reconnects == 1 })
	command(c, 4)
	if w := a.World(); c.Slot() != 1 || c.SeatKey() != key || w.Joined != 2 || w.Left != 0 || w.Rejoined < 2 || a.Stats().Desyncs != 0 {
		t.Errorf("the player has slot %d, in the world %+v", c.Slot(), w)
	}
	c.Close()
	wantRefused(t, s, client.Config{SeatKey: key}, client.Gone, "no longer held")
}

func TestSeatKeyKeepsProfilesInALobby(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{})
	before := nettest.Join(t, s.URL(), game, client.Config{Lobby: true, Profiles: []string{"Ann", "Bob"}})
	fan := nettest.Join(t, s.URL(), game, client.Config{Spectate: true, SeatKey: before.SeatKey()})
	check(before.Suspend())
	after := nettest.Join(t, s.URL(), game, client.Config{SeatKey: before.SeatKey(), LocalPlayers: 2})
	check(after.SetReady(true))
	after.Advance(5)
	if p := after.Match().Profiles; len(p) != 2 || p[0].Claimed != "Ann" || p[1].Claimed != "Bob" || fan.SeatKey() != "" {
		t.Errorf("the profiles are %+v, and a spectator's key is %q", p, fan.SeatKey())
	}
}

func TestSeatKeyOfNoServer(t *testing.T) {
	local, err := client.Local(game, client.Config{})
	check(err)
	if key, err := local.SeatKey(), local.Suspend(); key != "" || err != nil {
		t.Errorf("a local match has the key %q, and Suspend returns %v", key, err)
	}
	s := nettest.Listen(t, server.Config{})
	for _, key := range []string{"null", "abcd", strings.Repeat("ab", 17)} {
		if _, err := client.Dial(t.Context(), s.URL(), game, client.Config{SeatKey: key}); err == nil || !strings.Contains(err.Error(), "SeatKey is not") {
			t.Errorf("%q: %v", key, err)
		}
	}
}
