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

	// Bisection is nil for the desync of a match. Pack leaves it out.
	Bisection *Bisection
}

// Bisection is where two builds part on a replay. Its report has a side for each,
// whose one peer stands for the build and is given slot 0.
type Bisection struct {
	Runs  [2]Run
	Notes []string
}

// Run is one build at the first moment of the bad tick at which the worlds differ.
type Run struct {
	Name   string // such as its command
	System string // that it had just run; empty if only the other build ran one
	World  []byte // empty, as is System, if the moment was not found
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
