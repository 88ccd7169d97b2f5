package client_test

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/sim"
)

var game = nettest.Game()

func loopback(t *testing.T) *net.UDPConn {
	t.Helper()
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return socket
}

func wantDialError(t *testing.T, ctx context.Context, url string, cfg client.Config, phrase string) error {
	t.Helper()
	c, err := client.Dial(ctx, url, game, cfg)
	if err == nil {
		c.Close()
	}
	if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with %q", err, phrase)
	}
	return err
}

func TestDialNamesTheCauseAndLeavesNothing(t *testing.T) {
	nettest.NoLeaks(t)
	s, other := nettest.Listen(t, server.Config{}), nettest.Listen(t, server.Config{})
	bare := "lockstep://" + s.Addr().String()
	_, otherPin, _ := strings.Cut(other.URL(), "/pin=")
	other.Close()
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}

	wantDialError(t, t.Context(), other.URL(), client.Config{}, "unreachable")
	wantDialError(t, t.Context(), bare+"/pin="+otherPin, client.Config{}, "does not match the pin")
	wantDialError(t, t.Context(), bare, client.Config{}, "not trusted")
	wantDialError(t, t.Context(), s.Addr().String(), client.Config{}, "bad server URL")
	wantDialError(t, t.Context(), s.URL(), client.Config{Record: file}, file)
	wantDialError(t, t.Context(), s.URL(), client.Config{Players: 65}, "Players")
	wantDialError(t, t.Context(), s.URL(), client.Config{Window: -1}, "Window")

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := wantDialError(t, ctx, "lockstep://"+loopback(t).LocalAddr().String(), client.Config{}, "unreachable"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("%v hides the context's error", err)
	}
	if used := s.Stats().RoomsUsed; used != 0 {
		t.Errorf("%d rooms were made", used)
	}
}

func TestDialGivesUpOnASilentServer(t *testing.T) {
	t.Parallel()
	wantDialError(t, t.Context(), "lockstep://"+loopback(t).LocalAddr().String(), client.Config{}, "no answer")
}

func TestDialCanBeCancelledWhileTheServerThinks(t *testing.T) {
	nettest.NoLeaks(t)
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan struct{})
	s := nettest.Listen(t, server.Config{Admit: func(context.Context, server.Request) (server.Ticket, error) {
		cancel()
		<-returned
		return server.Ticket{}, nil
	}})
	if err := wantDialError(t, ctx, s.URL(), client.Config{}, "hello"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(returned)
	nettest.Await(t, "an empty server", func() bool { stats := s.Stats(); return stats.Rooms+stats.Connections == 0 })
}

func TestPanicInStepKeepsTheReplay(t *testing.T) {
	nettest.NoLeaks(t)
	s := nettest.Listen(t, server.Config{})
	p := nettest.Join(t, s.URL(), nettest.Game(func(_ *nettest.World, tick int64) {
		if tick == 30 {
			panic("the game's fault")
		}
	}), client.Config{Players: 1, Record: t.TempDir()})
	if e, ok := errors.AsType[*sim.PanicError](p.Wait()); !ok || e.Tick != 30 || e.Stack == "" {
		t.Fatalf("got %v", p.Wait())
	}
	if v := nettest.Verify(t, p.Result().Replay); v.Cut || v.LastTick < 29 {
		t.Errorf("got %+v", v)
	}
}

func TestLateJoinerRecordsFromItsSnapshot(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{})
	first := nettest.Join(t, s.URL(), game, client.Config{Players: 1, Slots: 2})
	first.Advance(30)
	late := nettest.Join(t, s.URL(), game, client.Config{Record: t.TempDir()})
	nettest.Await(t, "the join", func() bool { return late.World().Joined == 2 })
	late.Advance(20)
	if err := errors.Join(late.Send([]byte("last words")), late.Close(), late.Close()); err != nil {
		t.Fatal(err)
	}
	nettest.Await(t, "the command and the leave", func() bool { w := first.World(); return w.Left == 1 && w.Commands == 1 })
	if v := nettest.Verify(t, late.Result().Replay); v.Cut || v.LastTick <= v.FirstTick {
		t.Errorf("got %+v", v)
	}
}

func TestEventsPauseAndStats(t *testing.T) {
	s := nettest.Listen(t, server.Config{})
	c, err := client.Dial(t.Context(), s.URL(), game, client.Config{Players: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	until := func(kind client.EventKind) {
		nettest.Await(t, string(kind), func() bool {
			frame, err := c.Update(nettest.Input{})
			if err != nil {
				t.Fatal(err)
			}
			for _, e := range frame.Events {
				if e.Kind == kind {
					return true
				}
			}
			return false
		})
	}
	until(client.Joined)
	c.Pause()
	until(client.Paused)
	c.Resume()
	until(client.Resumed)
	if s := c.Stats(); s.Verified == 0 || s.SentBytes < 1200 || s.ReceivedBytes < 1200 || s.LastHeard.IsZero() {
		t.Errorf("got %+v", s)
	}
	if c.Send(make([]byte, 1<<20)) == nil {
		t.Error("an oversized command was taken")
	}
	for i := 0; err == nil && i < 100; i++ {
		err = c.Send(make([]byte, 60<<10))
	}
	if !errors.Is(err, client.ErrBudget) {
		t.Errorf("got %v, want ErrBudget", err)
	}
	s.Close()
}

// The public names are strings that must stay equal to the wire's.
func TestCodesAndOutcomesMatchTheWire(t *testing.T) {
	for code, public := range map[wire.Code]client.Code{
		wire.Failed: client.Failed, wire.Protocol: client.Protocol, wire.BadVersion: client.BadVersion, wire.Denied: client.Denied,
		wire.OtherGame: client.OtherGame, wire.Full: client.Full, wire.Limit: client.Limit, wire.Timeout: client.Timeout,
		wire.Replaced: client.Replaced, wire.Diverged: client.Diverged, wire.Gone: client.Gone, wire.Shutdown: client.Shutdown,
	} {
		if code.String() != string(public) {
			t.Errorf("%v is %q", code, public)
		}
	}
	for outcome, public := range map[wire.Outcome][2]string{
		wire.Completed: {string(client.Completed), string(server.Completed)},
		wire.Undecided: {string(client.Undecided), string(server.Undecided)},
		wire.Abandoned: {string(client.Abandoned), string(server.Abandoned)},
		wire.Stopped:   {string(client.Stopped), string(server.Stopped)},
		wire.Crashed:   {string(client.Crashed), string(server.Crashed)},
	} {
		if public != [2]string{outcome.String(), outcome.String()} {
			t.Errorf("%v is %q", outcome, public)
		}
	}
}
