package client_test

import (
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

// listenWithoutWarnings starts a server that must have nothing to complain of. It
// logs a warning for each refusal that it counts.
func listenWithoutWarnings(t *testing.T) *nettest.Server {
	log := new(nettest.Log)
	t.Cleanup(func() {
		if text := log.String(); strings.Contains(text, "msg=refused") || strings.Contains(text, "msg=disconnected") {
			t.Errorf("the server has logged:\n%s", text)
		}
	})
	return nettest.Listen(t, server.Config{Logger: slog.New(slog.NewTextHandler(log, nil))})
}

// routes forwards each source address to a server through a socket of its own.
type routes struct {
	mu sync.Mutex
	by map[string]net.Conn
}

// newRoutes returns the routes, and the URL that leads through them.
func newRoutes(t *testing.T, s *nettest.Server) (*routes, string) {
	r, entry := &routes{by: map[string]net.Conn{}}, loopback(t)
	var forward, back sync.WaitGroup
	forward.Go(func() {
		for p := make([]byte, 2048); ; {
			n, from, err := entry.ReadFrom(p)
			if err != nil {
				return
			}
			r.mu.Lock()
			route := r.by[from.String()]
			if route == nil {
				if route, err = net.Dial("udp", s.Addr().String()); err == nil {
					r.by[from.String()] = route
					back.Go(func() { copyBack(route, entry, from) })
				}
			}
			r.mu.Unlock()
			if err != nil {
				t.Error(err)
				return
			}
			route.Write(p[:n])
		}
	})
	t.Cleanup(func() {
		entry.Close()
		forward.Wait()
		r.kill()
		back.Wait()
	})
	return r, strings.Replace(s.URL(), s.Addr().String(), entry.LocalAddr().String(), 1)
}

func copyBack(route net.Conn, entry net.PacketConn, to net.Addr) {
	for p := make([]byte, 2048); ; {
		n, err := route.Read(p)
		if err != nil {
			return
		}
		entry.WriteTo(p[:n], to)
	}
}

// kill makes the addresses so far lead nowhere, without a word to their owners.
func (r *routes) kill() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, route := range r.by {
		route.Close()
	}
}

func TestDeadAddressIsReplacedBeforeTheRoomDropsItsPlayer(t *testing.T) {
	t.Parallel()
	s := listenWithoutWarnings(t)
	r, url := newRoutes(t, s)
	a, b := nettest.Join(t, s.URL(), game, client.Config{}), nettest.Join(t, url, game, client.Config{})
	b.Advance(10)
	r.kill()
	start := time.Now()
	b.Hear(client.Reconnected)
	t.Logf("back after %v", time.Since(start).Round(time.Millisecond))
	undisturbed(t, a, b)
	if w := a.World(); w.Dropped != 0 {
		t.Errorf("got %+v", w)
	}
}

// watched is a socket that counts the packets of handshakes that it sends.
type watched struct {
	*impair.Conn
	handshakes atomic.Int64
}

func (w *watched) WriteTo(p []byte, to net.Addr) (int, error) {
	const longHeader = 0x80
	if p[0]&longHeader != 0 {
		w.handshakes.Add(1)
	}
	return w.Conn.WriteTo(p, to)
}

func TestSpareConnectionSharesTheCallersSocketAndIsNoRefusal(t *testing.T) {
	t.Parallel()
	s := listenWithoutWarnings(t)
	socket := &watched{Conn: impair.Wrap(loopback(t), impair.Link{RTT: 40 * time.Millisecond})}
	t.Cleanup(func() { socket.Close() })
	a, b := nettest.Join(t, s.URL(), game, client.Config{}), nettest.Join(t, s.URL(), game, client.Config{PacketConn: socket})
	b.Advance(10)

	socket.SetDown(true)
	before := socket.handshakes.Load()
	nettest.Await(t, "a second dial", func() bool { return socket.handshakes.Load() > before })
	time.Sleep(700 * time.Millisecond)
	socket.SetDown(false)
	// By then the dial is through, and a spare that was left open has timed out.
	b.Advance(8 * 60)
	undisturbed(t, a, b)
	nettest.Await(t, "one connection each", func() bool { return s.Stats().Connections == 2 })
	t.Logf("%d reconnects", b.Stats().Reconnects)
	if w := a.World(); w.Dropped != 0 {
		t.Errorf("got %+v", w)
	}
}

func TestCloseInAPauseFreesTheSlotAndAnotherResumes(t *testing.T) {
	t.Parallel()
	s := listenWithoutWarnings(t)
	a, b := nettest.Join(t, s.URL(), game, client.Config{}), nettest.Join(t, s.URL(), game, client.Config{})
	b.Advance(10)
	b.Pause()
	b.Hear(client.Paused)
	if err := b.Close(); err != nil {
		t.Fatal(err)
	}
	again := nettest.Join(t, s.URL(), game, client.Config{}) // without waiting for anything
	if e := a.Hear(client.Left); e.Slot != 1 || again.Slot() != 1 {
		t.Errorf("got %+v, and then slot %d", e, again.Slot())
	}
	a.Resume()
	nettest.Await(t, "the second join", func() bool { w := again.World(); return w.Joined == 3 && w.Left == 1 })
}

func TestRefusedEventHasTheReason(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Room: server.RoomConfig{NoPause: true}})
	p := nettest.Join(t, s.URL(), game, client.Config{Players: 1, Slots: 2})
	p.Advance(1)
	p.Pause()
	if e := p.Hear(client.Refused); !strings.Contains(e.Text, "paus") || e.Request != client.ToPause {
		t.Errorf("got %+v", e)
	}
	other := nettest.Join(t, s.URL(), game, client.Config{})
	if err := other.SetSettings([]byte("map")); err != nil {
		t.Fatal(err)
	}
	if e := other.Hear(client.Refused); e.Request != client.ToSetSettings {
		t.Errorf("got %+v", e)
	}
	if p.Roster().Rematch {
		t.Error("the roster offers a rematch")
	}
	if err := p.SetSpeed(5); err == nil || err.Error() != "the speed must be from 0.25 to 4" {
		t.Errorf("too high a speed: %v", err)
	}
}

func TestResultDoesNotWaitForAPlayerWhoCrashedBeforeTheEnd(t *testing.T) {
	t.Parallel()
	const ticks = 120
	s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Ticks: ticks, Hold: 10 * nettest.Patience}})
	socket := impair.Wrap(loopback(t), impair.Link{})
	t.Cleanup(func() { socket.Close() })
	a := nettest.Join(t, s.URL(), game, client.Config{})
	nettest.Join(t, s.URL(), nettest.Game(func(_ *nettest.World, tick int64) {
		if tick == ticks-20 {
			socket.SetDown(true)
		}
	}), client.Config{PacketConn: socket, Timeout: 2 * time.Second})
	want := a.Finish(client.Completed)
	start := time.Now()
	if r := s.Result(); r.Outcome != server.Completed || r.Agreed != ticks || r.Checksum != want.Checksum {
		t.Errorf("got %+v, and the player %+v", r, want)
	}
	t.Logf("reported %v after the other player had it", time.Since(start).Round(time.Millisecond))
}
