package browser_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of the pages' screens")

// screen is a viewport in CSS pixels.
type screen struct {
	width, height int64
	density       float64
	touch         bool
}

// Without a GPU every pixel costs time, so most tests use the small screen.
var (
	small    = screen{400, 300, 2, false}
	desktop  = screen{1280, 720, 1, false}
	upright  = screen{390, 720, 1, true}
	sideways = screen{844, 340, 1, true}
	narrow   = screen{360, 640, 1, true}
)

type point struct{ X, Y float64 }

// screenshot saves name-WIDTHxHEIGHT.png, if the flag asks for pictures.
func (r *rig) screenshot(name string) {
	r.t.Helper()
	if *screenshots != "" {
		eval[int](r, "window.painted = 0")
		r.settle()
		if r.tab == nil {
			name += "-firefox"
		}
		size := eval[string](r, "innerWidth + 'x' + innerHeight")
		check(r.t, os.MkdirAll(*screenshots, 0o777))
		check(r.t, os.WriteFile(filepath.Join(*screenshots, name+"-"+size+".png"), r.png(), 0o666))
	}
}

// place returns a point of an element, which runs from -1 to 1 each way. It waits until
// the element's middle is on the screen and uncovered, where a player could reach it.
func (r *rig) place(selector string, x, y float64) point {
	r.t.Helper()
	var p *point
	r.until(selector+" to be within reach", func() bool {
		p = eval[*point](r, fmt.Sprintf(`(() => {
			const e = document.querySelector(%q), box = e?.getBoundingClientRect();
			const at = (x, y) => ({X: box.x + box.width * (1 + x) / 2, Y: box.y + box.height * (1 + y) / 2});
			return e?.contains(document.elementFromPoint(at(0, 0).X, at(0, 0).Y)) ? at(%v, %v) : null;
		})()`, selector, x, y))
		return p != nil
	})
	return *p
}

// control returns the selector of a stick or button of the touch controls. The left stick is "Move".
func control(label string) string { return fmt.Sprintf("#touch [aria-label=%q]", label) }

// push puts a finger on the middle of an element, and slides it to a place of it. There it stays until lift.
func (r *rig) push(finger int, selector string, x, y float64) {
	r.t.Helper()
	r.touchAt(finger, r.place(selector, 0, 0))
	if x != 0 || y != 0 {
		r.touchAt(finger, r.place(selector, x, y))
	}
}

// tap touches an element briefly, with a finger of its own.
func (r *rig) tap(selector string) {
	r.t.Helper()
	r.push(9, selector, 0, 0)
	r.lift(9)
}

func (r *rig) click(selector string) {
	r.t.Helper()
	r.clickAt(r.place(selector, 0, 0))
}

// press strikes some keys, one after the other.
func (r *rig) press(codes ...string) {
	for _, code := range codes {
		r.setKey(code, true)
		r.setKey(code, false)
	}
}

// typedBy returns what a key types on an American keyboard.
func typedBy(code string) string {
	for _, prefix := range [...]string{"Key", "Digit"} {
		if character, ok := strings.CutPrefix(code, prefix); ok {
			return strings.ToLower(character)
		}
	}
	return map[string]string{"Space": " ", "Enter": "\r", "Comma": ",", "Period": ".", "Slash": "/", "BracketLeft": "[", "BracketRight": "]"}[code]
}

// gamepad plugs in a pad of the standard mapping, or changes it, until the page is left. The
// axes are X and Y of the left stick, and then of the right. No browser can be told to have
// a gamepad, so this one stands in for navigator.getGamepads.
func (r *rig) gamepad(number int, axes [4]float64, pressed ...int) {
	r.t.Helper()
	buttons := make([]map[string]bool, 17)
	for i := range buttons {
		buttons[i] = map[string]bool{"pressed": false}
	}
	for _, i := range pressed {
		buttons[i]["pressed"] = true
	}
	pad, err := json.Marshal(map[string]any{"index": number, "connected": true, "mapping": "standard", "axes": axes, "buttons": buttons})
	check(r.t, err)
	eval[bool](r, fmt.Sprintf(`window.pads ??= [null, null, null, null]; pads[%d] = %s; navigator.getGamepads = () => pads; true`, number, pad))
}
