package replaycli

import (
	"compress/gzip"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lockstep/lockstep/internal/match/bind"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/sim"
)

// In a bubble of synctest only sleeping takes time, so the figures are exact.
func TestProfileNamesTheWorstTickOfEachSystem(t *testing.T) {
	inFolder(t)
	slow := rt.Game
	slow.Step = func(w *rt.World, t *sim.Tick[rt.Input]) {
		rt.Game.Step(w, t)
		time.Sleep(time.Millisecond)
		if t.Number == 77 {
			time.Sleep(130 * time.Millisecond)
		}
		if t.AfterSystem != nil {
			t.AfterSystem("think")
		}
	}
	game, err := bind.Game(slow)
	rt.Check(t, err)
	synctest.Test(t, func(t *testing.T) {
		script{
			{"profile a.replay", 0, []string{"ticks 1 to 130", "0.0         1    move\n", "130    2000.0    1015.8  131000.0        77    think\n", "1  snapshot\n", "1  checksum\n"}},
			{"profile a.replay --from 78 --to 80 --json", 0, []string{
				`"first_tick":78,"last_tick":80,"cut":false`, `{"name":"think","count":3,"mean_ns":1000000,"p99_ns":1000000,"worst_ns":1000000,"worst_tick":78}`,
			}},
			{"profile late.replay", 0, []string{"ticks 46 to 100"}},
			{"profile cut.replay --to 999", 0, []string{"ticks 1 to 120", "cut short after tick 120"}},
			{"profile nudged.replay", 1, []string{"ticks 1 to 70", "tick 70 differs"}},
			{"profile nudged.replay --to 69", 0, []string{"ticks 1 to 69"}},
			{"profile a.replay --from 131", 2, []string{"no tick to time", "up to tick 130"}},
			{"profile late.replay --to 45", 2, []string{"no tick to time", "from tick 45"}},
			{"profile a.replay --from 5 --to 4", 2, []string{"--from"}},
			{"profile a.replay --timeout 10ms", 2, []string{"raise --timeout"}},
			{"profile damaged.replay", 2, []string{"damaged at byte"}},
			{"profile older.replay", 2, []string{`"0.9"`}},
		}.run(t, game)
	})
}

func TestProfileWritesANewPprofFile(t *testing.T) {
	inFolder(t)
	game, err := bind.Game(rt.Game)
	rt.Check(t, err)
	script{
		{"profile a.replay --pprof cpu.pprof", 0, []string{"wrote cpu.pprof"}},
		{"profile a.replay --pprof cpu.pprof", 2, []string{"never overwritten"}},
		{"profile a.replay --from 131 --pprof none.pprof", 2, []string{"no tick"}},
	}.run(t, game)
	f, err := os.Open("cpu.pprof")
	rt.Check(t, err)
	defer f.Close()
	_, err = gzip.NewReader(f)
	rt.Check(t, err)
	if _, err := os.Stat("none.pprof"); err == nil {
		t.Error("a run that failed has left a file")
	}
}
