//go:build js

// Probe is a page for tests/browser, which decides when its frames are. Its
// function read returns the controls of some players as text.
package main

import (
	"fmt"
	"strings"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/internal/web"
)

const (
	jump = web.FirstButton << iota
	punch
	throw
)

func names(buttons web.Buttons, prefix string) (text string) {
	for i, name := range strings.Fields("left right up down jump punch throw") {
		if buttons.Has(1 << i) {
			text += " " + prefix + name
		}
	}
	return text
}

func main() {
	controls := web.NewControls(web.Config{
		Keys:  []web.Keys{web.WASD(web.Keys{"Space": jump}), web.Arrows(web.Keys{"Period": jump})},
		Pad:   map[web.PadButton]web.Buttons{web.PadSouth: jump, web.PadWest: punch},
		Touch: []web.TouchButton{{Label: "Jump", Buttons: jump}, {Label: "Punch", Buttons: punch}, {Label: "Throw", Buttons: throw}},
	})
	js.Global().Set("setPlaying", js.FuncOf(func(_ js.Value, args []js.Value) any {
		controls.SetPlaying(args[0].Bool())
		return true
	}))
	js.Global().Set("read", js.FuncOf(func(_ js.Value, args []js.Value) any {
		var players []string
		for _, s := range controls.Read(args[0].Int()) {
			players = append(players, fmt.Sprintf("%.1f,%.1f", s.Move.X, s.Move.Y)+names(s.Held, "")+names(s.Pressed, "+"))
		}
		return strings.ReplaceAll(strings.Join(players, " | "), "-0.0", "0.0")
	}))
	select {}
}
