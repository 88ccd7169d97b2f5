package gate

import (
	"bufio"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/net/internal/wslink"
	"github.com/lockstep/lockstep/net/internal/wslink/wsnet"
)

// tcpGate is the TCP port, on which every request is for a WebSocket. The path is
// not looked at, so a proxy need not rewrite it.
type tcpGate struct {
	net.Listener
	gate      *Gate
	tls       *tls.Config
	web       *http.Server
	accepting sync.WaitGroup
	meter     wsnet.Meter

	// Under the gate's lock. Handshakes are counted apart from QUIC's, or idle
	// connections to this port would keep everyone out of the other.
	handshakes tally
	open       map[*tcpConn]struct{}
	closed     bool
}

// tcpConnKey is the context key of a request's connection.
type tcpConnKey struct{}

func (g *Gate) serveTCP(l net.Listener) *tcpGate {
	t := &tcpGate{Listener: l, gate: g, open: map[*tcpConn]struct{}{}}
	t.tls = g.tlsConfig("http/1.1")
	t.tls.MinVersion = tls.VersionTLS12 // all that some proxies speak
	t.web = &http.Server{
		Handler: t, MaxHeaderBytes: 16 << 10, ReadTimeout: g.config.HelloTimeout, WriteTimeout: g.config.HelloTimeout,
		ErrorLog:    log.New(io.Discard, "", 0),
		ConnContext: func(ctx context.Context, c net.Conn) context.Context { return context.WithValue(ctx, tcpConnKey{}, c) },
	}
	t.web.SetKeepAlivesEnabled(false)
	t.accepting.Go(func() { t.web.Serve(t) })
	return t
}

// Accept returns the next connection that is within the limits on handshakes.
func (t *tcpGate) Accept() (net.Conn, error) {
	for {
		raw, err := t.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if c := t.begin(raw); c != nil {
			return c, nil
		}
		t.gate.config.Refused(raw.RemoteAddr(), errHandshakes)
		raw.Close()
	}
}

func (t *tcpGate) begin(raw net.Conn) *tcpConn {
	g := t.gate
	var key string // a proxy's handshakes are those of many, and count against nobody
	if !g.config.Proxies.has(ipOf(raw.RemoteAddr())) {
		key = addressKey(raw.RemoteAddr())
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.tooMany(&t.handshakes, key) {
		return nil
	}
	c := &tcpConn{Conn: t.meter.Count(raw), port: t}
	t.handshakes.add(key, 1)
	t.open[c] = struct{}{}
	c.endHandshake = sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		t.handshakes.add(key, -1)
	})
	return c
}

func (t *tcpGate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g, c := t.gate, r.Context().Value(tcpConnKey{}).(*tcpConn)
	if r.Header.Get("Upgrade") == "" {
		// Nobody was refused: this is a load balancer's probe, or a crawler.
		http.Error(w, "This is a game server. It speaks only WebSocket.", http.StatusUpgradeRequired)
		return
	}
	if !t.enter() {
		http.Error(w, "The server is stopping.", http.StatusServiceUnavailable)
		return
	}
	defer g.served.Done()
	from := g.config.Proxies.client(c.RemoteAddr(), r.Header)
	refusal := g.checkOrigin(r)
	if peer := ipOf(c.RemoteAddr()); !c.encrypted && !peer.IsLoopback() && !g.config.Proxies.has(peer) {
		refusal = wire.Errorf(wire.Denied, "only loopback and a named proxy may connect without TLS")
	}
	if refusal != nil {
		g.config.Refused(from, refusal)
		http.Error(w, refusal.Reason, http.StatusForbidden)
		return
	}
	conn, err := wsnet.Accept(w, r, c)
	if err != nil {
		g.config.Refused(from, wire.Errorf(wire.Protocol, "not a WebSocket request for %s", wslink.Subprotocol))
		return
	}

	// A refusal from here on has a code, which a page can read too.
	key := addressKey(from)
	if refusal := g.count(key); refusal != nil {
		g.config.Refused(from, refusal)
		conn.Close(refusal.Code, refusal.Reason)
		return
	}
	defer g.uncount(key)
	c.endHandshake()
	g.config.Serve(conn, from, time.Now().Add(g.config.HelloTimeout))
}

// enter has the gate wait for the caller, unless it has begun to close.
func (t *tcpGate) enter() bool {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	if !t.closed {
		t.gate.served.Add(1)
	}
	return !t.closed
}

// stop ends all but the WebSockets. Like cut, it does nothing without a port.
func (t *tcpGate) stop() {
	if t == nil {
		return
	}
	t.gate.mu.Lock()
	t.closed = true
	t.gate.mu.Unlock()
	t.web.Close()
	t.accepting.Wait()
}

// cut ends every connection.
func (t *tcpGate) cut() {
	if t == nil {
		return
	}
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	for c := range t.open {
		c.Conn.Close()
	}
}

// tcpConn speaks TLS if the other side begins with it. So one port serves players,
// a proxy that has taken TLS off, and a page on this machine, which can pin nothing.
type tcpConn struct {
	net.Conn     // below TLS
	port         *tcpGate
	endHandshake func()

	detect    sync.Once
	stream    io.ReadWriter
	encrypted bool
}

// peeked is a connection whose first bytes are in a buffer.
type peeked struct {
	net.Conn
	buffer *bufio.Reader
}

func (p peeked) Read(b []byte) (int, error) { return p.buffer.Read(b) }

func (c *tcpConn) upper() io.ReadWriter {
	c.detect.Do(func() {
		const handshakeRecord = 22
		p := peeked{c.Conn, bufio.NewReaderSize(c.Conn, 16)}
		c.stream = p
		if first, err := p.buffer.Peek(1); err == nil && first[0] == handshakeRecord {
			c.stream, c.encrypted = tls.Server(p, c.port.tls), true
		}
	})
	return c.stream
}

func (c *tcpConn) Read(b []byte) (int, error) { return c.upper().Read(b) }

func (c *tcpConn) Write(b []byte) (int, error) { return c.upper().Write(b) }

func (c *tcpConn) Close() error {
	c.endHandshake()
	c.port.gate.mu.Lock()
	delete(c.port.open, c)
	c.port.gate.mu.Unlock()
	return c.Conn.Close()
}

// ipOf returns the address of a UDP or TCP socket, or else none.
func ipOf(addr net.Addr) netip.Addr {
	if a, ok := addr.(interface{ AddrPort() netip.AddrPort }); ok {
		return a.AddrPort().Addr().Unmap().WithZone("")
	}
	return netip.Addr{}
}
