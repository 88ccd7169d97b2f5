package gate

import (
	"net"
	"syscall"
)

// SmallBuffer reports whether the system denied a gate's socket the receive
// buffer that QUIC asked for.
func SmallBuffer(socket net.PacketConn) (small bool) {
	udp, ok := socket.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := udp.SyscallConn()
	if err != nil {
		return false
	}
	_ = raw.Control(func(fd uintptr) {
		size, err := syscall.GetsockoptInt(int(fd), syscall.SOL_SOCKET, syscall.SO_RCVBUF)
		small = err == nil && size < 7<<20
	})
	return small
}
