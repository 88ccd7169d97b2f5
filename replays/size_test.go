package replays_test

import (
	"bytes"
	"testing"

	"github.com/lockstep/lockstep/examples/arena"
	rt "github.com/lockstep/lockstep/internal/replay/replaytest"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/sim"
)

// tests/bench measures a whole hour. This keeps a minute within its share.
func TestMinuteOfArenaFitsSixMegabytesAnHour(t *testing.T) {
	m := sim.Match{Seed: 1, Slots: 8, Settings: arena.Settings(200)}
	var file bytes.Buffer
	w, err := replays.NewWriter(&file, arena.Game, m)
	rt.Check(t, err)
	world, tick := new(arena.World), sim.Tick[arena.Input]{Players: make([]sim.Player[arena.Input], m.Slots)}
	arena.Game.Init(world, m)
	bots := make([]*arena.Bot, m.Slots)
	for tick.Number = 1; tick.Number <= 3600; tick.Number++ {
		for slot := range bots {
			change := sim.Unchanged
			if bots[slot] == nil {
				bots[slot], change = arena.NewBot(slot, m.Seed), sim.Joined
			}
			tick.Players[slot] = sim.Player[arena.Input]{Present: true, Change: change, Input: bots[slot].Input(world, tick.Number-1)}
		}
		arena.Game.Step(world, &tick)
		rt.Check(t, w.Write(&tick, world))
	}
	rt.Check(t, w.Close())
	keyframes := open(file.Bytes()).Info().Keyframes
	if file.Len() > 6_000_000/60 || len(keyframes) != 2 || world.Entities.Len() < 200 {
		t.Errorf("%d bytes, with keyframes %v of %d entities", file.Len(), keyframes, world.Entities.Len())
	}
}
