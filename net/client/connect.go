package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// dialer makes the connections of one client. newDialer returns the platform's, given
// the client's first, if it has one.
type dialer interface {
	// Dial connects, with ctx bounding only that. An error wraps link.ErrWrongPin
	// if the server is not the pinned one.
	Dial(ctx context.Context) (link.Conn, error)
}

// meter is a dialer that can count the UDP and TCP payload of all its connections.
type meter interface {
	Traffic() (sent, received int64)
}

// start connects and waits for the welcome. If it fails, nothing is left running.
func (d *driver) start(ctx context.Context, m machine, w *way) error {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := w.dialer.Dial(ctx)
	if err != nil {
		return public(err)
	}
	pump, err := open(ctx, conn)
	if err != nil {
		return public(err)
	}
	d.machine, d.match, d.leave = m, m, func() { m.Leave(d.now()) }
	d.closed, d.cancel = context.WithCancel(context.Background())
	d.attach(w, pump, true)
	d.loops.Go(d.poll)
	d.loops.Go(d.keepLinked)

	select {
	case <-d.welcomed:
		return nil
	case <-ctx.Done():
		err = fmt.Errorf("the server has not answered the hello: %w", ctx.Err())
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

// open opens the lanes of a connection, or closes it.
func open(ctx context.Context, conn link.Conn) (*link.Pump, error) {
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

// attach makes a connection the machine's one link, unless it is no longer wanted.
func (d *driver) attach(w *way, pump *link.Pump, first bool) {
	a := &attachment{d}
	d.do(func() {
		if !first && !d.machine.Wants(w.url) {
			pump.Close(wire.Left, "another connection works")
			return
		}
		d.current, d.way, d.transport = a, w, transportOf(pump.Conn())
		d.machine.ConnectTo(d.now(), w.url, a.link(pump))
	})
	d.loops.Go(func() { pump.Run(a, wire.MaxFrame, a.ended) })
}

func (a *attachment) ended(end link.End) {
	d := a.driver
	d.do(func() {
		if d.current != a {
			return
		}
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
