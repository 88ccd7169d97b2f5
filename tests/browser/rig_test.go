// Package browser_test plays the arena page in headless Chromium and Firefox.
package browser_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/internal/tool/needs"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

// patience bounds each wait. It is far more than any needs on an idle machine.
const patience = 60 * time.Second

var buildPage = sync.OnceValues(func() (webdemo.Page, error) { return webdemo.Build(context.Background()) })

// rig is a match with bots, and a browser.
type rig struct {
	t    *testing.T
	demo *webdemo.Demo
	stop func() (bots.Outcome, error)
	tab  context.Context
}

// newRig runs the scripts, if there are any, after the page's own.
func newRig(t *testing.T, cfg webdemo.Config, scripts ...string) *rig {
	if testing.Short() {
		t.Skip("builds the page and drives a browser")
	}
	chromium := needs.Chromium(t)
	files, err := buildPage()
	check(t, err)
	files = maps.Clone(files)
	files["start.js"] = slices.Concat(files["start.js"], []byte(strings.Join(scripts, "\n")))
	listener, err := webdemo.Listen("127.0.0.1:0")
	check(t, err)
	demo, err := webdemo.Start(t.Context(), listener, files, cfg)
	check(t, err)
	r := &rig{t: t, demo: demo, stop: sync.OnceValues(demo.Close)}
	t.Cleanup(func() {
		if outcome, err := r.stop(); err != nil || len(outcome.Match.Desyncs) > 0 {
			t.Errorf("the match ended with error %v and desyncs %v", err, outcome.Match.Desyncs)
		}
	})

	ctx, cancel := context.WithTimeout(context.Background(), 5*patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	t.Cleanup(cancel)
	r.tab, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	// The window is small, since without a GPU every pixel costs time.
	r.do(chromedp.EmulateViewport(400, 300, chromedp.EmulateScale(2)))
	return r
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *rig) do(steps ...chromedp.Action[chromedp.Void]) {
	r.t.Helper()
	check(r.t, chromedp.Do(r.tab, steps...))
}

func eval[T any](r *rig, script string) T {
	r.t.Helper()
	v, err := chromedp.Run(r.tab, chromedp.Evaluate[T](script))
	check(r.t, err)
	return v
}

// beforeLoad has a script run ahead of those of every page from now on.
func (r *rig) beforeLoad(script string) {
	_, err := chromedp.Call(r.tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	check(r.t, err)
}

// text returns what the first element that matches a selector says.
func (r *rig) text(selector string) string {
	r.t.Helper()
	return eval[string](r, fmt.Sprintf("document.querySelector(%q)?.textContent ?? ''", selector))
}

func (r *rig) number(selector string) int64 {
	r.t.Helper()
	n, _ := strconv.ParseInt(r.text(selector), 10, 64)
	return n
}

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	for start := time.Now(); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Since(start) > patience {
			r.t.Fatalf("waited in vain for %s; the page says:\n%s", what, eval[string](r, "document.body.innerText"))
		}
	}
}

func (r *rig) untilSays(selector, want string) {
	r.t.Helper()
	r.until(fmt.Sprintf("%q in %s", want, selector), func() bool { return strings.Contains(r.text(selector), want) })
}

// untilPlaying waits for the page to have a ship and an agreed checksum of a
// tick that lies ahead of the bots now. It returns the page's slot.
func (r *rig) untilPlaying() (slot int) {
	r.t.Helper()
	tick := r.demo.Host.Bots[0].Tick() + 30
	r.until("the page to play", func() bool { return r.number("#agreed") > tick && r.text(".you") != "" })
	r.untilSays("#status", "in sync")
	return eval[int](r, "[...document.querySelectorAll('#scores li')].findIndex(row => row.matches('.you'))")
}

// hold keeps a key down while the page verifies some ticks.
func (r *rig) hold(code string, ticks int64) {
	r.t.Helper()
	r.key(input.DispatchKeyEventTypeRawKeyDown, code)
	end := r.number("#verified") + ticks
	r.until("ticks to pass", func() bool { return r.number("#verified") >= end })
	r.key(input.DispatchKeyEventTypeKeyUp, code)
}

func (r *rig) key(kind input.DispatchKeyEventType, code string) {
	r.t.Helper()
	_, err := chromedp.Call(r.tab, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Code: code})
	check(r.t, err)
}

// replay stops the match and plays its recording natively, which holds every
// tick to the checksum that the players agreed on.
func (r *rig) replay(visit func(tick *sim.Tick[arena.Input], before, now *arena.World)) {
	r.t.Helper()
	outcome, err := r.stop()
	check(r.t, err)
	file, err := replays.Open(outcome.Match.Replay)
	check(r.t, err)
	defer file.Close()

	var stepped sim.Tick[arena.Input]
	game := arena.Game
	game.Step = func(w *arena.World, tick *sim.Tick[arena.Input]) {
		stepped.Number, stepped.Players = tick.Number, slices.Clone(tick.Players)
		arena.Game.Step(w, tick)
	}
	player, err := replays.NewPlayer(file, game)
	check(r.t, err)
	for last := file.Info().LastTick; player.Tick() < last; {
		check(r.t, player.Step())
		before, now := player.Worlds()
		visit(&stepped, before, now)
	}
}
