package quiclink

import (
	"net"
	"testing"
)

// toClosedPort returns a socket whose every packet is answered with an ICMP error.
func toClosedPort(t *testing.T, from net.IP) *socket {
	// A connected socket keeps its port from others, and takes no packet of ours.
	holder, err := net.DialUDP("udp", nil, &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { holder.Close() })
	own, err := net.DialUDP("udp", &net.UDPAddr{IP: from}, holder.LocalAddr().(*net.UDPAddr))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { own.Close() })
	return &socket{PacketConn: own, dialer: new(Dialer), own: own}
}

// send returns the first error of many writes.
func send(s *socket, size int) (err error) {
	for i := 0; i < 100 && err == nil; i++ {
		_, err = s.WriteTo(make([]byte, size), nil)
	}
	return err
}

func TestICMPErrorsFailADialButNotAConnection(t *testing.T) {
	s := toClosedPort(t, net.IPv4(127, 0, 0, 1))
	if send(s, 1) == nil {
		t.Error("a dial did not hear of the closed port")
	}
	s.established.Store(true)
	if err := send(s, 1); err != nil {
		t.Error(err)
	}
	s.Close()
	if send(s, 1) == nil {
		t.Error("a closed socket still writes")
	}
}

func TestLastingErrorEndsAConnectionOnlyIfTheRouteHasMoved(t *testing.T) {
	const unsendable = 1 << 16
	for from, moved := range map[string]bool{"127.0.0.1": false, "127.0.0.2": true} {
		s := toClosedPort(t, net.ParseIP(from))
		s.established.Store(true)
		if err := send(s, unsendable); (err != nil) != moved {
			t.Errorf("from %s: %v", from, err)
		}
	}
}
