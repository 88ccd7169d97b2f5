//go:build (amd64 || arm64) && !purego

package udp

import (
	"encoding/binary"
	"net"
	"os"
	"strconv"
	"unsafe"

	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

// address is the kernel's sockaddr_in6, or in its first 16 bytes a sockaddr_in. Both
// begin with the family and the port. A zone is always the number of its interface.
type address [unix.SizeofSockaddrInet6]byte

func (a *address) set(to *net.UDPAddr, inet6 bool) (size uint32, ok bool) {
	binary.BigEndian.PutUint16(a[2:], uint16(to.Port))
	if !inet6 {
		binary.NativeEndian.PutUint16(a[:], unix.AF_INET)
		return unix.SizeofSockaddrInet4, copy(a[4:8], to.IP.To4()) > 0
	}
	binary.NativeEndian.PutUint16(a[:], unix.AF_INET6)
	if to.Zone != "" {
		zone, err := strconv.ParseUint(to.Zone, 10, 32)
		if err != nil {
			return 0, false
		}
		binary.NativeEndian.PutUint32(a[24:], uint32(zone))
	}
	return unix.SizeofSockaddrInet6, copy(a[8:24], to.IP.To16()) > 0
}

func (a *address) udp() *net.UDPAddr {
	from := new(struct { // in one allocation
		net.UDPAddr
		ip [net.IPv6len]byte
	})
	from.Port = int(binary.BigEndian.Uint16(a[2:]))
	if binary.NativeEndian.Uint16(a[:]) == unix.AF_INET {
		from.IP = append(from.ip[:0], a[4:8]...)
		return &from.UDPAddr
	}
	from.IP = append(from.ip[:0], a[8:24]...)
	if zone := binary.NativeEndian.Uint32(a[24:]); zone != 0 {
		from.Zone = strconv.FormatUint(uint64(zone), 10)
	}
	return &from.UDPAddr
}

func vector(b []byte) unix.Iovec { return unix.Iovec{Base: unsafe.SliceData(b), Len: uint64(len(b))} }

func header(name *address, size uint32, data *unix.Iovec, oob []byte) unix.Msghdr {
	return unix.Msghdr{Name: &name[0], Namelen: size, Iov: data, Iovlen: 1, Control: unsafe.SliceData(oob), Controllen: uint64(len(oob))}
}

// send sends a packet without waiting.
func send(fd int, inet6 bool, b, oob []byte, to *net.UDPAddr) error {
	var name address
	size, ok := name.set(to, inet6)
	if !ok {
		return &net.AddrError{Err: "not an address that this socket can reach", Addr: to.String()}
	}
	data := vector(b)
	h := header(&name, size, &data, oob)
	if _, _, errno := unix.RawSyscall(unix.SYS_SENDMSG, uintptr(fd), uintptr(unsafe.Pointer(&h)), unix.MSG_DONTWAIT); errno != 0 {
		return os.NewSyscallError("sendmsg", errno)
	}
	return nil
}

// maxBatch is as many packets as QUIC asks for at once.
const maxBatch = 8

// batch is what the kernel fills in for several packets.
type batch struct {
	headers [maxBatch]struct { // its mmsghdr
		unix.Msghdr
		size uint32
	}
	data  [maxBatch]unix.Iovec
	names [maxBatch]address
}

// receive returns the packets that are there, which may be none.
func (b *batch) receive(fd int, messages []ipv4.Message) (int, error) {
	messages = messages[:min(len(messages), maxBatch)]
	for i := range messages {
		b.data[i] = vector(messages[i].Buffers[0])
		b.headers[i].Msghdr = header(&b.names[i], unix.SizeofSockaddrInet6, &b.data[i], messages[i].OOB)
	}
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVMMSG, uintptr(fd), uintptr(unsafe.Pointer(&b.headers)), uintptr(len(messages)), unix.MSG_DONTWAIT, 0, 0)
	if errno == unix.EAGAIN {
		return 0, nil
	}
	if errno != 0 {
		return 0, os.NewSyscallError("recvmmsg", errno)
	}
	for i := range messages[:n] {
		m, h := &messages[i], &b.headers[i]
		m.N, m.NN, m.Flags, m.Addr = int(h.size), int(h.Controllen), int(h.Flags), b.names[i].udp()
	}
	return int(n), nil
}

// takeEvent takes the event of an epoll instance, if it has one.
func takeEvent(epoll uintptr) {
	var event unix.EpollEvent
	unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, epoll, uintptr(unsafe.Pointer(&event)), 1, 0, 0, 0)
}
