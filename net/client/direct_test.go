package client_test

import (
	"net"
	"testing"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/server"
)

func awaitDirect(t *testing.T, peers int, players ...*nettest.Player) {
	t.Helper()
	for _, p := range players {
		nettest.Await(t, "direct inputs", func() bool { return p.Stats().DirectPeers == peers })
	}
}

func TestDirectInputsFlowBetweenThoseWhoOptInAndAgainAfterAResume(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{Room: server.RoomConfig{Players: 4, Direct: true}})
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	cable := &brittle{PacketConn: socket}
	join := func(cfg client.Config) *nettest.Player { return nettest.Join(t, s.URL(), nettest.Game(), cfg) }
	a, b := join(client.Config{Direct: true}), join(client.Config{Direct: true})
	c, shy := join(client.Config{Direct: true, PacketConn: cable}), join(client.Config{})
	awaitDirect(t, 2, a, b, c)

	cable.broken.Store(true)
	c.Hear(client.Disconnected)
	awaitDirect(t, 1, a, b)
	cable.broken.Store(false)
	c.Hear(client.Reconnected)
	awaitDirect(t, 2, a, b, c)
	c.Advance(30)
	if got := shy.Stats(); got.DirectPeers != 0 || got.Desyncs != 0 {
		t.Errorf("the one who has not opted in: %+v", got)
	}
	// Opening a client's own socket to the others must not cost it the server.
	if n := a.Stats().Reconnects + b.Stats().Reconnects; n != 0 {
		t.Errorf("%d reconnects", n)
	}
}
