package server

import (
	"errors"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// connection ties a client's link to its member of a room.
type connection struct {
	host           *host
	link           wire.Link
	member         *room.Member
	slot, maxFrame int
}

// connect joins a client to the machine. The caller holds h.mu.
func (h *host) connect(l wire.Link, hello *wire.Hello, a room.Admission) (*connection, error) {
	member, err := h.machine.Join(h.server.now(), countedLink{l, &h.sent}, hello, a)
	if err != nil {
		return nil, err
	}
	c := &connection{host: h, link: l, member: member, slot: member.Slot(), maxFrame: h.machine.MaxFrame()}
	h.connections[c] = struct{}{}
	h.indexSecrets(a.Secret)
	return c, nil
}

// indexSecrets lets the server find this room by a secret that was just given
// out, and drops those that the room no longer honours.
func (h *host) indexSecrets(fresh wire.Secret) {
	h.secrets[fresh] = struct{}{}
	s := h.server
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets[fresh] = h
	for secret := range h.secrets {
		if !h.machine.Knows(secret) {
			delete(h.secrets, secret)
			delete(s.secrets, secret)
		}
	}
}

func (s *Server) forget(secrets map[wire.Secret]struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for secret := range secrets {
		delete(s.secrets, secret)
	}
}

// countedLink counts the datagrams that a machine sends.
type countedLink struct {
	wire.Link
	sent *flow
}

func (l countedLink) Datagram(b []byte) {
	l.sent.add(b)
	l.Link.Datagram(b)
}

func (c *connection) Datagram(b []byte) {
	now := c.host.server.now()
	c.host.do(func() {
		c.host.received.add(b)
		c.host.machine.Datagram(now, c.member, b)
	})
}

func (c *connection) Message(lane wire.Lane, message []byte) {
	now := c.host.server.now()
	c.host.do(func() { c.host.machine.Message(now, c.member, lane, message) })
}

func (c *connection) ended(end link.End) {
	h := c.host
	why, closed := errors.AsType[*wire.Error](end.Err)
	if end.Violation {
		h.kicked(c.slot, why.Code, why.Reason)
	}
	// A client that gave up on a silent connection means to come back.
	final := end.Violation || closed && why.Code != wire.Timeout
	h.do(func() {
		delete(h.connections, c)
		h.machine.Disconnected(h.server.now(), c.member, final)
	})
}
