package browser_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/sim"
)

// misfits lists what is off the screen, what a control covers, and text that leaves its notice.
const misfits = `(() => {
	const box = e => e.getBoundingClientRect(), name = e => e.id || e.ariaLabel, found = [];
	const all = selector => [...document.querySelectorAll(selector)].filter(e => e.checkVisibility({visibilityProperty: true}) && box(e).height);
	const within = (a, b) => a.left > b.left - 1 && a.top > b.top - 1 && a.right < b.right + 1 && a.bottom < b.bottom + 1;
	const apart = (a, b) => a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
	const screen = new DOMRect(0, 0, %d, %d);
	for (const e of all("#field, #status, #notice, button, #touch div"))
		if (!within(box(e), screen)) found.push(name(e) + " is off the screen");
	for (const e of all("#notice > *"))
		if (!within(box(e), box(notice)) || e.scrollWidth > e.clientWidth) found.push(name(e) + " leaves the notice");
	for (const control of all("#touch div, nav button"))
		for (const e of all("#field, #status, nav button"))
			if (e != control && !apart(box(control), box(e))) found.push(name(control) + " covers " + name(e));
	if (all("#network").length && !rtt.textContent.trim()) found.push("an empty panel shows");
	if (box(field).width < Math.min(screen.width, screen.height * 16 / 9) * .75) found.push("the field is small");
	if (document.documentElement.scrollWidth > screen.width) found.push("the page scrolls sideways");
	return found;
})()`

// checkFit looks at the page on some screens, of which the last one stays.
func (r *rig) checkFit(name string, screens ...screen) {
	r.t.Helper()
	for _, s := range screens {
		r.resize(s)
		r.until("the new size", func() bool { return eval[int64](r, "document.documentElement.clientHeight") == s.height })
		if found := eval[[]string](r, fmt.Sprintf(misfits, s.width, s.height)); len(found) > 0 {
			r.t.Errorf("%s at %d × %d: %q", name, s.width, s.height, found)
		}
		r.screenshot(name)
	}
}

var phones = []screen{narrow, sideways, upright}

// checkPhonePlay plays a match by touch and by gamepad, and reloads in the middle of it.
func checkPhonePlay(r *rig) {
	t := r.t
	r.open(r.demo.URL())
	slot := r.untilPlaying()
	r.checkFit("play", phones...)
	r.push(0, control("Move"), -0.9, 0)
	r.push(1, control("Fire"), 0, 0.9)
	r.pass(30)
	r.tap(control("Dash"))
	r.pass(30)
	r.tap("#pause") // with both thumbs down
	r.untilSays("#title", "You paused")
	r.lift(0)
	r.lift(1)
	r.checkFit("paused", narrow, upright, sideways)
	r.tap("#pause")
	r.untilSays("#pause", "Pause")

	r.gamepad(2, [4]float64{0, -1, 1, 0}, 1)
	r.pass(30)
	r.gamepad(2, [4]float64{})
	r.push(1, control("Fire"), 0, 0)
	r.until("a point", func() bool { return r.number(".you .score") > 0 })
	r.pass(30)
	r.lift(1)

	// The end of a round clears the scores too.
	round, score := r.text("#round"), r.number(".you .score")
	r.reload()
	if now := r.untilPlaying(); now != slot || r.number(".you .score") < score && r.text("#round") == round {
		t.Errorf("a reload took the page from slot %d with %d points to slot %d with %s", slot, score, now, r.text(".you .score"))
	}

	missing := map[string]bool{"the left stick": true, "the right stick": true, "its middle": true, "Dash": true, "the gamepad": true}
	var changes []sim.Change
	r.replay(func(tick *sim.Tick[arena.Input], _, _ *arena.World) {
		p := tick.Players[slot]
		if p.Change != sim.Unchanged {
			changes = append(changes, p.Change)
		}
		// A finger lands on a whole pixel, which may turn the aim a little.
		in, down := p.Input, arena.AimAt(fixed.Turn/4)
		thumbs := in.X < 0 && in.Y == 0 && in.Aim-down+4 <= 8
		for what, seen := range map[string]bool{
			"the left stick":  in.X < 0 && in.Y == 0,
			"the right stick": thumbs && in.Buttons == arena.Fire|arena.ManualAim,
			"its middle":      in == arena.Input{Buttons: arena.Fire},
			"Dash":            thumbs && in.Buttons&arena.Dash != 0,
			"the gamepad":     in == arena.Input{Y: -4, Buttons: arena.Fire | arena.ManualAim | arena.Dash},
		} {
			if seen {
				delete(missing, what)
			}
		}
	})
	if len(missing) > 0 || !regexp.MustCompile(`^\[joined dropped rejoined( dropped| rejoined)*]$`).MatchString(fmt.Sprint(changes)) {
		t.Errorf("the bots saw the page as %v, and no input from %v", changes, missing)
	}
	r.untilSays(".halt #title", " wins")
	r.checkFit("stopped", phones...)
}

func TestPhoneInChromium(t *testing.T) {
	t.Parallel()
	r := newRig(t, webdemo.Config{Bots: 1, Record: t.TempDir()})
	r.resize(upright)
	checkPhonePlay(r)
}

// Firefox is slow to start, so one does both.
func TestPhoneAndSharedControlsInFirefox(t *testing.T) {
	repeatsInFirefox(t)
	t.Parallel()
	r := newFirefox(t, upright)
	checkControls(r)
	r.startMatch(webdemo.Config{Bots: 1, Record: t.TempDir()})
	checkPhonePlay(r)
}
