package netsim

import (
	"cmp"
	"slices"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// faultEvery is the mean time between the faults of one client, in seconds.
const faultEvery = 4

// misbehave now and then does something to a client that has been admitted.
func (c *Control[W, I]) misbehave() {
	r := c.chaos
	upTo := func(d time.Duration) time.Duration { return time.Duration(r.Int64N(int64(d))) }
	if !c.drawn {
		c.drawn = true
		if r.IntN(6) == 0 {
			c.Freeze(upTo(8 * time.Second)) // a level that loads slowly keeps the others in the lobby
		}
	}
	if !c.admitted || r.IntN(faultEvery*cmp.Or(c.config.FrameRate, c.run.game.TickRate)) > 0 {
		return
	}
	percent := func(most int) float64 { return float64(r.IntN(most+1)) / 100 }
	anchor := c.index == slices.IndexFunc(c.run.config.Clients, func(c Client[W, I]) bool { return !c.Spectate && c.JoinAt == 0 })
	if c.run.config.Servers > 0 && r.IntN(8) == 0 {
		c.troubleFleet(upTo)
		return
	}
	switch n := r.IntN(26); {
	case n < 6:
		c.setLink(Link{
			RTT: upTo(400 * time.Millisecond), Jitter: upTo(60 * time.Millisecond), Bandwidth: c.path.link.Bandwidth,
			Loss: percent(25), Burst: float64(r.IntN(5)), Duplicate: percent(10), Reorder: percent(10),
		})
	case n < 9:
		c.Outage(upTo(2 * time.Second))
	case n < 10:
		c.Outage(upTo(8 * time.Second))
	case n < 12:
		c.Cut()
	case n < 13:
		c.strand()
	case n < 15:
		c.Freeze(upTo(time.Second) << r.IntN(4))
	case n < 16:
		c.Halt(upTo(5*time.Second) << r.IntN(3))
	case n < 17:
		c.stepTime = upTo(wire.At(3).Duration(c.run.game.TickRate))
		c.run.clock.after(upTo(10*time.Second), func() { c.stepTime = c.config.StepTime })
	case n < 19:
		_ = c.SetDelay(r.IntN(8), r.IntN(2)*16) // in range
	case n < 21:
		c.Pause()
		c.run.clock.after(upTo(2*time.Second)<<(2*r.IntN(2)), c.run.resume)
	case n < 22:
		c.Resume()
	case anchor && n < 23:
		c.run.stall(upTo(7 * time.Second))
	case anchor || c.frame.Current == nil && !c.config.Spectate:
		// The match could not end without the first player, nor start without the others.
	case n < 25:
		c.Leave()
	default:
		c.Crash()
	}
}

// resume has every player ask for the end of a pause.
func (r *run[W, I]) resume() {
	for _, c := range r.clients {
		c.Resume()
	}
}
