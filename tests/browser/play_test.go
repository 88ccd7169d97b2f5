package browser_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/internal/tool/webdemo"
	"github.com/lockstep/lockstep/sim"
)

// noteChecksums keeps every checksum that the page shows, by tick.
const noteChecksums = `
	window.seen = {};
	const text = id => document.getElementById(id).textContent;
	new MutationObserver(() => seen[text("verified")] = text("checksum"))
		.observe(document.getElementById("checksum"), {childList: true});
	true`

const litPixels = `(() => {
	const field = document.getElementById("field");
	return field.getContext("2d").getImageData(0, 0, field.width, field.height).data.filter((v, i) => i % 4 == 3 && v > 200).length;
})()`

func TestPagePlaysWithNativeBots(t *testing.T) {
	t.Parallel()
	r := newRig(t, webdemo.Config{Bots: 2, Entities: 60, Record: t.TempDir(), Link: impair.Link{RTT: 100 * time.Millisecond, Loss: 0.02}})
	r.open(r.demo.URL())
	slot := r.untilPlaying()
	eval[bool](r, noteChecksums)
	first := r.number("#verified")
	for range 2 {
		for _, key := range []string{"ArrowLeft", "KeyD", "KeyW", "ArrowDown", "Space"} {
			r.hold(key, 70)
		}
	}
	corner := eval[struct{ X, Y float64 }](r, "field.getBoundingClientRect().toJSON()")
	r.do(chromedp.MouseEvent(input.DispatchMouseEventTypeMousePressed, corner.X+1, corner.Y+1, chromedp.ButtonLeft))
	end := max(first+700, r.number("#verified")+120)
	r.until("the ticks to be agreed", func() bool { return r.number("#agreed") > end })

	if ratio := eval[float64](r, "field.width / field.clientWidth"); ratio != 2 {
		t.Errorf("the canvas has %v pixels to a CSS pixel, on a screen that has 2", ratio)
	}
	if lit := eval[int](r, litPixels); lit < 1000 {
		t.Errorf("only %d pixels are drawn", lit)
	}
	if r.number("#rollbacks") == 0 {
		t.Error("the page never rolled back")
	}
	t.Logf("%s frames a second, %s rollbacks, %s late inputs", r.text("#rate"), r.text("#rollbacks"), r.text("#late"))
	r.checkFit("play", desktop)
	agreed, seen := r.number("#agreed"), eval[map[int64]string](r, "seen")
	maps.DeleteFunc(seen, func(tick int64, _ string) bool { return tick > agreed })

	_, err := r.stop()
	check(t, err)
	r.untilSays("#detail", "The server was stopped")
	r.checkFit("stopped", desktop)
	if ticks := slices.Sorted(maps.Keys(seen)); len(ticks) < 10 || ticks[len(ticks)-1]-ticks[0] < 600 {
		t.Fatalf("the page showed checksums only of the ticks %v", ticks)
	}
	checkReplay(r, slot, seen)
}

// checkReplay compares the page's checksums with the bots', and sees what the
// page's keys did to its ship in their world.
func checkReplay(r *rig, slot int, checksums map[int64]string) {
	t := r.t
	flown := map[arena.Input]fixed.Real{} // in the direction of each input
	fired, aimed := false, false
	r.replay(func(tick *sim.Tick[arena.Input], before, now *arena.World) {
		if got, ok := checksums[tick.Number]; ok && got != fmt.Sprintf("%016x", sim.Checksum(now)) {
			t.Fatalf("tick %d: the page has checksum %s, and the bots %016x", tick.Number, got, sim.Checksum(now))
		}
		delete(checksums, tick.Number)
		in := tick.Players[slot].Input
		ship := now.Ships[slot]
		from, wasFlying := before.Space.Locals.Get(ship.Hull)
		if to, flying := now.Space.Locals.Get(ship.Hull); wasFlying && flying {
			flown[in] += to.Translation.Sub(from.Translation).Dot(fixed.Vector2{X: fixed.FromInt(in.X), Y: fixed.FromInt(in.Y)}.Normalized())
		}
		fired = fired || ship.Reload > 0
		aimed = aimed || in.Buttons&arena.ManualAim != 0 && in.Aim >= arena.AimAt(fixed.Turn/2) && in.Aim <= arena.AimAt(3*fixed.Turn/4)
	})
	if len(checksums) > 0 {
		t.Errorf("the replay lacks the ticks of %v", checksums)
	}
	if !aimed {
		t.Error("the mouse was in the top left corner, and the ship never aimed that way")
	}
	// The ship may be shot down, or stand at an edge, while one key is held.
	moved := 0
	for _, in := range []arena.Input{{X: -4}, {X: 4}, {Y: -4}, {Y: 4}} {
		if flown[in] > 5*fixed.One {
			moved++
		}
	}
	if moved < 3 || !fired {
		t.Errorf("the keys moved the ship by %v; it fired: %v", flown, fired)
	}
}
