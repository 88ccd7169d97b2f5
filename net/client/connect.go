package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// dialer makes the connections of one client. newDialer returns the platform's.
type dialer interface {
	// Dial connects, with ctx bounding only that. An error wraps link.ErrWrongPin
	// if the server is not the pinned one.
	Dial(ctx context.Context) (link.Conn, error)
}

// meter is a dialer that can count the UDP payload of all its connections.
type meter interface {
	Traffic() (sent, received int64)
}

// The wait between attempts to resume doubles from the first of these to the second.
const minBackoff, maxBackoff = 50 * time.Millisecond, time.Second

// start connects and waits for the welcome. If it fails, nothing is left running.
func (d *driver) start(ctx context.Context, m machine) error {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	pump, err := d.connect(ctx)
	if err != nil {
		return public(err)
	}
	d.machine = m
	d.closed, d.cancel = context.WithCancel(context.Background())
	d.do(func() { m.Connect(d.now(), pump) })
	d.loops.Go(d.poll)
	d.loops.Go(func() {
		for p := pump; p != nil; p = d.resume() {
			p.Run(d, wire.MaxFrame, d.ended)
		}
	})

	select {
	case <-d.welcomed:
		return nil
	case <-ctx.Done():
		err = fmt.Errorf("the server has not answered the hello: %w", ctx.Err())
		pump.Close(wire.Left, "gave up waiting")
	case <-d.closed.Done():
		welcomed := false
		d.do(func() { welcomed, err = d.wasWelcomed, m.Err() })
		if welcomed {
			return nil // Update will say what came next
		}
	}
	d.close()
	return public(cmp.Or(err, errors.New("the server closed the connection")))
}

func (d *driver) connect(ctx context.Context) (*link.Pump, error) {
	conn, err := d.dialer.Dial(ctx)
	if err != nil {
		return nil, err
	}
	pump, err := link.Open(ctx, conn)
	if err != nil {
		// A server at its limit closes the connection as soon as it exists.
		select {
		case <-conn.Done():
			err = conn.Err()
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
		conn.Close(wire.Timeout, "cannot open streams")
		return nil, err
	}
	return pump, nil
}

func (d *driver) ended(end link.End) {
	d.do(func() {
		if d.machine.State() != peer.Closed {
			d.log.Info("connection ended", "error", end.Err)
		}
		// What fills the server may be this client's own lost connection.
		if e, ok := errors.AsType[*wire.Error](end.Err); ok && e.Code == wire.Full && d.wasWelcomed {
			end.Err = errors.New(e.Reason)
		}
		d.machine.Disconnected(d.now(), end.Err)
	})
}

// resume dials until it has a connection for the machine, or returns nil when the
// machine has closed. It is the machine that decides when to give up.
func (d *driver) resume() *link.Pump {
	for backoff := minBackoff; ; backoff = min(2*backoff, maxBackoff) {
		// The random part spreads out the clients of a server that comes back.
		select {
		case <-d.closed.Done():
			return nil
		case <-time.After(backoff/2 + rand.N(backoff/2)):
		}
		pump, err := d.connect(d.closed)
		if err == nil {
			d.do(func() { d.machine.Connect(d.now(), pump) })
			return pump
		}
		d.log.Debug("cannot resume yet", "error", err)
		if errors.Is(err, link.ErrWrongPin) {
			d.do(func() {
				d.machine.Disconnected(d.now(), wire.Errorf(wire.Gone, "lost the server: another one now answers at its address"))
			})
		}
	}
}
