package room

import (
	"fmt"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// A machine lags once it has cost the match noticeLag, and until it has not for lagMemory.
	noticeLag, lagMemory = 250 * time.Millisecond, time.Second

	// The speed is reviewed every paceEvery. It falls for a machine whose checksums are
	// farBehind, which a round trip alone does not explain, and rises while none is near that.
	paceEvery             = time.Second
	farBehind, nearBehind = 900 * time.Millisecond, 650 * time.Millisecond
)

// pace is how fast the match should run. The schedule has how fast it does.
type pace struct {
	wanted       wire.Speed
	reviewedAt   time.Duration
	reviewedTick int64
	calm         int      // reviews since the speed was last cut
	slowest      *machine // for whose sake it runs slower
}

func (r *Room) setSpeed(speed wire.Speed) (refusal string) {
	if speed < wire.MinSpeed || speed > wire.MaxSpeed {
		return fmt.Sprintf("a speed of %d%% is not from %d%% to %d%%", speed, wire.MinSpeed, wire.MaxSpeed)
	}
	if why := r.need(wire.Paces); why != "" {
		return why
	}
	r.pace.wanted = speed
	r.runAt(speed)
	return ""
}

func (r *Room) runAt(speed wire.Speed) {
	if speed != r.speed {
		r.changeSpeed(speed)
		r.roster.edition++
	}
}

// follow keeps the speed just below what the slowest machine manages.
func (r *Room) follow() {
	p := &r.pace
	window := r.awake - p.reviewedAt
	if !r.config.FollowSlowest || window < paceEvery {
		return
	}
	// It rises ever faster after a cut, so that a machine that stays slow is seldom outrun,
	// and one that has recovered is soon at full speed.
	p.calm = min(p.calm+1, 20)
	newest, speed := r.log.newest(), min(r.speed+r.speed*wire.Speed(p.calm*p.calm)/2000, p.wanted)
	made := newest - p.reviewedTick
	for c := range r.roster.conns() {
		m := c.machine
		checked := m.account.checked()
		done := checked - m.reviewed
		m.reviewed = checked
		// A game that stands still is not slow, and is dropped in the usual way.
		if m.bit()&r.roster.present == 0 || !c.down.active || done <= 0 {
			continue
		}
		// A slower match does not shrink the limits: a machine's frames stay as long as they are.
		limit := func(d time.Duration) int64 { return max(r.ticks(d), r.paced(d)) }
		managed := wire.Speed(wire.At(done) * 100 / wire.Span(window, r.rate))
		switch behind := newest - checked; {
		case behind > limit(farBehind) && done <= made && managed*85/100 < speed:
			speed, p.slowest, p.calm = managed*85/100, m, 0 // the rest lets it catch up
		case behind > limit(nearBehind):
			speed = min(speed, r.speed)
		}
	}
	p.reviewedAt, p.reviewedTick = r.awake, newest
	if r.phase == wire.Running && r.phaseSince <= r.awake-window {
		r.runAt(max(speed, wire.MinSpeed))
	}
}

// watchLag notes who holds the match up, and charges the time that is lost to them.
func (r *Room) watchLag(elapsed time.Duration) {
	var stalling uint64
	ticking := r.phase == wire.Countdown || r.phase == wire.Running
	if ticking && r.config.Wait && r.position() >= wire.At(r.log.End+int64(r.config.Tolerance)) {
		stalling = r.awaited(r.log.End)
	}
	for _, m := range r.roster.machines {
		if len(m.seats) == 0 {
			continue
		}
		lags := m.seats[0].state == wire.Playing && m.seats[0].inputs.replaced >= r.paced(noticeLag)
		if m.slots()&stalling != 0 {
			m.allowance.stalled += elapsed
			lags = r.stalledFor() > noticeLag
		} else if m == r.pace.slowest && r.speed < r.pace.wanted && ticking {
			// A host must not be able to spend an opponent's allowance by asking for more speed.
			due := min(r.pace.wanted, r.config.Speed)
			m.allowance.stalled += elapsed * time.Duration(max(due-r.speed, 0)) / time.Duration(due)
			lags = true
		}
		if lags && ticking {
			m.laggedAt = r.awake
		}
		if lagging := m.laggedAt > 0 && r.awake-m.laggedAt < lagMemory; lagging != m.lagging {
			m.lagging = lagging
			r.roster.edition++
		}
		if r.spent(m) && r.underWay() {
			r.dismiss(m)
		}
	}
}

// spent reports whether a machine has held the match up for longer than it may.
func (r *Room) spent(m *machine) bool {
	return r.config.StallTime > 0 && m.allowance.stalled > r.config.StallTime
}

// dismiss drops a machine, and once a tick has said so throws it out: back in the
// match, it would only stall it again.
func (r *Room) dismiss(m *machine) {
	for _, s := range m.seats {
		if s.state == wire.Playing {
			r.roster.fire(s, fallsBehind)
		}
	}
	if m.slots()&r.roster.present == 0 {
		r.ban(m, wire.Limit, fmt.Sprintf("the player has held the match up for more than %v", r.config.StallTime))
	}
}
