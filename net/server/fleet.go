package server

import (
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/lockstep/lockstep/net/internal/certs"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/room"
	"github.com/lockstep/lockstep/net/internal/seal"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// fleet is what a server knows of the matches that can move. It has a lock of its own, which
// is taken last.
type fleet struct {
	mu       sync.Mutex
	given    []link.URL
	urls     []string // those, as clients get them
	filledAt time.Time
	hosts    map[string]*host     // by the id of a match
	finished map[string]time.Time // until their passes have expired
}

func (c *Config) checkFleet() error {
	if len(c.FleetKey) == 0 && len(c.Successors) > 0 {
		return errors.New("a successor needs the fleet's key (--fleet-key, Config.FleetKey)")
	}
	if len(c.FleetKey) == 0 {
		return nil
	}
	return checkKey("fleet", c.FleetKey)
}

// sharesPin reports whether the server's TLS key comes from the fleet's, and so is the others' too.
func (c *Config) sharesPin() bool { return len(c.FleetKey) > 0 && c.KeyFile == "" }

func (s *Server) selfSigned() (certs.Source, error) {
	if s.config.sharesPin() {
		return certs.Derived(seal.Key(s.config.FleetKey).Derive("TLS"))
	}
	return certs.SelfSigned(s.config.KeyFile)
}

// SetSuccessors replaces [Config.Successors], for running matches too.
func (s *Server) SetSuccessors(urls ...string) error {
	if err := (&Config{FleetKey: s.config.FleetKey, Successors: urls}).checkFleet(); err != nil {
		return err
	}
	if len(urls) > wire.MaxSuccessors {
		return fmt.Errorf("%d successors are over the limit of %d", len(urls), wire.MaxSuccessors)
	}
	var given []link.URL
	for _, text := range urls {
		u, err := link.ParseURL(text)
		if err == nil && len(text) > wire.MaxURL/2 {
			err = fmt.Errorf("the URL has over %d bytes", wire.MaxURL/2)
		}
		if err != nil {
			return fmt.Errorf("successor: %w", err)
		}
		given = append(given, u)
	}
	s.fleet.mu.Lock()
	defer s.fleet.mu.Unlock()
	s.fleet.given, s.fleet.filledAt = given, time.Time{}
	return nil
}

// successors returns their URLs. One with this server's TLS key gets its pin and the hashes of
// today's certificates, which an operator could not keep up to date.
func (s *Server) successors() []string {
	f, now := &s.fleet, time.Now()
	f.mu.Lock()
	defer f.mu.Unlock()
	if now.Sub(f.filledAt) < time.Hour {
		return f.urls
	}
	pin, hashes := s.certificates.Pins(now)
	f.urls, f.filledAt = nil, now
	for _, u := range f.given {
		if pin != nil && (u.Pin == nil && s.config.sharesPin() || u.Pin != nil && *u.Pin == *pin) {
			u.Pin, u.Certificates = pin, hashes
		}
		f.urls = append(f.urls, u.String())
	}
	return f.urls
}

func (h *host) fleet() *room.Fleet {
	s := h.server
	if len(s.config.FleetKey) == 0 {
		return nil
	}
	return &room.Fleet{Key: s.config.FleetKey, Room: h.name, Clock: time.Now, Successors: s.successors}
}

// noteMatch makes the host the one for its match, from the lobby on: a client may have a
// secret that the server does not know. It stays the one for the match before, whose end a client may
// have missed. The caller holds h.mu.
func (h *host) noteMatch() {
	id, _ := h.machine.Match()
	if id == h.noted[0] || len(h.server.config.FleetKey) == 0 {
		return
	}
	f := &h.server.fleet
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.hosts, h.noted[1])
	f.hosts[id], h.noted = h, [2]string{id, h.noted[0]}
}

func (f *fleet) forget(h *host) {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.hosts, func(_ string, other *host) bool { return other == h })
}

// finish keeps a match from being brought back.
func (f *fleet) finish(id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.finished, func(_ string, at time.Time) bool { return time.Since(at) > 2*seal.Lifetime })
	f.finished[id] = time.Now()
}

// follow brings in a client whose match may have been another server's.
func (s *Server) follow(l wire.Link, hello *wire.Hello, a room.Admission) (*connection, error) {
	for {
		h, refusal := s.hostOf(hello)
		if refusal != nil {
			return nil, refusal
		}
		if c, err := h.follow(l, hello, a); err != errOver {
			return c, err
		}
		s.fleet.forget(h)
	}
}

// hostOf returns the host of a hello's match, and starts one for a good pass.
func (s *Server) hostOf(hello *wire.Hello) (*host, *wire.Error) {
	if len(s.config.FleetKey) == 0 {
		return nil, wire.Errorf(wire.Denied, "the server is in no fleet, and so cannot take the match over")
	}
	id, f := hello.Term.Match, &s.fleet
	stamp := seal.Key(s.config.FleetKey).For(id)
	promise, err := stamp.OpenPromise(hello.Term.Promise)
	if err != nil {
		return nil, wire.Errorf(wire.Denied, "%v", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	f.mu.Lock()
	defer f.mu.Unlock()
	if h := f.hosts[id]; h != nil {
		return h, nil
	}
	if _, over := f.finished[id]; over {
		return nil, wire.Errorf(wire.Gone, "the match is over")
	}
	if len(hello.Pass) == 0 {
		return nil, wire.Errorf(wire.Denied, "the server was lost before the match could move")
	}
	if _, err := stamp.OpenPass(hello.Pass, time.Now()); err != nil {
		return nil, wire.Errorf(wire.Denied, "%v", err)
	}
	h, refusal := s.start(newHost(s, promise.Room, RoomConfig{Rematch: true}, false), unlisted)
	if refusal == nil {
		f.hosts[id] = h
	}
	return h, refusal
}

// unlisted is the name under which a server keeps the rooms that take no newcomers.
const unlisted = ""

func (h *host) follow(l wire.Link, hello *wire.Hello, a room.Admission) (c *connection, err error) {
	err = errOver
	h.do(func() {
		err = wire.Errorf(wire.Failed, "the room failed on the server")
		switch m := h.machine; {
		case m == nil:
			c, err = h.connectFirst(l, hello, a)
		case hello.Spectate && !m.Mustering() && !m.Knows(hello.Secret) && !m.Carried(hello):
			err = errGone
		default:
			c, err = h.connect(l, hello, a)
		}
	})
	return c, err
}

// list lets newcomers find a room that has moved here by its name, unless another has that.
func (s *Server) list(h *host) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open(h.name) == nil {
		s.unlist(h)
		h.listed, s.rooms[h.name] = h.name, append(s.rooms[h.name], h)
	}
}
