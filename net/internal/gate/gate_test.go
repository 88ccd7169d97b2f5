package gate

import (
	"context"
	"net"
	"net/netip"
	"testing"
	"testing/synctest"

	"github.com/quic-go/quic-go"

	"github.com/lockstep/lockstep/net/internal/wire"
)

func address(text string) net.Addr { return net.UDPAddrFromAddrPort(netip.MustParseAddrPort(text)) }

func TestWhatCountsAsOneAddress(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"192.0.2.1:1", "192.0.2.1:2", true},
		{"192.0.2.1:1", "[::ffff:192.0.2.1]:1", true},
		{"192.0.2.1:1", "192.0.2.2:1", false},
		{"[2001:db8::1]:1", "[2001:db8::ffff:2]:1", true},
		{"[2001:db8::1]:1", "[2001:db8:0:1::1]:1", false},
	} {
		if same := addressKey(address(c.a)) == addressKey(address(c.b)); same != c.same {
			t.Errorf("%s and %s: got %v", c.a, c.b, same)
		}
	}
}

func TestHandshakesAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &Gate{config: Config{MaxPerAddress: 2, Refused: func(net.Addr, *wire.Error) {}}}
		ctx, fail := context.WithCancel(t.Context())
		begin := func(from string, proved bool, attempts int) (begun int) {
			for range attempts {
				if _, err := g.beginHandshake(ctx, &quic.ClientInfo{RemoteAddr: address(from), AddrVerified: proved}); err == nil {
					begun++
				}
			}
			return begun
		}
		if g.busy(nil) || begin("192.0.2.1:1", false, retryAbove) != retryAbove || !g.busy(nil) {
			t.Error("addresses must be proved under load, and only then")
		}
		if n := begin("192.0.2.1:1", true, 5); n != 2 {
			t.Errorf("an address that others forged began %d handshakes, want its own 2", n)
		}
		begin("192.0.2.2:1", false, 2*maxHandshakes)
		if g.handshakes.total != maxHandshakes {
			t.Errorf("%d handshakes", g.handshakes.total)
		}
		fail()
		synctest.Wait()
		if g.handshakes.total != 0 || len(g.handshakes.by) != 0 {
			t.Errorf("failed handshakes still count: %+v", g.handshakes)
		}
	})
}

func TestOrigin(t *testing.T) {
	for text, want := range map[string]string{
		"*": "*", "http://127.0.0.1:8080": "http://127.0.0.1:8080", "HTTPS://A.example:443/": "https://a.example", "http://a.example:443": "http://a.example:443",
		"": "", "null": "", "a.example": "", "https://a.example/play": "", "https://*.example": "", "https://me@a.example": "",
	} {
		if got, err := Origin(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
