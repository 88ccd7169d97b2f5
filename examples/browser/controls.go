//go:build js

package main

import (
	"math"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/view"
)

const (
	fire = web.FirstButton << iota
	dash
	pause
	retry
	// These are for training.
	step
	goOn
	mark
	goBack
)

var bindings = web.Config{
	Keys: []web.Keys{web.Arrows(web.WASD(web.Keys{
		"Space": fire, "ShiftLeft": dash, "ShiftRight": dash, "KeyE": dash, "KeyP": pause,
		"Period": step, "Comma": goOn, "BracketLeft": mark, "BracketRight": goBack,
	}))},
	Repeat: step,
	Pad: map[web.PadButton]web.Buttons{
		web.PadSouth: fire, web.PadRightTrigger: fire, web.PadEast: dash, web.PadLeftTrigger: dash, web.PadStart: pause | retry,
		web.PadRightBumper: step, web.PadLeftBumper: goOn, web.PadWest: mark, web.PadNorth: goBack,
	},
	Touch:    []web.TouchButton{{Label: "Dash", Buttons: dash}},
	TouchAim: web.TouchButton{Label: "Fire", Buttons: fire},
}

// pageButtons are the page's own, by id.
var pageButtons = map[string]web.Buttons{"pause": pause, "step": step, "go-on": goOn, "mark": mark, "go-back": goBack}

// controls adds the mouse and the page's buttons to the shared ones, and makes an input of them all.
type controls struct {
	*web.Controls
	clicked  web.Buttons  // since the last frame
	pointing bool         // the mouse's button, or a finger, is down on the field
	pointed  bool         // it was since the last frame
	pointer  view.Vector2 // in CSS pixels from the field's corner
}

func newControls() *controls {
	c := &controls{Controls: web.NewControls(bindings)}
	web.Listen(web.ByID("retry"), "click", func(js.Value) { c.clicked |= retry })
	for id, button := range pageButtons {
		// A finger makes no click while another is on a stick. A click without a count is by a key.
		web.Listen(web.ByID(id), "pointerdown", func(js.Value) { c.clicked |= button })
		web.Listen(web.ByID(id), "click", func(e js.Value) {
			if e.Get("detail").Int() == 0 {
				c.clicked |= button
			}
		})
	}

	field := web.ByID("field")
	point := func(e js.Value) { c.pointer = view.Vector2{X: e.Get("offsetX").Float(), Y: e.Get("offsetY").Float()} }
	web.Listen(field, "pointermove", point)
	web.Listen(field, "pointerdown", func(e js.Value) {
		if e.Get("button").Int() == 0 {
			field.Call("setPointerCapture", e.Get("pointerId"))
			point(e)
			c.pointing, c.pointed = true, true
		}
	})
	web.Listen(field, "lostpointercapture", func(js.Value) { c.pointing = false })
	web.Listen(js.Global(), "blur", func(js.Value) { c.pointing = false })
	return c
}

// read returns the controls of one frame.
func (c *controls) read() web.State {
	s := c.Read(1)[0]
	s.Pressed, c.clicked = s.Pressed|c.clicked, 0
	return s
}

// input turns them into the game's. bearing gives the angle, in radians, from the
// player's ship to the pointer.
func (c *controls) input(s web.State, bearing func(pointer view.Vector2) float64) (in arena.Input) {
	// A stick has 32 directions. With more, its trembling would cost the others a rollback on every tick.
	if longer := max(math.Abs(s.Move.X), math.Abs(s.Move.Y)); longer > 0 {
		in.X, in.Y = int8(math.Round(4*s.Move.X/longer)), int8(math.Round(4*s.Move.Y/longer))
	}
	if s.Held.Has(fire) {
		in.Buttons |= arena.Fire
	}
	if s.Held.Has(dash) {
		in.Buttons |= arena.Dash
	}
	fireAt := func(radians float64) {
		in.Buttons |= arena.Fire | arena.ManualAim
		in.Aim = uint8(int(math.Round(radians / (2 * math.Pi) * 256)))
	}
	if s.Aim != (view.Vector2{}) {
		fireAt(math.Atan2(s.Aim.Y, s.Aim.X))
	} else if c.pointing || c.pointed {
		fireAt(bearing(c.pointer))
	}
	c.pointed = false
	return in
}
