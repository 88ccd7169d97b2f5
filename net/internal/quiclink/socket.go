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
		// Anyone can forge the ICMP message behind such an error, and a router
		// may send one for a moment. After the handshake only silence counts.
		if _, icmp := errors.AsType[*os.SyscallError](err); icmp && s.own != nil && s.established.Load() {
			continue
		}
		s.dialer.received.Add(int64(max(n, 0)))
		return n, from, err
	}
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
		n, err = s.own.Write(b)
	}
	s.dialer.sent.Add(int64(max(n, 0)))
	return n, err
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
