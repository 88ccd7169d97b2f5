package quiclink

import (
	"cmp"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// socket is what a client's QUIC transport runs on. It counts bytes, and shows
// QUIC nothing but the net.PacketConn interface: given more, QUIC would bypass
// the wrappers of a caller who impairs the link.
type socket struct {
	net.PacketConn
	dialer *Dialer
	// own is the socket if it is ours. It is connected, so that the system
	// reports a port at which nobody listens, and the dial fails at once.
	own         *net.UDPConn
	established atomic.Bool

	mesh mesh
	// loose takes the place of own, on the same port, once other players are to be heard.
	loose *net.UDPConn
	swap  sync.RWMutex
}

// readBuffer is for the bursts of a snapshot; less only slows it.
const readBuffer = 1 << 20

func (d *Dialer) socket(server *net.UDPAddr) (*socket, error) {
	if d.PacketConn != nil {
		return &socket{PacketConn: d.PacketConn, dialer: d}, nil
	}
	own, err := net.DialUDP("udp", nil, server)
	if err != nil {
		return nil, err
	}
	_ = own.SetReadBuffer(readBuffer)
	return &socket{PacketConn: own, dialer: d, own: own}, nil
}

func (s *socket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.read(b)
		if s.passing(err) {
			continue
		}
		if err != nil {
			return n, from, err
		}
		p, passes := s.mesh.route(from)
		if passes || p != nil {
			s.dialer.received.Add(int64(n))
		}
		if passes || p != nil && p.receive(b[:n]) {
			return n, from, nil
		}
	}
}

// passing reports whether an error is no reason to end the connection. The system
// hands an ICMP message to the next read or write, whichever that is. Anyone can
// forge one, and a router may send them for a moment, so after the handshake only
// silence counts.
func (s *socket) passing(err error) bool {
	_, system := errors.AsType[*os.SyscallError](err)
	return system && s.own != nil && s.established.Load()
}

func (s *socket) read(b []byte) (int, net.Addr, error) {
	if s.own == nil {
		return s.PacketConn.ReadFrom(b)
	}
	if now := s.current(); now != s.own {
		return now.ReadFrom(b)
	}
	n, err := s.own.Read(b)
	if err != nil && s.current() != s.own {
		return s.read(b)
	}
	return n, s.own.RemoteAddr(), err
}

// current returns the socket that is open, if it is ours.
func (s *socket) current() *net.UDPConn {
	s.swap.RLock()
	defer s.swap.RUnlock()
	return cmp.Or(s.loose, s.own)
}

// disconnect lets the socket reach others than the server. No portable call does that, so
// it binds a new one to the same address, which the routers on the way cannot tell. If that
// fails the connection is lost, and the client resumes on another.
func (s *socket) disconnect() (err error) {
	s.swap.Lock()
	defer s.swap.Unlock()
	if s.own == nil || s.loose != nil {
		return nil
	}
	s.own.Close()
	if s.loose, err = net.ListenUDP("udp", s.own.LocalAddr().(*net.UDPAddr)); err == nil {
		_ = s.loose.SetReadBuffer(readBuffer)
	}
	return err
}

// SetReadDeadline is how QUIC stops its reader.
func (s *socket) SetReadDeadline(t time.Time) error {
	if s.own == nil {
		return s.PacketConn.SetReadDeadline(t)
	}
	return s.current().SetReadDeadline(t)
}

func (s *socket) WriteTo(b []byte, to net.Addr) (n int, err error) {
	if p, passes := s.mesh.route(to); !passes && (p == nil || !p.maySend()) {
		return len(b), nil
	}
	if s.own == nil {
		n, err = s.PacketConn.WriteTo(b, to)
	} else {
		n, err = s.write(b, to)
	}
	s.dialer.sent.Add(int64(max(n, 0)))
	return n, err
}

// write fails only if a new socket would do better, since QUIC ends the
// connection at the first error. Otherwise the packet counts as lost.
func (s *socket) write(b []byte, to net.Addr) (int, error) {
	n, err := s.send(b, to)
	if s.passing(err) {
		n, err = s.send(b, to) // that error may have been about an earlier packet
	}
	if s.passing(err) && !s.moved() {
		return len(b), nil
	}
	return n, err
}

func (s *socket) send(b []byte, to net.Addr) (int, error) {
	s.swap.RLock()
	defer s.swap.RUnlock()
	if s.loose != nil {
		return s.loose.WriteTo(b, to)
	}
	return s.own.Write(b)
}

// moved reports whether the way to the server now starts from another address,
// as after a change of networks. Asking sends nothing.
func (s *socket) moved() bool {
	fresh, err := net.DialUDP("udp", nil, s.own.RemoteAddr().(*net.UDPAddr))
	if err != nil {
		return false
	}
	defer fresh.Close()
	return !fresh.LocalAddr().(*net.UDPAddr).IP.Equal(s.own.LocalAddr().(*net.UDPAddr).IP)
}

func (s *socket) Close() error {
	if s.own == nil {
		return nil
	}
	return s.current().Close()
}

// A client has no use for the 7 MiB buffers that QUIC asks for. Agreeing keeps
// its warning out of the player's terminal.
func (s *socket) SetReadBuffer(int) error  { return nil }
func (s *socket) SetWriteBuffer(int) error { return nil }
