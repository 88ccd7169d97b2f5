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

// Bot is a client with an arena.Bot for each of its players.
type Bot struct {
	client   *client.Client[arena.World, arena.Input]
	socket   *impair.Conn
	relay    *impair.Relay
	saboteur saboteur
	tick     atomic.Int64
	earlier  client.Stats // at the end of the match before
	ready    Readiness
}

// Result is how a match went for one bot.
type Result struct {
	// Slots are those of its players, and Slot is the first.
	Slot  int
	Slots []int
	Match client.Result
	// Stats counts rollbacks, stalls, inputs and repairs for this match alone.
	Stats client.Stats
	// DirectPeers is the most that Stats had during the match.
	DirectPeers int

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

// Slots returns the slots of all its players.
func (b *Bot) Slots() []int { return b.client.LocalSlots() }

// Stats returns the figures of the bot's client. Any goroutine may call it.
func (b *Bot) Stats() client.Stats { return b.client.Stats() }

// Progress returns how far the bot is with joining. Any goroutine may call it.
func (b *Bot) Progress() client.Progress { return b.client.Progress() }

// SaveFile saves the bot's newest confirmed world, also after Close.
func (b *Bot) SaveFile(path string) error { return b.client.SaveFile(path) }

// Socket returns the bot's end of its link, or nil if it has none.
func (b *Bot) Socket() *impair.Conn { return b.socket }

// Tick returns the newest tick that the bot has seen. Any goroutine may call it.
func (b *Bot) Tick() int64 { return b.tick.Load() }

// Play plays until the match is over or ctx ends, and closes the bot. Leaving
// because ctx ended is no error.
func (b *Bot) Play(ctx context.Context) (Result, error) { return b.PlayMatch(ctx, true) }

// PlayMatch is Play for one of several matches. Unless this is the last or is cut
// short, the bot stays open for Rematch.
func (b *Bot) PlayMatch(ctx context.Context, leave bool) (Result, error) {
	slots := b.Slots()
	inputs := make([]arena.Input, len(slots))
	var brains []*arena.Bot
	frames := time.NewTicker(time.Second / time.Duration(arena.Game.TickRate))
	defer frames.Stop()

	var (
		frame       client.Frame[arena.World]
		first, last sample
		told        []client.Desync
		directPeers int
		err         error
	)
	for err == nil && !frame.Over && ctx.Err() == nil {
		<-frames.C
		// The seed of a rematch is known only once it has begun.
		for frame.Current != nil && len(brains) < len(slots) {
			brains = append(brains, arena.NewBot(slots[len(brains)], b.client.Match().Seed))
		}
		for i, brain := range brains {
			inputs[i] = brain.Input(frame.Current, frame.Tick)
		}
		if frame, err = b.client.UpdateAll(inputs); err == nil && frame.Current == nil && !frame.Over {
			b.ready.Keep(b.client)
		}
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
		directPeers = max(directPeers, last.stats.DirectPeers)
		b.saboteur.standDown(last.stats.Verified)
	}

	r := Result{Slot: b.Slot(), Slots: slots, Stats: b.matchStats(), Played: last.at.Sub(first.at), DirectPeers: directPeers}
	if seconds := r.Played.Seconds(); seconds > 0 {
		r.TicksPerSecond = float64(last.tick-first.tick) / seconds
		r.SentPerSecond = float64(last.stats.SentBytes-first.stats.SentBytes) / seconds
		r.ReceivedPerSecond = float64(last.stats.ReceivedBytes-first.stats.ReceivedBytes) / seconds
	}
	var closeErr error
	if leave || err != nil || !frame.Over {
		closeErr = b.Close()
	}
	r.Match = b.client.Result()
	if !frame.Over {
		r.Match.Desyncs = told
	}
	return r, cmp.Or(err, closeErr)
}

// Rematch asks for another match, which PlayMatch then plays.
func (b *Bot) Rematch() error {
	b.tick.Store(0)
	b.ready = Readiness{}
	return b.client.Rematch()
}

// matchStats takes the earlier matches out of the client's counts, which run from its dial.
func (b *Bot) matchStats() client.Stats {
	s, was := b.client.Stats(), b.earlier
	b.earlier = s
	depths := s.MeanRollbackDepth*float64(s.Rollbacks) - was.MeanRollbackDepth*float64(was.Rollbacks)
	s.Rollbacks -= was.Rollbacks
	s.MeanRollbackDepth = depths / float64(max(s.Rollbacks, 1))
	s.StalledTicks -= was.StalledTicks
	s.Inputs -= was.Inputs
	s.LateInputs -= was.LateInputs
	s.Repairs -= was.Repairs
	return s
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
	if b.relay != nil {
		err = errors.Join(err, b.relay.Close())
	}
	return err
}
