//go:build !js

package client

import (
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/quiclink"
)

func newDialer(u link.URL, cfg *Config) (dialer, error) {
	return &quiclink.Dialer{URL: u, PacketConn: cfg.PacketConn}, nil
}
