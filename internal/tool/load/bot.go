package load

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// world depends on every input, so that one wrong input is a desync.
type world struct{ Digest uint64 }

type input struct{ Keys uint32 }

func game(tickRate int) sim.Game[world, input] {
	return sim.Game[world, input]{
		Name: "lockstep-load", Version: "1", TickRate: tickRate,
		Step: func(w *world, t *sim.Tick[input]) {
			for _, p := range t.Players {
				w.Digest = w.Digest*1099511628211 + uint64(p.Input.Keys) + 1
			}
		},
	}
}

// ticksPerChange is how long a bot holds an input on average.
const ticksPerChange = 8

// bot is what one player has seen.
type bot struct {
	stats      client.Stats
	frames     int
	roundTrips time.Duration // the sum of what it was on each frame
	finished   bool
	err        error
}

func (b *bot) play(ctx context.Context, c *client.Client[world, input], tickRate int, late *histogram) {
	defer c.Close()
	period := time.Second / time.Duration(tickRate)
	time.Sleep(rand.N(period)) // real players' frames are not in step
	frames := time.NewTicker(period)
	defer frames.Stop()
	var in input
	clock := arrivals{tickRate: tickRate, late: late}
	c.Watch(rollback.OnConfirmed(clock.note))
	for ctx.Err() == nil {
		<-frames.C
		if rand.N(ticksPerChange) == 0 {
			in.Keys = rand.Uint32()
		}
		frame, err := c.Update(in)
		b.stats = c.Stats()
		b.frames++
		b.roundTrips += b.stats.RoundTrip
		clock.observe(time.Now(), b.stats.Confirmed, b.stats.LastHeard)
		b.err = err
		if err != nil {
			return
		}
		if frame.Over {
			outcome := c.Result().Outcome
			b.finished = outcome == client.Completed
			if !b.finished {
				b.err = fmt.Errorf("the match ended as %q", outcome)
			}
			return
		}
	}
	b.err = context.Cause(ctx)
}
