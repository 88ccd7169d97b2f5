package quiclink

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/quic-go/quic-go"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Dialer makes a client's connections. A new one may overlap with the last.
type Dialer struct {
	URL link.URL
	// PacketConn, if set, carries every connection. Otherwise each gets a new
	// socket, since the old one may be bound to an address that is gone.
	PacketConn net.PacketConn
	// Sibling, if set, is the dialer of another server that has the same PacketConn. It reads
	// that for both.
	Sibling *Dialer

	sent, received atomic.Int64

	mu     sync.Mutex
	shared *endpoint // on PacketConn, while a connection uses it
}

// Traffic returns the UDP payload of all connections so far.
func (d *Dialer) Traffic() (sent, received int64) { return d.sent.Load(), d.received.Load() }

// Dial connects to the first of the server's addresses that answers. Success
// does not mean that the server will have us: only its welcome does.
func (d *Dialer) Dial(ctx context.Context) (link.Conn, error) {
	host, digits, _ := net.SplitHostPort(d.URL.Address)
	port, _ := strconv.ParseUint(digits, 10, 16)
	ips, err := resolve(ctx, host)
	if err != nil {
		return nil, fmt.Errorf("the server is unreachable: %w", err)
	}
	for _, ip := range ips {
		var conn link.Conn
		conn, err = d.dial(ctx, host, &net.UDPAddr{IP: net.IP(ip.AsSlice()).To16(), Port: int(port), Zone: ip.Zone()})
		if err == nil {
			return conn, nil
		}
		if _, answered := errors.AsType[*quic.TransportError](err); answered || ctx.Err() != nil {
			break
		}
	}
	return nil, explain(ctx, err)
}

// resolve returns a host's first IPv4 address and its first IPv6 address, in
// that order: a route that silently drops everything is more often IPv6.
func resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{ip}, nil
	}
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	for i, ip := range ips {
		ips[i] = ip.Unmap()
	}
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return slices.CompactFunc(ips, func(a, b netip.Addr) bool { return a.BitLen() == b.BitLen() }), err
}

func (d *Dialer) dial(ctx context.Context, host string, addr *net.UDPAddr) (link.Conn, error) {
	owner := cmp.Or(d.Sibling, d)
	e, err := owner.endpoint(addr)
	if err != nil {
		return nil, err
	}
	e.socket.mesh.addServer(addr)
	release := sync.OnceFunc(func() { owner.release(e) })
	conn, err := e.transport.Dial(ctx, addr, TLS(host, d.URL.Pin, wire.ALPN), Config())
	if err != nil {
		release()
		return nil, err
	}
	e.socket.established.Store(true)
	return dialed{Conn{conn}, e, release}, nil
}

// endpoint is a socket and its one reader. Two would steal each other's packets.
type endpoint struct {
	socket    *socket
	transport *quic.Transport
	users     int
}

func (d *Dialer) endpoint(addr *net.UDPAddr) (*endpoint, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	e := d.shared
	if e == nil {
		s, err := d.socket(addr)
		if err != nil {
			return nil, err
		}
		e = &endpoint{socket: s, transport: &quic.Transport{Conn: s}}
	}
	if d.PacketConn != nil {
		d.shared = e
	}
	e.users++
	return e, nil
}

func (d *Dialer) release(e *endpoint) {
	d.mu.Lock()
	defer d.mu.Unlock()
	e.users--
	if e.users == 0 {
		e.socket.mesh.close()
		e.transport.Close()
		e.socket.Close()
		d.shared = nil
	}
}

// dialed is a connection that holds on to its socket.
type dialed struct {
	Conn
	endpoint *endpoint
	release  func()
}

func (d dialed) Close(code wire.Code, reason string) {
	d.Conn.Close(code, reason)
	d.release()
}

// TLS returns a client's settings. With a pin the server must prove that it has
// that very key; without one, that a trusted root vouches for it as host.
func TLS(host string, pin *link.Hash, protocol string) *tls.Config {
	c := &tls.Config{ServerName: host, NextProtos: []string{protocol}, MinVersion: tls.VersionTLS13}
	if pin != nil {
		// This turns off the search for a chain, which the pin replaces. The
		// handshake's signature is still checked against the certificate's key.
		c.InsecureSkipVerify = true
		c.VerifyConnection = func(s tls.ConnectionState) error {
			if len(s.PeerCertificates) == 0 || sha256.Sum256(s.PeerCertificates[0].RawSubjectPublicKeyInfo) != *pin {
				return link.ErrWrongPin
			}
			return nil
		}
	}
	return c
}

// explain turns the error of a handshake into one that a player can act on.
func explain(ctx context.Context, err error) error {
	const noProtocol = 0x100 + 120 // the TLS alert no_application_protocol
	if ctx.Err() != nil {
		return fmt.Errorf("the server is unreachable: no answer yet: %w", ctx.Err())
	}
	if errors.Is(err, link.ErrWrongPin) {
		return link.ErrWrongPin
	}
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the server's certificate is not trusted, and the URL has no pin: %w", e.Err)
	}
	if e, ok := errors.AsType[*quic.TransportError](err); ok && e.Remote {
		switch e.ErrorCode {
		case quic.ConnectionRefused:
			return wire.Errorf(wire.Full, "the server is overloaded or stopping")
		case noProtocol:
			return wire.Errorf(wire.BadVersion, "the server does not speak %s", wire.ALPN)
		}
		return link.Closed(wire.Protocol, e.Error())
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("the server is unreachable: %w", e.Err)
	}
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return errors.New("the server is unreachable: no answer; is it running, and is its UDP port open?")
	}
	return err
}
