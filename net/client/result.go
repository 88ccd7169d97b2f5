package client

import (
	"errors"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Result is how a match ended, as the server told it and this client found it.
type Result struct {
	// Outcome says why it ended, and Reason may add to that.
	Outcome Outcome
	Reason  string
	// Ticks is its last tick.
	Ticks int64
	// Agreed is the newest tick whose checksum was agreed, and Checksum is that
	// one. It is Ticks, unless nobody was left to vouch for the last ones.
	Agreed   int64
	Checksum uint64
	// Desyncs lists the disagreements of all players, repaired or not, in order.
	Desyncs []Desync
	// Replay is the path of this client's newest replay, if it records.
	Replay string
}

// Desync is one disagreement about the world.
type Desync struct {
	// Tick is the first tick whose checksums differed.
	Tick int64
	// Slots are the players who were outvoted, or all who voted if no side was
	// the largest.
	Slots []int
	// Report is the path of the report, if this client saved it.
	Report string
}

// Outcome says why a match ended.
type Outcome string

// The outcomes.
const (
	Completed Outcome = "completed" // the game was over, or its ticks were played
	Undecided Outcome = "undecided" // nothing could settle a desync, or confirm the last tick
	Abandoned Outcome = "abandoned" // no player was left
	Stopped   Outcome = "stopped"   // the server shut down, or its program ended the match
	Crashed   Outcome = "crashed"   // the game panicked on the server
)

// ErrBudget is the error of [Client.Send] while too many bytes of commands wait
// for their tick, and of [Client.Say] while too many messages are on their way. It was
// not sent; try again a little later.
var ErrBudget = peer.ErrBudget

// ErrClosed is the error of [Client.Update] after [Client.Close].
var ErrClosed = peer.ErrLeft

// Error is a refusal by the server, or the end of a connection for good.
type Error struct {
	// Code is the kind of cause, for the program.
	Code Code
	// Reason is one line of printable text, for the player.
	Reason string
}

// Error returns the reason.
func (e *Error) Error() string { return e.Reason }

// Code is the kind of an [Error]. Later releases may add more.
type Code string

// The codes.
const (
	Failed     Code = "failed"   // a fault on the server
	Protocol   Code = "protocol" // a malformed or forbidden message
	BadVersion Code = "version"  // the server speaks another version of the protocol
	Denied     Code = "denied"   // the token is missing, bad, or for something else
	OtherGame  Code = "game"     // the room plays another game, or another version of it
	Full       Code = "full"     // no slot, room or connection is free
	Limit      Code = "limit"    // the client exceeded a size or a rate
	Timeout    Code = "timeout"  // one side heard nothing for too long
	Replaced   Code = "replaced" // a newer connection took the slot
	Diverged   Code = "diverged" // this client's world differs, and cannot be repaired
	Gone       Code = "gone"     // the room or the slot does not exist, or no longer does
	Shutdown   Code = "shutdown" // the server is stopping
)

// public returns the error of a state machine as callers may inspect it.
func public(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*wire.Error](err); ok {
		return &Error{Code: Code(e.Code.String()), Reason: text.Line(err.Error())}
	}
	return err
}
