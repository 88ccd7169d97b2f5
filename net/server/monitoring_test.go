package server_test

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
	"github.com/lockstep/lockstep/sim"
)

// logged starts a server, and returns its log too.
func logged(t *testing.T, c server.Config) (*nettest.Server, *nettest.Log) {
	t.Helper()
	log := new(nettest.Log)
	c.Logger = slog.New(slog.NewTextHandler(log, nil))
	return nettest.Listen(t, c), log
}

func awaitLine(t *testing.T, log *nettest.Log, phrase string) {
	t.Helper()
	nettest.Await(t, phrase, func() bool { return strings.Contains(log.String(), phrase) })
}

func TestStalledLoggerFreezesNoRoom(t *testing.T) {
	t.Parallel()
	unread, w := io.Pipe()
	defer unread.Close()
	s := nettest.Listen(t, server.Config{Logger: slog.New(slog.NewTextHandler(w, nil))})
	nettest.Join(t, s.URL(), game, client.Config{Players: 1, Ticks: 20}).Finish(client.Completed)
	s.Result()
	if err := s.Shutdown(t.Context()); err != nil {
		t.Error(err)
	}
	unread.Close()
	nettest.Await(t, "the lost lines to count", func() bool { return metric(t, s, "lost_log_lines_total") >= 4 })
}

func TestStuckRoomShowsInTheProbes(t *testing.T) {
	t.Parallel()
	s, log := logged(t, server.Config{})
	if err := errors.Join(s.CreateRoom("idle", server.RoomConfig{}), s.CreateRoom("jammed", server.RoomConfig{})); err != nil {
		t.Fatal(err)
	}
	s.InRoom("jammed", func() {
		s.Watch(5 * time.Second)
		for _, path := range []string{"/healthz", "/readyz"} {
			if status, body := get(s, path); status != http.StatusServiceUnavailable || body != "a room is stuck\n" {
				t.Errorf("%s: %d %q", path, status, body)
			}
		}
		if n := metric(t, s, "stuck_rooms"); n != 1 {
			t.Errorf("%v rooms are stuck", n)
		}
	})
	awaitLine(t, log, `"the room is stuck" room=jammed`)
	s.Watch(time.Second)
	if stats := s.Stats(); !stats.Ready || stats.StuckRooms != 0 {
		t.Errorf("once the room goes on: %+v", stats)
	}
}

// cable is a socket that can fall silent.
type cable struct {
	net.PacketConn
	cut atomic.Bool
}

func (c *cable) WriteTo(b []byte, to net.Addr) (int, error) {
	if c.cut.Load() {
		return len(b), nil
	}
	return c.PacketConn.WriteTo(b, to)
}

func TestPlayerWhoTimesOutCountsOnceWithTheReason(t *testing.T) {
	t.Parallel()
	slow := game
	slow.TickRate = 1 // so that QUIC's timer fires before the room looks at its own
	for name, c := range map[string]struct {
		game    sim.Game[nettest.World, nettest.Input]
		timeout time.Duration
	}{"by the room": {game, time.Second}, "by QUIC": {slow, 5 * time.Second}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, log := logged(t, server.Config{Room: server.RoomConfig{Timeout: c.timeout}})
			socket := &cable{PacketConn: must(net.ListenPacket("udp", "127.0.0.1:0"))}
			t.Cleanup(func() { socket.Close() })
			nettest.Join(t, s.URL(), c.game, client.Config{PacketConn: socket})
			socket.cut.Store(true)
			awaitLine(t, log, `slot=0 code=timeout reason="the server heard nothing for `+c.timeout.String())
			nettest.Await(t, "the connection to end", func() bool { return s.Stats().Connections == 0 })
			if n := metric(t, s, `refusals_total{reason="timeout"}`); n != 1 {
				t.Errorf("%v timeouts", n)
			}
		})
	}
}

func TestFailedRecordingCountsWhileTheMatchRuns(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "replays")
	s := nettest.Listen(t, server.Config{Record: dir})
	if err := errors.Join(os.Remove(dir), os.WriteFile(dir, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	p := nettest.Join(t, s.URL(), game, client.Config{Players: 1})
	nettest.Await(t, "the error to count", func() bool { return metric(t, s, "record_errors_total") == 1 })
	p.Advance(5)
}
