package browser_test

import (
	"testing"

	"github.com/lockstep/lockstep/internal/tool/webdemo"
)

func TestPagePlaysOfflineAndTakesTimeBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, webdemo.Config{Bots: 1})
	r.beforeLoad("window.WebTransport = undefined")
	r.resize(upright)
	r.open(r.demo.URL() + "?offline&bots=7&entities=0")
	r.untilSays("#status", "offline")
	for _, device := range []struct{ step, mark, back, goOn func() }{
		{func() { r.press("Period") }, func() { r.press("BracketLeft") }, func() { r.press("BracketRight") }, func() { r.press("Comma") }},
		{func() { r.tap("#step") }, func() { r.tap("#mark") }, func() { r.tap("#go-back") }, func() { r.tap("#go-on") }},
	} {
		r.pass(10)
		device.step()
		r.settle()
		device.mark()
		r.settle()
		tick, checksum := r.number("#verified"), r.text("#checksum")
		device.step()
		r.until("one step", func() bool { return r.number("#verified") == tick+1 })
		device.back()
		r.untilSays("#checksum", checksum)
		device.goOn()
	}
	r.pass(10)
	r.checkFit("training", phones...)
}

// settle waits until the page has had a few frames, and has updated its text.
func (r *rig) settle() {
	r.t.Helper()
	eval[bool](r, `{
		window.settled = false;
		let frames = 0;
		const end = performance.now() + 250, next = now => ++frames > 3 && now > end ? settled = true : requestAnimationFrame(next);
		requestAnimationFrame(next);
	} true`)
	r.until("some frames", func() bool { return eval[bool](r, "settled") })
}
