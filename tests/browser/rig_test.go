// Package browser_test plays the example pages in headless Chromium and Firefox.
package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

// patience bounds each wait. It is far more than any needs on an idle machine.
const patience = 60 * time.Second

var buildPage = sync.OnceValues(func() (webdemo.Page, error) { return webdemo.Build(context.Background()) })

// rig is a tab of a browser, and perhaps a match with bots.
type rig struct {
	browser
	t   *testing.T
	tab context.Context // for chromedp; nil in Firefox

	demo *webdemo.Demo
	stop func() (bots.Outcome, error)
}

// browser is what both Chromium and Firefox can be made to do. Its input is the real
// thing to a page, and not events that a script made up.
type browser interface {
	open(url string)
	reload()
	// beforeLoad has a script run ahead of those of every page from now on.
	beforeLoad(script string)
	// evaluate returns the value of an expression as JSON.
	evaluate(script string) []byte
	resize(screen)
	// setKey takes a KeyboardEvent.code.
	setKey(code string, down bool)
	clickAt(point)
	// touchAt puts a finger down, or moves it if it is down. Any number can be.
	touchAt(finger int, at point)
	lift(finger int)
	png() []byte
}

// newRig starts a match, and opens a window of Chromium. The scripts, if any, run after the page's own.
func newRig(t *testing.T, cfg webdemo.Config, scripts ...string) *rig {
	r := newChromium(t, small)
	r.startMatch(cfg, scripts...)
	return r
}

// serverFromAddress is a script that has the page dial the server in its address.
const serverFromAddress = `findServer = done => done({url: new URLSearchParams(location.search).get("server"), transport: "auto"});`

func (r *rig) startMatch(cfg webdemo.Config, scripts ...string) {
	t := r.t
	files, err := buildPage()
	check(t, err)
	files = maps.Clone(files)
	files["start.js"] = slices.Concat(files["start.js"], []byte(fewerFrames+paintArenaSeldom+strings.Join(scripts, "\n")))
	listener, err := webdemo.Listen("127.0.0.1:0")
	check(t, err)
	r.demo, err = webdemo.Start(t.Context(), listener, files, cfg)
	check(t, err)
	r.stop = sync.OnceValues(r.demo.Close)
	t.Cleanup(func() {
		if outcome, err := r.stop(); err != nil || len(outcome.Match.Desyncs) > 0 {
			t.Errorf("the match ended with error %v and desyncs %v", err, outcome.Match.Desyncs)
		}
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eval returns the value of a script's last expression.
func eval[T any](r *rig, script string) (v T) {
	r.t.Helper()
	check(r.t, json.Unmarshal(r.evaluate(script), &v))
	return v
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
	r.until("its row", func() bool { // a busy machine may have dropped it again
		slot = eval[int](r, "[...document.querySelectorAll('#scores li')].findIndex(row => row.matches('.you'))")
		return slot >= 0
	})
	return slot
}

// hold keeps a key down while the page verifies some ticks.
func (r *rig) hold(code string, ticks int64) {
	r.t.Helper()
	r.setKey(code, true)
	r.pass(ticks)
	r.setKey(code, false)
}

// pass waits while the page verifies some ticks.
func (r *rig) pass(ticks int64) {
	r.t.Helper()
	end := r.number("#verified") + ticks
	r.until("ticks to pass", func() bool { return r.number("#verified") >= end })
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
