package netsim

import (
	"cmp"
	"slices"
	"time"
)

// faultEvery is the mean time between the faults of one client.
const faultEvery = 4

// misbehave now and then does something to a client that is in the match.
func (c *Control[W, I]) misbehave() {
	r := c.chaos
	if c.frame.Current == nil || r.IntN(faultEvery*cmp.Or(c.config.FrameRate, c.run.game.TickRate)) > 0 {
		return
	}
	upTo := func(d time.Duration) time.Duration { return time.Duration(r.Int64N(int64(d))) }
	percent := func(most int) float64 { return float64(r.IntN(most+1)) / 100 }
	anchor := c.index == slices.IndexFunc(c.run.config.Clients, func(c Client[W, I]) bool { return !c.Spectate && c.JoinAt == 0 })
	switch n := r.IntN(20); {
	case n < 6:
		c.path.link = Link{
			RTT: upTo(400 * time.Millisecond), Jitter: upTo(60 * time.Millisecond),
			Loss: percent(25), Burst: float64(r.IntN(5)), Duplicate: percent(10), Reorder: percent(10),
		}
	case n < 9:
		c.Outage(upTo(2 * time.Second))
	case n < 10:
		c.Outage(upTo(8 * time.Second))
	case n < 12:
		c.Cut()
	case n < 14:
		c.Freeze(upTo(time.Second) << r.IntN(4))
	case n < 16:
		_ = c.SetDelay(r.IntN(8), r.IntN(2)*16) // in range
	case n < 17:
		c.Pause()
		c.run.clock.after(upTo(2*time.Second), c.run.resume)
	case anchor:
	case n < 19:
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
