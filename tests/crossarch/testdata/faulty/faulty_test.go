// Package faulty holds four games to their golden replays, in the folder that
// $REPLAYS names. All four are deterministic on any one machine.
package faulty

import (
	"math"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

type World struct{ Age, X int64 }

func golden(t *testing.T, next func(x int64) int64) {
	game := sim.Game[World, uint8]{
		Name: t.Name(), Version: "1", TickRate: 60,
		Step: sim.MustSchedule(sim.Stage[World, uint8]{Name: "all", Systems: []sim.System[World, uint8]{
			{Name: "age", Run: func(w *World, _ *sim.Tick[uint8]) { w.Age++ }},
			{Name: "next", Run: func(w *World, t *sim.Tick[uint8]) { w.X = next(w.X + int64(t.Players[0].Input) + 1) }},
		}}).Step,
	}
	script := simtest.Script[World, uint8]{Match: sim.Match{Seed: 1, Slots: 1}, Ticks: 600}
	if err := simtest.Golden(game, script, filepath.Join(os.Getenv("REPLAYS"), t.Name()+".replay")); err != nil {
		t.Error(err)
	}
}

func TestFixedSine(t *testing.T) {
	golden(t, func(x int64) int64 {
		sin, _ := fixed.Angle(x).Sincos()
		return int64(sin)
	})
}

func TestMathSine(t *testing.T) {
	golden(t, func(x int64) int64 { return int64(math.Sin(float64(x%1000)) * (1 << 53)) })
}

func TestWasmOnly(t *testing.T) {
	golden(t, func(x int64) int64 {
		if x >= 400 && runtime.GOARCH == "wasm" {
			return 0
		}
		return x
	})
}

func TestSizeOfInt(t *testing.T) {
	golden(t, func(x int64) int64 { return int64(int(x) * 31) })
}
