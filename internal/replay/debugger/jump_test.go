//go:build unix

package debugger

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/playback"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/internal/replay/trace"
	"github.com/lockstep/lockstep/sim"
)

var entities = flag.Int("entities", 0, "the `number` of entities in BenchmarkJump's arena, if more than its own 20 to 60")

// cpuTime is that of the whole process. By the clock, a busy machine would stretch the long
// verification and spare the best of a few short jumps.
func cpuTime(b *testing.B) time.Duration {
	var used syscall.Rusage
	rt.Check(b, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// BenchmarkJump verifies an hour of arena that has no keyframes, and then jumps about in
// it. A jump is the two requests that the page makes, over loopback. Each is timed three
// times and counts with its best, so that the worst is that of a tick, not of the collector.
func BenchmarkJump(b *testing.B) {
	const hour = 60 * 60 * 60
	var bots [4]*arena.Bot
	for slot := range bots {
		bots[slot] = arena.NewBot(slot, 1)
	}
	side := sideOf(b, arena.Game, rt.Play(b, arena.Game, match.Setup{Slots: len(bots), Settings: arena.Settings(*entities)}, hour, func(w *arena.World, t *sim.Tick[arena.Input]) {
		for slot, bot := range bots {
			t.Players[slot].Input = bot.Input(w, t.Number)
		}
	}))
	game, err := bind.Game(arena.Game)
	rt.Check(b, err)
	start := cpuTime(b)
	_, err = playback.Verify(b.Context(), side.File.Reader(), game, playback.Options{})
	rt.Check(b, err)
	verifying := cpuTime(b) - start

	start = cpuTime(b)
	v := serve(b, OfReplays(b.Context(), side))
	for !ask[[]trace.Progress](v, "progress", "{}")[0].Done {
		time.Sleep(250 * time.Millisecond)
	}
	indexing := cpuTime(b) - start

	jump := func(tick int64) time.Duration {
		start, query := cpuTime(b), fmt.Sprintf(`{"tick":%d,"sides":[0],"colour":"Bodies.Slot"}`, tick)
		v.post("view", query)
		v.post("picture", query)
		return cpuTime(b) - start
	}
	var times []time.Duration
	for random := rand.New(rand.NewPCG(1, 1)); b.Loop(); {
		tick := 1 + random.Int64N(hour)
		if len(times)%2 == 0 { // a tick is stepped from the one before, so this is the farthest from a snapshot
			tick = max(side.Stored(tick), 1)
		}
		best := time.Hour
		for range 3 {
			jump(1 + random.Int64N(hour))
			best = min(best, jump(tick))
		}
		times = append(times, best)
	}
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(verifying.Seconds(), "s/verify")
	b.ReportMetric(indexing.Seconds(), "s/index")
	b.ReportMetric(times[len(times)-1].Seconds()*1e3, "ms/worst-jump")
	b.ReportMetric(float64(verifying/times[len(times)-1]), "verify/worst-jump")
}
