//go:build !linux || !(amd64 || arm64) || purego

package udp

import "net"

// Listen opens a socket for QUIC.
func Listen(addr *net.UDPAddr) (net.PacketConn, error) { return net.ListenUDP("udp", addr) }
