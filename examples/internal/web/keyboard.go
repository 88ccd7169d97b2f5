//go:build js

package web

import (
	"maps"
	"strings"
	"syscall/js"
)

// Keys is one player's key layout. It goes by KeyboardEvent.code, which names a
// key's place and not its letter, so WASD has its shape on a French keyboard too.
type Keys map[string]Buttons

// WASD returns a layout that moves with those keys, and has some more.
func WASD(more Keys) Keys { return layout("KeyW", "KeyA", "KeyS", "KeyD", more) }

// Arrows returns a layout that moves with the arrow keys, and has some more.
func Arrows(more Keys) Keys { return layout("ArrowUp", "ArrowLeft", "ArrowDown", "ArrowRight", more) }

func layout(up, left, down, right string, more Keys) Keys {
	keys := Keys{up: Up, left: Left, down: Down, right: Right}
	maps.Copy(keys, more)
	return keys
}

type keyboard struct {
	layouts   []Keys
	repeat    Buttons
	exclusive bool            // the browser does not get the bound keys
	held      map[string]bool // by code
	pressed   []Buttons       // by layout, since the last frame
}

func newKeyboard(layouts []Keys, repeat Buttons) *keyboard {
	k := &keyboard{layouts: layouts, repeat: repeat, held: map[string]bool{}, pressed: make([]Buttons, len(layouts))}
	Listen(js.Global(), "keydown", k.down)
	Listen(js.Global(), "keyup", func(e js.Value) {
		code := e.Get("code").String()
		delete(k.held, code)
		if strings.HasPrefix(code, "Meta") { // macOS reports no releases while Command is down
			clear(k.held)
		}
	})
	return k
}

func (k *keyboard) down(e js.Value) {
	shortcut := e.Get("ctrlKey").Truthy() || e.Get("metaKey").Truthy() || e.Get("altKey").Truthy()
	if shortcut || isField(e.Get("target")) {
		return
	}
	code := e.Get("code").String()
	for i, keys := range k.layouts {
		buttons, bound := keys[code]
		if !bound {
			continue
		}
		if k.exclusive {
			e.Call("preventDefault")
		}
		if e.Get("repeat").Truthy() {
			buttons &= k.repeat
		}
		k.held[code] = true
		k.pressed[i] |= buttons
	}
}

// isField reports whether keys that go to an element are typed into it.
func isField(target js.Value) bool {
	tag := target.Get("tagName").String()
	return tag == "INPUT" || tag == "TEXTAREA" || tag == "SELECT" || target.Get("isContentEditable").Truthy()
}

func (k *keyboard) release() { clear(k.held) }

// read returns the state of each layout.
func (k *keyboard) read() []State {
	states := make([]State, len(k.layouts))
	for i, keys := range k.layouts {
		held := k.pressed[i]
		for code := range k.held {
			held |= keys[code]
		}
		states[i] = State{Move: vector(held), Held: held, Pressed: k.pressed[i]}
	}
	clear(k.pressed)
	return states
}
