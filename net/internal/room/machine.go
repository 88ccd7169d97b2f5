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
	secret   wire.Secret
	player   string // the id of a machine with seats
	features wire.Features
	seats    []*seat // in the order of their slots
	watches  bool    // it is a spectator, and has no seat
	looks    bool    // it is a spectator of nothing but the roster
	delay    int64   // ticks by which it is kept behind
	conn     *Conn   // nil between connections

	heardAt   time.Duration // its latest hello or datagram
	excusedAt time.Duration // its silence until then was the room's doing
	parted    bool          // it has gone of its own will, or has been told that it is out
	replaced  bool          // by another of the same player
	vanished  bool          // it was last heard more than Timeout ago
	hold      time.Duration // what is left of Hold, once it has vanished
	gone      bool          // for good

	asks     asks
	chose    [2]int64 // the editions of the settings before and after its own latest changes
	prepared wire.Prepared
	ping     int
	pingAt   time.Duration
	stake
}

// stake is a machine's part in one match. A rematch starts it afresh.
type stake struct {
	brings   bool  // it has the save from which the room starts
	readyFor int64 // the edition of the settings
	charter  int64 // the edition that it holds
	lastAck  int64 // where its ticks would go on, between connections

	account account
	sender  sender
	load    load

	diverged bool // its checksums count for nothing until it is repaired
	inquests int  // that still want its world as it is

	allowance *allowance
	lagging   bool
	laggedAt  time.Duration
	reviewed  int64 // its newest checksum when the pace was last reviewed

	witness          witness
	hasResult, again bool          // again: it wants a rematch
	toldEndAt        time.Duration // when it was first sent the result
}

func (r *Room) newStake(player string) stake {
	return stake{sender: newSender(&r.config), allowance: r.allowanceOf(player)}
}

// slot returns its first slot, which stands for it in votes, or -1 if it has none.
func (m *machine) slot() int {
	if len(m.seats) == 0 {
		return -1
	}
	return m.seats[0].slot
}

// bit returns that slot as a mask, which is empty if there is none.
func (m *machine) bit() uint64 { return m.slots() & -m.slots() }

func (m *machine) slots() (mask uint64) {
	for _, s := range m.seats {
		mask |= s.bit()
	}
	return mask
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

// reached returns the newest tick that it is known to have, or -1.
func (m *machine) reached() int64 {
	if m.conn != nil && m.conn.down.flowing {
		return m.conn.down.ack
	}
	return m.lastAck
}

// upToDate reports whether it is connected, and has every tick up to the newest.
func (m *machine) upToDate(newest int64) bool {
	return m.conn != nil && m.conn.down.flowing && m.conn.down.ack == newest
}

// Conn is one connection of a player or a spectator.
type Conn struct {
	machine  *machine
	link     wire.Link
	codec    wire.Codec
	reports  bool // the client can save desync reports
	openedAt time.Duration

	datagrams, messages *rate.Limiter

	fences   [wire.Lanes]int64 // the match that the client speaks of, on each lane
	requests requests
	calling  calling
	feed
}

// feed is what a connection has been sent of one match.
type feed struct {
	down   downlink
	outbox wire.Outbox

	// The editions that it has.
	roster, settings, charter, serial int64
	forked                            bool
	toldStart                         bool

	commandsTo int64   // the commands of the ticks up to here were sent
	offered    bool    // its machine's snapshot is in the outbox
	fetched    int     // the bytes that it was told the room has of its snapshot
	reportIDs  []int64 // sent, and not yet acknowledged

	toldEnd   bool
	toldEndAt time.Duration
}

func (r *Room) newFeed(c *Conn) feed {
	return feed{down: newDownlink(c.link, &r.log, &r.schedule, c.machine.delay), settings: r.lobby.edition}
}

// Slot returns the first slot of the client's players, or -1 for a spectator and once it has quit.
func (c *Conn) Slot() int { return c.machine.slot() }

func (c *Conn) open() bool { return c.machine.conn == c }

// send does nothing on a connection that is nil or closed.
func (c *Conn) send(message wire.Message) {
	if c != nil && c.open() {
		c.codec.Send(c.link, message)
	}
}
