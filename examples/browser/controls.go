//go:build js

package main

import (
	"math"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/view"
)

type action uint8

const (
	left action = 1 << iota
	right
	up
	down
	fire
	dash
	aim
)

// mouseButton stands among the keys for the mouse's main button.
const mouseButton = "Mouse"

// bindings go by a key's place, so WASD has its shape on any layout.
var bindings = map[string]action{
	"ArrowLeft": left, "ArrowRight": right, "ArrowUp": up, "ArrowDown": down,
	"KeyA": left, "KeyD": right, "KeyW": up, "KeyS": down,
	"Space": fire, "ShiftLeft": dash, "ShiftRight": dash, "KeyE": dash,
	mouseButton: fire | aim,
}

// controls turns the keyboard and the mouse into an input.
type controls struct {
	held    map[string]bool
	tapped  action       // since the last frame, and perhaps released again
	command string       // the latest key that is not bound to an action
	pointer view.Vector2 // in CSS pixels from the field's corner
}

func newControls() *controls {
	c := &controls{held: map[string]bool{}}
	window, field := js.Global(), web.ByID("field")
	web.Listen(window, "keydown", c.keyDown)
	web.Listen(window, "keyup", func(e js.Value) { delete(c.held, e.Get("code").String()) })
	web.Listen(window, "blur", func(js.Value) { clear(c.held) }) // the releases will go elsewhere

	point := func(e js.Value) { c.pointer = view.Vector2{X: e.Get("offsetX").Float(), Y: e.Get("offsetY").Float()} }
	web.Listen(field, "pointermove", point)
	web.Listen(field, "pointerdown", func(e js.Value) {
		if e.Get("button").Int() == 0 {
			field.Call("setPointerCapture", e.Get("pointerId"))
			point(e)
			c.press(mouseButton)
		}
	})
	web.Listen(field, "lostpointercapture", func(js.Value) { delete(c.held, mouseButton) })
	return c
}

func (c *controls) keyDown(e js.Value) {
	if e.Get("ctrlKey").Truthy() || e.Get("metaKey").Truthy() || e.Get("altKey").Truthy() || e.Get("target").Equal(web.ByID("retry")) {
		return
	}
	switch code := e.Get("code").String(); {
	case bindings[code] != 0:
		e.Call("preventDefault")
		c.press(code)
	case code != "KeyP" || !e.Get("repeat").Truthy():
		c.command = code
	}
}

func (c *controls) press(code string) {
	c.held[code] = true
	c.tapped |= bindings[code]
}

// takeCommand returns the other key that was pressed since the last call, or "".
func (c *controls) takeCommand() (code string) {
	code, c.command = c.command, ""
	return code
}

// input returns the controls of one frame. bearing gives the angle, in radians,
// from the player's ship to the pointer.
func (c *controls) input(bearing func(pointer view.Vector2) float64) arena.Input {
	actions := c.tapped
	c.tapped = 0
	for code := range c.held {
		actions |= bindings[code]
	}
	is := func(a action) int8 { return int8(min(actions&a, 1)) }
	in := arena.Input{X: is(right) - is(left), Y: is(down) - is(up)}
	if actions&fire != 0 {
		in.Buttons |= arena.Fire
	}
	if actions&dash != 0 {
		in.Buttons |= arena.Dash
	}
	if actions&aim != 0 {
		in.Buttons |= arena.ManualAim
		in.Aim = uint8(int(math.Round(bearing(c.pointer) / (2 * math.Pi) * 256)))
	}
	return in
}
