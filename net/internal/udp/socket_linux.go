//go:build (amd64 || arm64) && !purego

package udp

import (
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// socket is what QUIC takes for a *net.UDPConn. It differs from one in what wakes the process:
//
//   - Go's poller wakes a thread for each packet that a socket of its own gets or has sent,
//     whether or not anyone waits. This one is not in the poller. Its bell is, and rings only when asked to.
//   - While it is busy, its reader takes a nap whenever it has read all, and then finds several packets.
//   - Its system calls never block, so they are made without telling the runtime, whose monitor
//     would wake for the first after every rest, and then every 20 µs.
//
// It has one reader at a time, and any number of writers.
type socket struct {
	local net.Addr
	inet6 bool // it may still carry IPv4, mapped

	mu   sync.RWMutex // keeps fd from being closed, and its number reused, during a call
	fd   int          // -1 once closed
	file *os.File     // owns fd

	bell    *os.File // an epoll instance that watches fd
	ringing syscall.RawConn

	// These are the reader's.
	armed, drained bool
	gauge          gauge
	batch          batch
}

// Listen opens a socket for QUIC.
func Listen(addr *net.UDPAddr) (net.PacketConn, error) {
	conn, err := net.ListenUDP("udp", addr)
	if err != nil {
		return nil, err
	}
	defer conn.Close() // which takes it out of the poller
	s := &socket{local: conn.LocalAddr()}
	if err := s.open(conn); err != nil {
		s.Close()
		return nil, s.failure("listen", err)
	}
	return s, nil
}

func (s *socket) open(conn *net.UDPConn) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var dupErr error
	if err := raw.Control(func(fd uintptr) { s.fd, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }); err != nil || dupErr != nil {
		return errors.Join(err, dupErr)
	}
	// NewFile gives the poller exactly those files that do not block. Each call says not to wait instead.
	blockErr := unix.SetNonblock(s.fd, false)
	s.file = os.NewFile(uintptr(s.fd), "udp")
	family, familyErr := unix.GetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_DOMAIN)
	s.inet6 = family == unix.AF_INET6

	bell, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return err
	}
	bellErr := errors.Join(unix.SetNonblock(bell, true), unix.EpollCtl(bell, unix.EPOLL_CTL_ADD, s.fd, &unix.EpollEvent{Events: unix.EPOLLONESHOT}))
	s.bell = os.NewFile(uintptr(bell), "udp bell")
	s.ringing, err = s.bell.SyscallConn()
	return errors.Join(blockErr, familyErr, bellErr, err)
}

// ReadBatch waits for packets, and puts each in the first buffer of a message.
func (s *socket) ReadBatch(messages []ipv4.Message, _ int) (n int, err error) {
	if s.gauge.busy && !s.drained {
		n, err = s.read(messages, false)
	}
	if n == 0 && err == nil {
		if s.gauge.busy {
			time.Sleep(nap)
		}
		n, err = s.read(messages, true)
	}
	s.drained = n < min(len(messages), maxBatch)
	s.gauge.add(time.Now(), n)
	return n, s.failure("read", err)
}

func (s *socket) read(messages []ipv4.Message, wait bool) (n int, err error) {
	// This fails if the deadline has passed or the socket is closed, before or while it waits.
	interrupted := s.ringing.Read(func(bell uintptr) (done bool) {
		s.mu.RLock()
		defer s.mu.RUnlock()
		if s.armed {
			s.armed = false
			takeEvent(bell) // only that ends a one-shot watch
		}
		n, err = s.batch.receive(s.fd, messages)
		if n > 0 || err != nil || !wait {
			return true
		}
		err = unix.EpollCtl(int(bell), unix.EPOLL_CTL_MOD, s.fd, &unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLONESHOT})
		s.armed = true
		return err != nil
	})
	if interrupted != nil {
		return 0, interrupted
	}
	return n, err
}

func (s *socket) ReadMsgUDP(b, oob []byte) (n, oobn, flags int, from *net.UDPAddr, err error) {
	m := []ipv4.Message{{Buffers: [][]byte{b}, OOB: oob}}
	if _, err := s.ReadBatch(m, 0); err != nil {
		return 0, 0, 0, nil, err
	}
	return m[0].N, m[0].NN, m[0].Flags, m[0].Addr.(*net.UDPAddr), nil
}

func (s *socket) ReadFrom(b []byte) (int, net.Addr, error) {
	n, _, _, from, err := s.ReadMsgUDP(b, nil)
	return n, from, err
}

// WriteMsgUDP waits while the socket's buffer is full.
func (s *socket) WriteMsgUDP(b, oob []byte, to *net.UDPAddr) (n, oobn int, err error) {
	for full := true; full; {
		full, err = s.write(b, oob, to)
	}
	if err != nil {
		return 0, 0, s.failure("write", err)
	}
	return len(b), len(oob), nil
}

func (s *socket) write(b, oob []byte, to *net.UDPAddr) (full bool, err error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.fd < 0 {
		return false, net.ErrClosed
	}
	if err := send(s.fd, s.inet6, b, oob, to); !errors.Is(err, unix.EAGAIN) {
		return false, err
	}
	const patience = 50 // milliseconds, for which Close may have to wait
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(s.fd), Events: unix.POLLOUT}}, patience)
	return true, nil
}

func (s *socket) WriteTo(b []byte, to net.Addr) (int, error) {
	addr, ok := to.(*net.UDPAddr)
	if !ok {
		return 0, s.failure("write", unix.EINVAL)
	}
	n, _, err := s.WriteMsgUDP(b, nil, addr)
	return n, err
}

// failure gives an error the form of package net's, which QUIC looks into.
func (s *socket) failure(op string, err error) error {
	if err == nil {
		return nil
	}
	return &net.OpError{Op: op, Net: "udp", Source: s.local, Err: err}
}

func (s *socket) Close() error {
	s.bell.Close() // waits for the reader to let go
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fd = -1
	return s.file.Close()
}

func (s *socket) LocalAddr() net.Addr                   { return s.local }
func (s *socket) SyscallConn() (syscall.RawConn, error) { return s.file.SyscallConn() }
func (s *socket) SetReadDeadline(t time.Time) error     { return s.bell.SetReadDeadline(t) }
func (s *socket) SetWriteDeadline(time.Time) error      { return errors.ErrUnsupported }
func (s *socket) SetDeadline(time.Time) error           { return errors.ErrUnsupported }
func (s *socket) SetReadBuffer(bytes int) error         { return s.setOption(unix.SO_RCVBUF, bytes) }
func (s *socket) SetWriteBuffer(bytes int) error        { return s.setOption(unix.SO_SNDBUF, bytes) }

func (s *socket) setOption(name, value int) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return unix.SetsockoptInt(s.fd, unix.SOL_SOCKET, name, value)
}
