//go:build js

package web

import (
	"math"
	"syscall/js"

	"github.com/lockstep/lockstep/view"
)

// Buttons is a set of the things that a player can press.
type Buttons uint32

// The four directions are buttons too. A game numbers its own from FirstButton:
//
//	const (
//		jump = web.FirstButton << iota
//		punch
//	)
const (
	Left Buttons = 1 << iota
	Right
	Up
	Down
	FirstButton
)

// Has reports whether b has any of the others.
func (b Buttons) Has(others Buttons) bool { return b&others != 0 }

// State is one player's controls during one frame.
type State struct {
	// Move is the left stick, or the direction keys or pad. Aim is the right stick.
	// Each axis runs from -1 to 1, with +Y down the screen, and is exactly 0 at rest.
	Move, Aim view.Vector2
	// Held has what was down at any time since the last frame, so it also has a tap that
	// is already over. A left stick that is pushed well to one side holds that direction.
	Held Buttons
	// Pressed has what went down since the last frame. It is for menus and the like.
	Pressed Buttons
}

// Config binds a game's buttons.
type Config struct {
	// Keys has a layout for each player who can share the keyboard.
	Keys []Keys
	// Repeat has the buttons that are Pressed again and again while their key is down.
	Repeat Buttons
	// Pad binds a gamepad. Its sticks and its direction pad need no entry.
	Pad map[PadButton]Buttons
	// Touch has up to four buttons for the right thumb, the most used one first.
	// The left thumb always has a stick.
	Touch []TouchButton
	// TouchAim, if it has a label, is a stick for the right thumb, whose Buttons
	// are held while it is touched. It leaves room for three buttons.
	TouchAim TouchButton
}

// Controls reads the keyboard, the gamepads and the touch screen. While the page
// does not have the focus, all of them are at rest.
//
//	controls := web.NewControls(web.Config{
//		Keys: []web.Keys{
//			web.WASD(web.Keys{"Space": jump, "KeyF": punch}),
//			web.Arrows(web.Keys{"Period": jump, "Slash": punch}),
//		},
//		Pad:   map[web.PadButton]web.Buttons{web.PadSouth: jump, web.PadWest: punch},
//		Touch: []web.TouchButton{{Label: "Jump", Buttons: jump}, {Label: "Punch", Buttons: punch}},
//	})
//	controls.SetPlaying(true)
//	for {
//		web.NextFrame()
//		for player, s := range controls.Read(2) {
//			inputs[player] = Input{Run: int8(127 * s.Move.X), Jump: s.Held.Has(jump)}
//		}
//	}
type Controls struct {
	keyboard *keyboard
	gamepads *gamepads
	touch    *touch
	blurred  bool
}

// NewControls starts to listen, for as long as the page lives. A page calls it once.
func NewControls(cfg Config) *Controls {
	c := &Controls{
		keyboard: newKeyboard(cfg.Keys, cfg.Repeat),
		gamepads: &gamepads{bindings: cfg.Pad, before: map[int]Buttons{}},
		touch:    newTouch(cfg.Touch, cfg.TouchAim),
	}
	Listen(js.Global(), "focus", func(js.Value) { c.blurred = false })
	Listen(js.Global(), "blur", func(js.Value) { // the releases will go elsewhere
		c.blurred = true
		c.keyboard.release()
		c.touch.release()
	})
	return c
}

// SetPlaying tells play from menus, and may be called every frame. Only during play are
// the touch controls shown, and the bound keys kept from the browser. In a menu, where a
// page begins, Space and the arrows work its buttons as usual. Read works in both.
func (c *Controls) SetPlaying(playing bool) {
	c.keyboard.exclusive = playing
	c.touch.show(playing)
}

// Read returns the controls of each of so many local players, at least one. Call it once a frame.
//
// One player alone has every device. Otherwise each has the key layout of their number, and
// the first has the touch screen. Gamepads go first to those who have no layout, or else to
// the last player, and from there round the table. None moves when another is plugged in.
func (c *Controls) Read(players int) []State {
	states := make([]State, max(players, 1))
	states[0] = c.touch.read()
	for layout, s := range c.keyboard.read() {
		states[layout%len(states)].add(s)
	}
	first := min(len(c.keyboard.layouts), len(states)-1)
	for pad, s := range c.gamepads.read() {
		if !c.blurred {
			states[(first+pad)%len(states)].add(s)
		}
	}
	return states
}

// add gives the player one more device.
func (s *State) add(device State) {
	sum := func(a, b view.Vector2) view.Vector2 {
		return view.Vector2{X: min(max(a.X+b.X, -1), 1), Y: min(max(a.Y+b.Y, -1), 1)}
	}
	*s = State{sum(s.Move, device.Move), sum(s.Aim, device.Aim), s.Held | device.Held, s.Pressed | device.Pressed}
}

// deadZone is the part of a stick's way that counts as rest. A worn stick never quite centres.
const deadZone = 0.2

// stick turns a stick's position into a vector that grows from 0, at the rim of the dead zone, to 1.
func stick(x, y float64) view.Vector2 {
	length := math.Hypot(x, y)
	if length <= deadZone {
		return view.Vector2{}
	}
	scale := (min(length, 1) - deadZone) / (1 - deadZone) / length
	return view.Vector2{X: x * scale, Y: y * scale}
}

// directions returns those in which a stick is pushed.
func directions(v view.Vector2) (b Buttons) {
	const far = 0.45 // at the rim, this makes eight sectors of nearly one size
	for i, push := range [...]float64{-v.X, v.X, -v.Y, v.Y} {
		if push > far {
			b |= Left << i
		}
	}
	return b
}

// vector is the reverse of directions.
func vector(b Buttons) view.Vector2 {
	is := func(direction Buttons) float64 { return float64(min(b&direction, 1)) }
	return view.Vector2{X: is(Right) - is(Left), Y: is(Down) - is(Up)}
}
