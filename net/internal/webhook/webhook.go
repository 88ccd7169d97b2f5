// Package webhook posts signed results to a backend, at least once each, without
// making the caller wait. It keeps them in memory only, and reads none.
package webhook

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/lockstep/lockstep/net/internal/endpoint"
)

const (
	attemptTimeout = 10 * time.Second
	// The pause after a failed attempt doubles from firstPause to longestPause.
	firstPause, longestPause = 500 * time.Millisecond, 30 * time.Second
	// patience is the time after which a result is given up.
	patience = 10 * time.Minute
	// lastCall is how long Close waits.
	lastCall = 5 * time.Second

	// These bound what a backend that is down costs the server, and what the
	// server does to one that comes back.
	maxPending, maxPendingBytes = 4096, 64 << 20
	maxRequests                 = 16
)

// Outcome is what became of one attempt, or of a result.
type Outcome string

// The outcomes.
const (
	Delivered Outcome = "delivered"
	Failed    Outcome = "failed"   // one attempt
	GivenUp   Outcome = "given_up" // the result
)

// Sender posts to one address. It is safe for concurrent use.
type Sender struct {
	post     func(context.Context, http.Header, []byte) error
	key      []byte
	count    func(Outcome)
	requests chan struct{} // holds a token for each one under way
	closing  chan struct{}
	alive    context.Context
	stop     context.CancelCauseFunc
	work     sync.WaitGroup

	mu             sync.Mutex
	pending, bytes int
}

// New checks the address and returns a sender, which runs nothing until it is
// given a result. It calls count with each outcome.
func New(address string, key []byte, count func(Outcome)) (*Sender, error) {
	e, err := endpoint.New(address, attemptTimeout)
	if err != nil {
		return nil, err
	}
	s := &Sender{post: e.Post, key: key, count: count, requests: make(chan struct{}, maxRequests), closing: make(chan struct{})}
	s.alive, s.stop = context.WithCancelCause(context.Background())
	return s, nil
}

// Send returns at once, and keeps body. What becomes of it is told to log. It must
// not be called once Close has been.
func (s *Sender) Send(body []byte, log *slog.Logger) {
	giveUp := func(err error) {
		s.count(GivenUp)
		log.Error("the result was not posted", "error", err)
	}
	if err := s.reserve(len(body)); err != nil {
		giveUp(err)
		return
	}
	s.work.Go(func() {
		defer s.release(len(body))
		if err := s.deliver(body, log); err != nil {
			giveUp(err)
			return
		}
		s.count(Delivered)
		log.Info("result posted")
	})
}

func (s *Sender) reserve(size int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case size > maxBodySize:
		return errTooLarge
	case s.pending == maxPending || s.bytes+size > maxPendingBytes:
		return fmt.Errorf("%d results of %d bytes in all are waiting already", s.pending, s.bytes)
	}
	s.pending, s.bytes = s.pending+1, s.bytes+size
	return nil
}

func (s *Sender) release(size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending, s.bytes = s.pending-1, s.bytes-size
}

// deliver tries again whatever the failure: a 401 or a 404 is as often a backend
// in the middle of its deployment as a 503 is.
func (s *Sender) deliver(body []byte, log *slog.Logger) error {
	ctx, cancel := context.WithTimeoutCause(s.alive, patience, fmt.Errorf("given up after %v", patience))
	defer cancel()
	var failure error
	closing := s.closing
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, longestPause) {
		err := s.attempt(ctx, body)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			break
		}
		s.count(Failed)
		if failure == nil {
			log.Warn("posting the result failed, and will be tried again", "error", err)
		}
		failure = err
		select {
		case <-ctx.Done():
		case <-time.After(pause/2 + rand.N(pause/2)): // so that a fleet does not come back in step
		case <-closing:
			// A long pause would sleep through the last call.
			closing, pause = nil, firstPause/2
		}
	}
	if failure == nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("%w; the last failure: %w", context.Cause(ctx), failure)
}

func (s *Sender) attempt(ctx context.Context, body []byte) error {
	select {
	case s.requests <- struct{}{}:
		defer func() { <-s.requests }()
		return s.post(ctx, sign(s.key, body, time.Now()), body)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Pending returns how many results are neither delivered nor given up: 0 for nil.
func (s *Sender) Pending() int {
	if s == nil {
		return 0
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pending
}

// Close tries the pending results again at once, and gives up those that are not
// delivered within lastCall. It does nothing to nil.
func (s *Sender) Close() {
	if s == nil {
		return
	}
	close(s.closing)
	stop := func() { s.stop(errors.New("the server has stopped")) }
	defer stop()
	defer time.AfterFunc(lastCall, stop).Stop()
	s.work.Wait()
}
