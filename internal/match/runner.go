package match

// Runner is a game with its code linked in and its types hidden.
type Runner struct {
	Game Game
	// Start returns the world of tick 0. A panic in Init is an error.
	Start func(Setup) (World, error)
	// Load returns the world of a snapshot, after checking it.
	Load func(setup Setup, snapshot []byte) (World, error)
}

// World is one world of a linked game. It is not safe for concurrent use.
type World interface {
	// Step applies a confirmed tick, unless the world is over. A panic in the
	// game is returned with the tick and the stack. afterSystem may be nil;
	// if not, it is called after each system and may read the world.
	Step(t *Tick, afterSystem func(name string)) error
	Checksum() uint64
	// Audit re-hashes the share of unchanged pages that belongs to this tick,
	// and reports a write that escaped tracking.
	Audit(tick int64) error
	Encode() []byte
	Over() bool
	// CopyTo snapshots the world into dst, a world of the same Runner or nil,
	// and returns it.
	CopyTo(dst World) World
}
