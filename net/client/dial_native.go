//go:build !js

package client

import (
	"math/rand/v2"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/quiclink"
)

func newDialer(u link.URL, cfg *Config) (dialer, error) {
	return &quiclink.Dialer{URL: u, PacketConn: cfg.PacketConn}, nil
}

// redialAfter returns the time from one dial to the next, after so many in vain.
// The random part spreads out the clients of a server that comes back.
func redialAfter(tries int) time.Duration {
	wait := min(50*time.Millisecond<<min(tries, 5), time.Second)
	return wait/2 + rand.N(wait/2)
}

// offline is for browsers: a native dial without a network fails at once, and costs nothing.
func offline(string) bool { return false }
