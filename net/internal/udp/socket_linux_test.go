//go:build (amd64 || arm64) && !purego

package udp

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/quic-go/quic-go"
	"golang.org/x/net/ipv4"
	"golang.org/x/sys/unix"
)

var loopback = &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}

// both runs a test on this package's socket and on package net's, which it must be like.
func both(t *testing.T, at *net.UDPAddr, test func(*testing.T, quic.OOBCapablePacketConn)) {
	for name, listen := range map[string]func(*net.UDPAddr) (net.PacketConn, error){
		"ours":  Listen,
		"net's": func(a *net.UDPAddr) (net.PacketConn, error) { return net.ListenUDP("udp", a) },
	} {
		t.Run(name, func(t *testing.T) {
			s, err := listen(at)
			if err != nil {
				t.Fatal(err)
			}
			defer s.Close()
			s.SetReadDeadline(time.Now().Add(time.Minute))
			test(t, s.(quic.OOBCapablePacketConn))
		})
	}
}

func dial(t *testing.T, ip net.IP, s net.PacketConn) *net.UDPConn {
	c, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: ip, Port: s.LocalAddr().(*net.UDPAddr).Port})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	c.SetDeadline(time.Now().Add(time.Minute))
	return c
}

func TestAnswersReachTheSenderWithTheirControlMessages(t *testing.T) {
	for _, ip := range []net.IP{loopback.IP, net.IPv6loopback} {
		t.Run(ip.String(), func(t *testing.T) {
			probe, err := net.ListenUDP("udp", &net.UDPAddr{IP: ip})
			if err != nil {
				t.Skip("this machine lacks that address: ", err)
			}
			probe.Close()
			both(t, &net.UDPAddr{IP: ip}, func(t *testing.T, s quic.OOBCapablePacketConn) {
				level, option := unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO
				if ip.To4() != nil {
					level, option = unix.IPPROTO_IP, unix.IP_PKTINFO
				}
				raw, _ := s.SyscallConn()
				raw.Control(func(fd uintptr) { unix.SetsockoptInt(int(fd), level, option, 1) })
				c := dial(t, ip, s)
				c.Write([]byte("question"))
				b, oob := make([]byte, 100), make([]byte, 100)
				n, oobn, _, from, err := s.ReadMsgUDP(b, oob)
				if err != nil || string(b[:n]) != "question" || from.String() != c.LocalAddr().String() || !bytes.Contains(oob[:oobn], from.IP) {
					t.Fatalf("read %q and %x from %v: %v", b[:n], oob[:oobn], from, err)
				}
				if _, _, err := s.WriteMsgUDP([]byte("answer"), oob[:oobn], from); err != nil {
					t.Fatal(err)
				}
				if n, err := c.Read(b); err != nil || string(b[:n]) != "answer" {
					t.Errorf("the answer was %q: %v", b[:n], err)
				}
				// QUIC tells faults apart by this type.
				_, _, err = s.WriteMsgUDP([]byte("answer"), bytes.Repeat([]byte{0xff}, 32), from)
				if e, ok := errors.AsType[*os.SyscallError](err); !ok || e.Err != unix.EINVAL {
					t.Errorf("a bad control message gave %v", err)
				}
			})
		})
	}
}

func TestAddressesKeepTheirFamilyAndZone(t *testing.T) {
	for _, c := range []struct {
		text      string
		inet6, ok bool
	}{
		{"192.0.2.1:4433", false, true}, {"192.0.2.1:4433", true, true}, {"[2001:db8::1]:65535", true, true}, {"[fe80::1%7]:1", true, true},
		{"[2001:db8::1]:1", false, false}, {"[fe80::1%eth0]:1", true, false},
	} {
		to, _ := net.ResolveUDPAddr("udp", c.text)
		var a address
		if _, ok := a.set(to, c.inet6); ok != c.ok || ok && a.udp().String() != c.text {
			t.Errorf("%+v: got %v, %v", c, a.udp(), ok)
		}
	}
}

func TestDeadlineAndCloseEndAWaitingRead(t *testing.T) {
	both(t, loopback, func(t *testing.T, s quic.OOBCapablePacketConn) {
		b := make([]byte, 10)
		time.AfterFunc(10*time.Millisecond, func() { s.SetReadDeadline(time.Now()) })
		_, _, err := s.ReadFrom(b)
		// Only after a temporary error does QUIC look whether it was told to stop.
		if e, ok := err.(interface{ Temporary() bool }); !ok || !e.Temporary() || !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("at the deadline: %v", err)
		}
		s.SetReadDeadline(time.Time{})
		time.AfterFunc(10*time.Millisecond, func() { s.Close() })
		_, _, err = s.ReadFrom(b)
		if e, ok := err.(interface{ Temporary() bool }); !ok || e.Temporary() {
			t.Errorf("on closing: %v", err)
		}
		s.Close()
		if _, err := s.WriteTo(b, s.LocalAddr()); !errors.Is(err, net.ErrClosed) {
			t.Errorf("a write after closing: %v", err)
		}
	})
}

func TestEveryPacketComesInOrderBusyOrNot(t *testing.T) {
	for _, busy := range []bool{false, true} {
		conn, err := Listen(loopback)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		s, c := conn.(*socket), dial(t, loopback.IP, conn)
		s.SetReadDeadline(time.Now().Add(time.Minute))
		messages := make([]ipv4.Message, maxBatch+1)
		for i := range messages {
			messages[i].Buffers = [][]byte{make([]byte, 10)}
		}
		// Some bursts fill their last batch, and every other one finds the reader waiting for the bell.
		for burst := range 4 * maxBatch {
			var sent, got []string
			for i := range burst/2 + 1 {
				sent = append(sent, fmt.Sprint(burst, " ", i))
			}
			time.AfterFunc(time.Duration(burst%2)*3*nap, func() {
				for _, text := range sent {
					c.Write([]byte(text))
				}
			})
			for len(got) < len(sent) {
				s.gauge.busy = busy
				n, err := s.ReadBatch(messages, 0)
				if n == 0 || err != nil {
					t.Fatalf("read %d packets: %v", n, err)
				}
				for _, m := range messages[:n] {
					got = append(got, string(m.Buffers[0][:m.N]))
				}
			}
			if !slices.Equal(got, sent) {
				t.Fatalf("busy %v: got %q, want %q", busy, got, sent)
			}
		}
	}
}

func TestClosingFreesThePort(t *testing.T) {
	s, err := Listen(loopback)
	if err != nil {
		t.Fatal(err)
	}
	at := s.LocalAddr().(*net.UDPAddr)
	if _, err := Listen(at); !errors.Is(err, unix.EADDRINUSE) {
		t.Errorf("a second socket on the port: %v", err)
	}
	s.Close()
	if s, err = Listen(at); err != nil {
		t.Fatal(err)
	}
	s.Close()
}
