package wire

import (
	"fmt"
	"time"
)

// Code says why a connection was closed. Only after Timeout and Moved may a client resume.
type Code uint32

// The codes.
const (
	Done       Code = iota // the match has ended
	Left                   // the client left
	Failed                 // a fault of the sender's own, such as a panic
	Protocol               // a malformed or forbidden message
	BadVersion             // another version of the protocol
	Denied                 // no permission
	OtherGame              // the room plays another game
	Full                   // no free slot, room or connection
	Limit                  // a size or a rate was exceeded
	Timeout                // the other side fell silent
	Replaced               // a newer connection took over
	Diverged               // the client's world differs and cannot be repaired
	Gone                   // the match or the slot no longer exists
	Shutdown               // the server is stopping
	Moved                  // the match is not here, and may be at another server; it needs the feature Moves
)

// String returns one lower-case word.
func (c Code) String() string {
	names := [...]string{"done", "left", "failed", "protocol", "version", "denied", "game",
		"full", "limit", "timeout", "replaced", "diverged", "gone", "shutdown", "moved"}
	if c >= Code(len(names)) {
		return "unknown"
	}
	return names[c]
}

// Error is a refusal, or the end of a connection.
type Error struct {
	Code   Code
	Reason string
}

// Errorf returns an Error with a formatted reason.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// Error returns the reason, or the code if there is none.
func (e *Error) Error() string {
	if e.Reason == "" {
		return "connection closed: " + e.Code.String()
	}
	return e.Reason
}

// Within returns an error that names a setting which is out of range.
func Within[T int | int64 | time.Duration](name string, v, lo, hi T) error {
	if v < lo || v > hi {
		return fmt.Errorf("%s is %v; use %v to %v", name, v, lo, hi)
	}
	return nil
}

// SameClient is the reason of Replaced when the other connection has the same secret.
// A client that still hears it was overtaken by a hello of its own, on a link that
// it has given up, and so dials again.
const SameClient = "the client has connected again"
