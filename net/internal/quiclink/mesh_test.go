package quiclink

import (
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/testutils/simnet"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// world is a network in memory, on a virtual clock, that counts the packets to each address.
type world struct {
	simnet.PerfectRouter
	t    *testing.T
	down atomic.Bool

	mu sync.Mutex
	to map[netip.AddrPort]int
}

func inWorld(t *testing.T, f func(w *world)) {
	synctest.Test(t, func(t *testing.T) { f(&world{t: t, to: map[netip.AddrPort]int{}}) })
}

func (w *world) SendPacket(p simnet.Packet) error {
	w.mu.Lock()
	w.to[addrPort(p.To)]++
	w.mu.Unlock()
	if !w.down.Load() {
		_ = w.PerfectRouter.SendPacket(p) // nobody may be there
	}
	return nil
}

func (w *world) sentTo(host byte) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to[addressOf(host)]
}

func addressOf(host byte) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, host}), 4000)
}

func contactOf(host, key byte, dial bool) wire.Contact {
	a := addressOf(host)
	return wire.Contact{Address: wire.Address{IP: a.Addr().As16(), Port: a.Port()}, Key: wire.PathKey{key}, Dial: dial}
}

type player struct {
	meeting
	heard atomic.Int64
}

func (w *world) player(host byte, contacts ...wire.Contact) *player {
	conn := simnet.NewSimConn(net.UDPAddrFromAddrPort(addressOf(host)), w)
	d := &Dialer{PacketConn: conn}
	e, err := d.endpoint(nil)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { d.release(e); conn.Close() })
	p := new(player)
	p.meeting = meeting{e, addressOf(100), func(wire.PathKey, []byte) { p.heard.Add(1) }}
	p.Meet(contacts)
	return p
}

// reaches reports whether a hint gets from one to the other.
func reaches(from, to *player) bool {
	before := to.heard.Load()
	from.Hint([]byte{1})
	time.Sleep(100 * time.Millisecond)
	return to.heard.Load() > before
}

func TestAPathOpensWhicheverEndIsIntroducedFirst(t *testing.T) {
	for _, dial := range []bool{false, true} {
		for _, apart := range []time.Duration{0, time.Second, time.Minute} {
			inWorld(t, func(w *world) {
				a := w.player(1, contactOf(2, 7, dial))
				time.Sleep(apart)
				b := w.player(2, contactOf(1, 7, !dial))
				if time.Sleep(200 * time.Millisecond); !reaches(a, b) || !reaches(b, a) {
					w.t.Errorf("there is no path %v later; the first dials: %v", apart, dial)
				}
				if b.Meet(nil); reaches(a, b) || reaches(b, a) {
					w.t.Error("the path outlives its introduction")
				}
			})
		}
	}
}

func TestAPathComesBackAfterAnOutage(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.player(1, contactOf(2, 7, true)), w.player(2, contactOf(1, 7, false))
		for _, outage := range []time.Duration{2 * time.Second, 10 * time.Second} {
			time.Sleep(time.Second)
			w.down.Store(true)
			time.Sleep(outage)
			w.down.Store(false)
			if time.Sleep(4 * time.Second); !reaches(a, b) || !reaches(b, a) {
				w.t.Errorf("there is no path after an outage of %v", outage)
			}
		}
	})
}

func TestOnlyAFewPacketsGoToWhoeverDoesNotAnswer(t *testing.T) {
	inWorld(t, func(w *world) {
		// The second has another key, and the third is not there.
		a, b := w.player(1, contactOf(2, 7, true), contactOf(3, 9, false)), w.player(2, contactOf(1, 8, false))
		for range 600 {
			if reaches(a, b) || reaches(b, a) {
				w.t.Fatal("a hint got through without the key")
			}
		}
		for host := range byte(3) {
			if n := w.sentTo(host + 1); n != maxUnanswered {
				w.t.Errorf("%d packets went to host %d", n, host+1)
			}
		}
	})
}

// A knock travels in the clear, so only the handshake proves the key.
func TestACopiedKnockOpensNoPath(t *testing.T) {
	for _, dial := range []bool{false, true} {
		inWorld(t, func(w *world) {
			a, b := w.player(1, contactOf(2, 7, dial)), w.player(2)
			forged := contactOf(1, 8, !dial)
			p := newPath(b.transport, forged, addressOf(1), func() {})
			p.ours, p.theirs = knock(wire.PathKey{7}, !dial), knock(wire.PathKey{7}, dial)
			m := &b.socket.mesh
			m.mu.Lock()
			if err := b.listen(); err != nil {
				w.t.Fatal(err)
			}
			m.paths[addressOf(1)] = p
			m.mu.Unlock()
			m.running.Go(func() { p.run(w.t.Context(), b.hear) })
			for range 50 {
				if reaches(a, b) || reaches(b, a) {
					w.t.Fatal("a hint got through without the key")
				}
			}
			if !p.answered.Load() && w.sentTo(2) <= maxUnanswered {
				w.t.Error("the knock was not taken, so no handshake was tried")
			}
		})
	}
}

func TestAnAddressThatWasNotIntroducedGetsNoAnswer(t *testing.T) {
	inWorld(t, func(w *world) {
		a := w.player(1, contactOf(2, 7, false))
		c := w.player(3, contactOf(1, 7, true)) // even with the key
		p := c.socket.mesh.path(net.UDPAddrFromAddrPort(addressOf(1)))
		p.answered.Store(true)
		settings, _ := p.tls()
		if _, err := c.transport.Dial(w.t.Context(), p.to, settings, &quic.Config{}); err == nil || reaches(c, a) {
			w.t.Error("it got in")
		}
		if got, answers := w.sentTo(1), w.sentTo(3); got <= maxUnanswered || answers > 0 {
			w.t.Errorf("%d packets had %d answers", got, answers)
		}
	})
}

func TestAnAddressMorePrivateThanTheServerIsNotTried(t *testing.T) {
	const public, private, loopback = "192.0.2.1:1", "10.0.0.1:1", "127.0.0.1:1"
	const shared = "100.100.0.1:1"
	for _, c := range []struct {
		peer, server string
		want         bool
	}{
		{public, public, true}, {public, private, true}, {private, private, true}, {loopback, loopback, true},
		{private, public, false}, {loopback, public, false}, {loopback, private, false},
		{shared, public, false}, {shared, shared, true}, {shared, private, true}, {private, shared, false}, {public, shared, true},
		{"192.0.2.1:0", public, false}, {"0.0.0.0:1", loopback, false}, {"224.0.0.1:1", public, false},
		{"255.255.255.255:1", private, false}, {"169.254.0.1:1", private, false},
		{"[2001:db8::1]:1", "[2001:db8::2]:1", true}, {"[2001:db8::1]:1", public, false}, {"[fd00::1]:1", "[2001:db8::2]:1", false},
	} {
		if got := plausible(netip.MustParseAddrPort(c.peer), netip.MustParseAddrPort(c.server)); got != c.want {
			t.Errorf("%s by the server at %s: %v", c.peer, c.server, got)
		}
	}
}
