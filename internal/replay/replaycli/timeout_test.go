package replaycli

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/internal/replay/replayfile"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
)

func TestASmallFileGetsLittleTime(t *testing.T) {
	inFolder(t)
	slow := rt.Game
	slow.Step = func(w *rt.World, t *sim.Tick[rt.Input]) {
		time.Sleep(70 * time.Second)
		rt.Game.Step(w, t)
	}
	// The ticks before the bad one have no checksums, and nothing else to store.
	bare := rt.Recording{Last: 24, Edit: func(r *replayfile.Record) { r.Agreed = r.Tick.Number == 24 }}.Of(t, rt.Game)
	rt.Check(t, os.WriteFile("bare.replay", bare, 0o666))
	if len(bare)>>10 != 0 {
		t.Fatalf("the file has %d bytes", len(bare))
	}
	synctest.Test(t, func(t *testing.T) {
		script{
			{"verify bare.replay", 2, []string{"bare.replay: stopped at tick 1: the simulation took more than 30s", "--timeout"}},
			{"verify bare.replay --timeout 3m", 2, []string{"stopped at tick 3", "3m0s"}},
			{"verify bare.replay --timeout 0", 0, []string{"ok: 24 ticks"}},
			{"verify bare.replay --keyframes none.replay", 2, []string{"stopped"}},
			{"info none.replay", 2, []string{"open none.replay"}},
			{"dump bare.replay", 2, []string{"stopped at tick 1", "--timeout"}},
			{"dump bare.replay --timeout 1h", 0, []string{"Total: 48"}},
			{"diff a.replay nudged.replay", 1, []string{"tick 70, by state", "could not tell", "--timeout"}},
			{"diff a.replay nudged.replay --timeout 1h", 1, []string{"agrees with A"}},
			{"explain a.desync", 0, []string{"3.25 != 3.2500000002", "not run again", "--timeout"}},
			{"explain a.desync --timeout 0", 0, []string{"agrees with side A"}},
			{"verify bare.replay --timeout -1s", 2, []string{"such as 90s"}},
			{"verify bare.replay --timeout 5", 2, []string{"such as 90s"}},
		}.run(t, rt.Bind(t, slow))
	})
}

func TestALargerFileGetsMoreTime(t *testing.T) {
	t.Chdir(t.TempDir())
	rt.Check(t, os.WriteFile("large", make([]byte, 100<<10), 0o666))
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := new(timeout).start(t.Context(), "large")
		defer cancel()
		if end, _ := ctx.Deadline(); time.Until(end) != 130*time.Second {
			t.Errorf("100 KiB get %v", time.Until(end))
		}
	})
}
