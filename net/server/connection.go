package server

import (
	"errors"
	"fmt"
	"net"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// connection ties a client's link to its room.
type connection struct {
	host           *host
	link           wire.Link
	conn           *room.Conn
	slot, maxFrame int
	dismissed      bool // the machine has closed it; under host.mu
}

// connect joins a client to the machine. The caller holds h.mu.
func (h *host) connect(l wire.Link, hello *wire.Hello, a room.Admission) (*connection, error) {
	c := &connection{host: h, link: l, maxFrame: h.machine.MaxFrame()}
	conn, err := h.machine.Join(h.server.now(), outlet{l, c}, hello, a)
	if err != nil {
		return nil, err
	}
	c.conn, c.slot = conn, conn.Slot()
	h.connections[c] = struct{}{}
	h.indexSecrets(a.Secret)
	return c, nil
}

// indexSecrets lets the server find this room by secrets that are new to it,
// and drops those that the room no longer honours.
func (h *host) indexSecrets(fresh ...wire.Secret) {
	s := h.server
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, secret := range fresh {
		h.secrets[secret], s.secrets[secret] = struct{}{}, h
	}
	for secret := range h.secrets {
		if !h.machine.Knows(secret) {
			h.dropSecret(secret)
		}
	}
}

func (h *host) forgetSecrets() {
	h.server.mu.Lock()
	defer h.server.mu.Unlock()
	for secret := range h.secrets {
		h.dropSecret(secret)
	}
}

// dropSecret spares the entry of a later room, to which the match may have moved on this
// same server. The caller holds the server's lock.
func (h *host) dropSecret(secret wire.Secret) {
	delete(h.secrets, secret)
	if h.server.secrets[secret] == h {
		delete(h.server.secrets, secret)
	}
}

// outlet is a connection's link as the machine gets it. It notes what the machine does.
type outlet struct {
	wire.Link
	of *connection
}

func (o outlet) Datagram(b []byte) {
	o.of.host.sent.add(b)
	o.Link.Datagram(b)
}

func (o outlet) Close(code wire.Code, reason string) {
	o.of.dismissed = true
	o.Link.Close(code, reason)
}

func (c *connection) Datagram(b []byte) {
	now := c.host.server.now()
	c.host.do(func() {
		c.host.received.add(b)
		c.host.machine.Datagram(now, c.conn, b)
	})
}

func (c *connection) Message(lane wire.Lane, message []byte) {
	now := c.host.server.now()
	c.host.do(func() { c.host.machine.Message(now, c.conn, lane, message) })
}

func (c *connection) ended(end link.End) {
	h := c.host
	why, closed := errors.AsType[*wire.Error](end.Err)
	if end.Violation {
		h.kicked(c.slot, why.Code, why.Reason)
	}
	// A client that gave up on a silent connection means to come back.
	final := end.Violation || closed && why.Code != wire.Timeout
	// QUIC's idle timer races with the room's, and the first to fire is counted.
	// After a stall of our own, the silence was not the client's.
	lost, ok := errors.AsType[net.Error](end.Err)
	silent := ok && lost.Timeout() && !h.server.watchdog.stoodStill(h.server.now(), link.IdleTimeout)
	h.do(func() {
		if silent && !c.dismissed {
			h.kicked(c.slot, wire.Timeout, fmt.Sprintf("the server heard nothing for %v", link.IdleTimeout))
		}
		delete(h.connections, c)
		h.machine.Disconnected(h.server.now(), c.conn, final)
	})
}
