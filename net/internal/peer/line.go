package peer

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// State is that of the connection.
//
//	Connecting ─▶ Connected ─▶ Closed
//	   ▲  ▼           │          ▲
//	Reconnecting ◀────┘──────────┘
type State uint8

// The states.
const (
	Connecting   State = iota // waiting for a welcome
	Connected                 // welcomed
	Reconnecting              // without a link
	Closed                    // for good: see Err and Result
)

// maxGap is the most that one wait between the driver's calls counts for. A longer
// one was this process standing still, which says nothing about the server.
const maxGap = 250 * time.Millisecond

// minPatience is the shortest silence that says anything about a link.
const minPatience = 500 * time.Millisecond

// line is the way to the room: one link at a time, and what has been heard on it.
type line struct {
	state State
	link  wire.Link // nil unless Connecting or Connected
	codec wire.Codec

	now      time.Duration // the driver's clock
	polledAt time.Duration
	// awake is the time in which the peer could have heard something. Every wait is
	// measured by it, and so are the times below.
	awake time.Duration

	linkAt     time.Duration
	heardAt    time.Duration // anything, on any link
	answeredAt time.Duration // a sign that this link works in both directions
	greeting   time.Duration // from the hello to the welcome
	// lastAnswer is answeredAt on the driver's clock, which is the one the room sees.
	lastAnswer time.Duration

	sentBytes, receivedBytes int64
}

func (l *line) setTime(now time.Duration) { l.now = max(l.now, now) }

// wake is setTime for the calls that the driver makes regularly.
func (l *line) wake(now time.Duration) {
	l.setTime(now)
	l.awake += min(l.now-l.polledAt, maxGap)
	l.polledAt = l.now
}

func (l *line) open(link wire.Link) {
	l.state, l.link, l.linkAt = Connecting, link, l.awake
	l.answered()
}

// welcomed ends the greeting, whose length says nothing of the link if the room had to be rebuilt.
func (l *line) welcomed(mustered bool) {
	l.state = Connected
	if !mustered {
		l.greeting = l.awake - l.linkAt
	}
}

// hangUp closes the link, if there is one.
func (l *line) hangUp(next State, code wire.Code, reason string) {
	if l.link != nil {
		l.link.Close(code, wire.Reason(reason))
	}
	l.state, l.link = next, nil
}

func (l *line) heard(bytes int) {
	if l.silence() > minPatience {
		l.answered() // an outage has ended, and an echo will take a round trip
	}
	l.heardAt = l.awake
	l.receivedBytes += int64(bytes)
}

func (l *line) answered() { l.answeredAt, l.lastAnswer = l.awake, l.now }

func (l *line) silence() time.Duration { return l.awake - l.heardAt }

// doubtful reports whether it is time to look for another link, given the silence
// after which the room drops a player and the time between its datagrams. A quarter
// of that leaves the rest for a handshake, a hello and the first inputs.
func (l *line) doubtful(timeout, period time.Duration) bool {
	patience := max(timeout/4, 3*period, minPatience) + l.greeting
	if l.state == Connecting {
		patience *= 2 // a hello is large, and may need several tries
	}
	return l.awake-l.answeredAt > patience || l.now-l.lastAnswer > max(timeout, patience)
}

func (l *line) send(m wire.Message) { l.sentBytes += int64(l.codec.Send(l.link, m)) }

func (l *line) datagram(b []byte) {
	l.link.Datagram(b)
	l.sentBytes += int64(len(b))
}
