package sim

// Tick is everything that reaches the simulation from outside in one step.
type Tick[I comparable] struct {
	// Number counts steps from 1. Tick 0 is the world that Init made.
	Number int64

	// Players has one entry per slot.
	Players []Player[I]

	// Commands are applied on this tick, in this order, and on no other.
	Commands []Command

	// Profiles is nil unless a player with a profile joins late on this tick, and
	// then has one entry per slot; [Tick.Profile] is safe either way. A predicted
	// tick has none.
	Profiles []Profile

	// Data is that of the [Match]. The engine sets it before each Step.
	Data Data

	// Paused marks the last tick before a pause and Resumed the first one
	// after it. No tick passes in between.
	Paused, Resumed bool

	// AfterSystem is nil in play. Debugging tools set it to learn which system
	// wrote a field: a [Schedule] then runs its systems one at a time and calls
	// it after each. A hand-written Step may do the same.
	AfterSystem func(name string)
}

// Player is one slot's part of a [Tick].
type Player[I comparable] struct {
	// Input is the zero value unless the player is present.
	Input I

	// Present reports that the slot has a connected player.
	Present bool

	// Replaced reports that the player's input came too late, and that Input
	// is the server's substitute.
	Replaced bool

	// Change is what happened to the slot on this tick.
	Change Change
}

// Change is an arrival or a departure. A slot has at most one on a tick.
type Change uint8

// The changes of a slot. Those who start a match have Joined on tick 1.
const (
	Unchanged Change = iota
	Joined           // a new player took the slot and is present from this tick
	Left             // the player is gone for good, and the slot is free
	Dropped          // the player lost its connection, and the slot is held for it
	Rejoined         // the dropped player is present again
)

// String returns the change's name in lower case.
func (c Change) String() string {
	names := [...]string{"unchanged", "joined", "left", "dropped", "rejoined"}
	if int(c) >= len(names) {
		return "invalid change"
	}
	return names[c]
}

// Command is a message of any size from one player to the simulation.
type Command struct {
	// Slot is the sender. The server vouches for it.
	Slot int
	// Data is read-only. It is whatever the sender chose, so check it.
	Data []byte
}
