// Tool is the replay tool of a game with two faults that show only across
// architectures. "record FILE" writes a replay of it.
package main

import (
	"fmt"
	"os"

	"github.com/lockstep/lockstep/replays/replaycmd"
	"github.com/lockstep/lockstep/sim"
	"github.com/lockstep/lockstep/simtest"
)

type World struct{ Age, Gold, Drift int64 }

type tick = sim.Tick[uint8]

var game = sim.Game[World, uint8]{
	Name: "faults", Version: "1", TickRate: 60,
	Step: sim.MustSchedule(sim.Stage[World, uint8]{Name: "all", Systems: []sim.System[World, uint8]{
		{Name: "age", Run: func(w *World, _ *tick) { w.Age++ }},
		{Name: "earn", Run: func(w *World, _ *tick) { w.Gold = int64(int(w.Age) * 50_000_000) }}, // passes 2^31 on tick 43
		{Name: "drift", Run: func(w *World, _ *tick) {
			// The square needs 55 bits from tick 20 on, and only a fused multiply and add keeps the last.
			x := float64(w.Age/20<<27 + 1)
			w.Drift = int64(x*x - float64(int64(x)*int64(x)-1))
		}},
		{Name: "spend", Run: func(w *World, _ *tick) { w.Gold += w.Drift }},
	}}).Step,
}

func main() {
	if len(os.Args) == 3 && os.Args[1] == "record" {
		fmt.Println(simtest.Golden(game, simtest.Script[World, uint8]{Match: sim.Match{Slots: 1}, Ticks: 100}, os.Args[2]))
		return
	}
	replaycmd.Main(game)
}
