package room

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// machine is one running client: one world, one vote, and at most one connection
// at a time. It outlives its connections, and its secret proves it on the next.
type machine struct {
	secret  wire.Secret
	seats   []*seat
	watches bool  // it is a spectator, and has no seat
	delay   int64 // ticks by which it is kept behind
	conn    *Conn // nil between connections

	heardAt  time.Duration // its latest hello or datagram
	vanished bool          // that was more than Timeout ago
	hold     time.Duration // what is left of Hold, once it has vanished
	gone     bool          // for good
	lastAck  int64         // where its ticks would go on, between connections

	account account
	sender  sender
	load    load
	asked   wire.Answer // its newest request to pause or resume

	diverged bool // its checksums count for nothing until it is repaired
	inquests int  // that still want its world as it is
	repairs  int

	toldEndAt time.Duration // when it was first sent the result
}

// slot returns its first slot, which stands for it in votes and as the sender of
// its commands, or -1 if it has none.
func (m *machine) slot() int {
	if len(m.seats) == 0 {
		return -1
	}
	return m.seats[0].slot
}

// bit returns that slot as a mask, which is empty if there is none.
func (m *machine) bit() uint64 {
	if len(m.seats) == 0 {
		return 0
	}
	return m.seats[0].bit()
}

// playedBy reports whether the machine had joined the match by a tick. Before
// that, whoever was present in its slot was somebody else.
func (m *machine) playedBy(tick int64) bool {
	return len(m.seats) > 0 && m.seats[0].since > 0 && m.seats[0].since <= tick
}

// mayVote reports whether its checksum of a tick counts.
func (m *machine) mayVote(t *match.Tick) bool {
	return !m.diverged && m.playedBy(t.Number) && t.Present&m.bit() != 0
}

// Conn is one connection of a player or a spectator.
type Conn struct {
	machine  *machine
	link     wire.Link
	codec    wire.Codec
	features wire.Features
	reports  bool // the client can save desync reports

	datagrams, messages *rate.Limiter

	down     downlink
	requests requests
	outbox   wire.Outbox

	commandsTo int64   // the commands of the ticks up to here were sent
	edition    int64   // of the roster that it was sent
	offered    bool    // its machine's snapshot is in the outbox
	fetched    int     // the bytes that it was told the room has of its snapshot
	reportIDs  []int64 // sent, and not yet acknowledged

	toldEnd   bool
	toldEndAt time.Duration
}

// Slot returns the player's slot, or -1 for a spectator and once it has quit.
func (c *Conn) Slot() int { return c.machine.slot() }

func (c *Conn) open() bool { return c.machine.conn == c }

// send does nothing on a connection that is nil or closed.
func (c *Conn) send(message wire.Message) {
	if c != nil && c.open() {
		c.codec.Send(c.link, message)
	}
}
