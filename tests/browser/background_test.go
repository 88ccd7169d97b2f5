package browser_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/sim"
)

func TestBackgroundTabRecovers(t *testing.T) {
	t.Parallel()
	const bots = 2
	r := newRig(t, webdemo.Config{Bots: bots, Hold: 7 * time.Second, Record: t.TempDir()})
	r.open(r.demo.URL())
	r.untilPlaying()

	for _, c := range []struct {
		name  string
		state page.SetWebLifecycleStateState
		away  time.Duration
	}{
		{"without frames", page.SetWebLifecycleStateStateActive, 3 * time.Second},
		// The room drops a player after 5 s, and holds its slot from then on.
		{"frozen", page.SetWebLifecycleStateStateFrozen, 6 * time.Second},
		{"frozen until its slot is gone", page.SetWebLifecycleStateStateFrozen, 14 * time.Second},
	} {
		_, err := chromedp.CallBrowser(r.tab, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", BrowserContextID: chromedp.FromContext(r.tab).BrowserContextID})
		check(t, err)
		r.until("another tab to hide the page", func() bool { return eval[bool](r, "document.hidden") })
		r.setState(c.state)
		time.Sleep(c.away)
		r.setState(page.SetWebLifecycleStateStateActive)
		if behind := r.demo.Host.Bots[0].Tick() - r.number("#verified"); behind < 60 {
			t.Fatalf("%s: the page is only %d ticks behind", c.name, behind)
		}

		_, err = chromedp.Call(r.tab, page.BringToFront, cdp.Empty{})
		check(t, err)
		r.untilPlaying()
	}

	var changes []sim.Change
	r.replay(func(tick *sim.Tick[arena.Input], _, _ *arena.World) {
		for _, p := range tick.Players[bots:] {
			if p.Change != sim.Unchanged {
				changes = append(changes, p.Change)
			}
		}
	})
	// A busy machine may drop the page more often.
	if got := fmt.Sprint(changes); !regexp.MustCompile(`^\[joined (dropped rejoined )+dropped left joined`).MatchString(got) {
		t.Errorf("the others saw the page as %s", got)
	}
}

// setState can freeze the page, which stops its timers and events too.
func (r *rig) setState(state page.SetWebLifecycleStateState) {
	r.t.Helper()
	_, err := chromedp.Call(r.tab, page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: state})
	check(r.t, err)
}
