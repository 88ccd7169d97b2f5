//go:build js

package main

import (
	"math"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/view"
)

// order is a use of an element that has data-verb. The loop carries it out, since
// a callback may not wait.
type order struct {
	verb   string
	number int    // its data-number
	text   string // a field's value, or a button's label
}

// menu collects orders, and lets the arrows and a gamepad work the page's buttons.
type menu struct{ orders []order }

func newMenu() *menu {
	m := new(menu)
	give := func(e js.Value, text string) {
		data := e.Get("dataset")
		number := js.Global().Call("Number", e.Call("getAttribute", "data-number")).Int()
		m.orders = append(m.orders, order{data.Get("verb").String(), number, e.Get(text).String()})
	}
	web.Listen(web.Document, "click", func(e js.Value) {
		if button := e.Get("target").Call("closest", "button[data-verb]"); button.Truthy() {
			give(button, "textContent")
		}
	})
	web.Listen(web.Document, "input", func(e js.Value) {
		if field := e.Get("target"); field.Call("matches", "[data-verb]").Bool() {
			give(field, "value")
		}
	})
	web.Listen(web.Document, "submit", func(e js.Value) {
		e.Call("preventDefault")
		form := e.Get("target")
		m.orders = append(m.orders, order{verb: "say", text: form.Index(0).Get("value").String()})
		form.Call("reset")
	})
	// The controls do not see what is typed into a field, so this is the way out of one.
	web.Listen(web.Document, "keydown", func(e js.Value) {
		if e.Get("target").Get("tagName").String() == "INPUT" {
			if y, ok := map[string]float64{"ArrowUp": -1, "ArrowDown": 1}[e.Get("key").String()]; ok {
				e.Call("preventDefault")
				moveFocus(view.Vector2{Y: y})
			}
		}
	})
	return m
}

// take returns the orders since its last call.
func (m *menu) take() (orders []order) {
	orders, m.orders = m.orders, nil
	return orders
}

// steer moves the focus, or presses the button that has it.
func (m *menu) steer(pressed web.Buttons) {
	for direction, v := range map[web.Buttons]view.Vector2{web.Left: {X: -1}, web.Right: {X: 1}, web.Up: {Y: -1}, web.Down: {Y: 1}} {
		if pressed.Has(direction) {
			moveFocus(v)
		}
	}
	if pressed.Has(choose) {
		web.Document.Get("activeElement").Call("click")
	}
}

// moveFocus goes to the nearest control in a direction, and prefers one straight ahead.
func moveFocus(direction view.Vector2) {
	type box struct{ x, y, halfWidth, halfHeight float64 }
	boxOf := func(e js.Value) box {
		r := e.Call("getBoundingClientRect")
		w, h := r.Get("width").Float()/2, r.Get("height").Float()/2
		return box{r.Get("x").Float() + w, r.Get("y").Float() + h, w, h}
	}
	from := boxOf(web.Document.Get("activeElement"))
	best, least := js.Null(), math.Inf(1)
	controls := web.Document.Call("querySelectorAll", "section :is(button, input):enabled")
	for i := range controls.Length() {
		to := boxOf(controls.Index(i))
		ahead := (to.x-from.x)*direction.X + (to.y-from.y)*direction.Y
		gapX := max(math.Abs(to.x-from.x)-to.halfWidth-from.halfWidth, 0)
		gapY := max(math.Abs(to.y-from.y)-to.halfHeight-from.halfHeight, 0)
		along, aside := gapX, gapY
		if direction.Y != 0 {
			along, aside = gapY, gapX
		}
		cost := ahead + 4*aside + math.Hypot(to.x-from.x, to.y-from.y)/10
		if to.halfWidth > 0 && ahead > 0 && along > 0 && cost < least {
			best, least = controls.Index(i), cost
		}
	}
	focus(best)
}

// focus has the browser mark the element even if the last input was a gamepad's, of which it knows nothing.
func focus(e js.Value) {
	if e.Truthy() {
		web.Document.Get("documentElement").Get("classList").Call("add", "steered")
		e.Call("focus")
	}
}
