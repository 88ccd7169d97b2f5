//go:build js

// Package web is what the example pages share: a few helpers for the DOM, and
// [Controls], which reads the keyboard, gamepads and a touch screen. It knows
// nothing of a game or of the engine's client, and needs no file beside the page.
package web

import "syscall/js"

// Document is the page's document.
var Document = js.Global().Get("document")

// ByID returns the element that has an id, or null.
func ByID(id string) js.Value { return Document.Call("getElementById", id) }

// Add makes an element, and appends it to parent. Its text is never read as HTML.
func Add(parent js.Value, tag, class, text string) js.Value {
	e := Document.Call("createElement", tag)
	e.Set("className", class)
	e.Set("textContent", text)
	parent.Call("append", e)
	return e
}

// Query returns a parameter of the page's address, and whether it is there.
func Query(name string) (value string, ok bool) {
	v := js.Global().Get("URLSearchParams").New(js.Global().Get("location").Get("search")).Call("get", name)
	if v.IsNull() {
		return "", false
	}
	return v.String(), true
}

// Listen calls f for each event, for as long as the page lives. The whole page
// stands still until f returns, so f must not wait for anything.
func Listen(target js.Value, event string, f func(event js.Value)) {
	target.Call("addEventListener", event, js.FuncOf(func(_ js.Value, args []js.Value) any {
		f(args[0])
		return nil
	}))
}

// Wait gives ask a function, and returns the argument with which JavaScript
// calls it. The caller then runs on until it waits again, and only after that
// does the browser get its turn.
func Wait(ask func(done js.Func)) js.Value {
	answer := make(chan js.Value, 1)
	done := js.FuncOf(func(_ js.Value, args []js.Value) any {
		answer <- args[0]
		return nil
	})
	defer done.Release()
	ask(done)
	return <-answer
}

// NextFrame waits for the display, and returns the frame's time in seconds.
// A hidden tab has no frames.
func NextFrame() float64 {
	return Wait(func(done js.Func) { js.Global().Call("requestAnimationFrame", done) }).Float() / 1000
}
