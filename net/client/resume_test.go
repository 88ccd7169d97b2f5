package client_test

import (
	"context"
	"errors"
	"net"
	"path/filepath"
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

// brittle is a socket whose writes fail on demand, as when a cable is pulled.
type brittle struct {
	net.PacketConn
	broken atomic.Bool
}

func (b *brittle) WriteTo(p []byte, to net.Addr) (int, error) {
	if b.broken.Load() {
		return 0, errors.New("the network is down")
	}
	return b.PacketConn.WriteTo(p, to)
}

// undisturbed checks that a match went on for both, with nobody gone for good.
func undisturbed(t *testing.T, a, b *nettest.Player) {
	t.Helper()
	for _, p := range []*nettest.Player{a, b} {
		p.Advance(30)
	}
	inputs := b.Stats().Inputs - b.Stats().LateInputs
	nettest.Await(t, "inputs that count", func() bool { s := b.Stats(); return s.Inputs-s.LateInputs > inputs })
	if s, w := a.Stats(), a.World(); s.Desyncs != 0 || s.Reconnects != 0 || s.Rollbacks == 0 || w.Joined != 2 || w.Left != 0 || b.Slot() != 1 {
		t.Errorf("got %+v and %+v", s, w)
	}
}

func TestResumeAfterASocketErrorWithAnExpiredToken(t *testing.T) {
	t.Parallel()
	var admitted atomic.Int64
	s := nettest.Listen(t, server.Config{Admit: countingCheck(&admitted, 2)})
	socket := &brittle{PacketConn: loopback(t)}
	a := nettest.Join(t, s.URL(), game, client.Config{})
	b := nettest.Join(t, s.URL(), game, client.Config{PacketConn: socket})
	b.Advance(10)
	socket.broken.Store(true)
	if err := b.Send([]byte("sent in the dark")); err != nil {
		t.Fatal(err)
	}
	a.Advance(30)
	socket.broken.Store(false)
	nettest.Await(t, "the resume", func() bool { return b.Stats().Reconnects == 1 && a.World().Commands == 1 })
	undisturbed(t, a, b)
	if n := a.World().Commands; n != 1 {
		t.Errorf("the command was applied %d times", n)
	}
}

func TestPlayerAndSpectatorResumeAfterTheirConnectionsTimedOut(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Timeout: 2 * time.Second}})
	var links [2]*impair.Conn
	for i := range links {
		links[i] = impair.Wrap(loopback(t), impair.Link{RTT: 10 * time.Millisecond})
		t.Cleanup(func() { links[i].Close() })
	}
	a := nettest.Join(t, s.URL(), game, client.Config{})
	b := nettest.Join(t, s.URL(), game, client.Config{PacketConn: links[0]})
	fan := nettest.Join(t, s.URL(), game, client.Config{PacketConn: links[1], Spectate: true})
	b.Advance(10)
	for _, l := range links {
		l.SetDown(true)
	}
	nettest.Await(t, "the drop", func() bool { return a.World().Dropped == 1 && s.Stats().Connections == 1 })
	for _, l := range links {
		l.SetDown(false)
	}
	nettest.Await(t, "the return", func() bool { return a.World().Rejoined == 1 && fan.World().Rejoined == 1 })
	undisturbed(t, a, b)
}

// nat forwards one client's packets to a server from a port that can change.
type nat struct {
	t              *testing.T
	inside, server *net.UDPAddr
	socket         *net.UDPConn
	client         atomic.Pointer[net.UDPAddr]
	outside        atomic.Pointer[net.UDPConn]
	copiers        sync.WaitGroup
}

func newNAT(t *testing.T, server net.Addr) *nat {
	n := &nat{t: t, server: server.(*net.UDPAddr), socket: loopback(t)}
	n.inside = n.socket.LocalAddr().(*net.UDPAddr)
	n.rebind()
	n.forward(n.socket, func(p []byte, from *net.UDPAddr) {
		n.client.Store(from)
		n.outside.Load().WriteTo(p, n.server)
	})
	t.Cleanup(func() {
		n.socket.Close()
		n.outside.Load().Close()
		n.copiers.Wait()
	})
	return n
}

func (n *nat) rebind() {
	outside := loopback(n.t)
	if old := n.outside.Swap(outside); old != nil {
		old.Close()
	}
	n.forward(outside, func(p []byte, _ *net.UDPAddr) { n.socket.WriteTo(p, n.client.Load()) })
}

func (n *nat) forward(socket *net.UDPConn, send func(p []byte, from *net.UDPAddr)) {
	n.copiers.Go(func() {
		for p := make([]byte, 2048); ; {
			size, from, err := socket.ReadFromUDP(p)
			if err != nil {
				return
			}
			send(p[:size], from)
		}
	})
}

func TestChangedAddressKeepsTheSlot(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{})
	n := newNAT(t, s.Addr())
	a := nettest.Join(t, s.URL(), game, client.Config{})
	b := nettest.Join(t, strings.Replace(s.URL(), s.Addr().String(), n.inside.String(), 1), game, client.Config{})
	for range 2 {
		b.Advance(20)
		n.rebind()
	}
	undisturbed(t, a, b)
}

func TestRestartedServerEndsTheMatchWithAReason(t *testing.T) {
	t.Parallel()
	for phrase, keyFile := range map[string]string{"cannot resume": filepath.Join(t.TempDir(), "key"), "another one now answers": ""} {
		socket := &brittle{PacketConn: loopback(t)}
		s := nettest.Listen(t, server.Config{PacketConn: socket, KeyFile: keyFile})
		p := nettest.Join(t, s.URL(), game, client.Config{Players: 1})
		p.Advance(10)
		socket.broken.Store(true) // so that it dies without a word
		s.Close()
		nettest.Listen(t, server.Config{PacketConn: &brittle{PacketConn: socket.PacketConn}, KeyFile: keyFile})
		if e, ok := errors.AsType[*client.Error](p.Wait()); !ok || e.Code != client.Gone || !strings.Contains(e.Reason, phrase) {
			t.Errorf("got %v, want %q", p.Wait(), phrase)
		}
	}
}

// countingCheck admits the first clients, and then nobody.
func countingCheck(admitted *atomic.Int64, limit int64) func(context.Context, server.Request) (server.Ticket, error) {
	return func(context.Context, server.Request) (server.Ticket, error) {
		if admitted.Add(1) > limit {
			return server.Ticket{}, errors.New("expired")
		}
		return server.Ticket{}, nil
	}
}
