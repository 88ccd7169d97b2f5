package server

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/udp"
)

// bind returns the server's socket, if its address is one that it may serve.
func (c *Config) bind() (net.PacketConn, error) {
	if c.PacketConn != nil {
		return c.PacketConn, c.checkExposure(c.PacketConn.LocalAddr())
	}
	addr, err := net.ResolveUDPAddr("udp", c.Address)
	if err != nil {
		return nil, fmt.Errorf("bad address to listen on: %w", err)
	}
	if err := c.checkExposure(addr); err != nil {
		return nil, err
	}
	return udp.Listen(addr)
}

func (s *Server) unbind() error {
	if s.config.PacketConn != nil {
		return nil
	}
	return s.socket.Close()
}

func (c *Config) checkExposure(addr net.Addr) error {
	if isLoopback(addr) || c.takesTokens() || c.Admit != nil || c.Open {
		return nil
	}
	return fmt.Errorf("%v is not a loopback address: give a token key (--token-key, Config.TokenKey) or your backend's public keys (--token-public-key, --token-jwks), or let anyone in (--open, Config.Open)", addr)
}

func isLoopback(addr net.Addr) bool {
	udp, ok := addr.(*net.UDPAddr)
	return ok && udp.IP.IsLoopback()
}

// Addr returns the address that the server listens on.
func (s *Server) Addr() net.Addr { return s.socket.LocalAddr() }

// URL returns what native clients dial. If the certificate is self-signed, the
// URL carries the pin of its key, and is good for as long as that key is used.
func (s *Server) URL() string {
	u := s.url()
	u.Certificates = nil
	return u.String()
}

// BrowserURL returns a URL that browsers can dial too. They can pin only whole,
// short-lived certificates, so for a server that signs its own the URL also
// carries the hashes of the current and the next one. It is good for at least 7
// days: ask for it whenever a page is served.
func (s *Server) BrowserURL() string { return s.url().String() }

func (s *Server) url() link.URL {
	var u link.URL
	u.Pin, u.Certificates = s.certificates.Pins(time.Now())
	u.Address, _ = s.publicAddress(u.Pin != nil)
	return u
}

// publicAddress returns the host:port for players, and why it may be wrong if it is a guess.
func (s *Server) publicAddress(pinned bool) (address, doubt string) {
	udp, ok := s.Addr().(*net.UDPAddr)
	if !ok {
		return cmp.Or(s.config.PublicAddress, s.Addr().String()), ""
	}
	host := s.config.PublicAddress
	if host == "" && !pinned {
		host = s.certifiedName()
	}
	if host == "" {
		var ip net.IP
		ip, doubt = reachable(udp.IP, adapters)
		host = ip.String()
	}
	return link.WithPort(host, strconv.Itoa(udp.Port)), doubt
}

// checkURL warns of a URL that players may be unable to use.
func (s *Server) checkURL() {
	const remedy = "set the public address (--public-address, Config.PublicAddress)"
	pin, _ := s.certificates.Pins(time.Now())
	address, doubt := s.publicAddress(pin != nil)
	if doubt != "" {
		s.log.Warn("players may not reach the URL's address; "+remedy, "address", address, "reason", doubt)
	}
	host, _, _ := net.SplitHostPort(address)
	if c, err := s.certificates.Certificate(time.Now()); err == nil && pin == nil && c.Leaf.VerifyHostname(host) != nil {
		s.log.Warn("the certificate is not for the URL's host; "+remedy, "host", host)
	}
}

// identity tells this server from others that have its TLS key, and is the same
// after a restart in the same place.
func (s *Server) identity() string {
	machine, _ := os.Hostname()
	var ip net.IP
	if udp, ok := s.Addr().(*net.UDPAddr); ok {
		ip, _ = reachable(udp.IP, adapters)
	}
	return fmt.Sprint(machine, " ", ip, " ", s.Addr())
}

// certifiedName returns a host name that the certificate is good for, or "".
func (s *Server) certifiedName() string {
	if c, err := s.certificates.Certificate(time.Now()); err == nil {
		for _, name := range c.Leaf.DNSNames {
			if !strings.Contains(name, "*") {
				return name
			}
		}
	}
	return ""
}
