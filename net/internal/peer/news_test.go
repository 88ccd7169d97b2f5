package peer

import (
	"fmt"
	"testing"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

func TestWhatTheRosterForetellsIsNotToldAgain(t *testing.T) {
	var n news
	expect := func(want string) {
		t.Helper()
		got := ""
		for _, e := range n.take() {
			got += fmt.Sprintf("%d %v %d;", e.Slot, e.Kind, e.Tick)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	paused := &match.Tick{Number: 9, Present: 0b1111, Paused: true}
	n.roster = &wire.Roster{Tick: 9, Departed: 0b0010, Seats: []wire.Seat{{State: wire.Playing}, {State: wire.Loading}, {State: wire.Away}, {State: wire.Away}}}
	n.foretell(&match.Tick{Number: 8, Present: 0b1111})
	expect("")
	n.foretell(paused)
	expect("1 left 10;2 dropped 10;3 dropped 10;")
	n.roster = &wire.Roster{Tick: 9, Departed: 0b0011, Seats: []wire.Seat{{State: wire.Free}, {State: wire.Loading}, {State: wire.Away}, {State: wire.Away}}}
	n.foretell(paused)
	expect("0 left 10;")
	// Slot 3 is back at the last moment, so the tick says nothing of it.
	n.tick(&match.Tick{Number: 10, Present: 0b1000, Left: 0b0011, Dropped: 0b0100}, -1)
	expect("3 rejoined 10;")
	n.tick(&match.Tick{Number: 11, Dropped: 0b1000}, -1)
	expect("3 dropped 11;")
}
