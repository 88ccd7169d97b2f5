// Package match holds the untyped form of a match: the game's identity, the
// confirmed ticks and the desync report. Rooms and files use it, because they
// must work without the game's code. Package bind connects it to a typed game.
package match

import (
	"fmt"
	"slices"
)

// Limits that every peer and file shares.
const (
	MaxSlots        = 64
	MaxInputSize    = 32
	MaxTickRate     = 240
	MaxNameSize     = 64
	MaxSettingsSize = 16 << 10
	MaxSchemaSize   = 256 << 10
)

// Game describes a game to those who may not have its code.
type Game struct {
	Name, Version   string
	TickRate        int
	Fingerprint     uint64 // of the shapes of the world and the input
	DataHash        uint64
	ChecksumVersion int
	InputSize       int    // canonical bytes of one input; may be 0
	Schema          []byte // of the world and the input; not part of the identity
}

// Mismatch names the first way in which other is not the game g, or returns
// nil. The error gives other's value first.
func (g *Game) Mismatch(other *Game) error {
	switch {
	case other.Name != g.Name:
		return fmt.Errorf("game %q, not %q", other.Name, g.Name)
	case other.Version != g.Version:
		return fmt.Errorf("version %q of %q, not version %q", other.Version, g.Name, g.Version)
	case other.TickRate != g.TickRate:
		return fmt.Errorf("tick rate %d, not %d", other.TickRate, g.TickRate)
	case other.Fingerprint != g.Fingerprint || other.InputSize != g.InputSize:
		return fmt.Errorf("other World or Input types (fingerprint %016x, not %016x)", other.Fingerprint, g.Fingerprint)
	case other.DataHash != g.DataHash:
		return fmt.Errorf("other game data (hash %016x, not %016x)", other.DataHash, g.DataHash)
	case other.ChecksumVersion != g.ChecksumVersion:
		return fmt.Errorf("checksum version %d, not %d", other.ChecksumVersion, g.ChecksumVersion)
	}
	return nil
}

// Setup is the untyped sim.Match. Package bind converts between them.
type Setup struct {
	Seed     uint64
	Slots    int
	Settings []byte

	// Pack and Unpack leave out the fields below.

	Profiles []Profile // of the starters, by slot; nil if nobody has one
	DataHash uint64    // that the game's data must have; 0 if unknown, or without a loader
	Data     Data      // zero until it is loaded; it never leaves the process
}

// Tick is one confirmed tick. Bit n of a mask stands for slot n.
type Tick struct {
	Number            int64
	Present, Replaced uint64
	// A slot is in at most one of these masks.
	Joined, Left, Dropped, Rejoined uint64
	Paused, Resumed                 bool
	Inputs                          []byte // Slots × InputSize; zero for absent slots
	Commands                        []Command

	// Profiles are by slot, and nil unless a player with one joins late on this
	// tick. Pack and PackEvents leave them out.
	Profiles []Profile
}

// Command is the untyped sim.Command. Data never changes, so ticks share it.
type Command struct {
	Slot int
	Data []byte
}

// Set makes t a copy of src, in t's own storage. It allocates only to grow
// that, and for profiles.
func (t *Tick) Set(src *Tick) {
	inputs, commands := append(t.Inputs[:0], src.Inputs...), append(t.Commands[:0], src.Commands...)
	*t = *src
	t.Inputs, t.Commands, t.Profiles = inputs, commands, slices.Clone(src.Profiles)
}
