package server_test

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/gate"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/internal/quiclink"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/net/server"
)

// browse opens a WebTransport session, and trusts what a browser would.
func browse(t *testing.T, s *nettest.Server, origin string) (link.Conn, int) {
	return browseFrom(t, must(net.ListenPacket("udp", "127.0.0.1:0")), s, origin)
}

func browseFrom(t *testing.T, socket net.PacketConn, s *nettest.Server, origin string) (link.Conn, int) {
	u := must(link.ParseURL(s.BrowserURL()))
	transport := &quic.Transport{Conn: socket}
	var q *quic.Conn
	web := &webtransport.Transport{
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
			if !slices.Contains(u.Certificates, sha256.Sum256(state.PeerCertificates[0].Raw)) {
				return errors.New("not a certificate of the URL")
			}
			return nil
		}},
		DialAddr: func(ctx context.Context, _ string, trust *tls.Config, c *quic.Config) (_ *quic.Conn, err error) {
			q, err = transport.Dial(ctx, s.Addr(), trust, c)
			return q, err
		},
	}
	t.Cleanup(func() {
		web.Close()
		transport.Close()
		socket.Close()
	})
	response, session, err := web.Dial(t.Context(), u.WebTransport(), http.Header{"Origin": {origin}})
	if response == nil {
		t.Fatal(err)
	}
	return gate.Session(session, q), response.StatusCode
}

func TestBrowserPlaysWithANativeClient(t *testing.T) {
	nettest.NoLeaks(t)
	s := nettest.Listen(t, server.Config{Origins: []string{"HTTPS://Play.Example:443/"}, Room: server.RoomConfig{Ticks: 60}})
	native := nettest.Join(t, s.BrowserURL(), game, client.Config{})
	conn, _ := browse(t, s, "https://play.example")
	stats := nettest.Drive(t, conn)
	if r := native.Finish(client.Completed); stats.Verified != 60 || stats.Checksum != r.Checksum || stats.Rollbacks == 0 || len(r.Desyncs) != 0 {
		t.Errorf("the browser has %+v, the native client %+v", stats, r)
	}
}

func TestBrowserIsToldWhyItIsRefused(t *testing.T) {
	nettest.NoLeaks(t)
	s := nettest.Listen(t, server.Config{Origins: []string{"*"}, TokenKey: key})
	conn, _ := browse(t, s, "https://any.example")
	lanes(t, conn).Write(hello(func(*wire.Hello) {}))
	wantClosed(t, conn, "denied", "needs a join token")

	s = nettest.Listen(t, server.Config{Origins: []string{"*"}, Limits: server.Limits{Connections: 1}})
	sit(t, s, client.Config{})
	conn, _ = browse(t, s, "https://any.example")
	wantClosed(t, conn, "full", "limit of 1 connections")
}

func TestOtherOriginsAreRefused(t *testing.T) {
	nettest.NoLeaks(t)
	for _, allowed := range [][]string{nil, {"https://play.example"}} {
		s := nettest.Listen(t, server.Config{Origins: allowed})
		for _, origin := range []string{"https://play.example:8443", "http://play.example", "null"} {
			if _, status := browse(t, s, origin); status != http.StatusForbidden {
				t.Errorf("with %q allowed, %s got %d", allowed, origin, status)
			}
		}
		nettest.Await(t, "the connections to end", func() bool { return s.Stats().Connections == 0 })
	}
}

func TestBrowserThatFallsSilentIsCounted(t *testing.T) {
	t.Parallel()
	s, log := logged(t, server.Config{Origins: []string{"*"}})
	socket := &cable{PacketConn: must(net.ListenPacket("udp", "127.0.0.1:0"))}
	conn, _ := browseFrom(t, socket, s, "https://any.example")
	control := lanes(t, conn)
	must(control.Write(hello(func(h *wire.Hello) { h.Game.TickRate = 1 }))) // so that QUIC's timer fires first
	must(wire.ReadFrame(control, nil, wire.MaxFrame))
	socket.cut.Store(true)
	awaitLine(t, log, "code=timeout")
}

// speakHTTP3 opens a connection that asks for nothing.
func speakHTTP3(t *testing.T, s *nettest.Server) *http3.ClientConn {
	trust := quiclink.TLS("", must(link.ParseURL(s.URL())).Pin, http3.NextProtoH3)
	q := must(quic.DialAddr(t.Context(), s.Addr().String(), trust, &quic.Config{EnableDatagrams: true}))
	t.Cleanup(func() { q.CloseWithError(0, "") })
	return (&http3.Transport{EnableDatagrams: true}).NewClientConn(q)
}

// Each browser looks for other settings, and an update of the library may change them.
func TestSettingsThatBrowsersNeed(t *testing.T) {
	conn := speakHTTP3(t, nettest.Listen(t, server.Config{}))
	select {
	case <-conn.ReceivedSettings():
	case <-conn.Context().Done():
		t.Fatal("no settings came")
	}
	want := map[uint64]uint64{
		0x2b603742: 1,         // ENABLE_WEBTRANSPORT
		0x2c7cf000: 1,         // WT_ENABLED
		0x14e9cd29: 1<<62 - 1, // WT_MAX_SESSIONS; Safari needs it, and the next three with it
		0x2b61:     1 << 60,   // WT_INITIAL_MAX_DATA
		0x2b64:     1 << 60,   // WT_INITIAL_MAX_STREAMS_UNI
		0x2b65:     1 << 60,   // WT_INITIAL_MAX_STREAMS_BIDI
	}
	if got := conn.Settings(); !got.EnableDatagrams || !got.EnableExtendedConnect || !maps.Equal(got.Other, want) {
		t.Errorf("got %#v", got)
	}
}

func TestSpareConnectionIsClosedQuietly(t *testing.T) {
	s, log := logged(t, server.Config{Limits: server.Limits{HelloTimeout: 100 * time.Millisecond}})
	select {
	case <-speakHTTP3(t, s).Context().Done():
	case <-time.After(nettest.Patience):
		t.Fatal("the connection is still open")
	}
	s.Close()
	if n := metric(t, s, `refusals_total{reason="timeout"}`); n != 0 || log.String() != "" {
		t.Errorf("%v refusals, and the log has %q", n, log)
	}
}
