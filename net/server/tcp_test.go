//go:build !js

package server_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/lockstep/lockstep/internal/tool/netns"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/internal/nettest"
	"github.com/lockstep/lockstep/net/internal/wslink"
	"github.com/lockstep/lockstep/net/server"
)

func TestTCPNeedsAdmissionEvenOnLoopback(t *testing.T) {
	for want, c := range map[string]server.Config{
		"--open":    {TCP: true},
		"--tcp":     {Proxies: []string{"127.0.0.1"}},
		"bad proxy": {TCP: true, Open: true, Proxies: []string{"nginx"}},
	} {
		c.Address = "127.0.0.1:0"
		if _, err := server.Listen(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestClientsBehindAProxyAreAdmittedAndLimitedOneByOne(t *testing.T) {
	nettest.NoLeaks(t)
	for _, named := range []bool{true, false} {
		seen := make(chan string, 8)
		c := server.Config{TCP: true, Limits: server.Limits{ConnectionsPerAddress: 1}, Room: server.RoomConfig{Players: 4}}
		c.Admit = func(_ context.Context, r server.Request) (server.Ticket, error) {
			seen <- r.From.(*net.TCPAddr).IP.String()
			if r.Token == "" {
				return server.Ticket{}, errors.New("no token")
			}
			return server.Ticket{}, nil
		}
		if named {
			c.Proxies = []string{"127.0.0.0/8"}
		}
		s := nettest.Listen(t, c)
		// This proxy says that a client is at the address in its path.
		proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "http", Host: s.Addr().String()})
			r.Out.Header.Set("X-Forwarded-For", r.In.URL.Path[1:])
		}})
		defer proxy.Close()
		dial := func(from, token string) (code client.Code) {
			c, err := client.Dial(t.Context(), s.URL(), nettest.Game(), client.Config{
				Token: token, Transport: client.TCP, WebSocketURL: "ws://" + proxy.Listener.Addr().String() + "/" + from,
			})
			if e, ok := errors.AsType[*client.Error](err); ok {
				return e.Code
			} else if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { c.Close() })
			return ""
		}
		// A proxy that is not named is one address, with one handshake at a time. That of a
		// refused client lasts until it has hung up, so another could get no answer at all.
		got := []client.Code{dial("192.0.2.1", "t"), dial("192.0.2.2", "t")}
		want, from := []client.Code{"", client.Full}, "127.0.0.1"
		if named {
			got = append(got, dial("192.0.2.1", "t"), dial("192.0.2.3", ""))
			want, from = []client.Code{"", "", client.Full, client.Denied}, "192.0.2.1"
		}
		if first := <-seen; !slices.Equal(got, want) || first != from {
			t.Errorf("named: %v; got %q, the first from %s", named, got, first)
		}
	}
}

func upgrade(t *testing.T, address string, options websocket.DialOptions) (status int) {
	t.Helper()
	options.Subprotocols = []string{wslink.Subprotocol}
	conn, response, err := websocket.Dial(t.Context(), "ws://"+address+"/lockstep", &options)
	if err == nil {
		conn.CloseNow()
	} else if response == nil {
		t.Fatal(err)
	}
	return response.StatusCode
}

func TestAWebSocketNeedsAnAllowedOrigin(t *testing.T) {
	t.Parallel()
	s := nettest.Listen(t, server.Config{TCP: true, Open: true, Origins: []string{"https://play.example.com"}})
	own := "http://" + s.Addr().String()
	for origin, want := range map[string]int{"https://play.example.com": 101, "https://other.example.com": 403, own: 403, "null": 403} {
		if got := upgrade(t, s.Addr().String(), websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}); got != want {
			t.Errorf("%s: status %d, want %d", origin, got, want)
		}
	}
}

func TestAStrangerMustUseTLS(t *testing.T) {
	t.Parallel()
	network := netns.New(t)
	host, proxy, stranger := network.Host(), network.Host(), network.Host()
	var s *server.Server
	host.Do(func() (err error) {
		s, err = server.Listen(server.Config{Address: host.IP.String() + ":0", TCP: true, Open: true, Proxies: []string{proxy.IP.String()}})
		return err
	})
	defer s.Close()
	for from, want := range map[*netns.Host]int{proxy: 101, stranger: 403} {
		var conn net.Conn
		from.Do(func() (err error) {
			conn, err = net.Dial("tcp", s.Addr().String())
			return err
		})
		over := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return conn, nil }}
		if got := upgrade(t, s.Addr().String(), websocket.DialOptions{HTTPClient: &http.Client{Transport: over}}); got != want {
			t.Errorf("from %v: status %d, want %d", from.IP, got, want)
		}
	}
}

func TestIdleTCPConnectionsAreBoundedAndKeepNobodyFromQUIC(t *testing.T) {
	nettest.NoLeaks(t)
	s := nettest.Listen(t, server.Config{TCP: true, Open: true, Limits: server.Limits{ConnectionsPerAddress: 2, HelloTimeout: time.Hour}})
	var idle [3]net.Conn
	for i := range idle {
		var err error
		if idle[i], err = net.Dial("tcp", s.Addr().String()); err != nil {
			t.Fatal(err)
		}
		defer idle[i].Close()
	}
	awaitEnd := func(c net.Conn) {
		t.Helper()
		c.SetDeadline(time.Now().Add(nettest.Patience))
		if _, err := io.ReadAll(c); err != nil {
			t.Error(err)
		}
	}
	awaitEnd(idle[2])
	nettest.Join(t, s.URL(), nettest.Game(), client.Config{Players: 1}).Advance(1)
	s.Close()
	awaitEnd(idle[0])

	hasty := nettest.Listen(t, server.Config{TCP: true, Open: true, Limits: server.Limits{HelloTimeout: 50 * time.Millisecond}})
	c, err := net.Dial("tcp", hasty.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	awaitEnd(c)
}
