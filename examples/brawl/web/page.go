//go:build js

package main

import (
	"fmt"
	"slices"
	"strconv"
	"syscall/js"
	"time"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/examples/brawl/web/internal/art"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/view"
)

// page is the browser's side, which lasts from one client to the next.
type page struct {
	controls *web.Controls
	menu     *menu
	speaker  *speaker
	backdrop backdrop

	lastSeated client.Roster // a seat is free by the time that its player is said to have left

	now     time.Time // of this frame
	screen  art.Screen
	showing string // the id of the section
	written map[property]string
	figured time.Time // when the figures were last written

	picture art.Picture
	sent    int // of its words
}

type property struct{ id, name string }

func newPage() *page {
	web.Add(web.Document.Get("head"), "style", "", art.Style())
	p := &page{controls: web.NewControls(bindings), menu: newMenu(), speaker: newSpeaker(), written: map[property]string{}}
	p.screen.Calm = js.Global().Call("matchMedia", "(prefers-reduced-motion: reduce)").Get("matches").Bool()
	return p
}

// nextFrame waits for the display, and returns what the players hold down and what they have ordered.
func (p *page) nextFrame(players int) ([]brawl.Input, []order) {
	now := time.UnixMicro(int64(1e6 * web.NextFrame()))
	p.now, p.screen.Elapsed = now, min(now.Sub(p.now).Seconds(), 0.25)

	playing := p.showing == "fight"
	inputs, pressed := make([]brawl.Input, players), web.Buttons(0)
	for i, s := range p.controls.Read(players) {
		pressed |= s.Pressed
		if playing {
			inputs[i] = inputOf(s)
		}
	}
	if !playing && p.showing != "killcam" {
		p.menu.steer(pressed)
	}
	orders := p.menu.take()
	for button, verb := range shortcuts {
		if pressed.Has(button) {
			orders = append(orders, order{verb: verb})
		}
	}
	if playing && len(orders) > 0 {
		web.Document.Get("activeElement").Call("blur") // or Space would press that button again
	}
	if slices.ContainsFunc(orders, func(o order) bool { return o.verb == "mute" }) {
		p.speaker.toggle()
	}
	p.set("mute", "ariaPressed", strconv.FormatBool(p.speaker.muted))
	return inputs, orders
}

// set writes a property of an element if it has changed, so that a screen can say on every
// frame what it wants. Players' words go only into textContent and value, and so stay text.
func (p *page) set(id, name, value string) {
	if p.changes(id, name, value) {
		if e := web.ByID(id); e.Get(name).String() != value { // a field may have it from its user
			e.Set(name, value)
		}
	}
}

func (p *page) text(id, text string) { p.set(id, "textContent", text) }

func (p *page) flag(id, name string, value bool) {
	if p.changes(id, name, strconv.FormatBool(value)) {
		web.ByID(id).Set(name, value)
	}
}

func (p *page) changes(id, name, value string) bool {
	old, known := p.written[property{id, name}]
	p.written[property{id, name}] = value
	return !known || old != value
}

// show switches to a section of the page. Call it after filling that in.
func (p *page) show(section string) {
	if section == p.showing {
		return
	}
	p.showing = section
	p.controls.SetPlaying(section == "fight")
	web.Document.Get("body").Get("dataset").Set("screen", section)
	web.Document.Get("activeElement").Call("blur")
	if first := web.ByID(section).Call("querySelector", ".main:not([hidden])"); first.Truthy() {
		first.Call("focus")
	}
}

// toast shows a line for a few seconds.
func (p *page) toast(text string) { addLine("toasts", 3, "", text) }

func (p *page) complain(err error) {
	if err != nil {
		addLine("toasts", 3, "bad", err.Error())
	}
}

// addLine adds to a list that keeps only its last lines.
func addLine(list string, most int, class, text string) js.Value {
	parent := web.ByID(list)
	if parent.Get("childElementCount").Int() == most {
		parent.Get("firstElementChild").Call("remove")
	}
	return web.Add(parent, "li", class, text)
}

func (p *page) paint(scene *art.Scene, shot art.Shot) {
	p.set("stage", "className", fmt.Sprint("stage", shot.World.Settings.Stage))
	m := js.Global().Call("measure")
	pair := func(i int) view.Vector2 { return view.Vector2{X: m.Index(i).Float(), Y: m.Index(i + 1).Float()} }
	p.screen.Size, p.screen.From, p.screen.To = pair(0), pair(2), pair(4)

	scene.Draw(&p.picture, shot, p.screen)
	for ; p.sent < len(p.picture.Words); p.sent++ {
		js.Global().Get("words").Call("push", p.picture.Words[p.sent])
	}
	js.Global().Call("paint", js.CopyBytesToJS(js.Global().Get("markBytes"), p.picture.Marks))
}
