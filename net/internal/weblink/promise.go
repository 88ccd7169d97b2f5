//go:build js

package weblink

import (
	"errors"
	"syscall/js"

	"github.com/lockstep/lockstep/internal/base/text"
)

// errAbandoned is the error of a wait that was stopped.
var errAbandoned = errors.New("the connection has ended")

// outcome is how a promise was settled.
type outcome struct {
	value js.Value
	err   error
}

// settled returns a channel that gets the outcome of a promise. Nobody has to
// read it, and a rejection does not count as unhandled.
func settled(promise js.Value) <-chan outcome {
	c := make(chan outcome, 1)
	var resolve, reject js.Func
	settle := func(o outcome) {
		c <- o
		resolve.Release()
		reject.Release()
	}
	resolve = js.FuncOf(func(_ js.Value, args []js.Value) any {
		settle(outcome{value: args[0]})
		return nil
	})
	reject = js.FuncOf(func(_ js.Value, args []js.Value) any {
		settle(outcome{err: exception(args[0])})
		return nil
	})
	promise.Call("then", resolve, reject)
	return c
}

// await waits for a promise, or until stop is closed.
func await(promise js.Value, stop <-chan struct{}) (js.Value, error) {
	select {
	case o := <-settled(promise):
		return o.value, o.err
	case <-stop:
		return js.Undefined(), errAbandoned
	}
}

// try returns what f's calls into JavaScript throw, which would be a panic.
func try(f func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = exception(thrown.Value)
		default:
			panic(thrown)
		}
	}()
	f()
	return nil
}

func exception(thrown js.Value) error {
	return errors.New(text.Line(js.Global().Call("String", thrown).String()))
}

var uint8Array = js.Global().Get("Uint8Array")

func toJS(b []byte) js.Value {
	array := uint8Array.New(len(b))
	js.CopyBytesToJS(array, b)
	return array
}

func fromJS(array js.Value) []byte {
	b := make([]byte, array.Length())
	js.CopyBytesToGo(b, array)
	return b
}
