package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/internal/tool/needs"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/sim"
)

// Firefox is not driven from outside. In both browsers the page gets this script,
// which takes the server's URL from the test and reports what the page shows.
const reporter = `
	const query = new URLSearchParams(location.search), text = id => document.getElementById(id).textContent;
	findServer = done => done({url: query.get("server"), transport: "auto"});
	setInterval(() => fetch(query.get("report"), {method: "POST", mode: "no-cors", body: JSON.stringify({
		transport: text("transport"), checksum: text("checksum"), verified: +text("verified"), agreed: +text("agreed"),
		flying: !!document.querySelector(".you"), notice: text("title") + " " + text("detail"),
	})}), 200);`

// witness collects the reports of one page.
type witness struct {
	mu        sync.Mutex
	latest    report
	checksums map[int64]string
}

type report struct {
	Transport, Checksum, Notice string
	Verified, Agreed            int64
	Flying                      bool
}

func (w *witness) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if json.NewDecoder(r.Body).Decode(&w.latest) == nil && w.latest.Verified > 0 {
		w.checksums[w.latest.Verified] = w.latest.Checksum
	}
}

func (w *witness) await(t *testing.T, what string, done func(report) bool) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		w.mu.Lock()
		latest := w.latest
		w.mu.Unlock()
		if done(latest) {
			return
		} else if time.Since(start) > 2*patience {
			t.Fatalf("waited in vain for %s; the page says %+v", what, latest)
		}
	}
}

// firefoxPreferences keep it from looking for any host but the test's.
const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("layout.frame_rate", 30);
`

func startFirefox(t *testing.T, firefox, url string) {
	profile := t.TempDir()
	check(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o666))
	ctx, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, firefox, "--headless", "--no-remote", "--profile", profile, url)
	cmd.Env = append(os.Environ(), "HOME="+profile, "MOZ_HEADLESS_WIDTH=500", "MOZ_HEADLESS_HEIGHT=400")
	// Its children hold this pipe, so Wait also waits until they have let go of the profile.
	cmd.Stderr, cmd.WaitDelay = new(strings.Builder), 10*time.Second
	check(t, cmd.Start())
	t.Cleanup(func() {
		stop()
		cmd.Wait()
	})
}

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
	if testing.Short() {
		t.Skip("drives two browsers")
	}
	firefox := needs.Program(t, "firefox-esr", "firefox-esr", "firefox")
	r := newRig(t, webdemo.Config{Bots: 1, Entities: 60, TCP: true, Record: t.TempDir()}, reporter)
	server := r.demo.Host.Server
	relay, address := withoutUDP(t, server.Addr())
	t.Cleanup(func() { r.stop() }) // before the relay, which waits for its connections
	pages := map[string]*witness{"Chromium": {}, "Firefox": {}}
	pageURL := func(w *witness) string {
		w.checksums = map[int64]string{}
		reports := httptest.NewServer(w)
		t.Cleanup(reports.Close)
		return r.demo.URL() + "?report=" + reports.URL + "&server=" + strings.Replace(server.BrowserURL(), server.Addr().String(), address, 1)
	}
	startFirefox(t, firefox, pageURL(pages["Firefox"]))
	r.do(chromedp.Navigate(pageURL(pages["Chromium"])))

	bot := r.demo.Host.Bots[0]
	play := func(ticks int64) (agreed int64) {
		agreed = bot.Tick() + ticks
		for name, w := range pages {
			w.await(t, name+" to play over TCP", func(r report) bool { return r.Flying && r.Agreed > agreed && r.Transport == "tcp" })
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
	for name, w := range pages {
		w.await(t, name+" to hear of the end", func(r report) bool { return strings.Contains(r.Notice, "The server was stopped") })
		w.mu.Lock()
		shown[name] = maps.Clone(w.checksums)
		w.mu.Unlock()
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
