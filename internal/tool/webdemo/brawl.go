package webdemo

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/server"
)

// BuildBrawl is [Build] for brawl's page.
func BuildBrawl(ctx context.Context) (Page, error) {
	return build(ctx, "examples/brawl/web", "brawl.wasm")
}

// BrawlConfig describes a [Brawl].
type BrawlConfig struct {
	Settings brawl.Settings // until a host changes them
	Link     impair.Link    // between the server and every page
	Record   string
}

// Brawl is brawl's page, and a server at which its tabs meet in a lobby. The bots are
// part of the game, so nothing plays until a tab does. Any number of matches may follow.
type Brawl struct {
	url    string
	web    *http.Server
	link   *impair.Conn
	server *server.Server

	mu      sync.Mutex
	results []server.Result
}

// StartBrawl starts the server, and serves page on l until Close.
func StartBrawl(l net.Listener, page Page, cfg BrawlConfig) (*Brawl, error) {
	link, err := impair.Listen(cfg.Link)
	if err != nil {
		return nil, err
	}
	b := &Brawl{url: urlOf(l), link: link}
	b.server, err = server.Listen(server.Config{
		PacketConn: link,
		Origins:    originsOf(l),
		Record:     cfg.Record,
		Referees:   []server.Referee{server.NewReferee(brawl.Game)},
		Room:       server.RoomConfig{Players: 1, Slots: brawl.Seats, Settings: cfg.Settings.Bytes(), Lobby: true, Rematch: true, StartTimeout: time.Hour},
		OnResult: func(r server.Result) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.results = append(b.results, r)
		},
	})
	if err != nil {
		link.Close()
		return nil, err
	}
	b.web = page.serve(l, b.server.BrowserURL)
	return b, nil
}

// URL returns the page's address.
func (b *Brawl) URL() string { return b.url }

// ServerURL returns that of the game server, for a native client.
func (b *Brawl) ServerURL() string { return b.server.URL() }

// Results returns those of the matches that have ended.
func (b *Brawl) Results() []server.Result {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.results)
}

// Close stops any match, and tells the pages so.
func (b *Brawl) Close() error {
	err := b.web.Close()
	stopNow(b.server)
	err = cmp.Or(err, b.server.Close(), b.link.Close())
	for _, r := range b.Results() {
		err = cmp.Or(r.RecordError, err)
	}
	return err
}
