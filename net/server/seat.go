package server

import (
	"errors"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// seat connects one connection to its member of a room.
type seat struct {
	host           *host
	link           wire.Link
	member         *room.Member
	slot, maxFrame int
}

// seat joins a client to the machine. The caller holds h.mu.
func (h *host) seat(l wire.Link, hello *wire.Hello, a room.Admission) (*seat, error) {
	member, err := h.machine.Join(h.server.now(), countedLink{l, &h.sent}, hello, a)
	if err != nil {
		return nil, err
	}
	s := &seat{host: h, link: l, member: member, slot: member.Slot(), maxFrame: h.machine.MaxFrame()}
	h.seats[s] = struct{}{}
	h.indexSecrets(a.Secret)
	return s, nil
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

func (s *seat) Datagram(b []byte) {
	now := s.host.server.now()
	s.host.do(func() {
		s.host.received.add(b)
		s.host.machine.Datagram(now, s.member, b)
	})
}

func (s *seat) Message(lane wire.Lane, message []byte) {
	now := s.host.server.now()
	s.host.do(func() { s.host.machine.Message(now, s.member, lane, message) })
}

func (s *seat) ended(end link.End) {
	h := s.host
	why, closed := errors.AsType[*wire.Error](end.Err)
	if end.Violation {
		h.kicked(s.slot, why.Code, why.Reason)
	}
	// A client that gave up on a silent connection means to come back.
	final := end.Violation || closed && why.Code != wire.Timeout
	h.do(func() {
		delete(h.seats, s)
		h.machine.Disconnected(h.server.now(), s.member, final)
	})
}
