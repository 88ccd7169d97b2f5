package terminal

import (
	"fmt"
	"strings"

	"github.com/lockstep/lockstep/examples/arena"
)

func slotName(slot int) string { return fmt.Sprintf("P%d", slot) }

func name(slot, you int) string {
	if slot == you {
		return "you"
	}
	return slotName(slot)
}

// drawScores fills the top line, and names the winner of a round that just ended.
func drawScores(c *canvas, m moment, you int) {
	w := m.current
	if w == nil {
		return
	}
	round := line{{fmt.Sprintf("round %d, to %d ", w.Round.Number, arena.RoundScore), dim}}
	var long, short, least line
	for slot := range w.Ships {
		ship, own := &w.Ships[slot], slotColour(slot)
		if !ship.Seated {
			continue
		}
		if slot == you {
			own = bright
		} else if !ship.Present {
			own = dim
		}
		least.add(own, " %d", ship.Score)
		short.add(own, " %s %-2d ", name(slot, you), ship.Score)
		long = append(append(long, short[len(short)-1]), health(ship, own)...)
		if ship.Wins > 0 {
			long.add(own, " won %d", ship.Wins)
		}
		long.add(own, " ")
	}
	c.row(0, append(round, long...), long, short, least)

	if winner := int(w.Round.LastWinner); winner != arena.Nobody && m.tick-w.Round.Began < seconds(3) {
		c.centre(c.height/4, line{{fmt.Sprintf(" Round %d goes to %s! ", w.Round.Number-1, name(winner, you)), slotColour(winner)}})
	}
}

func health(ship *arena.Ship, own colour) line {
	left := min(max(int(ship.Health), 0), arena.MaxHealth)
	return line{{strings.Repeat("♥", left), own}, {strings.Repeat("·", arena.MaxHealth-left), dim}}
}

// seconds returns a time in ticks.
func seconds(n int64) int64 { return n * int64(arena.Game.TickRate) }
