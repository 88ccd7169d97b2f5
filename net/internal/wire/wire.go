// Package wire defines what a client and a room say to each other, and the
// connection that a driver gives them. It does no I/O of its own, and its
// decoders accept any bytes. docs/protocol.md describes the format.
package wire

import (
	"encoding/binary"
	"io"
	"math"
	"slices"
	"time"
)

// ALPN names the protocol in the TLS handshake of raw QUIC. It is the same for
// both versions, which differ only from the hello on.
const ALPN = "lockstep/1"

// Limits of the format.
const (
	MaxDatagram = 1100
	MaxHello    = 320 << 10
	MaxCommand  = 1 << 20
	MaxFrame    = MaxCommand + FrameSlack
	FrameSlack  = 1 << 10 // what a message may add to its payload
	MaxRoomName = 128
	MaxToken    = 8 << 10
	MaxReason   = 512
	MaxDesyncs  = 256 // in a Result
	MaxBatch    = 512 // checksums or command ids in one message
	MaxAhead    = 480 // ticks of input beyond the newest confirmed one
	MaxDelay    = time.Hour

	// TickWindow is how far beyond its acknowledgement a client stores ticks.
	TickWindow = 512
	// CommandOverhead is what a command costs in a budget beyond its bytes.
	CommandOverhead = 64
)

// Lane is one of the streams of a connection. They are separate so that a
// snapshot delays no command, and a command no checksum.
type Lane uint8

// The lanes.
const (
	Control Lane = iota
	Commands
	Bulk

	Lanes = 3
)

// Link is one connection. No method blocks or keeps its argument.
type Link interface {
	// Datagram sends b unreliably. It may replace one that still waits.
	Datagram(b []byte)
	// Send queues a message, which the driver frames.
	Send(lane Lane, message []byte)
	// Backlog returns the bytes that wait in a lane's queue.
	Backlog(lane Lane) int
	// Close ends the connection at once. It is the last call.
	Close(code Code, reason string)
}

// Go runs work away from a state machine, and then done as one of the
// machine's own calls.
type Go func(work, done func())

// AppendFrame appends a message with its length.
func AppendFrame(dst, message []byte) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(message))), message...)
}

// ReadFrame returns the next message of a stream, in buf's storage if it fits.
// Memory grows with the bytes that arrive, not with the length they claim.
func ReadFrame(r io.Reader, buf []byte, limit int) ([]byte, error) {
	buf = slices.Grow(buf[:0], 4)[:4]
	if _, err := io.ReadFull(r, buf); err != nil {
		return nil, err
	}
	claimed := binary.BigEndian.Uint32(buf)
	if int64(claimed) > int64(limit) {
		return nil, Errorf(Limit, "a message of %d bytes is over the limit of %d", claimed, limit)
	}
	for buf = buf[:0]; len(buf) < int(claimed); {
		have := len(buf)
		more := min(int(claimed)-have, max(have, 4<<10))
		buf = slices.Grow(buf, more)[:have+more]
		if _, err := io.ReadFull(r, buf[have:]); err == io.EOF {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
	}
	return buf, nil
}

// Position is a point on a match's schedule, or a distance between two.
type Position int64

// Tick is the length of a tick. A nanosecond is a whole number of Positions at
// every tick rate, so schedules never drift by rounding.
const Tick = Position(time.Second)

// Span converts a duration at a tick rate.
func Span(d time.Duration, rate int) Position { return Position(d) * Position(rate) }

// Duration converts p at a tick rate, rounding up.
func (p Position) Duration(rate int) time.Duration {
	return time.Duration((p + Position(rate) - 1) / Position(rate))
}

// Speed is how fast a match runs, in hundredths of its tick rate.
type Speed int

// The range of speeds.
const MinSpeed, NormalSpeed, MaxSpeed Speed = 25, 100, 400

// SpeedOf returns the speed that is so many times the normal one.
func SpeedOf(times float64) Speed { return Speed(math.Round(times * float64(NormalSpeed))) }

// Of converts a span at the normal speed into one at this speed.
func (s Speed) Of(p Position) Position { return p/100*Position(s) + p%100*Position(s)/100 }

// At returns the position at which a tick is due.
func At(tick int64) Position { return Position(tick) * Tick }

// Floor returns the newest tick that is due at p.
func (p Position) Floor() int64 {
	if p < 0 {
		p -= Tick - 1
	}
	return int64(p / Tick)
}

// Ceil returns p in ticks, rounded up.
func (p Position) Ceil() int64 { return -(-p).Floor() }
