//go:build js

package client

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"syscall/js"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/weblink"
)

func newDialer(u link.URL, cfg *Config, _ dialer) (dialer, error) {
	if cfg.PacketConn != nil {
		return nil, errors.New("a browser has no sockets: leave Config.PacketConn nil")
	}
	r, err := cfg.route(u)
	if err != nil {
		return nil, err
	}
	var quic dialer
	if quic, err = weblink.NewDialer(u); err != nil {
		quic = impossible{err}
	}
	var tcp dialer = weblink.SocketDialer{URL: r.webSocket}
	if selfSigned := u.Pin != nil || len(u.Certificates) > 0; selfSigned && !r.proxied {
		if isLoopback(r.webSocket.Hostname()) {
			r.webSocket.Scheme = "ws" // nobody is on the way
		} else {
			tcp = impossible{errors.New("a browser's WebSocket cannot check a self-signed certificate; it needs one from an authority, or a proxy in Config.WebSocketURL")}
		}
	}
	return choose(r.transport, quic, tcp), nil
}

// impossible stands for a transport that this page cannot use.
type impossible struct{ why error }

func (i impossible) Dial(context.Context) (link.Conn, error) { return nil, i.why }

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
	return !isLoopback(host) && js.Global().Get("navigator").Get("onLine").Equal(js.ValueOf(false))
}
