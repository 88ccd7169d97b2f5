//go:build js

package web

import (
	"iter"
	"syscall/js"
)

// PadButton is a button's number in the Gamepad API's standard mapping.
type PadButton int

// The face buttons are named by their places, since their letters differ from maker to maker.
const (
	PadSouth PadButton = iota // A on an Xbox pad
	PadEast
	PadWest
	PadNorth
	PadLeftBumper
	PadRightBumper
	PadLeftTrigger
	PadRightTrigger
	PadSelect
	PadStart
)

var directionPad = map[PadButton]Buttons{12: Up, 13: Down, 14: Left, 15: Right}

// gamepads have no events for their buttons, so they are looked at once a frame.
type gamepads struct {
	bindings map[PadButton]Buttons
	before   map[int]Buttons // what each held a frame ago
}

// read yields each gamepad's number and state. A browser shows none until one of
// their buttons has been pressed.
func (g *gamepads) read() iter.Seq2[int, State] {
	return func(yield func(int, State) bool) {
		navigator := js.Global().Get("navigator")
		if !navigator.Get("getGamepads").Truthy() { // as on a plain http page in some browsers
			return
		}
		pads := navigator.Call("getGamepads")
		for i := range pads.Length() {
			// Without the standard mapping an axis may be a pedal, which rests at -1.
			if pad := pads.Index(i); !pad.Truthy() || pad.Get("mapping").String() != "standard" {
				delete(g.before, i)
			} else if !yield(i, g.state(i, pad)) {
				return
			}
		}
	}
}

func (g *gamepads) state(number int, pad js.Value) State {
	axes, buttons := pad.Get("axes"), pad.Get("buttons")
	axis := func(i int) float64 {
		if i >= axes.Length() {
			return 0
		}
		return axes.Index(i).Float()
	}
	down := func(bindings map[PadButton]Buttons) (held Buttons) {
		for i, bound := range bindings {
			if button := buttons.Index(int(i)); button.Truthy() && button.Get("pressed").Truthy() {
				held |= bound
			}
		}
		return held
	}
	s := State{Move: stick(axis(0), axis(1)), Aim: stick(axis(2), axis(3))}
	arrows := down(directionPad)
	s.add(State{Move: vector(arrows), Held: arrows | directions(s.Move) | down(g.bindings)})
	s.Pressed = s.Held &^ g.before[number]
	g.before[number] = s.Held
	return s
}
