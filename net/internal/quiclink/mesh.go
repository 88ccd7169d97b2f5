package quiclink

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/quic-go/quic-go"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// mesh is the direct paths of one socket. Its zero value has none, and filters nothing.
// From the first path on, packets pass only to and from servers that were dialed and
// the addresses that a room has introduced, so a stranger gets no answer of any kind.
type mesh struct {
	mu      sync.Mutex
	servers map[netip.AddrPort]bool
	paths   map[netip.AddrPort]*path
	running sync.WaitGroup
	closed  bool

	listener *quic.Listener // nil until the first path
}

// Mesh returns the direct paths that go with the connection. They call hear from
// goroutines of their own, with bytes that it may keep.
func (d dialed) Mesh(hear func(key wire.PathKey, b []byte)) wire.Mesh {
	return meeting{d.endpoint, addrPort(d.QUIC.RemoteAddr()), hear}
}

// Address returns where the other side is heard from now. QUIC has proved that it is there.
func (c Conn) Address() wire.Address {
	a := addrPort(c.QUIC.RemoteAddr())
	return wire.Address{IP: a.Addr().As16(), Port: a.Port()}
}

func addrPort(a net.Addr) netip.AddrPort {
	udp, _ := a.(*net.UDPAddr)
	ap := udp.AddrPort()
	return netip.AddrPortFrom(ap.Addr().Unmap(), ap.Port())
}

// sharedSpace is private to a carrier, a cluster or a VPN (RFC 6598).
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

// plausible reports whether an address can mean the same to a client as to its server. One
// that is more private than the server's own would lead to some other machine near the client.
func plausible(peer, server netip.AddrPort) bool {
	ip, at := peer.Addr(), server.Addr()
	switch {
	case peer.Port() == 0 || ip.Is4() != at.Is4():
		return false
	case ip.IsLoopback():
		return at.IsLoopback()
	case ip.IsPrivate():
		return at.IsLoopback() || at.IsPrivate()
	case sharedSpace.Contains(ip):
		return at.IsLoopback() || at.IsPrivate() || sharedSpace.Contains(at)
	}
	return ip.IsGlobalUnicast()
}

// meeting is a wire.Mesh.
type meeting struct {
	*endpoint
	server netip.AddrPort
	hear   func(key wire.PathKey, b []byte)
}

func (e meeting) Meet(contacts []wire.Contact) {
	m := &e.socket.mesh
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.paths, func(_ netip.AddrPort, p *path) bool {
		gone := !slices.Contains(contacts, p.contact)
		if gone {
			p.stop()
		}
		return gone
	})
	for _, c := range contacts {
		to := netip.AddrPortFrom(netip.AddrFrom16(c.Address.IP).Unmap(), c.Address.Port)
		if m.closed || m.paths[to] != nil || m.servers[to] || !plausible(to, e.server) || e.listen() != nil {
			continue // the relay is all that these two have
		}
		ctx, stop := context.WithCancel(context.Background())
		p := newPath(e.transport, c, to, stop)
		m.paths[to] = p
		m.running.Go(func() { p.run(ctx, e.hear) })
	}
}

func (e meeting) Hint(b []byte) {
	m := &e.socket.mesh
	m.mu.Lock()
	defer m.mu.Unlock()
	b = bytes.Clone(b)
	for _, p := range m.paths {
		select {
		case <-p.hints:
		default:
		}
		p.hints <- b // only this sends, under the lock
	}
}

var errUnasked = errors.New("nobody has introduced this address")

// listen lets other players in, the first time that it is called. The caller holds the mesh's lock.
func (e *endpoint) listen() error {
	m := &e.socket.mesh
	if m.listener != nil {
		return nil
	}
	if err := e.socket.disconnect(); err != nil {
		return err
	}
	settings := Config()
	settings.GetConfigForClient = func(client *quic.ClientInfo) (*quic.Config, error) {
		if p := m.path(client.RemoteAddr); p == nil || p.contact.Dial || !p.handshakes.Allow() {
			return nil, errUnasked
		}
		return Config(), nil
	}
	listener, err := e.transport.Listen(&tls.Config{
		MinVersion: tls.VersionTLS13, SessionTicketsDisabled: true,
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			if p := m.path(hello.Conn.RemoteAddr()); p != nil {
				return p.tls()
			}
			return nil, errUnasked
		},
	}, settings)
	if err == nil {
		m.listener, m.paths = listener, map[netip.AddrPort]*path{}
		m.running.Go(m.accept)
	}
	return err
}

func (m *mesh) accept() {
	for {
		conn, err := m.listener.Accept(context.Background())
		if err != nil {
			return
		}
		// The address may have gone to another contact during the handshake.
		if p := m.path(conn.RemoteAddr()); p == nil || !p.take(conn) {
			conn.CloseWithError(0, "")
		}
	}
}

func (m *mesh) path(a net.Addr) *path {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.paths[addrPort(a)]
}

func (m *mesh) addServer(a net.Addr) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.servers == nil {
		m.servers = map[netip.AddrPort]bool{}
	}
	m.servers[addrPort(a)] = true
}

// route returns the path that an address is of, or else whether its packets pass.
func (m *mesh) route(a net.Addr) (p *path, passes bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ap := addrPort(a); m.listener != nil && ap.IsValid() && !m.servers[ap] {
		return m.paths[ap], false
	}
	return nil, true
}

// close returns when the goroutines of the paths have ended.
func (m *mesh) close() {
	m.mu.Lock()
	m.closed = true
	for _, p := range m.paths {
		p.stop()
	}
	listener := m.listener
	m.mu.Unlock()
	if listener != nil {
		listener.Close()
	}
	m.running.Wait()
}
