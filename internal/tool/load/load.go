// Package load fills a server with rooms of light bots, and measures how well
// it serves them. The bots are real clients of a game that costs next to nothing.
package load

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/net/server"
)

// Limits of a run.
const (
	MaxBots     = 20_000
	MaxDuration = 6 * time.Hour
)

// Config describes a run.
type Config struct {
	URL            string
	Rooms, Players int // Players is per room
	TickRate       int
	Duration       time.Duration // of each match
	TokenKey       []byte        // if set, the bots make their own tokens
	TokenAudience  string
}

// Report is the outcome of a run.
type Report struct {
	Rooms    int   `json:"rooms"`
	Players  int   `json:"players"`
	Finished int   `json:"finished"` // players who played their match to its end
	Ticks    int64 `json:"ticks"`    // of the shortest match
	Desyncs  int64 `json:"desyncs"`

	Inputs         int64   `json:"inputs"`
	ReplacedInputs int64   `json:"replaced_inputs"`
	ReplacedShare  float64 `json:"replaced_share"`
	StalledTicks   int64   `json:"stalled_ticks"`
	Reconnects     int64   `json:"reconnects"`

	// These are means over the bots. Whatever holds a datagram up, in the server too, adds to both.
	RoundTrip     float64 `json:"round_trip_ms"`
	RollbackDepth float64 `json:"mean_rollback_depth"`

	// Lateness is how much longer than the fastest one a confirmed tick took to
	// reach a bot, measured from its place on the schedule.
	LatenessMedian float64 `json:"tick_lateness_p50_ms"`
	LatenessP99    float64 `json:"tick_lateness_p99_ms"`
	LatenessMax    float64 `json:"tick_lateness_max_ms"`
}

func (c *Config) check() error {
	switch {
	case c.Players < 1 || c.Players > match.MaxSlots:
		return fmt.Errorf("a room has 1 to %d players, not %d", match.MaxSlots, c.Players)
	case c.Rooms < 1 || c.Rooms > MaxBots/c.Players:
		return fmt.Errorf("a run has at least 1 room and at most %d players in all", MaxBots)
	case c.TickRate < 1 || c.TickRate > match.MaxTickRate:
		return fmt.Errorf("the tick rate is 1 to %d, not %d", match.MaxTickRate, c.TickRate)
	case c.Duration <= 0 || c.Duration > MaxDuration:
		return fmt.Errorf("the duration must be above 0 and at most %v", MaxDuration)
	}
	return nil
}

// overtime is how long a match may overrun before its bots give up.
const overtime = 30 * time.Second

// Run plays the matches. It ends at the first refusal, since a server that is at
// a limit should not be pressed further. The report covers whatever was played,
// also when there is an error.
func Run(ctx context.Context, c Config) (Report, error) {
	if err := c.check(); err != nil {
		return Report{}, err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	var (
		late    histogram
		playing sync.WaitGroup
		dialed  sync.WaitGroup
		start   = make(chan struct{})
		bots    = make([]bot, c.Rooms*c.Players)
		dialing = make(chan struct{}, 8)
		prefix  = "load-" + rand.Text()[:8] // so that two runs never share a room
	)
	for i := range bots {
		if dialing <- struct{}{}; ctx.Err() != nil {
			break
		}
		dialed.Add(1)
		playing.Go(func() {
			cl, err := c.dial(ctx, fmt.Sprintf("%s-%d", prefix, i/c.Players), i)
			if err != nil {
				abort(err)
			}
			<-dialing
			if dialed.Done(); err != nil {
				return
			}
			<-start
			ctx, cancel := context.WithTimeoutCause(ctx, c.Duration+overtime, errors.New("the match did not end in time"))
			defer cancel()
			bots[i].play(ctx, cl, c.TickRate, &late)
		})
	}
	// A match starts when its bots play, so all run at once from first tick to last.
	dialed.Wait()
	close(start)
	playing.Wait()
	r, err := c.report(bots, &late)
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return r, err
}

func (c *Config) dial(ctx context.Context, room string, number int) (cl *client.Client[world, input], err error) {
	cfg := client.Config{Room: room, Players: c.Players, Ticks: max(1, int64(c.Duration)*int64(c.TickRate)/int64(time.Second))}
	if c.TokenKey != nil {
		ticket := server.Ticket{Room: room, Player: fmt.Sprint("bot-", number), Audience: c.TokenAudience}
		if cfg.Token, err = server.NewToken(c.TokenKey, ticket, time.Now().Add(time.Minute)); err != nil {
			return nil, err
		}
	}
	return client.Dial(ctx, c.URL, game(c.TickRate), cfg)
}

func (c *Config) report(bots []bot, late *histogram) (r Report, err error) {
	r = Report{Rooms: c.Rooms, Players: len(bots), Ticks: bots[0].stats.Confirmed}
	for i := range bots {
		b := &bots[i]
		if b.finished {
			r.Finished++
		} else if err == nil {
			err = b.err
		}
		if i%c.Players == 0 {
			r.Desyncs += b.stats.Desyncs
		}
		r.Ticks = min(r.Ticks, b.stats.Confirmed)
		r.Inputs += b.stats.Inputs
		r.ReplacedInputs += b.stats.LateInputs
		r.StalledTicks += b.stats.StalledTicks
		r.Reconnects += b.stats.Reconnects
		r.RoundTrip += b.roundTrips.Seconds() * 1000 / float64(max(b.frames, 1)) / float64(len(bots))
		r.RollbackDepth += b.stats.MeanRollbackDepth / float64(len(bots))
	}
	r.ReplacedShare = float64(r.ReplacedInputs) / float64(max(r.Inputs, 1))
	r.LatenessMedian, r.LatenessP99, r.LatenessMax = late.quantile(0.5), late.quantile(0.99), late.quantile(1)
	if err != nil {
		err = fmt.Errorf("%d of %d players did not finish: %w", r.Players-r.Finished, r.Players, err)
	}
	return r, err
}
