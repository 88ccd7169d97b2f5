package bots

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
)

// Config describes a [Host].
type Config struct {
	// Server's address defaults to a free port on loopback, and its OnResult is
	// the host's. To wait for people, set Room.Players above Bots; to let them
	// join late, Room.Slots. With Room.Direct the bots opt in too.
	Server server.Config
	Bots   int
	Link   impair.Link // of each bot
	// Blocked is how many bots lose all their UDP, and must fall back to TCP.
	Blocked int

	// Sabotage, unless 0, is the tick on which the bot with the highest slot
	// corrupts its world.
	Sabotage int64
	Loss     Loss
}

// Host is an embedded server whose default room has bots in it.
type Host struct {
	Server *server.Server
	Bots   []*Bot // in the order of their slots

	successor *server.Server // nil unless Server is to be lost
	losing    sync.WaitGroup
	stop      context.CancelFunc
	done      chan struct{}
	outcome   Outcome
	err       error
}

// Outcome is how a host's match ended.
type Outcome struct {
	Match server.Result
	Bots  []Result
}

// Start returns when the server listens and all bots have their slots. They
// play until the match is over, one of them fails, or ctx ends.
func Start(ctx context.Context, cfg Config) (*Host, error) {
	if err := cfg.Link.Validate(); err != nil {
		return nil, err
	}
	h := &Host{done: make(chan struct{})}
	var first sync.Once
	cfg.Server.OnResult = func(r server.Result) { first.Do(func() { h.outcome.Match = r }) }
	cfg.Server.Address = cmp.Or(cfg.Server.Address, "127.0.0.1:0")
	cfg.Server.Room.Players = cmp.Or(cfg.Server.Room.Players, cfg.Bots)

	if cfg.Blocked > 0 {
		cfg.Server.TCP, cfg.Server.Open = true, true
	}

	var err error
	lose := func() {}
	if cfg.Loss.Tick > 0 {
		lose, err = h.listenPair(cfg.Server, cfg.Loss)
	} else {
		h.Server, err = server.Listen(cfg.Server)
	}
	if err != nil {
		return nil, err
	}
	if err := h.join(ctx, cfg); err != nil {
		h.closeServers()
		return nil, err
	}
	ctx, h.stop = context.WithCancel(ctx)
	h.losing.Go(lose)
	go h.play(ctx)
	return h, nil
}

func (h *Host) join(ctx context.Context, cfg Config) error {
	h.Bots = make([]*Bot, cfg.Bots)
	errs := make([]error, cfg.Bots)
	var wg sync.WaitGroup
	for i := range h.Bots {
		link := cfg.Link
		link.Seed += uint64(i)
		if i < cfg.Blocked {
			wg.Go(func() { h.Bots[i], errs[i] = joinBlocked(ctx, h.Server, link) })
			continue
		}
		wg.Go(func() {
			h.Bots[i], errs[i] = Join(ctx, h.Server.URL(), client.Config{Direct: cfg.Server.Room.Direct}, &link)
		})
	}
	wg.Wait()
	if err := cmp.Or(errs...); err != nil {
		for _, b := range h.Bots {
			if b != nil {
				b.Close()
			}
		}
		return fmt.Errorf("a bot did not get through a link of %v and %.3g%% loss: %w", cfg.Link.RTT, cfg.Link.Loss*100, err)
	}
	slices.SortFunc(h.Bots, func(a, b *Bot) int { return a.Slot() - b.Slot() })
	if cfg.Bots > 0 {
		h.Bots[cfg.Bots-1].saboteur.tick = cfg.Sabotage
	}
	return nil
}

func (h *Host) play(ctx context.Context) {
	defer close(h.done)
	h.outcome.Bots = make([]Result, len(h.Bots))
	var first sync.Once
	var wg sync.WaitGroup
	for i, b := range h.Bots {
		wg.Go(func() {
			var err error
			if h.outcome.Bots[i], err = b.Play(ctx); err != nil {
				first.Do(func() { h.err = fmt.Errorf("the bot in slot %d: %w", b.Slot(), err) })
				h.stop()
			}
		})
	}
	wg.Wait()
}

// Done is closed when no bot plays any more.
func (h *Host) Done() <-chan struct{} { return h.done }

// Close makes the bots leave, if they have not, and stops the server. The
// outcome is filled in as far as the match went, even beside an error.
func (h *Host) Close() (Outcome, error) {
	h.stop()
	<-h.done
	err := h.closeServers()
	return h.outcome, cmp.Or(h.err, h.outcome.Match.RecordError, err)
}

func (h *Host) closeServers() error {
	err := h.Server.Close()
	h.losing.Wait()
	if h.successor != nil {
		err = cmp.Or(err, h.successor.Close())
	}
	return err
}
