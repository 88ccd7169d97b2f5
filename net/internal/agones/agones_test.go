package agones

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/internal/agones/standin"
)

type fixture struct {
	*standin.Sidecar
	client      *Sidecar
	open, made  atomic.Int64
	polls       atomic.Int64
	certificate atomic.Value
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{Sidecar: standin.Start(t)}
	f.client = New(f.Port, slog.New(slog.DiscardHandler))
	f.client.Interval, f.client.Linger, f.client.Patience = time.Millisecond, 0, time.Hour
	f.certificate.Store("first")
	return f
}

func (f *fixture) run(t *testing.T) {
	var wg sync.WaitGroup
	t.Cleanup(func() { wg.Wait(); f.client.Close() })
	wg.Go(func() { f.client.Ping(t.Context(), func() bool { return true }) })
	wg.Go(func() {
		if f.client.Serve(t.Context(), Server{
			Annotations: func(address string) map[string]string {
				if address == "" {
					return nil
				}
				return map[string]string{"url": address, "cert": f.certificate.Load().(string)}
			},
			Rooms: func() (int, int64) { f.polls.Add(1); return int(f.open.Load()), f.made.Load() },
		}) == nil {
			f.client.Shutdown(t.Context())
		}
	})
}

// stays checks that the state is still the same after some more polls.
func (f *fixture) stays(t *testing.T, state string) {
	t.Helper()
	until := f.polls.Load() + 5
	f.Await("more polls", func(s *standin.State) bool { return f.polls.Load() >= until || s.State != state })
	f.With(func(s *standin.State) {
		if s.State != state {
			t.Errorf("the state is %s, want %s", s.State, state)
		}
	})
}

func TestLifeCycleWithALateSidecar(t *testing.T) {
	f := newFixture(t)
	f.With(func(s *standin.State) { s.Down = true })
	f.run(t)
	f.Await("retries", func(s *standin.State) bool { return s.Refused >= 6 })
	f.With(func(s *standin.State) { s.Down = false })
	f.Await("ready", func(s *standin.State) bool { return s.State == "Ready" && s.Pings >= 3 })
	f.With(func(s *standin.State) {
		if got := s.AtReady["agones.dev/sdk-url"]; got != standin.Address {
			t.Errorf("the URL was %q when the server became ready", got)
		}
	})
	f.certificate.Store("second")
	f.Await("the new certificate", func(s *standin.State) bool { return s.Annotations["agones.dev/sdk-cert"] == "second" })

	f.With(func(s *standin.State) { s.State = "Allocated" })
	f.stays(t, "Allocated") // the players are still on their way
	f.open.Store(2)
	f.made.Store(2)
	f.stays(t, "Allocated")
	f.open.Store(0)
	f.Await("shutdown", func(s *standin.State) bool { return s.State == "Shutdown" })
}

func TestReadyOnlyOnceAgonesShowsTheURL(t *testing.T) {
	f := newFixture(t)
	f.With(func(s *standin.State) { s.State, s.Unscheduled, s.Lagging = "Starting", true, true })
	f.run(t)
	f.stays(t, "Starting")
	f.With(func(s *standin.State) { s.State, s.Unscheduled = "Scheduled", false })
	f.stays(t, "Scheduled")
	f.With(func(s *standin.State) { s.Lagging = false })
	f.Await("ready with the URL", func(s *standin.State) bool {
		return s.State == "Ready" && s.AtReady["agones.dev/sdk-url"] == standin.Address
	})
}

func TestUnusedAllocationEnds(t *testing.T) {
	f := newFixture(t)
	f.client.Patience = 10 * time.Millisecond
	f.run(t)
	f.Await("ready", func(s *standin.State) bool { return s.State == "Ready" })
	time.Sleep(2 * f.client.Patience)
	f.stays(t, "Ready")
	f.With(func(s *standin.State) { s.State = "Allocated" })
	f.Await("shutdown", func(s *standin.State) bool { return s.State == "Shutdown" })
}

func TestAllocatedServerIsNotOfferedAgain(t *testing.T) {
	f := newFixture(t)
	f.With(func(s *standin.State) { s.State = "Allocated" })
	f.run(t)
	f.stays(t, "Allocated")
}

func TestUnhealthyServerSendsNoPing(t *testing.T) {
	f := newFixture(t)
	ctx, cancel := context.WithCancel(t.Context())
	asked := 0
	f.client.Ping(ctx, func() bool {
		asked++
		if asked == 5 {
			cancel()
		}
		return false
	})
	f.With(func(s *standin.State) {
		if s.Pings != 0 {
			t.Errorf("%d pings", s.Pings)
		}
	})
}
