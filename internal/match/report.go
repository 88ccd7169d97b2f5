package match

// Report is the evidence of one desync.
type Report struct {
	Game  Game
	Setup Setup

	// Tick is the first tick whose checksums differ.
	Tick int64

	// Agreed is the snapshot of AgreedTick, the last tick before Tick of which
	// an agreed world was at hand. It is empty if nobody supplied one.
	AgreedTick int64
	Agreed     []byte

	// Ticks run from AgreedTick+1 to Tick.
	Ticks []Tick

	// Sides has one entry per distinct checksum of Tick. The winner, if there
	// is one, is first.
	Sides   []Side
	Verdict Verdict
}

// Side is the peers that computed one checksum.
type Side struct {
	Checksum uint64
	Peers    []Peer
	World    []byte // the snapshot that a peer really held; empty if none came
}

// Referee is the Slot of the referee in a report.
const Referee = -1

// Peer says who computed a checksum, and on what.
type Peer struct {
	Slot     int
	Platform Platform
}

// Platform describes a peer's machine and program.
type Platform struct {
	OS, Arch, GoVersion, Build string
}

// Verdict says what settled a desync.
type Verdict uint8

// The verdicts. Their numbers are stored in reports.
const (
	Undecided Verdict = iota
	ByReferee
	ByMajority
)
