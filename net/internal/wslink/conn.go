// Package wslink is link.Conn over a WebSocket, for networks that block UDP.
// docs/protocol.md describes the format.
//
// TCP delivers everything, however late, and kernels, proxies and browsers each
// buffer out of our sight. So the two ends give each other receipts, and a sender
// keeps back what would only wait on the way: there a newer datagram can still
// replace an older one, and overtake a snapshot.
package wslink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Subprotocol names the format in the WebSocket's handshake.
const Subprotocol = "lockstep.1"

// DialTimeout is how long a dial waits, as one over QUIC does.
const DialTimeout = 4 * time.Second

// Socket is an open WebSocket. One goroutine reads, and one writes.
type Socket interface {
	// Read returns a message of at most MaxMessage bytes, which is the caller's.
	Read() ([]byte, error)
	Write(message []byte) error
	// Close lets what was written arrive, and may wait for that until Abort is called.
	Close()
	// Abort makes every call return.
	Abort()
}

const (
	// beat is how often a connection checks for what it owes, and for silence.
	beat      = 100 * time.Millisecond
	keepAlive = time.Second
	// linger is how long the other side gets to read why the connection ends.
	linger = 500 * time.Millisecond
	// maxDatagrams wait to be read. Beyond that the oldest is dropped.
	maxDatagrams = 128
)

// Conn is a link.Conn over a Socket.
type Conn struct {
	socket    Socket
	life      context.Context // its cause is why the connection ended
	end       context.CancelCauseFunc
	due       chan struct{} // wakes the writer
	datagrams chan []byte
	freed     chan struct{} // closed when the socket and the goroutines are gone

	mu       sync.Mutex
	lanes    [wire.Lanes]lane
	opened   int
	datagram []byte // the latest one that is not sent yet
	path     path
	owed     [channels]int // bytes that were taken, and have no receipt yet
	sentAt   time.Time
	silence  time.Duration // in beats, so that our own standstill does not count
}

var _ link.Conn = (*Conn)(nil)

// New returns a connection that owns s.
func New(s Socket) *Conn {
	c := &Conn{socket: s, due: make(chan struct{}, 1), datagrams: make(chan []byte, maxDatagrams), path: newPath(), sentAt: time.Now()}
	c.life, c.end = context.WithCancelCause(context.Background())
	for i := range c.lanes {
		c.lanes[i] = lane{conn: c, channel: i, arrived: make(chan struct{}, 1), left: make(chan struct{}, 1)}
	}
	c.freed = make(chan struct{})
	go c.run()
	return c
}

func (c *Conn) run() {
	defer close(c.freed)
	var loops sync.WaitGroup
	loops.Go(c.read)
	loops.Go(c.write)
	c.watch()
	stuck := time.AfterFunc(linger, c.socket.Abort)
	loops.Wait()
	stuck.Stop()
	c.socket.Abort()
}

// OpenStream returns the next lane. They are all there from the start.
func (c *Conn) OpenStream(context.Context) (io.ReadWriter, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.opened == len(c.lanes) {
		return nil, errors.New("a WebSocket has no streams but its lanes")
	}
	c.opened++
	return &c.lanes[c.opened-1], nil
}

// AcceptStream is OpenStream.
func (c *Conn) AcceptStream(ctx context.Context) (io.ReadWriter, error) { return c.OpenStream(ctx) }

// SendDatagram replaces the datagram that waits to be sent, if there is one.
func (c *Conn) SendDatagram(b []byte) error {
	if len(b) > wire.MaxDatagram {
		return fmt.Errorf("a datagram of %d bytes is too large", len(b))
	}
	c.mu.Lock()
	c.datagram = append(c.datagram[:0], b...)
	c.mu.Unlock()
	signal(c.due)
	return nil
}

// ReceiveDatagram waits for a datagram.
func (c *Conn) ReceiveDatagram() ([]byte, error) {
	select {
	case b := <-c.datagrams:
		return b, nil
	case <-c.Done():
		return nil, net.ErrClosed
	}
}

// Capacity returns 0: the lanes' windows do the pacing.
func (c *Conn) Capacity() float64 { return 0 }

// farewell is the cause of a connection that this side has closed.
type farewell struct {
	code   wire.Code
	reason string
}

func (f farewell) Error() string { return "this side closed the connection: " + f.reason }

// Close ends the connection, discarding whatever is not sent yet.
func (c *Conn) Close(code wire.Code, reason string) {
	c.end(farewell{code, wire.Reason(reason)})
	<-c.freed
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// Err says why the connection ended.
func (c *Conn) Err() error { return context.Cause(c.life) }

func (c *Conn) read() {
	// It reads on after the end, or it would not see the other side hang up.
	for {
		message, err := c.socket.Read()
		if err != nil {
			c.end(fmt.Errorf("the connection was lost: %w", err))
			return
		}
		if c.life.Err() == nil {
			if err := c.take(message); err != nil {
				c.end(err)
			}
		}
	}
}

func (c *Conn) write() {
	defer c.socket.Close()
	var message []byte
	for c.life.Err() == nil {
		if message = c.compose(message[:0]); len(message) == 0 {
			select {
			case <-c.due:
			case <-c.Done():
			}
		} else if c.socket.Write(message) != nil {
			return // the reader may yet find the other side's reason
		}
	}
	if f, ok := c.Err().(farewell); ok {
		_ = c.socket.Write(appendClose(message[:0], f))
	}
}

// watch keeps the beat until the connection ends.
func (c *Conn) watch() {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for {
		select {
		case <-c.Done():
			return
		case <-ticker.C:
		}
		c.mu.Lock()
		c.silence += beat
		silent := c.silence > link.IdleTimeout
		c.mu.Unlock()
		if silent {
			c.end(fmt.Errorf("nothing was heard for %v: %w", link.IdleTimeout, os.ErrDeadlineExceeded))
		}
		signal(c.due)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
