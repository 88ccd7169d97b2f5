package quiclink

import (
	"errors"
	"net"
	"os"
	"sync/atomic"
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
}

func (d *Dialer) socket(server *net.UDPAddr) (*socket, error) {
	if d.PacketConn != nil {
		return &socket{PacketConn: d.PacketConn, dialer: d}, nil
	}
	own, err := net.DialUDP("udp", nil, server)
	if err != nil {
		return nil, err
	}
	_ = own.SetReadBuffer(1 << 20) // for the bursts of a snapshot; less only slows it
	return &socket{PacketConn: own, dialer: d, own: own}, nil
}

func (s *socket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		n, from, err := s.read(b)
		if s.passing(err) {
			continue
		}
		s.dialer.received.Add(int64(max(n, 0)))
		return n, from, err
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
	n, err := s.own.Read(b)
	return n, s.own.RemoteAddr(), err
}

func (s *socket) WriteTo(b []byte, to net.Addr) (n int, err error) {
	if s.own == nil {
		n, err = s.PacketConn.WriteTo(b, to)
	} else {
		n, err = s.write(b)
	}
	s.dialer.sent.Add(int64(max(n, 0)))
	return n, err
}

// write fails only if a new socket would do better, since QUIC ends the
// connection at the first error. Otherwise the packet counts as lost.
func (s *socket) write(b []byte) (int, error) {
	n, err := s.own.Write(b)
	if s.passing(err) {
		n, err = s.own.Write(b) // that error may have been about an earlier packet
	}
	if s.passing(err) && !s.moved() {
		return len(b), nil
	}
	return n, err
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
	return s.own.Close()
}

// A client has no use for the 7 MiB buffers that QUIC asks for. Agreeing keeps
// its warning out of the player's terminal.
func (s *socket) SetReadBuffer(int) error  { return nil }
func (s *socket) SetWriteBuffer(int) error { return nil }
