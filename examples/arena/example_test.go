package arena_test

import (
	"fmt"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/sim"
)

// A game needs no network to run: here two bots play until one wins a round.
func Example() {
	var w arena.World
	arena.Game.Init(&w, sim.Match{Seed: 1, Slots: 2, Settings: arena.Settings(100)})
	bots := []*arena.Bot{arena.NewBot(0, 1), arena.NewBot(1, 1)}
	t := sim.Tick[arena.Input]{Players: make([]sim.Player[arena.Input], 2)}
	for w.Round.LastWinner == arena.Nobody {
		for slot, bot := range bots {
			t.Players[slot] = sim.Player[arena.Input]{Present: true, Input: bot.Input(&w, t.Number)}
		}
		t.Number++
		arena.Game.Step(&w, &t)
	}
	fmt.Println("round", w.Round.Number, "begins; rounds won:", w.Ships[0].Wins+w.Ships[1].Wins)
	// Output: round 2 begins; rounds won: 1
}
