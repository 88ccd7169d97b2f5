package link

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

const scheme = "lockstep"

// WebTransportPath is the path at which browsers open their session.
const WebTransportPath = "/lockstep"

// Hash is a SHA-256 digest.
type Hash = [sha256.Size]byte

// URL says where a server is and how to recognise it. Its text is
//
//	lockstep://HOST:PORT[/pin=HEX][/cert=HEX]...
//
// which has no character that a shell would expand.
type URL struct {
	// Address is host:port.
	Address string
	// Pin is the hash of the server's public key. If it is nil, the server's
	// certificate must chain to a trusted root.
	Pin *Hash
	// Certificates are hashes of whole certificates, which is the only kind of
	// pin that browsers know.
	Certificates []Hash
}

// ParseURL reads the text of a URL.
func ParseURL(text string) (URL, error) {
	u, err := parseURL(strings.TrimSpace(text))
	if err != nil {
		return URL{}, fmt.Errorf("bad server URL %.120q: %w", text, err)
	}
	return u, nil
}

func parseURL(text string) (URL, error) {
	p, err := url.Parse(text)
	if err != nil || p.Scheme != scheme || p.Hostname() == "" || p.User != nil || p.RawQuery != "" || p.Fragment != "" {
		return URL{}, errors.New("want lockstep://HOST:PORT/pin=HEX, as the server prints it")
	}
	if port, err := strconv.ParseUint(p.Port(), 10, 16); err != nil || port == 0 {
		return URL{}, errors.New("it needs a port from 1 to 65535")
	}
	u := URL{Address: net.JoinHostPort(p.Hostname(), p.Port())}
	for part := range strings.FieldsFuncSeq(p.Path, func(r rune) bool { return r == '/' }) {
		name, digits, _ := strings.Cut(part, "=")
		if name != "cert" && (name != "pin" || u.Pin != nil) {
			return URL{}, fmt.Errorf("unexpected part %.20q", part)
		}
		b, err := hex.DecodeString(digits)
		if err != nil || len(b) != sha256.Size {
			return URL{}, fmt.Errorf("the %s must be 64 hexadecimal digits", name)
		}
		if name == "pin" {
			u.Pin = (*Hash)(b)
		} else {
			u.Certificates = append(u.Certificates, Hash(b))
		}
	}
	return u, nil
}

// String returns the text that ParseURL reads.
func (u URL) String() string {
	text := (&url.URL{Scheme: scheme, Host: u.Address}).String()
	if u.Pin != nil {
		text += "/pin=" + hex.EncodeToString(u.Pin[:])
	}
	for _, h := range u.Certificates {
		text += "/cert=" + hex.EncodeToString(h[:])
	}
	return text
}

// WithPort adds a port to an address that is only a host name or an IP address,
// and returns any other as it is.
func WithPort(address, port string) string {
	if ip, err := netip.ParseAddr(strings.Trim(address, "[]")); err == nil {
		return net.JoinHostPort(ip.String(), port)
	}
	if strings.Contains(address, ":") || strings.Trim(address, "0123456789") == "" { // digits are a port, not a host
		return address
	}
	return net.JoinHostPort(address, port)
}

// WebTransport returns the address that a browser connects to.
func (u URL) WebTransport() string {
	return (&url.URL{Scheme: "https", Host: u.Address, Path: WebTransportPath}).String()
}
