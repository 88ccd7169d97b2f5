// Package webdemo builds the page of arena or of brawl and serves it, beside a
// game server with bots to play against.
package webdemo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/bots"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
)

// Config describes a [Demo].
type Config struct {
	Bots     int
	Entities int
	Link     impair.Link // between the server and everyone, bots too
	Record   string
	Hold     time.Duration // of a dropped player's slot; 0 for the server's default
	TCP      bool          // also serve WebSocket, which Link does not touch
}

// Demo is arena's page and the match that it joins. The bots start at once, and every
// tab that opens the page takes another slot.
type Demo struct {
	Host *bots.Host
	Link *impair.Conn // the game server's socket

	url string
	web *http.Server
}

// Listen opens the page's TCP address, which must be on loopback.
func Listen(address string) (net.Listener, error) {
	addr, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("bad address for the page: %w", err)
	}
	if !addr.IP.IsLoopback() {
		return nil, fmt.Errorf("%q is not a loopback address, and elsewhere browsers offer WebTransport only to https pages; docs/browser.md says how to host one", address)
	}
	l, err := net.Listen("tcp", addr.String())
	if err != nil {
		return nil, fmt.Errorf("cannot serve the page: %w", err)
	}
	return l, nil
}

// Start starts the match, and serves page on l until Close.
func Start(ctx context.Context, l net.Listener, page Page, cfg Config) (*Demo, error) {
	d := &Demo{url: urlOf(l)}
	// A browser's socket is out of reach, so the lag is added at the server's.
	var err error
	if d.Link, err = impair.Listen(cfg.Link); err != nil {
		return nil, err
	}
	// The bots outlive ctx, so that the server can stop the match first.
	d.Host, err = bots.Start(context.WithoutCancel(ctx), bots.Config{Bots: cfg.Bots, Server: server.Config{
		PacketConn: d.Link,
		TCP:        cfg.TCP,
		Open:       cfg.TCP,
		Origins:    originsOf(l),
		Record:     cfg.Record,
		Room:       server.RoomConfig{Slots: arena.MaxShips, Settings: arena.Settings(cfg.Entities), RepairByMajority: true, Hold: cfg.Hold},
	}})
	if err != nil {
		d.Link.Close()
		return nil, err
	}
	d.web = page.serve(l, d.Host.Server.BrowserURL)
	return d, nil
}

// ServeOffline serves page on l with no game server, until ctx ends. It first calls ready
// with the address at which the page plays against bots of its own, as query says.
func ServeOffline(ctx context.Context, l net.Listener, page Page, query string, ready func(url string)) error {
	web := page.serve(l, nil)
	ready(urlOf(l) + "?offline&" + query)
	<-ctx.Done()
	return web.Close()
}

// URL returns the page's address.
func (d *Demo) URL() string { return d.url }

// Close stops the match, tells the pages so, and returns how it went.
func (d *Demo) Close() (bots.Outcome, error) {
	webErr := d.web.Close()
	stopNow(d.Host.Server)
	outcome, err := d.Host.Close()
	// A hidden tab keeps the result from everyone until the server has closed.
	if e, ok := errors.AsType[*client.Error](err); ok && e.Code == client.Shutdown {
		err = outcome.Match.RecordError
	}
	return outcome, cmp.Or(err, webErr, d.Link.Close())
}

func stopNow(s *server.Server) {
	over, cancel := context.WithCancel(context.Background())
	cancel()
	_ = s.Shutdown(over) // its error says that a match was running
}

func urlOf(l net.Listener) string { return "http://" + l.Addr().String() + "/" }

func originsOf(l net.Listener) []string {
	return []string{urlOf(l), "http://localhost:" + strconv.Itoa(l.Addr().(*net.TCPAddr).Port)}
}

// serve serves the page on l, and tells it the URL of its game server, if it has one.
func (p Page) serve(l net.Listener, serverURL func() string) *http.Server {
	mux := http.NewServeMux()
	if serverURL != nil {
		mux.HandleFunc("GET /server.txt", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cache-Control", "no-store")
			io.WriteString(w, serverURL()+"\n")
		})
	}
	for name, content := range p {
		mux.HandleFunc("GET /"+strings.Replace(name, "index.html", "{$}", 1), func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "no-store") // the next run may be of other code
			http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
		})
	}
	web := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go web.Serve(l)
	return web
}
