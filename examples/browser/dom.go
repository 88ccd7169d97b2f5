//go:build js

package main

import "syscall/js"

var document = js.Global().Get("document")

func byID(id string) js.Value { return document.Call("getElementById", id) }

// listen calls f for each event, for as long as the page lives. The whole page
// stands still until f returns, so f must not wait for anything.
func listen(target js.Value, event string, f func(event js.Value)) {
	target.Call("addEventListener", event, js.FuncOf(func(_ js.Value, args []js.Value) any {
		f(args[0])
		return nil
	}))
}

// wait gives ask a function, and returns the argument with which JavaScript
// calls it. The caller then runs on until it waits again, and only after that
// does the browser get its turn.
func wait(ask func(done js.Func)) js.Value {
	answer := make(chan js.Value, 1)
	done := js.FuncOf(func(_ js.Value, args []js.Value) any {
		answer <- args[0]
		return nil
	})
	defer done.Release()
	ask(done)
	return <-answer
}

// nextFrame waits for the display, and returns the frame's time in seconds.
// A hidden tab has no frames.
func nextFrame() float64 {
	return wait(func(done js.Func) { js.Global().Call("requestAnimationFrame", done) }).Float() / 1000
}
