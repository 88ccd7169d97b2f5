//go:build js

package client

import (
	"errors"
	"net"
	"slices"
	"sync"
	"syscall/js"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/weblink"
)

func newDialer(u link.URL, cfg *Config) (dialer, error) {
	if cfg.PacketConn != nil {
		return nil, errors.New("a browser has no sockets: leave Config.PacketConn nil")
	}
	return weblink.NewDialer(u)
}

// failures holds the times of the page's recent failed dials, whichever client made them.
var failures struct {
	sync.Mutex
	at []time.Time
}

// redialAfter is called for each dial of an outage, and returns the time to the next.
// Chromium delays a handshake by a time that doubles with every failed one of the last
// five minutes, and passes a second at the eighth. So an outage may cost only a few,
// and one that follows another fewer still.
func redialAfter(tries int) time.Duration {
	if tries == 1 {
		return time.Second // most outages are short
	}
	failures.Lock()
	defer failures.Unlock()
	failures.at = slices.DeleteFunc(failures.at, func(at time.Time) bool { return time.Since(at) > 5*time.Minute })
	failures.at = append(failures.at, time.Now()) // for the dial before this one
	return 2 * time.Second * time.Duration(min(len(failures.at), 3))
}

// offline reports whether the browser knows that a dial would fail.
func offline(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	return !local && js.Global().Get("navigator").Get("onLine").Equal(js.ValueOf(false))
}
