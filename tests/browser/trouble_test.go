package browser_test

import (
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
)

func TestPageSaysWhyItCannotJoin(t *testing.T) {
	t.Parallel()
	r := newRig(t, webdemo.Config{Bots: arena.MaxShips})
	r.open(r.demo.URL())
	r.untilSays(".halt", "the room is full")

	target, err := url.Parse(r.demo.URL())
	check(t, err)
	elsewhere := httptest.NewServer(httputil.NewSingleHostReverseProxy(target))
	defer elsewhere.Close()
	r.open(elsewhere.URL)
	r.untilSays(".halt", "does not allow the origin "+elsewhere.URL)
	r.checkFit("refused", append(phones, desktop)...)

	r.beforeLoad("delete window.WebTransport")
	r.open(r.demo.URL())
	r.untilSays(".halt", "this browser has no WebTransport")

	_, err = r.stop()
	check(t, err)
	eval[bool](r, "retry.click(), true")
	r.untilSays(".halt", "The server is gone")
	r.checkFit("gone", phones...)
}

func TestPageOutlastsAPauseAnOutageAndADuplicate(t *testing.T) {
	t.Parallel()
	r := newRig(t, webdemo.Config{Bots: 1}, "var cameWith = storedSeat();")
	r.open(r.demo.URL())
	slot := r.untilPlaying()

	for _, banner := range []bool{true, false} {
		r.press("KeyP")
		r.until("the pause to begin or end", func() bool { return (r.text("#title") == "You paused") == banner })
	}

	r.demo.Link.SetDown(true)
	r.untilSays(".banner", "Connection lost")
	r.checkFit("lost", narrow, small)
	r.demo.Link.SetDown(false)
	if now := r.untilPlaying(); now != slot {
		t.Errorf("the page went from slot %d to %d", slot, now)
	}

	// A window that a page opens gets a copy of its storage, as a duplicated tab does.
	key := eval[string](r, "storedSeat()")
	eval[bool](r, "!!(window.twin = open(location.href))")
	r.until("the duplicate to play", func() bool { return eval[bool](r, "!!twin.document.querySelector('.you')") })
	if !eval[bool](r, "twin.cameWith == storedSeat()") {
		t.Error("the duplicate never had the page's key")
	}
	_, err := chromedp.Call(r.tab, page.BringToFront, cdp.Empty{})
	check(t, err)
	now, seated := r.untilPlaying(), eval[int](r, "document.querySelectorAll('.seated').length")
	if now != slot || seated != 3 || eval[string](r, "storedSeat()") != key {
		t.Errorf("beside its duplicate, the page went from slot %d to %d, and there are %d players", slot, now, seated)
	}
}
