// Package gate is a server's port. It accepts raw QUIC and WebTransport over UDP and
// WebSocket over TCP, limits their number, and hands each over as a link.Conn.
package gate

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"

	"github.com/lockstep/lockstep/net/internal/certs"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/quiclink"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Config configures a Gate. Every field but Origins, TCP and Proxies is required.
type Config struct {
	Certificates certs.Source
	// Identity differs between servers that share a TLS key, and survives a restart.
	Identity string
	// Origins are the pages that may open a session, or "*".
	Origins []string
	// TCP is the port for WebSocket. The gate closes it, unless Listen fails.
	TCP     net.Listener
	Proxies Proxies

	MaxConnections, MaxPerAddress int
	// HelloTimeout runs from the end of the handshake.
	HelloTimeout time.Duration

	// Serve is called on a goroutine of the connection's own, and must close it.
	// The hello is due by the deadline.
	Serve func(conn link.Conn, from net.Addr, deadline time.Time)
	// Refused is told of each connection that the gate itself turns away.
	Refused func(from net.Addr, why *wire.Error)
}

// Gate accepts connections.
type Gate struct {
	config    Config
	transport *quic.Transport
	listener  *quic.Listener
	web       *webtransport.Server
	tcp       *tcpGate      // or nil
	accepting chan struct{} // closed when accept has returned
	served    sync.WaitGroup

	mu             sync.Mutex
	handshakes     tally
	connections    tally
	open           map[*quic.Conn]struct{}
	sent, received uint64 // by connections that have ended
}

// A handshake costs memory and a signature before its source address is proved.
const (
	// retryAbove is the number of unfinished handshakes beyond which a client
	// must first prove its address, at the price of one round trip.
	retryAbove = 64
	// maxHandshakes is the number beyond which clients are refused.
	maxHandshakes = 1024
)

// Listen starts to accept connections on socket, which stays the caller's.
func Listen(socket net.PacketConn, c Config) (*Gate, error) {
	certificate, err := c.Certificates.Certificate(time.Now())
	if err != nil {
		return nil, err
	}
	// With a key that survives a restart, the clients of a crashed server learn
	// of it from their next packet. It must be this server's alone: another would
	// hand the token that ends one of our connections to whoever asked for it.
	resetKey, err := certs.Secret(certificate, "lockstep stateless reset "+c.Identity)
	if err != nil {
		return nil, err
	}
	// QUIC has no other way to keep this warning from the standard logger, which
	// may be a game's terminal. SmallBuffer lets the server give its own.
	if _, set := os.LookupEnv(bufferWarning); !set {
		os.Setenv(bufferWarning, "true")
	}

	g := &Gate{config: c, accepting: make(chan struct{}), open: map[*quic.Conn]struct{}{}}
	g.web = g.newWebServer()
	g.transport = &quic.Transport{
		Conn:                socket,
		StatelessResetKey:   (*quic.StatelessResetKey)(&resetKey),
		VerifySourceAddress: g.busy,
		ConnContext:         g.beginHandshake,
	}
	settings := quiclink.Config()
	settings.EnableStreamResetPartialDelivery = true
	settings.RequireStreamCreditRelease = true
	// The lanes, and what HTTP/3 needs beside them.
	settings.MaxIncomingStreams, settings.MaxIncomingUniStreams = wire.Lanes+3, 6
	g.listener, err = g.transport.Listen(g.tlsConfig(wire.ALPN, http3.NextProtoH3), settings)
	if err != nil {
		g.transport.Close()
		return nil, err
	}
	if c.TCP != nil {
		g.tcp = g.serveTCP(c.TCP)
	}
	var accepting sync.WaitGroup
	for range acceptors {
		accepting.Go(g.accept)
	}
	go func() {
		accepting.Wait()
		close(g.accepting)
	}()
	return g, nil
}

func (g *Gate) tlsConfig(protocols ...string) *tls.Config {
	return &tls.Config{
		MinVersion:             tls.VersionTLS13,
		NextProtos:             protocols,
		SessionTicketsDisabled: true,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			return g.config.Certificates.Certificate(time.Now())
		},
	}
}

const bufferWarning = "QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING"

func (g *Gate) busy(net.Addr) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.handshakes.total >= retryAbove
}

var errHandshakes = wire.Errorf(wire.Full, "too many handshakes at once")

// tooMany reports whether a handshake must be refused. One with no key counts against nobody.
func (g *Gate) tooMany(handshakes *tally, key string) bool {
	return handshakes.total >= maxHandshakes || key != "" && handshakes.by[key] >= min(g.config.MaxPerAddress, maxHandshakes/2)
}

// endHandshake is the context key of the func that stops counting a handshake.
type endHandshake struct{}

func (g *Gate) beginHandshake(ctx context.Context, client *quic.ClientInfo) (context.Context, error) {
	// An address that is not proved may be forged, and counts against nobody.
	var key string
	if client.AddrVerified {
		key = addressKey(client.RemoteAddr)
	}
	g.mu.Lock()
	full := g.tooMany(&g.handshakes, key)
	if !full {
		g.handshakes.add(key, 1)
	}
	g.mu.Unlock()
	if full {
		g.config.Refused(client.RemoteAddr, errHandshakes)
		return nil, errHandshakes
	}
	end := sync.OnceFunc(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.handshakes.add(key, -1)
	})
	context.AfterFunc(ctx, end)
	ctx = context.WithValue(ctx, attempts{}, make(chan attempt, 1))
	return context.WithValue(ctx, endHandshake{}, end), nil
}

// QUIC refuses a connection that finds 32 others not yet accepted, which a burst of players
// brings about before one goroutine gets its turn. Each that waits in Accept is a place more.
const acceptors = 96

func (g *Gate) accept() {
	for {
		conn, err := g.listener.Accept(context.Background())
		if err != nil {
			return
		}
		from := conn.RemoteAddr()
		key := addressKey(from)
		refusal := g.enter(conn, key)
		g.served.Go(func() {
			defer g.leave(conn, key, refusal == nil)
			g.serve(conn, from, refusal)
		})
	}
}

// count counts a connection of any transport, or says why there is no room for it.
// One that is refused goes on counting as a handshake, which bounds those too.
func (g *Gate) count(key string) (refusal *wire.Error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.connections.total >= g.config.MaxConnections:
		return wire.Errorf(wire.Full, "the server is at its limit of %d connections", g.config.MaxConnections)
	case g.connections.by[key] >= g.config.MaxPerAddress:
		return wire.Errorf(wire.Full, "this address is at its limit of %d connections", g.config.MaxPerAddress)
	}
	g.connections.add(key, 1)
	return nil
}

func (g *Gate) uncount(key string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.connections.add(key, -1)
}

func (g *Gate) enter(conn *quic.Conn, key string) (refusal *wire.Error) {
	g.mu.Lock()
	g.open[conn] = struct{}{}
	g.mu.Unlock()
	if refusal = g.count(key); refusal == nil {
		conn.Context().Value(endHandshake{}).(func())()
	}
	return refusal
}

func (g *Gate) leave(conn *quic.Conn, key string, counted bool) {
	stats := conn.ConnectionStats()
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.open, conn)
	g.sent += stats.BytesSent
	g.received += stats.BytesReceived
	if counted {
		g.connections.add(key, -1)
	}
}

func (g *Gate) serve(q *quic.Conn, from net.Addr, refusal *wire.Error) {
	deadline := time.Now().Add(g.config.HelloTimeout)
	var conn link.Conn = quiclink.Conn{QUIC: q}
	if q.ConnectionState().TLS.NegotiatedProtocol == http3.NextProtoH3 {
		var err error
		if conn, err = g.awaitSession(q, deadline); err != nil {
			if why, ok := errors.AsType[*wire.Error](err); ok {
				g.config.Refused(from, why)
			}
			return
		}
	}
	if refusal != nil {
		g.config.Refused(from, refusal)
		conn.Close(refusal.Code, refusal.Reason)
		return
	}
	g.config.Serve(conn, from, deadline)
}

// Stats returns the number of connections, and the UDP and TCP payload of all so far.
func (g *Gate) Stats() (connections int, sent, received uint64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	sent, received = g.sent, g.received
	for conn := range g.open {
		stats := conn.ConnectionStats()
		sent += stats.BytesSent
		received += stats.BytesReceived
	}
	if g.tcp != nil {
		out, in := g.tcp.meter.Traffic()
		sent, received = sent+uint64(out), received+uint64(in)
	}
	return g.connections.total, sent, received
}

// Done is closed when the gate accepts no more connections, because it was
// closed or its socket failed.
func (g *Gate) Done() <-chan struct{} { return g.accepting }

// Close stops accepting, and waits for every call of Serve to return. Those get
// a moment to close their connections with a reason of their own.
func (g *Gate) Close() {
	g.listener.Close()
	<-g.accepting
	g.tcp.stop()
	impatient := time.AfterFunc(2*linger, func() {
		g.tcp.cut()
		g.transport.Close()
	})
	g.served.Wait()
	impatient.Stop()
	g.web.Close()
	g.transport.Close()
}
