//go:build !js

package wsnet

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"

	"github.com/coder/websocket"

	"github.com/lockstep/lockstep/internal/base/text"
	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wslink"
)

// Dialer makes a client's connections. It heeds HTTPS_PROXY, which on some
// networks is the only way out.
type Dialer struct {
	URL *url.URL
	// Pin, if set, is the server's key. Otherwise a trusted root must vouch for the host.
	Pin *link.Hash
	// Proxied says that URL may be a reverse proxy's, so a root will do in place of Pin.
	Proxied bool

	Meter
}

// Dial connects. Only the server's welcome means that it will have us.
func (d *Dialer) Dial(ctx context.Context) (link.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, wslink.DialTimeout)
	defer cancel()
	var tcp atomic.Pointer[net.Conn]
	transport := &http.Transport{
		Proxy:           http.ProxyFromEnvironment,
		TLSClientConfig: d.tls(),
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			c, err := new(net.Dialer).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			tcp.Store(&c)
			return d.Count(c), nil
		},
	}
	defer transport.CloseIdleConnections()
	web, response, err := websocket.Dial(ctx, d.URL.String(), &websocket.DialOptions{
		Subprotocols: []string{wslink.Subprotocol},
		HTTPClient: &http.Client{
			Transport: transport,
			// A redirect could lead the token to another host, or out of TLS.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	})
	if err != nil {
		if c := tcp.Load(); c != nil {
			(*c).Close()
		}
		return nil, explain(ctx, response, err)
	}
	conn, err := newConn(web, *tcp.Load())
	if err != nil {
		return nil, err
	}
	return conn, nil
}

func (d *Dialer) tls() *tls.Config {
	if d.Pin == nil {
		return nil
	}
	// The search for a chain is turned off, since the pin replaces it. The
	// handshake's signature is still checked against the certificate's key.
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(s tls.ConnectionState) error {
		leaf := s.PeerCertificates[0] // a client always has one
		if sha256.Sum256(leaf.RawSubjectPublicKeyInfo) == *d.Pin {
			return nil
		}
		if !d.Proxied {
			return link.ErrWrongPin
		}
		options := x509.VerifyOptions{DNSName: d.URL.Hostname(), Intermediates: x509.NewCertPool()}
		for _, c := range s.PeerCertificates[1:] {
			options.Intermediates.AddCert(c)
		}
		if _, err := leaf.Verify(options); err != nil {
			return &tls.CertificateVerificationError{Err: err}
		}
		return nil
	}}
}

// explain turns the error of a handshake into one that a player can act on.
func explain(ctx context.Context, response *http.Response, err error) error {
	if errors.Is(err, link.ErrWrongPin) {
		return link.ErrWrongPin
	}
	if e, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("the certificate is not trusted: %s", text.Line(e.Err.Error()))
	}
	if response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		return fmt.Errorf("the answer was %d %s, and no WebSocket; does the proxy pass them on, and is the server running?", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if ctx.Err() != nil {
		return fmt.Errorf("the server is unreachable: no answer: %w", ctx.Err())
	}
	if e, ok := errors.AsType[*net.OpError](err); ok && e.Op == "dial" {
		return fmt.Errorf("the server is unreachable: %w; is it running, with --tcp?", e.Err)
	}
	return errors.New(text.Line(err.Error()))
}
