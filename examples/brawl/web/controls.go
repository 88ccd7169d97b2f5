//go:build js

package main

import (
	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/examples/internal/web"
)

const (
	jump = web.FirstButton << iota
	punch
	throw
	choose // a gamepad's Enter
	pause
	mute
	freeze
	step
	slow
	mark
	goBack
)

var bindings = web.Config{
	Keys: []web.Keys{
		web.WASD(web.Keys{
			"Space": jump, "KeyF": punch, "KeyG": throw, "Escape": pause, "KeyP": pause, "KeyM": mute,
			"Digit1": freeze, "Digit2": step, "Digit3": slow, "Digit4": mark, "Digit5": goBack,
		}),
		web.Arrows(web.Keys{"Slash": jump, "Period": punch, "Comma": throw}),
	},
	Repeat: step,
	Pad: map[web.PadButton]web.Buttons{
		web.PadSouth: jump | choose, web.PadWest: punch, web.PadEast: throw, web.PadNorth: throw, web.PadStart: pause,
		web.PadSelect: freeze, web.PadRightBumper: step, web.PadLeftBumper: slow, web.PadLeftTrigger: mark, web.PadRightTrigger: goBack,
	},
	Touch: []web.TouchButton{{Label: "Jump", Buttons: jump}, {Label: "Punch", Buttons: punch}, {Label: "Bomb", Buttons: throw}},
}

// shortcuts are the buttons that do what one on the screen does.
var shortcuts = map[web.Buttons]string{pause: "pause", mute: "mute", freeze: "freeze", step: "step", slow: "slow", mark: "mark", goBack: "return"}

func inputOf(s web.State) brawl.Input {
	axis := func(minus, plus web.Buttons) int8 { return int8(min(s.Held&plus, 1)) - int8(min(s.Held&minus, 1)) }
	return brawl.Input{
		X: axis(web.Left, web.Right), Y: axis(web.Down, web.Up),
		Jump: s.Held.Has(jump), Punch: s.Held.Has(punch), Throw: s.Held.Has(throw),
	}
}
