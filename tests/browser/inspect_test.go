package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/input"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replaycli"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/internal/tool/cli"
	"github.com/lockstep/lockstep/sim"
)

// inspect runs "replay inspect" on a file until the test ends, and returns its address.
func inspect[W any, I comparable](t *testing.T, g sim.Game[W, I], name string, content []byte) string {
	game, err := bind.Game(g)
	check(t, err)
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, content, 0o666))
	ctx, interrupt := context.WithCancel(context.Background())
	printed, out := io.Pipe()
	var errs strings.Builder
	status := make(chan int)
	go func() {
		code := cli.Run(ctx, replaycli.Command("tool", game), []string{"inspect", path, "--port", "0", "--json"}, out, &errs)
		out.Close()
		status <- code
	}()
	t.Cleanup(func() {
		interrupt()
		if code := <-status; code != 0 {
			t.Errorf("inspect ended with status %d: %s", code, &errs)
		}
	})
	var serving struct{ URL string }
	check(t, json.NewDecoder(printed).Decode(&serving))
	return serving.URL
}

// newInspector fails the test if a page throws, or breaks its own policy.
func newInspector(t *testing.T) *rig {
	r := newChromium(t, desktop)
	r.beforeLoad(`for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
		addEventListener(kind, e => sessionStorage.trouble = kind + ": " + (e.message ?? e.reason?.stack ?? e.violatedDirective))`)
	t.Cleanup(func() {
		if trouble := eval[string](r, `sessionStorage.trouble ?? ""`); trouble != "" {
			t.Error(trouble)
		}
	})
	return r
}

// typeKeys takes values of KeyboardEvent.key with spaces between, since the page's keys go by that.
func (r *rig) typeKeys(keys string) {
	for key := range strings.FieldsSeq(keys) {
		down := input.DispatchKeyEventParams{Type: input.DispatchKeyEventTypeKeyDown, Key: key}
		if len(key) == 1 {
			down.Text = key
		}
		call(r.browser.(*chromium), input.DispatchKeyEvent, down)
	}
	// Until then, the matches of half a word may move from under a click.
	r.until("the page to catch up", func() bool { return eval[bool](r, `!document.body.matches(".busy")`) })
}

func (r *rig) untilAt(tick int64, system string) {
	r.t.Helper()
	r.until(fmt.Sprintf("tick %d, %s", tick, system), func() bool {
		return eval[bool](r, fmt.Sprintf(`!document.body.matches(".busy") && document.querySelector("#tick").value == %d`, tick)) &&
			r.text("#systems [aria-current=true]") == system
	})
}

func (r *rig) mustFitItsWidth() {
	r.t.Helper()
	if eval[bool](r, `[document.documentElement, ...document.querySelectorAll("main, section, #tree, .list, #notes")].some(e => e.scrollWidth > e.clientWidth + 1)`) {
		r.t.Error("the page scrolls sideways")
	}
}

func TestTheDebuggerFindsWhenAScoreLastRose(t *testing.T) {
	t.Parallel()
	r := newInspector(t)
	const tenMinutes, markup = 10 * 60 * 60, `<img src=x onerror=alert(1)>`
	bots := []*arena.Bot{arena.NewBot(0, 1), arena.NewBot(1, 1), arena.NewBot(2, 1)}
	var rose struct {
		tick     int64
		system   string
		from, to int32
	}
	noting := arena.Game
	noting.Step = func(w *arena.World, tick *sim.Tick[arena.Input]) {
		score := w.Ships[2].Score
		tick.AfterSystem = func(system string) {
			if now := w.Ships[2].Score; now > score {
				rose.tick, rose.system, rose.from, rose.to = tick.Number, system, score, now
			}
			score = w.Ships[2].Score
		}
		arena.Game.Step(w, tick)
	}
	setup := match.Setup{Seed: 3, Slots: len(bots), Profiles: []match.Profile{{Claimed: markup}}}
	file := rt.Play(t, noting, setup, tenMinutes, func(w *arena.World, tick *sim.Tick[arena.Input]) {
		for slot, bot := range bots {
			tick.Players[slot].Input = bot.Input(w, tick.Number)
		}
		tick.Commands = []sim.Command{{Data: []byte(markup)}}
	})

	// The index waits half way, until its progress has been seen.
	held, seen := arena.Game, make(chan struct{})
	held.Step = func(w *arena.World, tick *sim.Tick[arena.Input]) {
		if tick.Number == tenMinutes/2+1 {
			<-seen
		}
		arena.Game.Step(w, tick)
	}
	release := sync.OnceFunc(func() { close(seen) })
	defer release()
	r.open(inspect(t, held, "match.replay", file))
	r.untilSays("#indexed", "Indexing 50%")
	release()
	r.untilSays("#indexed", "Indexed")

	r.click("#search")
	r.typeKeys("s c o r e")
	r.click(`.row[title="Ships[2].Score"]`)
	r.untilSays("#change-list", "▲") // the search may still be going on
	if got, want := r.text("#change-list button:has(.rose)"), fmt.Sprintf("tick %d%s%d → %d ▲", rose.tick, rose.system, rose.from, rose.to); got != want {
		t.Errorf("the first rise that is listed is %q, want %q", got, want)
	}
	r.click("#change-list button:has(.rose)")
	r.untilAt(rose.tick, rose.system)
	r.untilSays(".row.marked[aria-selected=true]", fmt.Sprintf("%d %d", rose.from, rose.to))
	r.screenshot("inspect")

	if players := r.text("#player-list"); strings.Count(players, markup) != 2 || eval[bool](r, `!!document.querySelector("img")`) {
		t.Errorf("a profile and a command are not shown as text: %s", players)
	}

	// By keys alone: away, to the next change, and by system in both directions.
	r.typeKeys("ArrowLeft")
	r.untilAt(rose.tick-1, "end of tick")
	r.typeKeys("n")
	r.untilAt(rose.tick, rose.system)
	r.typeKeys(". .")
	r.untilAt(rose.tick+1, "forget hits")
	r.typeKeys(", ,")
	r.untilAt(rose.tick, rose.system)

	// The player's ship: by its link, by a click in the picture, and then on a colleague's phone.
	r.typeKeys("/ h u l l")
	r.click(`.row[title="Ships[2].Hull"] .link`)
	r.untilSays("#watched", "entity ")
	entity := r.text("#watched")
	r.typeKeys("c Escape")
	r.until("nothing to be watched", func() bool { return eval[bool](r, `document.querySelector("#watch").hidden`) })
	r.click("figure canvas")
	r.untilSays("#tree", "Selected entity"+entity)
	r.until("the address", func() bool {
		return strings.Contains(eval[string](r, "location.hash"), strings.Replace(entity, " ", "=", 1))
	})
	r.resize(narrow)
	r.reload()
	r.untilAt(rose.tick, rose.system)
	r.untilSays("#tree", "Selected entity"+entity)
	r.mustFitItsWidth()
	r.screenshot("inspect")
	r.tap("#tabs [data-tab=changes]")
	r.place("#next-change", 0, 0)
	r.mustFitItsWidth()

	r.open(eval[string](r, "location.origin") + "/#tick=100")
	r.untilAt(100, "end of tick")
	r.tap("#play")
	r.until("it to play", func() bool { return eval[int](r, `+document.querySelector("#tick").value`) > 110 })
}

func TestTheDebuggerShowsAReportSideBySide(t *testing.T) {
	t.Parallel()
	r := newInspector(t)
	r.open(inspect(t, rt.Game, "match.desync", rt.ReportFile(t, rt.Report(t, 13, rt.Nudge))))
	r.untilAt(13, "end of tick")
	rt.Contains(t, r.text("body"), `Desync at tick 13: Space.Locals[entity 4:0].Translation.X: 3.25 != 3.2500000002, written by "move"`, "side A: slots 0, 2", "side B: slot 1")
	r.untilSays("#difference-list", "3.25≠3.2500000002")
	r.untilSays("#change-list", "tick 13move3 → 3.25")
	r.screenshot("inspect-report")
	r.resize(narrow)
	r.place("#difference-list button", 0, 0)
	r.mustFitItsWidth()
	r.screenshot("inspect-report")
	r.tap("#previous-tick")
	r.untilSays("#difference-list", "The worlds are equal")
}
