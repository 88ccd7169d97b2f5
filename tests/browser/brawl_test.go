package browser_test

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/replays"
)

var frameCost = flag.Duration("framecost", 0, "play brawl for this `long`, and print what its simulation takes of a frame")

var buildBrawl = sync.OnceValues(func() (webdemo.Page, error) { return webdemo.BuildBrawl(context.Background()) })

// eachBrowser gives a test two tabs of one kind.
func eachBrowser(t *testing.T, first, second screen, test func(t *testing.T, a, b *rig)) {
	t.Run("Chromium", func(t *testing.T) {
		test(t, newChromium(t, first), newChromium(t, second))
	})
	t.Run("Firefox", func(t *testing.T) {
		repeatsInFirefox(t)
		test(t, newFirefox(t, first), newFirefox(t, second))
	})
}

func startBrawl(t *testing.T, s brawl.Settings) *webdemo.Brawl {
	page, err := buildBrawl()
	check(t, err)
	listener, err := webdemo.Listen("127.0.0.1:0")
	check(t, err)
	link := impair.Link{RTT: 150 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	demo, err := webdemo.StartBrawl(listener, page, webdemo.BrawlConfig{Settings: s, Link: link, Record: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { demo.Close() })
	return demo
}

// watchBrawl notes the screens that a page has shown, and its clicks.
const watchBrawl = `{
	window.screens = [];
	new MutationObserver(() => screens.push(document.body.dataset.screen)).observe(document.body, {attributeFilter: ["data-screen"]});
	window.clicks = 0;
	addEventListener("click", () => clicks++);
	true
}`

func (r *rig) openBrawl(url string) {
	r.open(url)
	eval[bool](r, watchBrawl)
	eval[bool](r, paintBrawlSeldom)
	if *frameCost == 0 {
		eval[bool](r, fewerFrames+"true")
	}
	r.untilScreen("title")
}

func (r *rig) untilScreen(name string) {
	r.t.Helper()
	r.until("the screen "+name, func() bool { return eval[string](r, "document.body.dataset.screen") == name })
}

// untilTick waits for a tick of the present match to be verified.
func (r *rig) untilTick(tick int64) {
	r.t.Helper()
	r.until(fmt.Sprint("tick ", tick), func() bool { return r.number("#verified") >= tick })
}

// tapButton tries again if the machine was so slow that the browser took the tap for a long press.
func (r *rig) tapButton(selector string) {
	r.t.Helper()
	before := eval[int](r, "clicks")
	r.until("a tap on "+selector, func() bool {
		if f, ok := r.browser.(*firefox); ok { // in one command, which is quicker
			f.act(touchPointer(9), pointerMove(r.place(selector, 0, 0)), pointerDown, pointerUp)
		} else {
			r.tap(selector)
		}
		for start := time.Now(); time.Since(start) < 3*time.Second; time.Sleep(20 * time.Millisecond) {
			if eval[int](r, "clicks") > before {
				return true
			}
		}
		return false
	})
}

func (r *rig) strike(text string) {
	for _, letter := range strings.ToUpper(text) {
		r.press("Key" + string(letter))
	}
}

// outOfReach lists the controls of the present screen that are covered, small, or not whole on it.
const outOfReach = `[...document.querySelectorAll("section :is(button, input):enabled")].filter(e => {
	const b = e.getBoundingClientRect(), top = document.elementFromPoint(b.x + b.width / 2, b.y + b.height / 2);
	return b.width && (!e.contains(top) || Math.min(b.width, b.height) < 30 || b.x < 0 || b.y < 0 || b.right > innerWidth || b.bottom > innerHeight);
}).map(e => e.id || e.textContent)`

// look checks a screen at some sizes, and stays at the last.
func (r *rig) look(name string, sizes ...screen) {
	r.t.Helper()
	for _, s := range sizes {
		r.resize(s)
		if lost := eval[[]string](r, outOfReach); len(lost) > 0 {
			r.t.Errorf("on the screen %s at %d × %d, nobody can use %q", name, s.width, s.height, lost)
		}
		r.screenshot("brawl-" + name)
	}
}

// On a loaded machine a brief press may come too late, and be replaced.
func (r *rig) fightByKeys() {
	r.hold("Space", 25)
	r.hold("KeyF", 25)
}

// fightByTouch jumps and punches with one thumb, while the other holds the stick up.
func (r *rig) fightByTouch() {
	r.push(0, control("Move"), 0, -1)
	for _, button := range []string{"Jump", "Punch"} {
		r.push(1, control(button), 0, 0)
		r.pass(25)
		r.lift(1)
	}
	r.lift(0)
}

func TestBrawlFromTheLobbyThroughAKillCamToARematch(t *testing.T) {
	t.Parallel()
	deskScreen := screen{700, 500, 1, false}
	if *screenshots != "" {
		deskScreen = desktop
	}
	eachBrowser(t, upright, deskScreen, func(t *testing.T, phone, desk *rig) {
		// The bot is idle in the first match, so that the test decides who falls.
		demo := startBrawl(t, brawl.Settings{Fighters: 3, Lives: 1, Bots: brawl.Dummy})
		both := func(f func(r *rig)) { f(phone); f(desk) }
		look := func(name string, last screen) {
			phone.look(name, slices.DeleteFunc([]screen{upright, sideways}, func(s screen) bool { return s == last })[0], last)
			desk.look(name, deskScreen)
		}
		both(func(r *rig) { r.openBrawl(demo.URL()) })
		look("title", upright)
		phone.tapButton("#online")
		phone.untilScreen("lobby")
		desk.press("Enter")
		desk.untilScreen("lobby")

		const markup = "<img src=x>"
		eval[bool](desk, fmt.Sprintf("seat1name.value = %q; seat1name.dispatchEvent(new Event('input', {bubbles: true}))", markup))
		phone.until("the other's name", func() bool { return eval[string](phone, "seat1name.value") == markup })
		colour := eval[string](desk, "seat0.className")
		phone.tapButton("#seat0colour")
		desk.until("the other's colour", func() bool { return eval[string](desk, "seat0.className") != colour })
		phone.tapButton("#hi")
		desk.untilSays("#messages", "Hi!")
		desk.click("#chat input")
		desk.strike("wasd")
		desk.press("Enter")
		phone.untilSays("#messages", markup+"wasd")
		phone.tapButton("#ready")
		desk.until("the other to be ready", func() bool { return eval[bool](desk, "!seat0ready.hidden") })
		look("lobby", upright)
		desk.click("#ready")

		both(func(r *rig) { r.untilScreen("fight") })
		phone.untilTick(120)
		desk.fightByKeys()
		phone.fightByTouch()
		look("fight", upright)
		desk.setKey("KeyD", true) // over the edge
		desk.untilSays("#card1", markup)
		desk.until("the fall", func() bool { return desk.text("#card1lives") == "" })
		desk.setKey("KeyD", false)
		phone.push(0, control("Move"), -1, 0)
		phone.untilScreen("killcam")
		phone.lift(0)
		phone.untilSays("#caption", " falls")
		look("killcam", sideways)

		both(func(r *rig) { r.untilScreen("result"); r.untilSays("#headline", "Bot wins!") })
		look("result", sideways)
		phone.until("the result", func() bool { return len(demo.Results()) == 1 })
		first := demo.Results()[0]
		checkBrawl(t, first, server.Completed)
		both(func(r *rig) {
			r.untilSays("#checksum", fmt.Sprintf("%016x", first.Checksum))
			if screens := eval[[]string](r, "screens"); !slices.Contains(screens, "killcam") {
				t.Errorf("the screens were %v", screens)
			}
			if r.number("#rollbacks") == 0 {
				t.Error("a page never rolled back")
			}
			if eval[bool](r, "!!document.querySelector('img')") {
				t.Error("a name became an element")
			}
		})

		phone.tapButton("#rematch")
		both(func(r *rig) { r.untilSays("#rematch", "1/2") })
		phone.untilSays("#rematch", "Waiting")
		look("waiting", sideways)
		desk.press("Enter")
		both(func(r *rig) { r.untilScreen("lobby") })
		for _, rule := range [][2]string{{"#rule-stage", brawl.Stages[1].Name}, {"#rule-lives", "2"}, {"#rule-skill", "Normal"}} {
			phone.tapButton(rule[0])
			both(func(r *rig) { r.untilSays(rule[0], rule[1]) })
		}
		phone.tapButton("#ready")
		desk.press("Enter")
		both(func(r *rig) { r.untilScreen("fight") })
		phone.until("the count to start again", func() bool { return phone.number("#verified") < first.Ticks })
		phone.untilTick(120)
		desk.fightByKeys()
		phone.fightByTouch()
		look("rematch", sideways)
		phone.tapButton("#pause")
		desk.untilScreen("paused")
		desk.untilSays("#pauser", phone.text("#card0name")+" paused")
		look("paused", sideways)

		check(t, demo.Close())
		if results := demo.Results(); len(results) != 2 {
			t.Fatalf("%d matches were played", len(results))
		}
		checkBrawl(t, demo.Results()[1], server.Stopped)
		both(func(r *rig) { // a server that stops does not wait long for a slow page to take the result
			r.until("the news", func() bool {
				return strings.Contains(r.text("#headline"), "shutting down") || strings.Contains(r.text("#toasts"), "the server was stopped")
			})
		})
	})
}

// checkBrawl plays a match's replay natively, which holds every tick to the checksum that the
// referee and the pages agreed on, and sees that both pages played.
func checkBrawl(t *testing.T, result server.Result, want server.Outcome) {
	t.Helper()
	if result.Outcome != want || len(result.Desyncs) > 0 || result.Agreed < 150 {
		t.Fatalf("the match was %s (%s), agreed to tick %d, with desyncs %v", result.Outcome, result.Reason, result.Agreed, result.Desyncs)
	}
	file, err := replays.Open(result.Replay)
	check(t, err)
	defer file.Close()
	player, err := replays.NewPlayer(file, brawl.Game)
	check(t, err)
	var jumped, punched, aimed [2]bool
	for player.Tick() < result.Ticks {
		check(t, player.Step())
		for slot, p := range player.Inputs().Players[:2] {
			jumped[slot], punched[slot] = jumped[slot] || p.Input.Jump, punched[slot] || p.Input.Punch
			aimed[slot] = aimed[slot] || p.Input.Punch && p.Input.Y > 0
		}
	}
	_, w := player.Worlds()
	if all := [2]bool{true, true}; jumped != all || punched != all || !aimed[0] || !w.Fighters[2].Seated || !w.Fighters[2].Bot {
		t.Errorf("the two tabs jumped: %v, punched: %v, did so upward: %v; the third seat is a bot's: %v", jumped, punched, aimed, w.Fighters[2].Seated && w.Fighters[2].Bot)
	}
}

func TestBrawlTrainingOnACouchWithAGamepad(t *testing.T) {
	t.Parallel()
	r := newChromium(t, desktop)
	r.beforeLoad("window.WebTransport = undefined")
	r.openBrawl(startBrawl(t, brawl.Settings{}).URL() + "?offline")
	const south, bumper, start, up, down, left, right = 0, 5, 9, 12, 13, 14, 15
	pad := func(buttons ...int) {
		for _, b := range buttons {
			for _, pressed := range [][]int{{b}, nil} {
				r.gamepad(0, [4]float64{}, pressed...)
				eval[bool](r, "window.looked = false; requestAnimationFrame(() => requestAnimationFrame(() => looked = true)); true")
				r.until("two frames", func() bool { return eval[bool](r, "looked") })
			}
		}
	}
	pad(right, right, south, left, south) // two players, and training
	r.untilScreen("lobby")
	pad(up, south, down)
	r.untilSays("#rule-skill", "Normal")
	if seats := eval[int](r, "document.querySelectorAll('#seats .mine').length"); seats != 2 {
		t.Errorf("this screen has %d seats", seats)
	}
	r.look("couch", upright, sideways, desktop)
	pad(south)
	r.untilScreen("fight")
	r.untilTick(30)

	pad(bumper, bumper)
	tick := func() int64 {
		n, _ := strconv.ParseInt(strings.TrimPrefix(r.text("#clock"), "tick "), 10, 64)
		r.until("the figures", func() bool { return r.number("#verified") == n })
		return n
	}
	marked, checksum := tick(), r.text("#checksum")
	r.look("training", upright, sideways, desktop)
	r.click("#mark")
	// The same step from the same moment, with another key down, must give another world.
	worlds := map[string]string{}
	for _, key := range []string{"KeyQ", "KeyA", "ArrowLeft"} {
		r.setKey(key, true)
		r.press("Digit2")
		r.untilSays("#clock", fmt.Sprint(marked+1))
		r.setKey(key, false)
		tick()
		worlds[r.text("#checksum")] = key
		r.press("Digit5")
		r.untilSays("#checksum", checksum)
	}
	if len(worlds) != 3 {
		t.Errorf("no key, the first player's and the second's gave only the worlds %v", worlds)
	}
	pad(start)
	r.untilScreen("paused")
	pad(left, south)
	r.untilScreen("title")
}

// The other player is native, so that the page has a core to itself. It changes its input
// six times a second, and the page rolls back as often.
func TestBrawlFrameCost(t *testing.T) {
	if *frameCost == 0 {
		t.Skip("a measurement; ask for it with -framecost 30s")
	}
	for name, start := range map[string]func(*testing.T, screen) *rig{"Chromium": newChromium, "Firefox": newFirefox} {
		t.Run(name, func(t *testing.T) {
			r, demo := start(t, sideways), startBrawl(t, brawl.Settings{Lives: 99, Seconds: 3600})
			r.openBrawl(demo.URL())
			r.press("Enter")
			r.untilScreen("lobby")
			other, err := client.Dial(t.Context(), demo.ServerURL(), brawl.Game, client.Config{})
			check(t, err)
			defer other.Close()
			check(t, other.SetReady(true))
			r.press("Enter")
			r.setKey("KeyF", true)
			var f client.Frame[brawl.World]
			for end := time.Now().Add(*frameCost); time.Now().Before(end); time.Sleep(time.Second / 60) {
				f, err = other.Update(brawl.Input{X: int8(f.Tick/10%3 - 1), Jump: f.Tick/10%4 == 0})
				check(t, err)
			}
			if r.number("#rollbacks") == 0 {
				t.Fatal("the page never rolled back")
			}
			t.Logf("99%% of frames simulate within %s ms, where a quarter of a frame is 4.2 ms; %s ticks, %s rollbacks, ping %s ms",
				r.text("#cost"), r.text("#verified"), r.text("#rollbacks"), r.text("#ping"))
		})
	}
}
