//go:build js

package web

import (
	_ "embed"
	"fmt"
	"math"
	"syscall/js"

	"github.com/lockstep/lockstep/view"
)

// TouchButton is a control on the screen. Its label should be one short word.
type TouchButton struct {
	Label   string
	Buttons Buttons
}

// touchStyle says what a page's own style sheet can rely on.
//
//go:embed touch.css
var touchStyle string

// touch is a layer of sticks and buttons over the page.
type touch struct {
	layer     js.Value
	shown     bool
	move, aim *widget
	widgets   []*widget
	before    Buttons // the directions of a frame ago
}

// widget is a stick or a button. It follows one finger, wherever that goes, until it lifts.
type widget struct {
	element js.Value
	buttons Buttons
	finger  int  // its pointerId
	down    bool // now
	pressed bool // since the last frame
	push    view.Vector2
}

func newTouch(buttons []TouchButton, aim TouchButton) *touch {
	Add(Document.Get("head"), "style", "", touchStyle)
	t := &touch{layer: Add(Document.Get("body"), "div", "", ""), aim: &widget{}}
	t.layer.Set("id", "touch")
	t.layer.Set("hidden", true)
	Listen(t.layer, "contextmenu", func(e js.Value) { e.Call("preventDefault") }) // from a long press

	t.move = t.add("stick left", TouchButton{Label: "Move"})
	place := 0
	if aim.Label != "" {
		t.aim, place = t.add("stick right", aim), 1
	}
	for i, b := range buttons {
		t.add(fmt.Sprint("button place", place+i), b)
	}

	// A laptop may have a touch screen that nobody uses, so there the first touch decides.
	enable := func() { Document.Get("documentElement").Get("classList").Call("add", "touch") }
	if js.Global().Call("matchMedia", "(pointer: coarse)").Get("matches").Bool() {
		enable()
	}
	Listen(js.Global(), "pointerup", func(e js.Value) { // not sooner, or the page would move under the finger
		if e.Get("pointerType").String() == "touch" {
			enable()
		}
	})
	return t
}

func (t *touch) add(class string, b TouchButton) *widget {
	w := &widget{element: Add(t.layer, "div", "touch-"+class, ""), buttons: b.Buttons}
	w.element.Call("setAttribute", "aria-label", b.Label)
	Add(w.element, "span", "", b.Label)
	t.widgets = append(t.widgets, w)

	mine := func(e js.Value) bool { return w.down && e.Get("pointerId").Int() == w.finger }
	Listen(w.element, "pointerdown", func(e js.Value) {
		w.finger, w.pressed = e.Get("pointerId").Int(), true
		w.element.Call("setPointerCapture", w.finger)
		w.setDown(true)
		w.follow(e)
	})
	Listen(w.element, "pointermove", func(e js.Value) {
		if mine(e) {
			w.follow(e)
		}
	})
	for _, end := range [...]string{"pointerup", "pointercancel"} {
		Listen(w.element, end, func(e js.Value) {
			if mine(e) {
				w.setDown(false)
			}
		})
	}
	return w
}

func (w *widget) setDown(down bool) {
	w.down = down
	w.element.Get("classList").Call("toggle", "down", down)
}

// follow pushes a stick towards the finger. It is at its end 70% of the way to the rim.
func (w *widget) follow(e js.Value) {
	box := w.element.Call("getBoundingClientRect")
	radius := max(box.Get("width").Float()/2, 1)
	x := (e.Get("clientX").Float() - box.Get("x").Float() - radius) / (0.7 * radius)
	y := (e.Get("clientY").Float() - box.Get("y").Float() - radius) / (0.7 * radius)
	w.push = stick(x, y)
	beyond := max(math.Hypot(x, y), 1)
	w.element.Get("style").Set("cssText", fmt.Sprintf("--x:%.2f;--y:%.2f", x/beyond, y/beyond))
}

func (t *touch) show(shown bool) {
	if shown != t.shown {
		t.shown = shown
		t.layer.Set("hidden", !shown)
		t.release()
	}
}

func (t *touch) release() {
	for _, w := range t.widgets {
		w.setDown(false)
	}
}

func (t *touch) read() (s State) {
	for _, w := range t.widgets {
		if w.pressed {
			s.Pressed |= w.buttons
		}
		if w.down || w.pressed {
			s.Held |= w.buttons
		} else {
			w.push = view.Vector2{}
		}
		w.pressed = false
	}
	s.Move, s.Aim = t.move.push, t.aim.push
	pushed := directions(s.Move)
	s.Held |= pushed
	s.Pressed |= pushed &^ t.before
	t.before = pushed
	return s
}
