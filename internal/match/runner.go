package match

// Runner is a game with its code linked in and its types hidden.
type Runner struct {
	Game Game
	// Load returns the game's read-only data for some settings, and is nil for a
	// game without a loader. It may block, is safe for concurrent use, and
	// remembers its last few results. A panic in the loader is an error.
	Load func(settings []byte) (Data, error)
	// Start returns the world of tick 0. A panic in Init is an error. Like
	// Decode, it first does what Setup.LoadData does.
	Start func(Setup) (World, error)
	// Decode returns the world of a snapshot, after checking it.
	Decode func(setup Setup, snapshot []byte) (World, error)
	// Migrate returns a save as this build would have written it.
	Migrate func(*Save) (*Save, error)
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
	// Fields returns the plain fields as canonical JSON.
	Fields() []byte
	Over() bool
	// Bytes returns the memory that a snapshot of the world needs.
	Bytes() int64
	// CopyTo snapshots the world into dst, a world of the same Runner or nil,
	// and returns it.
	CopyTo(dst World) World
}
