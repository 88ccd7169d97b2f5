// Package impair makes a real socket behave like a distant one, with delay,
// jitter, loss and outages, and counts its bytes. It runs on the wall clock,
// under real QUIC. Repeatable networks are the job of package netsim.
package impair

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// MaxRTT is the longest round trip of a [Link].
const MaxRTT = 2 * time.Second

// Link describes the path between a socket and its peers. The zero value is a
// perfect path. Packets keep their order, as they do on one route.
type Link struct {
	RTT    time.Duration // half of it is added in each direction
	Jitter time.Duration // a round trip takes RTT ± Jitter, and never less than 0
	Loss   float64       // the share of packets lost in each direction
	Seed   uint64        // for jitter and loss

	Neighbours *Neighbours // that the socket joins, if any
}

// Validate names the first value that is out of range.
func (l Link) Validate() error {
	switch {
	case l.RTT < 0 || l.RTT > MaxRTT:
		return fmt.Errorf("a round trip of %v is not from 0s to %v", l.RTT, MaxRTT)
	case l.Jitter < 0 || l.Jitter > MaxRTT:
		return fmt.Errorf("a jitter of %v is not from 0s to %v", l.Jitter, MaxRTT)
	case !(l.Loss >= 0 && l.Loss < 1):
		return fmt.Errorf("a loss of %g%% is not from 0%% to below 100%%", l.Loss*100)
	}
	return nil
}

// Traffic counts UDP payload bytes, as the socket's owner sees them: Sent
// includes what the link then lost, and Received does not.
type Traffic struct {
	Sent, Received int64
}

// Conn is an impaired net.PacketConn. It must not embed the socket: quic-go
// would find the methods of *net.UDPConn and read past the impairment.
type Conn struct {
	socket         net.PacketConn
	out, in, near  *lane
	neighbours     *Neighbours
	arrived        chan packet
	down           atomic.Bool
	sent, received atomic.Int64

	mu              sync.Mutex
	deadline        time.Time
	deadlineChanged chan struct{}

	closeOnce sync.Once
	closed    chan struct{}
	readErr   error // set before readEnded is closed
	readEnded chan struct{}
}

// Listen opens an impaired UDP socket on a free port of the loopback address.
func Listen(link Link) (*Conn, error) {
	if err := link.Validate(); err != nil {
		return nil, err
	}
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return Wrap(socket, link), nil
}

// Wrap impairs socket, which from then on belongs to the result.
func Wrap(socket net.PacketConn, link Link) *Conn {
	c := &Conn{
		socket:          socket,
		arrived:         make(chan packet, queueSize),
		deadlineChanged: make(chan struct{}),
		closed:          make(chan struct{}),
		readEnded:       make(chan struct{}),
	}
	c.out, c.in = newLane(link, 0, c.send), newLane(link, 1, c.arrive)
	if c.neighbours = link.Neighbours; c.neighbours != nil {
		c.neighbours.addresses.Store(socket.LocalAddr().String(), nil)
		link.RTT = c.neighbours.RTT
		c.near = newLane(link, 2, c.send)
	}
	go c.read()
	return c
}

// send has no error: WriteTo has long returned, so a failure is one more lost packet.
func (c *Conn) send(p packet) { _, _ = c.socket.WriteTo(p.data, p.addr) }

func (c *Conn) arrive(p packet) {
	select {
	case c.arrived <- p:
	default: // a full receive buffer drops the newest
	}
}

func (c *Conn) read() {
	defer close(c.readEnded)
	buf := make([]byte, 1<<16)
	for {
		n, addr, err := c.socket.ReadFrom(buf)
		if err != nil {
			c.readErr = err
			return
		}
		switch {
		case c.down.Load():
		case c.neighbours.has(addr): // its sender has delayed it
			c.arrive(packet{data: bytes.Clone(buf[:n]), addr: addr})
		default:
			c.in.enter(buf[:n], addr)
		}
	}
}

// SetDown begins or ends an outage, in which every packet is lost.
func (c *Conn) SetDown(down bool) { c.down.Store(down) }

// Traffic returns the bytes counted so far.
func (c *Conn) Traffic() Traffic {
	return Traffic{Sent: c.sent.Load(), Received: c.received.Load()}
}

// WriteTo puts a packet on the link. It never blocks.
func (c *Conn) WriteTo(b []byte, addr net.Addr) (int, error) {
	select {
	case <-c.closed:
		return 0, net.ErrClosed
	default:
	}
	c.sent.Add(int64(len(b)))
	switch {
	case c.down.Load():
	case c.neighbours.has(addr):
		c.near.enter(b, addr)
	default:
		c.out.enter(b, addr)
	}
	return len(b), nil
}

// ReadFrom waits for the next packet to come off the link.
func (c *Conn) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		c.mu.Lock()
		deadline, changed := c.deadline, c.deadlineChanged
		c.mu.Unlock()
		var expired <-chan time.Time
		if !deadline.IsZero() {
			expired = time.After(time.Until(deadline))
		}
		select {
		case p := <-c.arrived:
			c.received.Add(int64(len(p.data)))
			return copy(b, p.data), p.addr, nil
		case <-expired:
			return 0, nil, os.ErrDeadlineExceeded
		case <-c.closed:
			return 0, nil, net.ErrClosed
		case <-c.readEnded:
			return 0, nil, c.readErr
		case <-changed:
		}
	}
}

// Close waits until the packets already sent have crossed the link, so that a
// last goodbye arrives, and then closes the socket.
func (c *Conn) Close() error {
	err := net.ErrClosed
	c.closeOnce.Do(func() {
		close(c.closed)
		c.out.close()
		if c.near != nil {
			c.near.close()
		}
		err = c.socket.Close()
		<-c.readEnded
		c.in.close()
	})
	return err
}

// LocalAddr returns the socket's address.
func (c *Conn) LocalAddr() net.Addr { return c.socket.LocalAddr() }

// SetDeadline is SetReadDeadline, since writes never block.
func (c *Conn) SetDeadline(t time.Time) error { return c.SetReadDeadline(t) }

// SetWriteDeadline does nothing, since writes never block.
func (c *Conn) SetWriteDeadline(time.Time) error { return nil }

// SetReadDeadline also applies to a ReadFrom that is already waiting.
func (c *Conn) SetReadDeadline(t time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.deadlineChanged)
	c.deadline, c.deadlineChanged = t, make(chan struct{})
	return nil
}

// SetReadBuffer sizes the socket's buffer. quic-go logs a warning without it.
func (c *Conn) SetReadBuffer(bytes int) error {
	if s, ok := c.socket.(interface{ SetReadBuffer(int) error }); ok {
		return s.SetReadBuffer(bytes)
	}
	return errors.ErrUnsupported
}

// SetWriteBuffer sizes the socket's buffer. quic-go logs a warning without it.
func (c *Conn) SetWriteBuffer(bytes int) error {
	if s, ok := c.socket.(interface{ SetWriteBuffer(int) error }); ok {
		return s.SetWriteBuffer(bytes)
	}
	return errors.ErrUnsupported
}
