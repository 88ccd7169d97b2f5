//go:build !js

package client

import (
	"math/rand/v2"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/quiclink"
	"github.com/lockstep/lockstep/net/internal/wslink/wsnet"
)

func newDialer(u link.URL, cfg *Config, first dialer) (dialer, error) {
	r, err := cfg.route(u)
	if err != nil {
		return nil, err
	}
	d := &nativeDialer{
		quic: &quiclink.Dialer{URL: u, PacketConn: cfg.PacketConn},
		tcp:  &wsnet.Dialer{URL: r.webSocket, Pin: u.Pin, Proxied: r.proxied},
	}
	if first != nil && cfg.PacketConn != nil {
		d.quic.Sibling = first.(*nativeDialer).quic
	}
	d.dialer = choose(r.transport, d.quic, d.tcp)
	return d, nil
}

// nativeDialer is a dialer and a meter over both transports.
type nativeDialer struct {
	dialer
	quic *quiclink.Dialer
	tcp  *wsnet.Dialer
}

func (d *nativeDialer) Traffic() (sent, received int64) {
	sent, received = d.quic.Traffic()
	out, in := d.tcp.Traffic()
	return sent + out, received + in
}

// redialAfter returns the time from one dial to the next, after so many in vain.
// The random part spreads out the clients of a server that comes back.
func redialAfter(tries int) time.Duration {
	wait := min(50*time.Millisecond<<min(tries, 5), time.Second)
	return wait/2 + rand.N(wait/2)
}

// offline is for browsers: a native dial without a network fails at once, and costs nothing.
func offline(string) bool { return false }
