package playback

import (
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
)

func TestPastOfLargeWorldsThinsItsKeyframes(t *testing.T) {
	type large struct {
		Ticks   int64
		Ballast [1 << 18]byte
	}
	c := count(t, sim.Game[large, uint8]{Name: "large", Version: "1", TickRate: 10, Step: func(w *large, _ *sim.Tick[uint8]) { w.Ticks++ }})
	const ticks = 2000
	for _, test := range []struct{ keep, worlds, longestRun, newestRun int64 }{
		{keep: ticks, worlds: 24, longestRun: 5 * ticks / 24, newestRun: 40},
		{keep: 200, worlds: 2, longestRun: 220, newestRun: 220},
	} {
		setup := match.Setup{Slots: 1}
		w, err := c.Start(setup)
		rt.Check(t, err)
		past := NewPast(10, test.keep, test.worlds*w.Bytes())
		past.Restart(setup, 0, w)
		for tick := (match.Tick{Number: 1, Inputs: []byte{0}}); tick.Number <= ticks; tick.Number++ {
			past.Add(&tick, w, 0)
			rt.Check(t, w.Step(&tick, nil))
			if n := int64(len(past.keyframes)); n > max(test.worlds-1, minKeyframes) {
				t.Fatalf("%+v: %d keyframes", test, n)
			}
		}
		first, last := past.Span()
		if last-first < test.keep || last-first > 2*test.keep+20 || past.longestRun() > test.longestRun || last-20-past.keyframeAt(last-20) > test.newestRun {
			t.Errorf("%+v: ticks %d to %d, with runs of up to %d, and lately %d", test, first, last, past.longestRun(), last-20-past.keyframeAt(last-20))
		}
	}
}
