package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

const probePage = `<!doctype html><meta name="viewport" content="width=device-width, viewport-fit=cover">
<input id="chat"> <button id="menu" onclick="clicks++">Menu</button><script src="wasm_exec.js"></script><script>
	var clicks = 0;
	const go = new Go();
	WebAssembly.instantiateStreaming(fetch("probe.wasm"), go.importObject).then(built => go.run(built.instance));
</script>`

// serveProbe returns the address of a page that has the shared controls, and no game.
func serveProbe(t *testing.T) string {
	dir := t.TempDir()
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", filepath.Join(dir, "probe.wasm"), "../../examples/internal/web/testdata/probe")
	build.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	files, err := buildPage()
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "wasm_exec.js"), files["wasm_exec.js"], 0o666))
	check(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte(probePage), 0o666))
	site := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(site.Close)
	return site.URL
}

// checkControls takes a browser with a touch screen through everything that examples/internal/web promises.
func checkControls(r *rig) {
	t := r.t
	r.open(serveProbe(t))
	r.until("the probe", func() bool { return eval[bool](r, "!!window.read") })
	// frame reads as many players as it expects. A plus marks what has just been pressed.
	frame := func(what string, want ...string) {
		t.Helper()
		if got := eval[string](r, fmt.Sprintf("read(%d)", len(want))); got != strings.Join(want, " | ") {
			t.Errorf("%s: got %q, want %q", what, got, want)
		}
	}
	const rest = "0.0,0.0"
	shown := func() bool { return eval[bool](r, "document.getElementById('touch').checkVisibility()") }

	r.click("#menu")
	r.press("Space")
	if clicks := eval[int](r, "clicks"); clicks != 2 || shown() {
		t.Errorf("in a menu, a click and Space made %d clicks, and the sticks are shown: %v", clicks, shown())
	}
	frame("a key in a menu", rest+" jump +jump")
	eval[bool](r, "setPlaying(true)")
	r.setKey("KeyA", true)
	r.setKey("ArrowDown", true)
	r.press("Period")
	frame("two on a keyboard", "-1.0,0.0 left +left", "0.0,1.0 down jump +down +jump")
	frame("one with both layouts", "-1.0,1.0 left down")
	r.click("#chat")
	r.setKey("KeyA", false)
	r.setKey("ArrowDown", false)
	r.press("KeyW", "Space", "KeyD")
	frame("typing", rest)
	if typed := eval[string](r, "chat.value"); typed != "w d" {
		t.Errorf("the text field has %q", typed)
	}
	eval[bool](r, "chat.blur(), true")

	r.gamepad(0, [4]float64{0.1, -0.15}, 2)
	r.gamepad(1, [4]float64{0.6}, 12)
	frame("two gamepads", "0.5,-1.0 right up +right +up", rest+" punch +punch")
	frame("those after two on the keyboard", rest, rest, rest+" punch", "0.5,-1.0 right up")
	r.gamepad(0, [4]float64{})
	eval[bool](r, "pads[1].mapping = '', true")
	frame("a gamepad of an unknown kind", rest)

	// Chromium holds a slide back for the next drawn frame.
	slide := func(x, y float64) {
		r.touchAt(0, r.place(control("Move"), x, y))
		r.until("the slide", func() bool {
			return eval[bool](r, fmt.Sprintf("Math.round(document.querySelector(%q).style.getPropertyValue('--x')) == %.0f", control("Move"), x))
		})
	}
	r.push(0, control("Move"), 0, 0)
	slide(0.9, 0)
	r.push(1, control("Jump"), 0, 0)
	r.tap(control("Throw"))
	frame("three fingers", "1.0,0.0 right jump throw +right +jump +throw")
	slide(-0.9, 0)
	r.lift(1)
	frame("one finger", "-1.0,0.0 left +left")
	r.screenshot("controls")

	r.setKey("KeyS", true)
	r.gamepad(0, [4]float64{}, 0)
	frame("every device", "-1.0,1.0 left down jump +down +jump")
	eval[bool](r, "dispatchEvent(new Event('blur'))") // a headless browser never loses the focus
	frame("without the focus", rest)
	eval[bool](r, "dispatchEvent(new Event('focus'))")
	frame("with it again", rest+" jump")
	r.setKey("KeyS", false)
	r.lift(0)
}

func TestSharedControlsInChromium(t *testing.T) {
	t.Parallel()
	r := newChromium(t, sideways)
	checkControls(r)

	_, err := chromedp.Call(r.tab, emulation.SetSafeAreaInsetsOverride, emulation.SetSafeAreaInsetsOverrideParams{
		Insets: &emulation.SafeAreaInsets{Left: new(int64(47)), Right: new(int64(47)), Bottom: new(int64(21))},
	})
	check(t, err)
	r.until("the controls to keep to the safe area", func() bool {
		left, right := r.place(control("Move"), -1, 1), r.place(control("Jump"), 1, 1)
		return left.X >= 47 && right.X <= 844-47 && max(left.Y, right.Y) <= 340-21
	})
}
