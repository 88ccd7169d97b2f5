package server

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// InRoom runs f as a room runs its own code, under its lock.
func (s *Server) InRoom(name string, f func()) {
	s.mu.Lock()
	h := s.open(name)
	s.mu.Unlock()
	h.do(f)
}

// Watch makes the watchdog take at once the looks of a span of time.
func (s *Server) Watch(span time.Duration) {
	for range span / watchInterval {
		s.look(s.now())
	}
}

// ReadToken returns the ticket that the server would admit a token with.
func (s *Server) ReadToken(token string) (Ticket, error) {
	return s.readToken(s.closed, token, time.Now())
}

// Publish does what the end of a match does with its result.
func (s *Server) Publish(r Result) { s.publish(r) }

// CutConnections ends those of a room as a network would.
func (s *Server) CutConnections(name string) {
	s.mu.Lock()
	h := s.open(name)
	s.mu.Unlock()
	h.do(func() {
		for c := range h.connections {
			c.link.Close(wire.Timeout, "cut")
		}
	})
}
