//go:build !linux

package gate

import "net"

// SmallBuffer reports false: the size of a socket's buffer is checked on Linux alone.
func SmallBuffer(net.PacketConn) bool { return false }
