package server

import (
	"errors"
	"fmt"
	"net"

	"github.com/lockstep/lockstep/net/internal/gate"
)

// checkTCP refuses settings under which the TCP port would let in more than was meant.
func (c *Config) checkTCP() (err error) {
	switch {
	case c.TCP && !c.takesTokens() && c.Admit == nil && !c.Open:
		return errors.New("behind a proxy everyone comes from loopback, so TCP needs a token key (--token-key, Config.TokenKey) or your backend's public keys (--token-public-key, --token-jwks), or to let anyone in (--open, Config.Open)")
	case !c.TCP && len(c.Proxies) > 0:
		return errors.New("proxies are for WebSocket, which is off (--tcp, Config.TCP)")
	}
	c.proxies, err = gate.ParseProxies(c.Proxies)
	return err
}

// bindBoth gives the server its socket, and returns the TCP port of the same
// number if it is to have one.
func (s *Server) bindBoth() (tcp net.Listener, err error) {
	c := &s.config
	for tries := 1; ; tries++ {
		if s.socket, err = c.bind(); err != nil || !c.TCP {
			return nil, err
		}
		if tcp, err = net.Listen("tcp", s.Addr().String()); err == nil {
			return tcp, nil
		}
		s.unbind()
		// A port that was picked as free for UDP may be taken for TCP.
		if _, port, _ := net.SplitHostPort(c.Address); port != "0" || c.PacketConn != nil || tries == 10 {
			return nil, fmt.Errorf("WebSocket: %w", err)
		}
	}
}
