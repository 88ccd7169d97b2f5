//go:build js

package client

import (
	"errors"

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
