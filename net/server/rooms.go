package server

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const maxNameSize = wire.MaxRoomName

var errStopping = wire.Errorf(wire.Shutdown, "the server is shutting down")

func checkName(what, name string) error {
	if name == "" || len(name) > maxNameSize {
		return fmt.Errorf("the name of the %s must be 1 to %d bytes of printable text", what, maxNameSize)
	}
	if char := text.Unprintable(name); char != "" {
		return fmt.Errorf("the name of the %s must be printable text, and %+q is not", what, char)
	}
	return nil
}

// CreateRoom makes a room with rules of its own, ahead of its players. The first
// of them to join decides which game it plays, unless all leave before the start.
// It is freed like any other after its match, or if that has not started within
// c.StartTimeout.
func (s *Server) CreateRoom(name string, c RoomConfig) error {
	if err := checkName("room", name); err != nil {
		return err
	}
	if err := c.check(&s.config.Limits); err != nil {
		return err
	}
	c.Settings = slices.Clone(c.Settings)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open(name) != nil {
		return fmt.Errorf("the room %q exists already", name)
	}
	if _, refusal := s.add(name, c, true); refusal != nil {
		return errors.New(refusal.Reason)
	}
	return nil
}

// open returns the room that a new client of that name belongs in, or nil. A name
// is free again as soon as its match is over, though its players may still be
// collecting the result. The caller holds s.mu.
func (s *Server) open(name string) *host {
	if hosts := s.rooms[name]; len(hosts) > 0 && !hosts[len(hosts)-1].over.Load() {
		return hosts[len(hosts)-1]
	}
	return nil
}

// add starts a room. The caller holds s.mu.
func (s *Server) add(name string, c RoomConfig, created bool) (*host, *wire.Error) {
	return s.start(newHost(s, name, c, created), name)
}

func (s *Server) start(h *host, listed string) (*host, *wire.Error) {
	if s.draining {
		return nil, errStopping
	}
	if s.roomCount >= s.config.Limits.Rooms {
		return nil, wire.Errorf(wire.Full, "the server is at its limit of %d rooms", s.config.Limits.Rooms)
	}
	h.listed, s.rooms[listed] = listed, append(s.rooms[listed], h)
	s.roomCount++
	s.hosts.Go(func() {
		defer s.remove(h)
		h.run()
	})
	return h, nil
}

func (s *Server) remove(h *host) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unlist(h)
	s.roomCount--
}

func (s *Server) unlist(h *host) {
	s.rooms[h.listed] = slices.DeleteFunc(s.rooms[h.listed], func(other *host) bool { return other == h })
	if len(s.rooms[h.listed]) == 0 {
		delete(s.rooms, h.listed)
	}
}

// join brings a new client into a room. The server's lock is never held while a
// room's is awaited, so a busy room keeps nobody out of another.
func (s *Server) join(name string, link wire.Link, hello *wire.Hello, a room.Admission) (*connection, error) {
	for {
		h, refusal := s.find(name, hello.Spectate)
		if refusal != nil {
			return nil, refusal
		}
		if c, err := h.join(link, hello, a); err != errOver {
			return c, err
		}
	}
}

func (s *Server) find(name string, spectator bool) (*host, *wire.Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h := s.open(name); h != nil {
		return h, nil
	}
	if spectator || s.config.OnlyCreatedRooms {
		return nil, wire.Errorf(wire.Gone, "there is no room %q", name)
	}
	return s.add(name, s.config.Room, false)
}

// resume brings back a client that has lost its connection. Its secret is its proof,
// since its token may have expired by now.
func (s *Server) resume(link wire.Link, hello *wire.Hello, a room.Admission) (*connection, error) {
	s.mu.Lock()
	h := s.secrets[hello.Secret]
	s.mu.Unlock()
	c, err := (*connection)(nil), error(errGone)
	if h != nil {
		c, err = h.resume(link, hello, a)
	}
	if err == errGone && hello.Term.Match != "" {
		return s.follow(link, hello, a)
	}
	return c, err
}

var errGone = wire.Errorf(wire.Gone, "cannot resume: the slot is no longer held, the match is over, or the server was restarted")

// drain refuses new rooms from now on, and returns those that exist.
func (s *Server) drain() []*host {
	s.mu.Lock()
	s.draining = true
	s.mu.Unlock()
	return s.allHosts()
}

func (s *Server) allHosts() (hosts []*host) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, named := range s.rooms {
		hosts = append(hosts, named...)
	}
	return hosts
}
