// Package agones runs a server's life cycle against the REST API of the Agones
// sidecar: ready, health, annotations, and shutdown once an allocation is over.
package agones

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"
)

// Server is what the life cycle needs to know of a game server.
type Server struct {
	// Annotations returns what a matchmaker needs in order to send players to
	// this server, given the host:port that Agones assigned. That is "" at
	// first, and the result is empty if it cannot be known yet. Agones puts
	// "agones.dev/sdk-" before each key. It is called again and again, and
	// changed values are published.
	Annotations func(address string) map[string]string
	// Rooms returns how many rooms are open, and how many there have ever been.
	Rooms func() (open int, made int64)
}

// Sidecar is a client of one sidecar.
type Sidecar struct {
	url    string
	client *http.Client
	log    *slog.Logger

	// Interval is the time between health pings, polls and retries.
	Interval time.Duration
	// Patience is how long an allocated server waits for its first room.
	Patience time.Duration
	// Linger is how long an allocated server stays after its last room, for
	// players who are on their way to another room of the allocation.
	Linger time.Duration
}

// New returns a client of the sidecar at a port of this host.
func New(port int, log *slog.Logger) *Sidecar {
	return &Sidecar{
		url: fmt.Sprintf("http://localhost:%d", port),
		// A transport of its own has no proxy, and can be closed.
		client:   &http.Client{Transport: &http.Transport{}, Timeout: 2 * time.Second},
		log:      log,
		Interval: time.Second,
		Patience: 2 * time.Minute,
		Linger:   10 * time.Second,
	}
}

// Close frees the idle connections.
func (s *Sidecar) Close() { s.client.CloseIdleConnections() }

// Ping reports health until ctx ends. It must go on while the server drains,
// or Agones would end the matches that the drain waits for.
func (s *Sidecar) Ping(ctx context.Context, healthy func() bool) {
	s.repeat(ctx, "health", func() (bool, error) {
		if !healthy() {
			return false, nil
		}
		return false, s.call(ctx, http.MethodPost, "/health", struct{}{}, nil)
	})
}

// Serve publishes the annotations, says that the server is ready once Agones
// shows them, and returns nil when its allocation is over. It waits for a sidecar
// that is not up yet. Its only error is that of ctx.
func (s *Sidecar) Serve(ctx context.Context, server Server) error {
	ready, polls := false, 0
	var idleSince time.Time // zero unless allocated and without rooms
	var madeBefore int64
	return s.repeat(ctx, "life cycle", func() (bool, error) {
		var gs gameServer
		if err := s.call(ctx, http.MethodGet, "/gameserver", nil, &gs); err != nil {
			return false, err
		}
		shown, err := s.publish(ctx, &gs, server)
		if err != nil {
			return false, err
		}
		allocated := gs.Status.State == "Allocated"
		switch {
		// Saying ready while allocated would hand the server out a second time.
		case ready || allocated:
			ready = true
		case shown:
			if err := s.call(ctx, http.MethodPost, "/ready", struct{}{}, nil); err != nil {
				return false, err
			}
			s.log.Info("ready for allocation")
			ready = true
		default:
			polls++
			if polls == usualPolls {
				s.log.Warn("not ready yet: Agones does not show the server's URL", "state", gs.Status.State, "address", gs.address())
			}
		}

		open, made := server.Rooms()
		switch {
		case !allocated || open > 0:
			idleSince = time.Time{}
			return false, nil
		case idleSince.IsZero() || made != madeBefore:
			idleSince, madeBefore = time.Now(), made
		}
		if made == 0 {
			return time.Since(idleSince) >= s.Patience, nil
		}
		return time.Since(idleSince) >= s.Linger, nil
	})
}

// usualPolls is how long Agones may take to show the URL before that is worth a warning.
const usualPolls = 30

// publish sets the annotations that gs lacks, and reports whether it had them
// all. The sidecar only queues a change, so its answer proves nothing, and a
// server that is ready before the change lands can be allocated with no URL.
func (s *Sidecar) publish(ctx context.Context, gs *gameServer, server Server) (shown bool, err error) {
	annotations := server.Annotations(gs.address())
	shown = len(annotations) > 0
	for key, value := range annotations {
		if gs.annotation(key) == value {
			continue
		}
		shown = false
		if err := s.call(ctx, http.MethodPut, "/metadata/annotation", annotation{key, value}, nil); err != nil {
			return false, err
		}
	}
	return shown, nil
}

// Shutdown asks Agones to delete this server, and retries until ctx ends.
func (s *Sidecar) Shutdown(ctx context.Context) error {
	return s.repeat(ctx, "shutdown", func() (bool, error) {
		err := s.call(ctx, http.MethodPost, "/shutdown", struct{}{}, nil)
		return err == nil, err
	})
}

// repeat calls step at every interval until it is done or ctx ends. It logs the
// first of each run of errors.
func (s *Sidecar) repeat(ctx context.Context, what string, step func() (done bool, err error)) error {
	ticker := time.NewTicker(s.Interval)
	defer ticker.Stop()
	for failing := false; ; {
		done, err := step()
		if done {
			return nil
		}
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("the Agones sidecar does not answer; retrying", "call", what, "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
}

func (s *Sidecar) call(ctx context.Context, method, path string, request, reply any) error {
	var body []byte
	if request != nil {
		var err error
		if body, err = json.Marshal(request); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := s.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	switch {
	case err != nil:
		return err
	case resp.StatusCode != http.StatusOK:
		return fmt.Errorf("%s %s: %s", method, path, resp.Status)
	case reply != nil:
		return json.Unmarshal(answer, reply)
	}
	return nil
}
