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

// dialer makes the connections of one client. newDialer returns the platform's.
type dialer interface {
	// Dial connects, with ctx bounding only that. An error wraps link.ErrWrongPin
	// if the server is not the pinned one.
	Dial(ctx context.Context) (link.Conn, error)
}

// meter is a dialer that can count the UDP and TCP payload of all its connections.
type meter interface {
	Traffic() (sent, received int64)
}

// lastChance is how long before the machine gives up there is one more dial,
// however long the platform would wait.
const lastChance = 1500 * time.Millisecond

// start connects and waits for the welcome. If it fails, nothing is left running.
func (d *driver) start(ctx context.Context, m machine) error {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := d.dialer.Dial(ctx)
	if err != nil {
		return public(err)
	}
	pump, err := open(ctx, conn)
	if err != nil {
		return public(err)
	}
	d.machine, d.match, d.leave = m, m, func() { m.Leave(d.now()) }
	d.closed, d.cancel = context.WithCancel(context.Background())
	d.attach(pump)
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

// attach makes a connection the machine's one link.
func (d *driver) attach(pump *link.Pump) {
	a := &attachment{d}
	d.do(func() {
		d.current, d.transport = a, transportOf(pump.Conn())
		d.machine.Connect(d.now(), a.link(pump))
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

// keepLinked dials whenever the machine wants a link, until that has closed. It is
// the machine that decides when to give up.
func (d *driver) keepLinked() {
	var tries int // since the server was last heard
	var triedAt, due time.Duration
	for {
		select {
		case <-d.closed.Done():
			return
		case <-d.wanted:
		}
		var wanted bool
		var heard time.Duration
		d.do(func() { wanted, heard = d.machine.WantsLink(), d.heard })
		if heard > triedAt {
			tries, due = 0, 0
		}
		if last := heard + d.timeout - lastChance; triedAt < last {
			due = min(due, last)
		}
		if wanted && d.now() >= due && !offline(d.address) {
			tries, triedAt = tries+1, d.now()
			due = triedAt + redialAfter(tries)
			d.redial()
		}
		// The machine repeats its wish on every call, and one look at it a poll will do.
		select {
		case <-d.closed.Done():
		case <-time.After(pollInterval / 2):
		}
	}
}

func (d *driver) redial() {
	conn, err := d.dialer.Dial(d.closed)
	if err == nil {
		var wanted bool
		d.do(func() { wanted = d.machine.WantsLink() })
		if !wanted {
			conn.Close(wire.Left, "the other connection works again")
			return
		}
		var pump *link.Pump
		if pump, err = open(d.closed, conn); err == nil {
			d.attach(pump)
			return
		}
	}
	d.log.Debug("cannot resume yet", "error", err)
	if errors.Is(err, link.ErrWrongPin) {
		d.do(func() {
			// While the old link stands, the one that answered may be a stranger on the way.
			if d.machine.State() == peer.Reconnecting {
				d.machine.Disconnected(d.now(), wire.Errorf(wire.Gone, "lost the server: another one now answers at its address"))
			}
		})
	}
}
