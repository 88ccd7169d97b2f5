package browser_test

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
)

func TestPageSaysWhyItCannotJoin(t *testing.T) {
	r := newRig(t, webdemo.Config{Bots: arena.MaxShips})
	r.open(r.demo.URL())
	r.untilSays(".halt", "the room is full")

	target, err := url.Parse(r.demo.URL())
	check(t, err)
	elsewhere := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer elsewhere.Close()
	r.open(elsewhere.URL)
	r.untilSays(".halt", "does not allow the origin "+elsewhere.URL)

	r.beforeLoad("delete window.WebTransport")
	r.open(r.demo.URL())
	r.untilSays(".halt", "this browser has no WebTransport")

	_, err = r.stop()
	check(t, err)
	eval[bool](r, "retry.click(), true")
	r.untilSays(".halt", "The server is gone")
}

func TestPageOutlastsAPauseAnOutageAndAReload(t *testing.T) {
	r := newRig(t, webdemo.Config{Bots: 1})
	r.open(r.demo.URL())
	slot := r.untilPlaying()

	for _, banner := range []bool{true, false} {
		r.setKey("KeyP", true)
		r.until("the pause to begin or end", func() bool { return (r.text("#title") == "Paused") == banner })
	}

	r.demo.Link.SetDown(true)
	r.untilSays(".banner", "Connection lost")
	r.demo.Link.SetDown(false)
	if now := r.untilPlaying(); now != slot {
		t.Errorf("the page went from slot %d to %d", slot, now)
	}

	r.reload()
	r.untilPlaying()
	if seated := eval[int](r, "document.querySelectorAll('.seated').length"); seated != 2 {
		t.Errorf("after a reload there are %d players, and not the page and the bot", seated)
	}
}
