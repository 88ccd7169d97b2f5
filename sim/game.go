// Package sim defines a game and derives everything that netcode needs from
// the declaration of its world: snapshots, checksums, encoding and diffs.
//
// A world is a struct of plain data (sized integers, bools, and arrays and
// structs of them) and of the containers in package ecs. Package sim reads no
// clock and does no I/O: prediction belongs to package rollback, and the
// network to the packages under net.
package sim

// Game declares a game with world W and per-tick input I.
//
// I is plain data of at most 32 bytes. Its zero value must mean "no key is
// down", because it stands in for a player who is absent or silent.
//
// The name, version, tick rate, data hash and the shapes of W and I are the
// game's identity. Peers and replays with another identity are refused.
type Game[W any, I comparable] struct {
	// Name and Version are 1 to 64 bytes of printable text. Change Version
	// whenever Init or Step would compute something else.
	Name, Version string

	// TickRate is the number of ticks per second, from 1 to 240.
	TickRate int

	// DataHash, if the game reads data from outside the world that is the same
	// in every match (unit tables), is a hash of that data.
	DataHash uint64

	// Load, if set, returns the read-only data that a match's settings call for,
	// such as a map. It is the Load method of a [Loader]. Init and Step are handed
	// the data, and its hash is checked for each match.
	Load func(settings []byte) (Data, error)

	// Init turns the zero world into the world of tick 0. It may be nil.
	Init func(w *W, m Match)

	// Step turns the world of tick t.Number-1 into that of tick t.Number. It
	// runs again for a tick that was mispredicted, so it must change nothing
	// but *w, and keep neither w nor t.
	Step func(w *W, t *Tick[I])

	// Over, if set, reports whether the match has ended. Step is never called
	// on a world that is over. It sees the world alone, so a Step that needs the
	// read-only data or the tick to decide that notes its verdict there.
	Over func(w *W) bool

	// Predict, if set, guesses a remote player's input for the tick that lies
	// ahead ticks (1 or more) after that player's last confirmed input. The
	// default repeats last. A guess never affects a confirmed tick.
	Predict func(last I, ahead int) I

	// Upgrade, if set, finishes loading a save that was made with another
	// identity or other field names. By then w has every saved value that follows
	// by field name, and zero in the other fields; [DecodeSaved] reads what those
	// held. An error refuses the save. It runs once, on the machine that loads.
	Upgrade func(w *W, old Save) error
}

// Match is what all peers agree on before tick 0.
type Match struct {
	// Seed is for the world's [Rand].
	Seed uint64
	// Slots is the length of Tick.Players, from 1 to 64.
	Slots int
	// Settings are the game's own bytes, such as a map name. They come from
	// whoever made the room, so Init must accept any value.
	Settings []byte
	// Profiles are those of the players who start the match. It has one entry per
	// slot, or is nil if nobody has one; [Match.Profile] is safe either way.
	Profiles []Profile
	// Data is what Game.Load made of the settings. The engine loads it if it is
	// not there.
	Data Data
}
