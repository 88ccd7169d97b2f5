package browser_test

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/sim"
)

// withoutUDP returns a way to a server that passes TCP on, and swallows UDP.
func withoutUDP(t *testing.T, server net.Addr) (relay *impair.Relay, address string) {
	for tries := 1; ; tries++ {
		relay, err := impair.NewRelay(server.String(), impair.Link{RTT: 40 * time.Millisecond})
		check(t, err)
		t.Cleanup(func() { relay.Close() })
		address = strings.TrimPrefix(relay.URL(), "wss://")
		if hole, err := net.ListenPacket("udp", address); err == nil {
			t.Cleanup(func() { hole.Close() })
			return relay, address
		} else if tries == 10 {
			t.Fatal(err)
		}
	}
}

func TestChromiumAndFirefoxFallBackToWebSocketBesideAQUICClient(t *testing.T) {
	t.Parallel()
	firefox := newFirefox(t, small)
	r := newRig(t, webdemo.Config{Bots: 1, Entities: 60, TCP: true, Record: t.TempDir()}, serverFromAddress)
	server := r.demo.Host.Server
	relay, address := withoutUDP(t, server.Addr())
	t.Cleanup(func() { r.stop() }) // before the relay, which waits for its connections
	pages := map[string]*rig{"Chromium": r, "Firefox": firefox}
	for _, page := range pages {
		page.open(r.demo.URL() + "?server=" + strings.Replace(server.BrowserURL(), server.Addr().String(), address, 1))
		eval[bool](page, noteChecksums)
	}

	bot := r.demo.Host.Bots[0]
	play := func(ticks int64) (agreed int64) {
		agreed = bot.Tick() + ticks
		for name, page := range pages {
			page.until(name+" to play over TCP", func() bool {
				return page.text(".you") != "" && page.number("#agreed") > agreed && page.text("#transport") == "tcp"
			})
		}
		return agreed
	}
	play(0)
	play(120)
	relay.SetDown(true)
	r.untilSays(".banner", "Connection lost")
	time.Sleep(1500 * time.Millisecond) // for both to dial again
	relay.SetDown(false)
	agreed := play(120)
	if got := bot.Stats().Transport; got != client.QUIC {
		t.Errorf("the bot plays over %s", got)
	}

	_, err := r.stop()
	check(t, err)
	shown := map[string]map[int64]string{}
	for name, page := range pages {
		page.untilSays("#detail", "The server was stopped")
		shown[name] = eval[map[int64]string](page, "seen")
	}
	compared, joined := map[string]int{}, 0
	r.replay(func(tick *sim.Tick[arena.Input], _, now *arena.World) {
		for slot, p := range tick.Players {
			if p.Change != sim.Unchanged {
				t.Logf("tick %d: slot %d %v", tick.Number, slot, p.Change)
			}
			if p.Change == sim.Joined {
				joined++
			}
		}
		for name := range pages {
			if got, ok := shown[name][tick.Number]; ok {
				compared[name]++
				if want := fmt.Sprintf("%016x", sim.Checksum(now)); got != want {
					t.Fatalf("tick %d: %s has checksum %s, and the bot %s", tick.Number, name, got, want)
				}
			}
		}
	})
	t.Logf("agreed beyond tick %d; checksums compared: %v", agreed, compared)
	if compared["Chromium"] < 3 || compared["Firefox"] < 3 || joined != 3 {
		t.Errorf("%d players joined, and the checksums compared are %v", joined, compared)
	}
}
