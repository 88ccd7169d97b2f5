package server

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/lockstep/lockstep/net/internal/link"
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
	return net.ListenUDP("udp", addr)
}

func (s *Server) unbind() error {
	if s.config.PacketConn != nil {
		return nil
	}
	return s.socket.Close()
}

func (c *Config) checkExposure(addr net.Addr) error {
	if isLoopback(addr) || c.TokenKey != nil || c.Admit != nil || c.Open {
		return nil
	}
	return fmt.Errorf("%v is not a loopback address: give a token key (--token-key, Config.TokenKey), or let anyone in (--open, Config.Open)", addr)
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
	u.Address = s.config.PublicAddress
	if u.Address != "" {
		return u
	}
	udp, ok := s.Addr().(*net.UDPAddr)
	if !ok {
		u.Address = s.Addr().String()
		return u
	}
	var name string
	if u.Pin == nil {
		name = s.certifiedName()
	}
	u.Address = net.JoinHostPort(cmp.Or(name, reachable(udp.IP).String()), strconv.Itoa(udp.Port))
	return u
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

// reachable returns ip, or one of this machine's addresses if ip stands for all.
func reachable(ip net.IP) net.IP {
	if !ip.IsUnspecified() {
		return ip
	}
	addrs, _ := net.InterfaceAddrs()
	for _, addr := range addrs {
		if n, ok := addr.(*net.IPNet); ok && n.IP.To4() != nil && n.IP.IsGlobalUnicast() {
			return n.IP
		}
	}
	return net.IPv4(127, 0, 0, 1)
}
