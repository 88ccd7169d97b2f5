// Package server hosts the rooms of any game on one UDP port, for native
// clients over QUIC and for browsers over WebTransport. Where UDP is blocked, both
// can come over WebSocket.
//
// A room turns its players' inputs into one stream of confirmed ticks and
// compares their checksums. It needs none of the game's code for that; given a
// [Referee], it also runs the game. Matchmaking is left to the embedding program,
// and flags, signals and Agones to package servercmd.
package server

import (
	"context"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/lockstep/lockstep/net/internal/archive"
	"github.com/lockstep/lockstep/net/internal/certs"
	"github.com/lockstep/lockstep/net/internal/gate"
	"github.com/lockstep/lockstep/net/internal/issuer"
	"github.com/lockstep/lockstep/net/internal/spool"
	"github.com/lockstep/lockstep/net/internal/webhook"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Server is a running server. Its methods are safe for concurrent use.
type Server struct {
	config       Config
	log          spool.Log
	refusalLog   *rate.Limiter
	metrics      *metrics
	epoch        time.Time
	socket       net.PacketConn
	certificates certs.Source
	keys         *issuer.Keys    // nil unless tokens have public keys
	results      *webhook.Sender // nil unless results are posted
	pruner       *archive.Pruner // nil unless records have a limit
	gate         *gate.Gate
	fleet        fleet
	watchdog     watchdog
	watching     sync.WaitGroup

	closed    context.Context
	cancel    context.CancelFunc
	closeOnce sync.Once
	hosts     sync.WaitGroup
	roomsMade atomic.Int64

	// A room may take mu while it holds its own lock, but not the other way round.
	mu        sync.Mutex
	rooms     map[string][]*host // oldest first; all but the last are over
	roomCount int
	secrets   map[wire.Secret]*host
	draining  bool
}

// Listen starts a server, which runs until [Server.Shutdown] or [Server.Close].
func Listen(c Config) (*Server, error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	s := &Server{
		config: c, log: spool.New(c.Logger), refusalLog: rate.NewLimiter(10, 50), epoch: time.Now(),
		rooms: map[string][]*host{}, secrets: map[wire.Secret]*host{},
		fleet: fleet{hosts: map[string]*host{}, finished: map[string]time.Time{}},
	}
	defer s.log.Flush()
	s.metrics = newMetrics(s)
	s.pruner = archive.NewPruner(c.Record, c.RecordMaxAge, c.RecordMaxSize, s.log.Logger)
	var err error
	if c.CertFile != "" {
		s.certificates, err = certs.Files(c.CertFile, c.KeyFile, len(c.Origins) > 0, s.log.Logger)
	} else {
		s.certificates, err = s.selfSigned()
	}
	if err != nil {
		return nil, err
	}
	if err := s.SetSuccessors(c.Successors...); err != nil {
		return nil, err
	}
	if err := s.openBackend(); err != nil {
		return nil, err
	}
	tcp, err := s.bindBoth()
	if err != nil {
		s.keys.Close()
		return nil, err
	}
	s.watchdog.lookedAt = s.now()
	s.closed, s.cancel = context.WithCancel(context.Background())
	s.gate, err = gate.Listen(s.socket, gate.Config{
		Certificates:   s.certificates,
		Identity:       s.identity(),
		Origins:        c.Origins,
		TCP:            tcp,
		Proxies:        c.proxies,
		MaxConnections: c.Limits.Connections,
		MaxPerAddress:  c.Limits.ConnectionsPerAddress,
		HelloTimeout:   c.Limits.HelloTimeout,
		Serve:          s.serve,
		Refused:        s.refuse,
	})
	if err != nil {
		s.cancel()
		s.keys.Close()
		s.unbind()
		if tcp != nil {
			tcp.Close()
		}
		return nil, fmt.Errorf("listen: %w", err)
	}
	if !isLoopback(s.Addr()) && gate.SmallBuffer(s.socket) {
		s.log.Warn("the UDP receive buffer is small, so packets may be lost under load; set net.core.rmem_max and net.core.wmem_max to 7500000")
	}
	s.checkURL()
	s.watching.Go(s.watch)
	s.watching.Go(func() { s.pruner.Run(s.closed) })
	return s, nil
}

// now is the clock of every room, so that rooms of one tick rate wake together.
func (s *Server) now() time.Duration { return time.Since(s.epoch) }

// farewell is how long the clients of a stopped match get to collect its result.
const farewell = 3 * time.Second

// Shutdown drains the server and then closes it. It refuses new rooms, closes
// those that have not started, and waits for the running matches. With
// [Config.FleetKey] those go to a successor, if their clients can reach one. If ctx ends
// first, it stops them at their current tick, gives their clients up to 3 s to
// take the result, and returns the error of ctx. [Server.Close] cuts all that short.
func (s *Server) Shutdown(ctx context.Context) error {
	defer s.Close()
	var calls sync.WaitGroup
	defer calls.Wait()
	// Each room is told apart from the others, since one may be stuck.
	for _, h := range s.drain() {
		calls.Go(func() { h.close(true) })
	}
	idle := make(chan struct{})
	calls.Go(func() {
		s.hosts.Wait()
		close(idle)
	})
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
	}
	running := false
	for _, h := range s.drain() {
		running = running || !h.over.Load()
		calls.Go(h.stop)
	}
	select {
	case <-idle:
	case <-time.After(farewell):
		s.Close()
	}
	if !running {
		return nil
	}
	return ctx.Err()
}

// Close ends every match at once. When it returns, the replays are whole, every
// result is delivered, and no goroutine of the server is left, unless a referee
// is still inside the game's code after 2 s or the log has stalled. Results that
// are still to be posted to [Config.ResultURL] get up to 5 s.
func (s *Server) Close() (err error) {
	s.closeOnce.Do(func() {
		var calls sync.WaitGroup
		for _, h := range s.drain() {
			calls.Go(func() { h.close(false) })
		}
		calls.Wait()
		s.cancel()
		s.gate.Close()
		s.hosts.Wait()
		s.watching.Wait()
		err = s.unbind()
		s.keys.Close()
		s.results.Close()
		s.log.Flush()
	})
	return err
}
