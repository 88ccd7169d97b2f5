package netns

import (
	"net"
	"net/netip"
	"testing"
	"time"
)

func address(s *net.UDPConn) netip.AddrPort { return s.LocalAddr().(*net.UDPAddr).AddrPort() }

// send returns the source of a packet as its receiver sees it, or nothing if it was lost.
func send(from, to *net.UDPConn, at netip.AddrPort, patience time.Duration) netip.AddrPort {
	from.WriteToUDPAddrPort([]byte{1}, at)
	to.SetReadDeadline(time.Now().Add(patience))
	_, source, _ := to.ReadFromUDPAddrPort(make([]byte, 1))
	return source
}

func TestRoutersTranslateAndDrop(t *testing.T) {
	const long, short = 10 * time.Second, 100 * time.Millisecond
	internet := New(t)
	outside := internet.Host()
	for _, ports := range []Ports{KeepPorts, RandomPorts} {
		home, router := internet.Private(ports)
		inner := home.Host().ListenUDP()
		var outer *net.UDPConn
		var seen netip.AddrPort
		kept := 0
		for range 3 {
			outer = outside.ListenUDP()
			if seen = send(inner, outer, address(outer), long); seen.Addr() != router.IP {
				t.Fatalf("%q: a packet came from %v, and the router is %v", ports, seen, router.IP)
			}
			if seen.Port() == address(inner).Port() {
				kept++
			}
		}
		if (kept == 3) != (ports == KeepPorts) {
			t.Errorf("%q: %d of 3 flows kept their port", ports, kept)
		}
		if send(outside.ListenUDP(), inner, seen, short).IsValid() {
			t.Errorf("%q: a stranger got in", ports)
		}
		undo := router.Drop("udp")
		if send(outer, inner, seen, short).IsValid() || send(inner, outer, address(outer), short).IsValid() {
			t.Errorf("%q: UDP is not dropped", ports)
		}
		undo()
		if !send(outer, inner, seen, long).IsValid() {
			t.Errorf("%q: an answer did not get in", ports)
		}
	}
}
