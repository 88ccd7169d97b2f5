// Package standings says who is ahead in a match of arena.
package standings

import (
	"cmp"

	"github.com/lockstep/lockstep/examples/arena"
)

// Leaders returns the slots of the players who have won the most rounds and, among
// those, have the most points in this one. It returns none while nobody has scored.
func Leaders(ships *[arena.MaxShips]arena.Ship) (slots []int) {
	var best arena.Ship
	for slot, ship := range ships {
		switch order := cmp.Or(cmp.Compare(ship.Wins, best.Wins), cmp.Compare(ship.Score, best.Score)); {
		case order > 0:
			best, slots = ship, []int{slot}
		case order == 0 && len(slots) > 0:
			slots = append(slots, slot)
		}
	}
	return slots
}
