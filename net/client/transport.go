package client

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wslink"
)

// Transport is a way to the server. Later releases may add more.
type Transport string

// The transports.
const (
	Auto Transport = "auto" // QUIC, or TCP if that is slow to answer
	QUIC Transport = "quic" // over UDP; in a browser, WebTransport
	TCP  Transport = "tcp"  // WebSocket, to a server that offers it
)

func transportOf(conn link.Conn) Transport {
	if _, ok := conn.(*wslink.Conn); ok {
		return TCP
	}
	return QUIC
}

// route says how a client may reach one server.
type route struct {
	transport Transport
	webSocket *url.URL
	proxied   bool // webSocket is not the server's own address
}

func (c *Config) route(u link.URL) (route, error) {
	r := route{transport: cmp.Or(c.Transport, Auto), webSocket: &url.URL{Scheme: "wss", Host: u.Address, Path: link.WebTransportPath}}
	if r.transport != Auto && r.transport != QUIC && r.transport != TCP {
		return r, fmt.Errorf("the transport is auto, quic or tcp, not %.20q", r.transport)
	}
	given := strings.TrimSpace(c.WebSocketURL)
	host, port, _ := net.SplitHostPort(u.Address)
	if strings.Contains(host, ":") {
		host = "[" + host + "]"
	}
	filled := strings.NewReplacer("{host}", host, "{port}", port).Replace(given)
	if filled == given && cmp.Or(c.dialed, u.Address) != u.Address {
		filled = "" // it leads to the server that was dialed, and this is another
	}
	if filled == "" {
		if r.transport == Auto && c.PacketConn != nil {
			r.transport = QUIC // the program has said what carries its packets
		}
		return r, nil
	}
	var err error
	if r.webSocket, err = parseWebSocketURL(filled); err != nil {
		return r, fmt.Errorf("bad WebSocket URL %.120q: %w", given, err)
	}
	r.proxied = true
	return r, nil
}

func parseWebSocketURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Scheme != "wss" && u.Scheme != "ws" || u.Hostname() == "" || u.Fragment != "":
		return nil, errors.New("want wss://HOST[:PORT][/PATH]")
	case u.Scheme == "ws" && !isLoopback(u.Hostname()):
		return nil, errors.New("ws:// would show the token to the network; use wss://, except on loopback")
	}
	return u, nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
