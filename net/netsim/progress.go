package netsim

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/lockstep/lockstep/net/internal/peer"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// judgeProgress checks that everyone who could finish did, and with the right world.
// misled says that saboteurs have had the room agree on a wrong one.
func (r *run[W, I]) judgeProgress(misled bool) error {
	for _, c := range r.clients {
		if err := r.judgeSuccess(c); err != nil {
			return fmt.Errorf("client %d %w", c.index, err)
		}
	}
	for _, c := range r.clients {
		stats := c.Stats()
		switch {
		case c.config.Step != nil, !c.started, c.retired, !c.admitted && !c.ended() && !r.room.Done(), c.gone && stats.Err == nil:
		case stats.Err != nil && !r.excused(c, stats.Err, misled):
			return fmt.Errorf("client %d: %w", c.index, stats.Err)
		case stats.Err != nil:
		case !stats.Finished:
			return fmt.Errorf("client %d is stuck after tick %d", c.index, stats.Verified)
		case r.result.Outcome == wire.Abandoned && !r.fleet.doomed && r.result.Tick > r.first && stats.Slot >= 0:
			return fmt.Errorf("the match was abandoned on tick %d with client %d still in it", r.result.Tick, c.index)
		case c.skipped() > 0 && !misled && !c.mayLoseItsPlace() && !c.strayed:
			return fmt.Errorf("client %d skipped %d ticks, though it was never gone for long", c.index, c.skipped())
		}
	}
	if len(r.recorded) > int(r.first) && !r.forced {
		if n := bits.OnesCount64(r.recorded[r.first].tick.Present); n < r.rules.Players {
			return fmt.Errorf("the match started with %d of %d players", n, r.rules.Players)
		}
	}
	return nil
}

// judgeSuccess checks a client that says that it has completed the match.
func (r *run[W, I]) judgeSuccess(c *Control[W, I]) error {
	told, over := c.peer.Result()
	if !over || !c.frame.Over || c.retired {
		return nil
	}
	if told.Outcome != wire.Completed {
		// Slowness alone is no reason: the room waits for checksums while they come.
		if r.result.Outcome == wire.Completed && c.present && c.config.Step == nil && !c.mayLoseItsPlace() {
			return fmt.Errorf("played to the end, and yet only tick %d of %d is agreed", r.result.Agreed, r.result.Tick)
		}
		return nil
	}
	switch w, tick := c.World(); {
	case w == nil || tick != r.result.Tick:
		return fmt.Errorf("reports a completed match on tick %d of %d", tick, r.result.Tick)
	case r.result.Agreed != tick:
		return fmt.Errorf("reports a completed match, of whose %d ticks only %d are agreed", tick, r.result.Agreed)
	case sim.Checksum(w) != r.result.Checksum:
		return fmt.Errorf("reports a completed match with checksum %016x, and holds a world with %016x", r.result.Checksum, sim.Checksum(w))
	}
	return nil
}

// mayLoseItsPlace reports whether a client was ever out of the match for about as long
// as the room keeps a place, or its ticks.
func (c *Control[W, I]) mayLoseItsPlace() bool {
	rules := &c.run.rules
	return c.health.absent.longest > min(rules.Hold, rules.History)-c.path.link.recovery()
}

// excused reports whether a client that has done nothing wrong may end with an error.
func (r *run[W, I]) excused(c *Control[W, I], err error, misled bool) bool {
	closed, ok := errors.AsType[*wire.Error](err)
	if !ok {
		return false
	}
	if (r.fleet.doomed || c.strayed && (c.health.absent.to > 0 || !c.present)) && closed.Code != wire.Protocol {
		return true
	}
	switch closed.Code {
	case wire.Timeout:
		return c.health.cutOff.longest > peer.DefaultTimeout-c.path.link.recovery() || !c.admitted && c.health.absent.to > 0
	case wire.Gone:
		// One that came too late to get a world has waited no longer than the watchdog allows.
		return c.mayLoseItsPlace() || c.unsupplied || c.again && r.result.Tick > r.first || c.frame.Current == nil && c.lastPhase >= wire.Settling && (r.result.Tick > r.first || !c.admitted)
	case wire.Diverged:
		return misled
	case wire.Limit:
		if r.rules.StallTime > 0 && c.health.harmedAt > c.startedAt {
			return true
		}
		return slices.ContainsFunc(r.clients, func(o *Control[W, I]) bool {
			return o.frame.Current != nil && len(sim.Encode(o.frame.Current)) > r.rules.MaxSnapshot
		})
	}
	return false
}
