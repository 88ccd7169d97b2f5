// Package endpoint calls one HTTP address that a server's operator has named.
// Such an address may hold a secret in its path or query, so no error quotes it.
package endpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// Endpoint is an address with its connections. It is safe for concurrent use.
type Endpoint struct {
	url     string
	timeout time.Duration
	client  http.Client
}

// New checks an address, and connects to nothing yet. Each call may take timeout.
func New(address string, timeout time.Duration) (*Endpoint, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return nil, errors.New("want an address of the form https://HOST/PATH")
	case u.Scheme == "http" && !isLoopback(u.Hostname()):
		return nil, errors.New("plain http is only for a loopback address; use https")
	}
	return &Endpoint{url: address, timeout: timeout, client: http.Client{
		// Calls are rare, so no connection is kept, and nothing is left to close.
		Transport: &http.Transport{Proxy: proxy, DisableKeepAlives: true, TLSHandshakeTimeout: timeout, MaxResponseHeaderBytes: 64 << 10},
		// A redirect could lead to plain http, or into the server's own network.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func isLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || strings.EqualFold(host, "localhost")
}

// proxy keeps plain http on this machine, whatever the environment says.
func proxy(r *http.Request) (*url.URL, error) {
	if r.URL.Scheme == "http" {
		return nil, nil
	}
	return http.ProxyFromEnvironment(r)
}

// Get returns the body of a successful answer, which may have limit bytes.
func (e *Endpoint) Get(ctx context.Context, limit int) (body []byte, err error) {
	err = e.call(ctx, http.MethodGet, http.Header{"Accept": {"application/json, */*"}}, nil, func(r io.Reader) error {
		body, err = io.ReadAll(io.LimitReader(r, int64(limit)+1))
		if len(body) > limit {
			return fmt.Errorf("the answer has more than %d bytes", limit)
		}
		return err
	})
	return body, err
}

// Post sends a body, and succeeds if the answer's status is 2xx.
func (e *Endpoint) Post(ctx context.Context, header http.Header, body []byte) error {
	return e.call(ctx, http.MethodPost, header, body, func(io.Reader) error { return nil })
}

func (e *Endpoint) call(ctx context.Context, method string, header http.Header, body []byte, read func(io.Reader) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, e.timeout, fmt.Errorf("no answer within %v", e.timeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, method, e.url, bytes.NewReader(body))
	if err != nil {
		return withoutURL(err)
	}
	maps.Copy(request.Header, header)
	request.Header.Set("User-Agent", "lockstep")
	answer, err := e.client.Do(request)
	if err != nil {
		return withoutURL(err)
	}
	defer answer.Body.Close()
	switch status := answer.StatusCode; status / 100 {
	case 2:
		return read(answer.Body)
	case 3:
		return fmt.Errorf("the answer is a redirect (%d), which is not followed; give the final address", status)
	default:
		return fmt.Errorf("the answer has the status %d", status)
	}
}

func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
