// Package netns gives a test hosts of its own, with routers that translate
// addresses and firewalls. Each is a Linux network namespace with no way out, and
// with no name, so nothing is left of it when the test's process ends.
package netns

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/lockstep/lockstep/internal/tool/needs"
)

// Network is one segment, on which every host reaches every other.
type Network struct {
	hub    *Host // holds the bridge
	prefix [3]byte
	router netip.Addr // if the segment is private
	hosts  byte
}

// Host is a machine with one address.
type Host struct {
	IP netip.Addr

	t         testing.TB
	namespace *os.File
}

// New returns a network that stands for the internet. Without root, iproute2 and
// nftables it skips the test, or fails it when CI=true.
func New(t testing.TB) *Network {
	t.Helper()
	needs.Program(t, "iproute2", "ip")
	needs.Program(t, "nftables", "nft")
	return newNetwork(newHost(t), [3]byte{203, 0, 113})
}

func newNetwork(hub *Host, prefix [3]byte) *Network {
	hub.ip("link add hub up type bridge")
	return &Network{hub: hub, prefix: prefix}
}

func newHost(t testing.TB) *Host {
	t.Helper()
	namespace, err := create()
	if err != nil {
		needs.Missing(t, "needs to make network namespaces, as root can on Linux: "+err.Error())
	}
	t.Cleanup(func() { namespace.Close() })
	h := &Host{t: t, namespace: namespace}
	h.ip("link set lo up")
	return h
}

func (n *Network) nextAddress() netip.Addr {
	n.hosts++
	return netip.AddrFrom4([4]byte{n.prefix[0], n.prefix[1], n.prefix[2], n.hosts})
}

// Host adds a host.
func (n *Network) Host() *Host {
	h := newHost(n.hub.t)
	h.IP = n.nextAddress()
	n.hub.ip(fmt.Sprintf("link add port%d up master hub type veth peer name eth0 netns /proc/%d/fd/%d", n.hosts, os.Getpid(), h.namespace.Fd()))
	h.ip(fmt.Sprintf("address add %v/24 dev eth0", h.IP), "link set eth0 up")
	if n.router.IsValid() {
		h.ip(fmt.Sprintf("route add default via %v", n.router))
	}
	return h
}

// Ports says which outer port a router gives to a flow.
type Ports string

// The kinds of router.
const (
	KeepPorts   Ports = ""             // the inner one, if it is free, as most homes' do
	RandomPorts Ports = "fully-random" // another for each destination
)

// Private adds a router, and returns it and the network behind it. Only answers
// come in, from the very address and port that a packet has gone to.
func (n *Network) Private(ports Ports) (inside *Network, router *Host) {
	router = n.Host()
	inside = newNetwork(router, [3]byte{192, 168, n.hosts})
	inside.router = inside.nextAddress()
	router.ip(fmt.Sprintf("address add %v/24 dev hub", inside.router))
	router.Do(func() error { return os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0) })
	// A stranger's packet that the router itself took would be tracked as a flow,
	// and would use up the port that the host inside is about to want.
	router.Filter(`table ip router {
		chain out { type nat hook postrouting priority srcnat; oifname eth0 masquerade ` + string(ports) + `; }
		chain in { type filter hook input priority filter; iifname eth0 drop; }
		chain through { type filter hook forward priority filter; iifname eth0 ct state new drop; }
	}`)
	return inside, router
}

// Filter runs a script of nft on the host.
func (h *Host) Filter(script string) { h.run(script, "nft", "-f", "-") }

// Drop silently drops the packets of a protocol, "udp" or "tcp", that come to the
// host or through it, until undo is called. On a router that is both directions.
func (h *Host) Drop(protocol string) (undo func()) {
	h.Filter(fmt.Sprintf(`table inet no_%s {
		chain in { type filter hook prerouting priority raw; meta l4proto %[1]s drop; }
	}`, protocol))
	return func() { h.Filter("delete table inet no_" + protocol) }
}

// Do calls f on the host, and fails the test for its error. The sockets that f opens
// and the programs that it starts stay there. Goroutines that it starts are not there.
func (h *Host) Do(f func() error) {
	h.t.Helper()
	if err := enter(h.namespace, f); err != nil {
		h.t.Fatal(err)
	}
}

// ListenUDP returns a socket on a free port of the host, which lasts as long as the test.
func (h *Host) ListenUDP() (socket *net.UDPConn) {
	h.t.Helper()
	h.Do(func() (err error) {
		socket, err = net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(h.IP, 0)))
		return err
	})
	h.t.Cleanup(func() { socket.Close() })
	return socket
}

func (h *Host) ip(commands ...string) { h.run(strings.Join(commands, "\n"), "ip", "-batch", "-") }

func (h *Host) run(script, program string, args ...string) {
	h.t.Helper()
	h.Do(func() error {
		cmd := exec.Command(program, args...)
		cmd.Stdin = strings.NewReader(script + "\n")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s\n%s", program, err, script, out)
		}
		return nil
	})
}
