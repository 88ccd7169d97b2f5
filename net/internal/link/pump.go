package link

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Handler receives what arrives on a connection, from several goroutines. It
// must not keep the bytes of a message; those of a datagram are its own.
type Handler interface {
	Datagram(b []byte)
	Message(lane wire.Lane, message []byte)
}

// Pump is a wire.Link over a Conn. The state machines fill its queues and never
// wait; the goroutines of Run empty them, and wait for as long as it takes.
type Pump struct {
	conn  Conn
	lanes [wire.Lanes]lane

	mu       sync.Mutex
	datagram []byte // the latest one that is not sent yet
	pending  chan struct{}

	closing chan End // holds the first reason to close
}

var _ wire.Link = (*Pump)(nil)

func newPump(conn Conn) *Pump {
	p := &Pump{conn: conn, pending: make(chan struct{}, 1), closing: make(chan End, 1)}
	for i := range p.lanes {
		p.lanes[i].pending = make(chan struct{}, 1)
	}
	return p
}

// Open opens the lanes of a client's connection.
func Open(ctx context.Context, conn Conn) (*Pump, error) {
	p := newPump(conn)
	for i := range p.lanes {
		stream, err := conn.OpenStream(ctx)
		if err != nil {
			return nil, err
		}
		p.lanes[i].stream = stream
		p.lanes[i].push(func(queue []byte) []byte { return append(queue, byte(i)) })
		signal(p.lanes[i].pending)
	}
	return p, nil
}

// Accept accepts the lanes of a server's connection and reads its hello, of at
// most limit bytes. To give up, close the connection.
func Accept(conn Conn, limit int) (p *Pump, hello []byte, err error) {
	p = newPump(conn)
	for range p.lanes {
		stream, err := conn.AcceptStream(context.Background())
		if err != nil {
			return nil, nil, err
		}
		var number [1]byte
		if _, err := io.ReadFull(stream, number[:]); err != nil {
			return nil, nil, err
		}
		if int(number[0]) >= len(p.lanes) || p.lanes[number[0]].stream != nil {
			return nil, nil, wire.Errorf(wire.Protocol, "unexpected lane %d", number[0])
		}
		p.lanes[number[0]].stream = stream
	}
	hello, err = wire.ReadFrame(p.lanes[wire.Control].stream, nil, limit)
	return p, hello, err
}

// Conn returns the connection, to ask what it is.
func (p *Pump) Conn() Conn { return p.conn }

// Datagram replaces the datagram that waits to be sent, if there is one.
func (p *Pump) Datagram(b []byte) {
	p.mu.Lock()
	p.datagram = append(p.datagram[:0], b...)
	p.mu.Unlock()
	signal(p.pending)
	p.lanes[wire.Bulk].recall()
	if runtime.GOARCH == "wasm" {
		// With one thread, the writer would otherwise wait for the rest of the frame.
		runtime.Gosched()
	}
}

// Send queues a message.
func (p *Pump) Send(lane wire.Lane, message []byte) {
	p.lanes[lane].push(func(queue []byte) []byte { return wire.AppendFrame(queue, message) })
	if !wire.Patient(message) {
		signal(p.lanes[lane].pending)
	}
}

// Backlog returns the bytes of a lane that the transport has not taken yet.
func (p *Pump) Backlog(lane wire.Lane) int { return int(p.lanes[lane].backlog.Load()) }

// Close makes Run close the connection. The first call decides the reason.
func (p *Pump) Close(code wire.Code, reason string) { p.close(code, reason, false) }

func (p *Pump) close(code wire.Code, reason string, violation bool) {
	select {
	case p.closing <- End{&wire.Error{Code: code, Reason: text.Clip(reason, wire.MaxReason)}, violation}:
	default:
	}
}

// End says how a connection ended.
type End struct {
	// Err is a *wire.Error if either side closed the connection.
	Err error
	// Violation reports that the pump did, because the other side broke the
	// rules of the lanes.
	Violation bool
}

// Run delivers datagrams, and messages of at most limit bytes, until the
// connection ends. Then it calls ended, after the last call to h, and returns
// when the connection is closed and its goroutines are gone.
func (p *Pump) Run(h Handler, limit int, ended func(End)) {
	var readers, writers sync.WaitGroup
	stop := make(chan struct{})
	readers.Go(func() { p.readDatagrams(h) })
	writers.Go(func() { p.writeDatagrams(stop) })
	for i := range p.lanes {
		readers.Go(func() { p.fail(p.readMessages(wire.Lane(i), h, limit)) })
		writers.Go(func() { p.fail(p.lanes[i].write(p.conn, wire.Lane(i) != wire.Control, stop)) })
	}

	var end End
	select {
	case <-p.conn.Done():
		end.Err = p.conn.Err()
		p.conn.Close(wire.Done, "")
	case end = <-p.closing:
		why := end.Err.(*wire.Error)
		p.conn.Close(why.Code, why.Reason)
	}
	close(stop)
	signal(p.pending)
	readers.Wait()
	ended(end)
	writers.Wait()
}

// fail closes the connection for an error of one of its streams.
func (p *Pump) fail(err error) {
	if err == nil {
		return
	}
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		p.close(refusal.Code, refusal.Reason, true)
		return
	}
	// Streams fail first when a connection ends. Its reason is the better one.
	select {
	case <-p.conn.Done():
	case <-time.After(time.Second):
		p.close(wire.Protocol, "a lane was closed before the connection", true)
	}
}

func (p *Pump) readDatagrams(h Handler) {
	for {
		b, err := p.conn.ReceiveDatagram()
		if err != nil {
			return
		}
		h.Datagram(b)
	}
}

func (p *Pump) writeDatagrams(stop <-chan struct{}) {
	var b []byte
	// This runs once per client and tick, and waiting on one channel is cheaper
	// than on two. Run signals pending once more after it closes stop.
	for range p.pending {
		select {
		case <-stop:
			return
		default:
		}
		p.mu.Lock()
		b, p.datagram = p.datagram, b[:0]
		p.mu.Unlock()
		if len(b) == 0 {
			continue
		}
		accompanied := p.lanes[wire.Control].piggyback()
		// An error is a lost datagram, or an end that Run hears of anyway.
		if p.conn.SendDatagram(b) == nil && !accompanied {
			p.lanes[wire.Bulk].feint(p.pending)
		}
	}
}

func (p *Pump) readMessages(lane wire.Lane, h Handler, limit int) error {
	var message []byte
	for {
		var err error
		if message, err = wire.ReadFrame(p.lanes[lane].stream, recycle(message), limit); err != nil {
			return err
		}
		h.Message(lane, message)
	}
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// recycle empties a buffer, and lets go of one that a rare large message grew.
func recycle(b []byte) []byte {
	if cap(b) > 20<<10 {
		return nil
	}
	return b[:0]
}
