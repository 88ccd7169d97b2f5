package sim_test

import (
	"fmt"

	"github.com/lockstep/lockstep/sim"
)

func ExampleRand() {
	r := sim.NewRand(42) // in a game: w.Rand = sim.NewRand(match.Seed)
	cards := [5]int8{1, 2, 3, 4, 5}
	r.Shuffle(len(cards), func(i, j int) { cards[i], cards[j] = cards[j], cards[i] })
	fmt.Println(cards, 1+r.IntN(6), r.Real())
	// Output: [5 3 4 1 2] 1 0.802401401
}
