package terminal

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/rollback"
)

func host(t *testing.T, cfg bots.Config) *bots.Host {
	h, err := bots.Start(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { h.Close() })
	return h
}

func join(t *testing.T, h *bots.Host, cfg client.Config) *Live {
	c, err := client.Dial(t.Context(), h.Server.URL(), arena.Game, cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	return NewLive(c)
}

func lagging(t *testing.T) *impair.Conn {
	socket, err := impair.Listen(impair.Link{RTT: 150 * time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return socket
}

func TestPlayingBotsUnderLag(t *testing.T) {
	h := host(t, bots.Config{Server: server.Config{Room: server.RoomConfig{Players: 3}}, Bots: 2})
	live := join(t, h, client.Config{PacketConn: lagging(t)})
	r := start(t, "", live)
	r.see(`round 1, to 100 +P0 \d+ .* P1 \d+ .* you \d+`)
	r.seeAtLeast(`rtt (\d+) ms`, 140)
	r.seeAtLeast(`rollback (\d+)`, 2)
	r.seeAtLeast(`checksums agree to tick (\d+)`, 60)
	r.typeKeys("p")
	r.see("Paused for everyone")
	r.typeKeys("p")
	r.until("no pause", func(screen string) bool { return !strings.Contains(screen, "Paused") })
	r.typeKeys("q")
	if err := r.end(); err != nil || live.Desync() != 0 {
		t.Errorf("error %v, desync at tick %d", err, live.Desync())
	}
}

func TestAPlayerIsReadyInALobby(t *testing.T) {
	h := host(t, bots.Config{Server: server.Config{Room: server.RoomConfig{Players: 1, Lobby: true}}})
	start(t, "", join(t, h, client.Config{})).see("round 1")
}

// Alone and in ASCII, where nothing but the player's hull is drawn with @.
func TestOnePressTakesTheShipToAnEdge(t *testing.T) {
	h := host(t, bots.Config{Server: server.Config{Room: server.RoomConfig{Players: 1, Seed: 1}}})
	r := start(t, "ISO-8859-1", join(t, h, client.Config{}))
	hull := func(screen string) (x, y int) {
		at := strings.IndexByte(screen, '@')
		return at % 81, at / 81
	}
	first := r.see("@")
	if strings.Count(first, "?") != 1 || utf8.RuneCountInString(first) != len(first) {
		t.Errorf("more than the key for help could not be shown:\n%s", first)
	}
	// To the far side first, so that both keys have to move the ship.
	down := func() {
		r.press(tcell.KeyDown)
		r.until("the ship at the bottom", func(screen string) bool { _, y := hull(screen); return y >= 19 })
	}
	up := func() {
		r.typeKeys("w")
		r.until("the ship at the top", func(screen string) bool { _, y := hull(screen); return y >= 1 && y <= 4 })
	}
	if _, y := hull(first); y > 12 {
		up, down = down, up
	}
	down()
	up()
}

func TestASpectatorSeesTheMatchAndItsDesync(t *testing.T) {
	h := host(t, bots.Config{
		Server: server.Config{Room: server.RoomConfig{Players: 4, Ticks: 150, RepairByMajority: true, Policy: server.Wait}},
		Bots:   3, Sabotage: 90,
	})
	live := join(t, h, client.Config{Spectate: true})
	r := start(t, "", live)
	r.see("Waiting for the match to start")

	fourth, err := bots.Join(t.Context(), h.Server.URL(), client.Config{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := fourth.Play(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.see(`(?s)P3 \d+.*over after 150 ticks: completed.*DESYNC at tick 90.*watching`)
	r.typeKeys("q")
	if err := r.end(); err != nil || live.Desync() != 90 {
		t.Errorf("error %v, desync at tick %d", err, live.Desync())
	}
}

func TestAHitIsShownUntilItIsCancelled(t *testing.T) {
	var w arena.World
	l := &Live{moment: moment{&w, &w, 10, 1}, now: time.Now()}
	tell := func(status rollback.Status) string {
		l.noteHit(rollback.Effect[arena.Hit]{Tick: 8, Event: arena.Hit{Kind: arena.ShipDestroyed, Slot: 2, X: 30, Y: 40}, Status: status})
		return picture(l, 80, 24)
	}
	const words = "P2 was destroyed"
	before := picture(l, 80, 24)
	if predicted := tell(rollback.Predicted); predicted == before || strings.Contains(predicted, words) {
		t.Errorf("a predicted hit needs sparks and no words:\n%s", predicted)
	}
	if cancelled := tell(rollback.Cancelled); cancelled != before {
		t.Errorf("a cancelled hit is still there:\n%s", cancelled)
	}
	tell(rollback.Predicted)
	if confirmed := tell(rollback.Confirmed); len(l.bursts) != 1 || !strings.Contains(confirmed, words) {
		t.Errorf("a confirmed hit has %d bursts:\n%s", len(l.bursts), confirmed)
	}
	if l.bursts.expire(100); len(l.bursts) != 0 {
		t.Error("a burst lasts for ever")
	}
}

func TestARefusalIsShownWithItsReason(t *testing.T) {
	h := host(t, bots.Config{Server: server.Config{Room: server.RoomConfig{Players: 1, NoPause: true}}})
	r := start(t, "", join(t, h, client.Config{}))
	r.seeAtLeast(`checksums agree to tick (\d+)`, 1)
	r.typeKeys("p")
	r.see(`Refused: .*paus`)
}

func TestAJoinShowsItsProgress(t *testing.T) {
	for want, progress := range map[string]client.Progress{
		"match: fetching.":         {Stage: client.Fetching},
		"match: downloading, 25%.": {Stage: client.Downloading, Done: 1 << 20, Total: 4 << 20},
	} {
		if got := picture(&Live{progress: progress}, 80, 24); !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestASpectatorRewindsAndCatchesUp(t *testing.T) {
	h := host(t, bots.Config{Server: server.Config{Room: server.RoomConfig{Players: 1}}, Bots: 1})
	r := start(t, "", join(t, h, client.Config{Spectate: true}))
	r.typeKeys("x") // no key of a replay
	r.seeAtLeast(`(?s)checksums agree to tick (\d+).*watching`, 30)
	r.typeKeys(" ")
	r.see(`paused +1x`)
	r.press(tcell.KeyHome)
	r.typeKeys(".")
	r.seeAtLeast(`paused .* tick +\d+ of (\d+)`, 60)
	r.typeKeys("+++ ")
	r.see("watching")
	r.typeKeys(",-")
	r.see(`paused +0.5x`)
	r.press(tcell.KeyEnd)
	r.see("watching")
}
