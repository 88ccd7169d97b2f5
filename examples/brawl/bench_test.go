package brawl

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// In half a minute of a fight of four, every frame learns that it was wrong 10 ticks ago.
// Each frame counts with its best time of all rounds, which leaves out other processes.
func BenchmarkFramesWithRollback(b *testing.B) {
	const depth = 10
	for stage := range Stages {
		b.Run(Stages[stage].Name, func(b *testing.B) {
			settings := Settings{Stage: uint8(stage), Bots: Hard, Training: true}
			frames := make([]time.Duration, 30*second)
			for b.Loop() {
				s, err := rollback.New(Game, sim.Match{Seed: 1, Slots: 1, Settings: settings.Bytes()}, rollback.Config{Slot: -1, Window: 2 * depth})
				must(err)
				tick := sim.Tick[Input]{Players: make([]sim.Player[Input], 1)}
				for i := range frames {
					tick.Number++
					tick.Players[0] = sim.Player[Input]{Present: true, Input: Input{Y: int8(i % 2), Punch: true}}
					began := time.Now()
					must(s.Confirm(&tick))
					progress, err := s.Advance(tick.Number + depth)
					s.Agree(s.Verified())
					took := time.Since(began)
					frames[i] = min(cmp.Or(frames[i], took), took)
					if err != nil || i > 0 && progress.Depth != depth {
						b.Fatalf("%+v, %v", progress, err)
					}
				}
			}
			slices.Sort(frames)
			b.ReportMetric(float64(frames[len(frames)/2].Microseconds()), "p50-µs")
			b.ReportMetric(float64(frames[len(frames)*99/100].Microseconds()), "p99-µs")
		})
	}
}
