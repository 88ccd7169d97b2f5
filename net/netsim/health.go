package netsim

import (
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// health is what has been done to a client, as far as that excuses it.
type health struct {
	hurtAt time.Duration // when something last kept it from playing
	// harmedAt is the same, but for a lone fault that should cost it nothing.
	harmedAt time.Duration

	// A spell is a stretch of trouble, with no break long enough to recover in.
	cutOff, absent spell
}

type spell struct{ from, to, longest time.Duration }

func (s *spell) extend(now, recovery time.Duration) {
	if s.to == 0 || now-s.to > recovery {
		s.from = now
	}
	s.to, s.longest = now, max(s.longest, now-s.from)
}

// skip leaves the time since the spell was last extended out of it.
func (s *spell) skip(now, recovery time.Duration) {
	if now-s.to <= recovery {
		s.from, s.to = s.from+now-s.to, now
	}
}

func (h *health) hurt(now time.Duration) { h.hurtAt, h.harmedAt = now, now }

// jolt notes a fault that a client should get over before the room drops it.
func (h *health) jolt(now time.Duration) {
	if now-h.hurtAt < waitLimit {
		h.harmedAt = now
	}
	h.hurtAt = now
}

// mild reports whether a link is one on which everything goes by the book.
func (l Link) mild() bool { return l.Loss <= 0.05 && l.RTT+l.Jitter <= 250*time.Millisecond }

// hopeless reports whether a link is worse than any that a match is promised on.
func (l Link) hopeless() bool { return l.Loss > 0.3 || l.Burst > 8 || l.RTT+l.Jitter > time.Second }

// recovery returns how long a client may need to get a new connection going.
func (l Link) recovery() time.Duration {
	if l.mild() {
		return 3 * time.Second
	}
	return 7 * time.Second
}

// slow reports whether a client's game takes too long over a frame to have its inputs
// in time, or has fallen behind for the cost of its steps.
func (c *Control[W, I]) slow() bool {
	return c.config.FrameRate > 0 && c.config.FrameRate < 5 || c.Now()-c.laboredAt < time.Second && c.laboredAt > 0
}

// behind returns how far the client's world is behind the room's, beyond its delay.
func (c *Control[W, I]) behind() time.Duration {
	return wire.At(c.run.watchdog.tick-c.peer.Stats().Verified).Duration(c.run.game.TickRate) - c.delay()
}

// examine brings a client's health up to date.
func (c *Control[W, I]) examine() {
	h, link, now := &c.health, c.path.link, c.Now()
	unreachable, stalled := c.path.down() || link.hopeless() || c.run.reign != nil && c.severed(c.run.reign.host), now < c.run.server.until
	suspended, frozen := now < c.suspendedUntil, now < c.frozenUntil
	// Only the silence that a client is awake for counts towards its timeout.
	if suspended && h.cutOff.to > 0 {
		h.cutOff.skip(now, link.recovery())
	} else if unreachable || stalled || c.end != nil && c.end.stranded {
		h.cutOff.extend(now, link.recovery())
	}
	if unreachable || stalled || suspended || frozen || c.slow() && c.behind() > c.run.rules.History-c.run.rules.Hold {
		if c.run.watchdog.paused && h.absent.to > 0 {
			h.absent.skip(now, link.recovery())
		}
		h.absent.extend(now, link.recovery())
	}
	switch {
	case unreachable || suspended || frozen || c.slow():
		h.hurt(now)
	case stalled || c.run.adrift():
		h.hurtAt = now
	case !link.mild():
		h.harmedAt = now
	}
}
