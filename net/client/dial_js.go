//go:build js

package client

import (
	"errors"
	"net"
	"syscall/js"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/weblink"
)

func newDialer(u link.URL, cfg *Config) (dialer, error) {
	switch {
	case cfg.PacketConn != nil:
		return nil, errors.New("a browser has no sockets: leave Config.PacketConn nil")
	case cfg.Record != "":
		return nil, errors.New("a browser has no folders: leave Config.Record empty, and let the server record")
	}
	return weblink.NewDialer(u)
}

// redialAfter returns the time from one dial to the next, after so many in vain.
// Chromium delays each handshake by a time that doubles with every failed one of
// the last five minutes, so quick tries would soon put the server out of reach.
func redialAfter(tries int) time.Duration { return time.Duration(min(tries, 3)) * time.Second }

// offline reports whether the browser knows that a dial would fail.
func offline(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	return !local && js.Global().Get("navigator").Get("onLine").Equal(js.ValueOf(false))
}
