// Package probe is the side of a bisection that runs inside a build of a game, and
// the protocol in which package bisect talks to it. Builds of any two releases must
// understand each other: docs/formats.md says how the protocol may grow.
package probe

import (
	"github.com/lockstep/lockstep/internal/base/pack"
)

const (
	// Command is the subcommand that makes a replay tool a probe.
	Command = "probe"

	// Version rises with each addition to the protocol. Nothing is ever taken away.
	Version = 1

	// Prefix begins each line that a probe writes. Other lines are the game's.
	Prefix = "lockstep-probe "

	// Outside is the system that stands for what Step does after its last named one.
	Outside = "Step"
)

// The requests.
const (
	Start = "start"
	Step  = "step"
	World = "world"
)

// Request is a line to a probe. Game values are packed as in a file.
type Request struct {
	Do string `json:"do"`

	Game     string `json:"game,omitempty"` // Start
	Setup    []byte `json:"setup,omitempty"`
	Snapshot []byte `json:"snapshot,omitempty"`

	Profiles []byte `json:"profiles,omitempty"` // Start and Step

	Tick  []byte `json:"tick,omitempty"` // Step
	Trace bool   `json:"trace,omitempty"`

	// Moment asks for the World after so many systems of the last traced tick.
	Moment int `json:"moment,omitempty"`
}

// Answer is a line from a probe: the greeting, and then one for each request.
type Answer struct {
	Protocol int      `json:"protocol,omitempty"` // the greeting
	Platform []byte   `json:"platform,omitempty"`
	Games    [][]byte `json:"games,omitempty"`

	Checksum uint64   `json:"checksum,omitempty,string"`
	Data     uint64   `json:"data,omitempty,string"`
	Systems  []System `json:"systems,omitempty"`
	Snapshot []byte   `json:"snapshot,omitempty"`

	Error string `json:"error,omitempty"`
	Fault bool   `json:"fault,omitempty"` // the error is a panic of the game
}

// System is one that ran, and the checksum of the world after it.
type System struct {
	Name     string `json:"name"`
	Checksum uint64 `json:"checksum,string"`
}

// Packed returns what write writes.
func Packed(write func(*pack.Writer)) []byte {
	var w pack.Writer
	write(&w)
	return w.Data()
}

// Unpack has read read all of data.
func Unpack(data []byte, read func(*pack.Reader)) error {
	r := pack.NewReader(data)
	read(r)
	return r.End()
}
