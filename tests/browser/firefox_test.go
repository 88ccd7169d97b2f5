package browser_test

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/lockstep/lockstep/internal/tool/needs"
)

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
`

// firefoxTouch says that its pointer is a finger.
const firefoxTouch = `
user_pref("dom.w3c_touch_events.enabled", 1);
user_pref("ui.primaryPointerCapabilities", 1);
user_pref("ui.allPointerCapabilities", 1);
user_pref("ui.useOverlayScrollbars", 1);
`

// firefox is driven over WebDriver BiDi.
type firefox struct {
	t       *testing.T
	socket  *websocket.Conn
	calls   int
	context string // the tab
	fingers map[int]bool
}

// object is a part of a BiDi command.
type object = map[string]any

// newFirefox starts a browser of its own, with an empty tab. Whether it has a touch
// screen is settled here, and resize does not change that.
func newFirefox(t *testing.T, s screen) *rig {
	if testing.Short() {
		t.Skip("builds a page and drives a browser")
	}
	program, profile := needs.Program(t, "firefox-esr", "firefox-esr", "firefox"), t.TempDir()
	preferences := firefoxPreferences
	if *frameCost == 0 { // which is measured at the usual 60
		preferences += `user_pref("layout.frame_rate", 30);`
	} else { // or its clock has steps of a millisecond
		preferences += `user_pref("privacy.reduceTimerPrecision", false);`
	}
	if s.touch {
		preferences += firefoxTouch
	}
	check(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o666))
	ctx, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "about:blank")
	cmd.Env = append(os.Environ(), "HOME="+profile, fmt.Sprint("MOZ_HEADLESS_WIDTH=", max(s.width, 500)), fmt.Sprint("MOZ_HEADLESS_HEIGHT=", s.height+100))
	// Its children hold this pipe, so Wait also waits until they have let go of the profile.
	cmd.Stderr, cmd.WaitDelay = new(strings.Builder), 10*time.Second
	check(t, cmd.Start())
	t.Cleanup(func() {
		stop()
		cmd.Wait()
	})

	var server struct {
		Port int `json:"ws_port"`
	}
	for start := time.Now(); server.Port == 0; time.Sleep(100 * time.Millisecond) {
		text, err := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json"))
		if err = cmp.Or(err, json.Unmarshal(text, &server)); time.Since(start) > patience {
			t.Fatalf("Firefox has not said where it listens: %v", err)
		}
	}
	socket, _, err := websocket.Dial(ctx, fmt.Sprintf("ws://127.0.0.1:%d/session", server.Port), nil)
	check(t, err)
	t.Cleanup(func() { socket.CloseNow() })
	socket.SetReadLimit(-1) // for screenshots
	f := &firefox{t: t, socket: socket, fingers: map[int]bool{}}
	f.call("session.new", object{"capabilities": object{}})
	f.context = f.call("browsingContext.create", object{"type": "tab"}).Context
	f.resize(s)
	return &rig{t: t, browser: f}
}

// answer has those fields of all commands' results that are of use here.
type answer struct {
	Context          string
	Data             []byte
	Result           struct{ Value string }
	ExceptionDetails struct{ Text string }
}

// call needs no reader of its own, since no events are subscribed to.
func (f *firefox) call(method string, params object) answer {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	f.calls++
	check(f.t, wsjson.Write(ctx, f.socket, object{"id": f.calls, "method": method, "params": params}))
	var reply struct {
		Error, Message string
		Result         answer
	}
	check(f.t, wsjson.Read(ctx, f.socket, &reply))
	if problem := reply.Error + reply.Result.ExceptionDetails.Text; problem != "" {
		f.t.Fatalf("Firefox, %s %v: %s %s", method, params, problem, reply.Message)
	}
	return reply.Result
}

func (f *firefox) open(url string) {
	f.call("browsingContext.navigate", object{"context": f.context, "url": url, "wait": "complete"})
}

func (f *firefox) reload() {
	f.call("browsingContext.reload", object{"context": f.context, "wait": "complete"})
}

func (f *firefox) beforeLoad(script string) {
	f.call("script.addPreloadScript", object{"functionDeclaration": "() => {" + script + "\n}"})
}

func (f *firefox) evaluate(script string) []byte {
	f.t.Helper()
	quoted, _ := json.Marshal(script)
	return []byte(f.call("script.evaluate", object{
		"expression": fmt.Sprintf("JSON.stringify((0, eval)(%s))", quoted), "target": object{"context": f.context}, "awaitPromise": false,
	}).Result.Value)
}

func (f *firefox) resize(s screen) {
	f.call("browsingContext.setViewport", object{"context": f.context, "viewport": object{"width": s.width, "height": s.height}, "devicePixelRatio": s.density})
}

// act has one device do some things.
func (f *firefox) act(device object, actions ...object) {
	device["actions"] = actions
	f.call("input.performActions", object{"context": f.context, "actions": []object{device}})
}

// webDriverKeys are WebDriver's characters for keys that type nothing.
var webDriverKeys = map[string]string{
	"Enter": "\uE006", "ShiftLeft": "\uE008", "Escape": "\uE00C",
	"ArrowLeft": "\uE012", "ArrowUp": "\uE013", "ArrowRight": "\uE014", "ArrowDown": "\uE015",
}

func (f *firefox) setKey(code string, down bool) {
	kind := "keyUp"
	if down {
		kind = "keyDown"
	}
	f.act(object{"type": "key", "id": "keyboard"}, object{"type": kind, "value": cmp.Or(webDriverKeys[code], typedBy(code))})
}

var pointerDown, pointerUp = object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0}

func pointerMove(p point) object { return object{"type": "pointerMove", "x": int(p.X), "y": int(p.Y)} }

func touchPointer(finger int) object {
	return object{"type": "pointer", "id": fmt.Sprint("finger", finger), "parameters": object{"pointerType": "touch"}}
}

func (f *firefox) clickAt(p point) {
	f.act(object{"type": "pointer", "id": "mouse"}, pointerMove(p), pointerDown, pointerUp)
}

func (f *firefox) touchAt(finger int, at point) {
	actions := []object{pointerMove(at)}
	if !f.fingers[finger] {
		actions = append(actions, pointerDown)
	}
	f.fingers[finger] = true
	f.act(touchPointer(finger), actions...)
}

func (f *firefox) lift(finger int) {
	delete(f.fingers, finger)
	f.act(touchPointer(finger), pointerUp)
}

func (f *firefox) png() []byte {
	return f.call("browsingContext.captureScreenshot", object{"context": f.context}).Data
}
