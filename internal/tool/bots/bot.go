// Package bots plays arena over real connections: one bot against any server,
// or a whole match of bots on a server of its own.
package bots

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/internal/tool/impair"
	"github.com/lockstep/lockstep/net/client"
)

// Bot is a client that an arena.Bot steers.
type Bot struct {
	client   *client.Client[arena.World, arena.Input]
	socket   *impair.Conn
	saboteur saboteur
	tick     atomic.Int64
}

// Result is how a match went for one bot.
type Result struct {
	Slot  int
	Match client.Result
	Stats client.Stats

	// Played is the time from the bot's first tick to its last. The rates are
	// of that time, so they leave out the handshake and the lobby.
	Played                           time.Duration
	TicksPerSecond                   float64
	SentPerSecond, ReceivedPerSecond float64
}

// Join takes a slot in a match. With a link, the server must be on loopback and
// the bot reaches it through that impairment. Call Play, or else Close.
func Join(ctx context.Context, url string, cfg client.Config, link *impair.Link) (*Bot, error) {
	b := new(Bot)
	var err error
	if link != nil {
		if b.socket, err = impair.Listen(*link); err != nil {
			return nil, err
		}
		cfg.PacketConn = b.socket
	}
	if b.client, err = client.Dial(ctx, url, b.saboteur.wrap(arena.Game), cfg); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Slot returns the bot's slot.
func (b *Bot) Slot() int { return b.client.Slot() }

// Stats returns the figures of the bot's client. Any goroutine may call it.
func (b *Bot) Stats() client.Stats { return b.client.Stats() }

// Progress returns how far the bot is with joining. Any goroutine may call it.
func (b *Bot) Progress() client.Progress { return b.client.Progress() }

// Socket returns the bot's end of its link, or nil if it has none.
func (b *Bot) Socket() *impair.Conn { return b.socket }

// Tick returns the newest tick that the bot has seen. Any goroutine may call it.
func (b *Bot) Tick() int64 { return b.tick.Load() }

// Play plays until the match is over or ctx ends, and closes the bot. Leaving
// because ctx ended is no error.
func (b *Bot) Play(ctx context.Context) (Result, error) {
	brain := arena.NewBot(b.Slot(), b.client.Match().Seed)
	frames := time.NewTicker(time.Second / time.Duration(arena.Game.TickRate))
	defer frames.Stop()

	var (
		frame       client.Frame[arena.World]
		first, last sample
		told        []client.Desync
		err         error
	)
	for err == nil && !frame.Over && ctx.Err() == nil {
		<-frames.C
		frame, err = b.client.Update(brain.Input(frame.Current, frame.Tick))
		for _, e := range frame.Events {
			if e.Kind == client.Desynced {
				told = noteDesync(told, e)
			}
		}
		if frame.Current == nil || frame.Tick <= last.tick {
			continue
		}
		b.tick.Store(frame.Tick)
		if last = (sample{time.Now(), frame.Tick, b.client.Stats()}); first.at.IsZero() {
			first = last
		}
		b.saboteur.standDown(last.stats.Verified)
	}

	r := Result{Slot: b.Slot(), Stats: b.client.Stats(), Played: last.at.Sub(first.at)}
	if seconds := r.Played.Seconds(); seconds > 0 {
		r.TicksPerSecond = float64(last.tick-first.tick) / seconds
		r.SentPerSecond = float64(last.stats.SentBytes-first.stats.SentBytes) / seconds
		r.ReceivedPerSecond = float64(last.stats.ReceivedBytes-first.stats.ReceivedBytes) / seconds
	}
	closeErr := b.Close()
	r.Match = b.client.Result()
	if !frame.Over {
		r.Match.Desyncs = told
	}
	return r, cmp.Or(err, closeErr)
}

// noteDesync builds the list of desyncs for a bot that will not hear the result.
func noteDesync(told []client.Desync, e client.Event) []client.Desync {
	if len(told) == 0 || told[len(told)-1].Tick != e.Tick {
		told = append(told, client.Desync{Tick: e.Tick})
	}
	if last := &told[len(told)-1]; e.Slot >= 0 {
		last.Slots = append(last.Slots, e.Slot)
	}
	return told
}

type sample struct {
	at    time.Time
	tick  int64
	stats client.Stats
}

// Close leaves the match.
func (b *Bot) Close() error {
	var err error
	if b.client != nil {
		err = b.client.Close()
	}
	if b.socket != nil {
		err = errors.Join(err, b.socket.Close())
	}
	return err
}
