//go:build js

// Package weblink is link.Conn over a browser's WebTransport and WebSocket, and the dialers of
// clients that run in a page.
//
// Its calls wait for promises, which are settled only while no callback from
// JavaScript is running. They must be made from goroutines of their own.
package weblink

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"

	"github.com/lockstep/lockstep/net/internal/link"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Dialer makes a client's connections.
type Dialer struct{ url link.URL }

// NewDialer returns an error if this page can never connect to u.
func NewDialer(u link.URL) (*Dialer, error) {
	switch global := js.Global(); {
	case global.Get("isSecureContext").Equal(js.ValueOf(false)):
		return nil, errors.New("browsers offer WebTransport only to pages from https or from localhost")
	case !global.Get("WebTransport").Truthy():
		return nil, errors.New("this browser has no WebTransport; try a current Chrome, Edge or Firefox")
	case u.Pin != nil && len(u.Certificates) == 0:
		return nil, errors.New("a browser cannot check the pin in this URL; use the server's browser URL, which has /cert= parts")
	}
	return &Dialer{u}, nil
}

// Dial opens a session. Browsers keep the cause of a failure from the page, so
// the error can only list the usual ones, and is never link.ErrWrongPin.
func (d *Dialer) Dial(ctx context.Context) (link.Conn, error) {
	var c *conn
	err := try(func() { c = newConn(js.Global().Get("WebTransport").New(d.url.WebTransport(), d.options())) })
	if err != nil {
		return nil, fmt.Errorf("the browser refuses to connect: %w", err)
	}
	if _, err := await(c.session.Get("ready"), ctx.Done()); err != nil {
		c.Close(wire.Left, "")
		if ctx.Err() != nil {
			return nil, fmt.Errorf("the server is unreachable: no answer yet: %w", ctx.Err())
		}
		return nil, fmt.Errorf("the server is unreachable, does not allow the origin %s, or has a certificate that the URL does not vouch for (%w)",
			js.Global().Call("String", js.Global().Get("origin")).String(), err)
	}
	if err := try(c.openDatagrams); err != nil {
		c.Close(wire.Left, "")
		return nil, fmt.Errorf("this browser's WebTransport has no datagrams: %w", err)
	}
	return c, nil
}

func (d *Dialer) options() js.Value {
	options := js.ValueOf(map[string]any{"requireUnreliable": true, "congestionControl": "low-latency"})
	// Without hashes, the certificate must chain to a root that the browser trusts.
	if len(d.url.Certificates) > 0 {
		hashes := js.Global().Get("Array").New()
		for _, h := range d.url.Certificates {
			hashes.Call("push", map[string]any{"algorithm": "sha-256", "value": toJS(h[:])})
		}
		options.Set("serverCertificateHashes", hashes)
	}
	return options
}
