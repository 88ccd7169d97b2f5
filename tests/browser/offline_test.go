package browser_test

import (
	"testing"

	"github.com/lockstep/lockstep/internal/tool/webdemo"
)

func TestPagePlaysOfflineAndTakesTimeBack(t *testing.T) {
	r := newRig(t, webdemo.Config{Bots: 1})
	r.beforeLoad("window.WebTransport = undefined")
	r.open(r.demo.URL() + "?offline&bots=2&entities=0")
	r.until("some ticks", func() bool { return r.number("#verified") > 10 })
	r.untilSays("#status", "offline")
	tap := func(code string) {
		r.setKey(code, true)
		r.setKey(code, false)
		eval[bool](r, "true")
	}
	var tick int64
	tap("Period")
	r.until("time to stop", func() bool { was := tick; tick = r.number("#verified"); return tick == was })
	r.until("the mark to hold", func() bool {
		tap("BracketLeft")
		was := tick
		tick = r.number("#verified")
		return tick == was
	})
	checksum := r.text("#checksum")
	tap("Period")
	r.until("one step", func() bool { return r.number("#verified") == tick+1 })
	tap("BracketRight")
	r.untilSays("#checksum", checksum)
}
