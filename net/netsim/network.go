package netsim

import (
	"bytes"
	"math/rand/v2"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	packetSize = 1200
	ackDelay   = 25 * time.Millisecond
	maxBackoff = time.Second
	maxHoldUp  = 50 * time.Millisecond
	// idleTimeout is how long a QUIC connection outlives a process that stands still.
	idleTimeout = 5 * time.Second
)

var errIdle = wire.Errorf(wire.Timeout, "the connection was idle for too long")

// path is a client's way to the server. It outlives connections.
type path struct {
	clock     *clock
	rand      *rand.Rand
	link      Link
	downUntil time.Duration
	inBurst   [2]bool // by direction
}

func (p *path) chance(of float64) bool { return of > 0 && p.rand.Float64() < of }

func (p *path) upTo(d time.Duration) time.Duration { return time.Duration(p.rand.Int64N(int64(d) + 1)) }

func (p *path) down() bool { return p.clock.now < p.downUntil }

// lost decides the fate of a packet. Bursts follow Gilbert's two-state model.
func (p *path) lost(direction int) bool {
	l, bad := &p.link, &p.inBurst[direction]
	switch {
	case p.down() || l.Loss == 1:
		return true
	case l.Burst <= 1:
		return p.chance(l.Loss)
	case *bad:
		*bad = !p.chance(min(1/l.Burst, (1-l.Loss)/l.Loss))
	default:
		*bad = p.chance(l.Loss / (1 - l.Loss) / l.Burst)
	}
	return *bad
}

func (p *path) latency() time.Duration { return (p.link.RTT-p.link.Jitter)/2 + p.upTo(p.link.Jitter) }

// end is one end of a connection, and the wire.Link that writes to the other.
type end struct {
	path      *path
	direction int
	other     *end
	closed    bool
	stranded  bool          // its packets go nowhere
	bulkFree  time.Duration // when the transfers so far will have left
	deaf      bool          // it has stopped reading its streams

	severed    func() bool // the two ends cannot reach each other just now
	onDatagram func(b []byte)
	onMessage  func(lane wire.Lane, b []byte)
	onClose    func(err *wire.Error)
	onHangUp   func(code wire.Code) // of this end, if it is set
	watch      func(datagram []byte)

	lanes [wire.Lanes]lane
}

// lane is the messages that have been sent on a stream and not yet read.
type lane struct {
	queue   []*message
	backlog int
	used    bool
}

type message struct {
	data    []byte
	arrived bool
}

func connect(p *path) (client, server *end) {
	client, server = &end{path: p}, &end{path: p, direction: 1}
	client.other, server.other = server, client
	client.severed = func() bool { return false }
	server.severed = client.severed
	return client, server
}

func (e *end) lost() bool { return e.severed() || e.path.lost(e.direction) }

func (e *end) Datagram(b []byte) {
	p := e.path
	if e.watch != nil {
		e.watch(b)
	}
	if e.closed || e.stranded || e.lost() {
		return
	}
	b = bytes.Clone(b)
	p.carry(func() {
		if !e.other.closed {
			e.other.onDatagram(b)
		}
	})
}

// carry has a datagram that was not lost arrive, once or twice.
func (p *path) carry(arrive func()) {
	delay := p.latency()
	if p.chance(p.link.Reorder) {
		delay += p.upTo(maxHoldUp)
	}
	p.clock.after(delay, arrive)
	if p.chance(p.link.Duplicate) {
		p.clock.after(delay+p.upTo(maxHoldUp), arrive)
	}
}

func (e *end) Send(l wire.Lane, b []byte) {
	m := &message{data: bytes.Clone(b)}
	e.lanes[l].queue = append(e.lanes[l].queue, m)
	e.lanes[l].backlog += len(b)
	e.lanes[l].used = true
	transmit := func() { e.transmit(l, m, len(m.data)/packetSize+1, ackDelay) }
	if p := e.path; l == wire.Bulk && p.link.Bandwidth > 0 {
		e.bulkFree = max(e.bulkFree, p.clock.now) + time.Duration(len(b))*time.Second/time.Duration(p.link.Bandwidth)
		p.clock.after(e.bulkFree-p.clock.now, transmit)
	} else {
		transmit()
	}
}

// transmit sends the packets of m that have not got through, until all have.
func (e *end) transmit(l wire.Lane, m *message, packets int, wait time.Duration) {
	p := e.path
	if e.closed || e.other.closed || e.stranded {
		return
	}
	for range packets {
		if !e.lost() {
			packets--
		}
	}
	if packets == 0 {
		p.clock.after(p.latency(), func() {
			m.arrived = true
			e.deliver(l)
		})
		return
	}
	next := ackDelay
	if p.down() || e.severed() {
		next = min(2*wait, maxBackoff)
	}
	p.clock.after(p.link.RTT+wait, func() { e.transmit(l, m, packets, next) })
}

func (e *end) deliver(l wire.Lane) {
	for q := &e.lanes[l]; len(q.queue) > 0 && q.queue[0].arrived && !e.other.closed && !e.other.deaf; {
		m := q.queue[0]
		q.queue, q.backlog = q.queue[1:], q.backlog-len(m.data)
		e.other.onMessage(l, m.data)
	}
}

func (e *end) Backlog(l wire.Lane) int { return e.lanes[l].backlog }

// Close is like QUIC's: the news may overtake data, and it is repeated only
// for a short while.
func (e *end) Close(code wire.Code, reason string) {
	if e.closed {
		return
	}
	e.closed = true
	if e.onHangUp != nil {
		e.onHangUp(code)
	}
	for try := range time.Duration(3) {
		if !e.stranded && !e.lost() {
			e.path.clock.after(e.path.latency()+try*ackDelay, func() {
				if !e.other.closed {
					e.other.closed = true
					e.other.onClose(&wire.Error{Code: code, Reason: reason})
				}
			})
			return
		}
	}
}
