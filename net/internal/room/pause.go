package room

import (
	"fmt"
	"time"

	"github.com/lockstep/lockstep/net/internal/wire"
)

// pause is whether the match should be paused. The next tick makes it so.
type pause struct {
	wanted bool
	by     int        // the slot that asked last, or -1 for the room
	payer  *allowance // whose time it takes
}

// allowance is what a player has spent of the others' patience in this match.
type allowance struct {
	pauses, repairs int
	paused, stalled time.Duration
}

// allowanceOf returns a player's. One with an id keeps it, however often it leaves and comes back.
func (r *Room) allowanceOf(player string) *allowance {
	a := r.allowances[player]
	if a == nil {
		a = new(allowance)
		if player != "" && len(r.allowances) < maxRemembered {
			r.allowances[player] = a
		}
	}
	return a
}

// onPauseTick reports whether the newest tick began a pause. The next one ends it.
func (r *Room) onPauseTick() bool { return r.log.At(r.log.newest()).tick.Paused }

// takePause takes the request of a client that expects no answer.
func (r *Room) takePause(m *machine, on bool) *wire.Error {
	switch {
	case m.watches:
		return wire.Errorf(wire.Denied, "a spectator cannot pause")
	case on:
		r.askPause(m)
	default:
		r.wishPause(false, m)
	}
	return nil
}

// askPause pauses for a player, or returns why not. Any player may resume, even one
// who has yet to join: nobody joins while no ticks pass.
func (r *Room) askPause(m *machine) (refusal string) {
	switch ro := &r.roster; {
	case r.config.NoPause:
		return "the room allows no pauses"
	case r.phase == wire.Lobby:
		return "the match cannot be paused before it starts"
	case !r.underWay():
		return "the match cannot be paused after its end"
	case (ro.joined&^ro.departed|ro.in(wire.Playing))&m.bit() == 0:
		return "a player cannot pause before it has joined the match"
	case r.pause.wanted:
		return ""
	}
	refusal = r.spendPause(m.allowance)
	if refusal == "" {
		r.wishPause(true, m)
	}
	return refusal
}

// spendPause takes one pause from an allowance, or returns why there is none left.
func (r *Room) spendPause(a *allowance) (refusal string) {
	switch c := &r.config; {
	case c.Pauses > 0 && a.pauses >= c.Pauses:
		return fmt.Sprintf("the player has had its %d pauses", c.Pauses)
	case c.PauseTime > 0 && a.paused >= c.PauseTime:
		return fmt.Sprintf("the player has paused for its %v", c.PauseTime)
	}
	a.pauses++
	r.pause.payer = a
	return ""
}

// wishPause takes the wish of a machine, or of the room if that is nil.
func (r *Room) wishPause(on bool, m *machine) {
	if on == r.pause.wanted {
		return
	}
	r.pause.wanted, r.pause.by = on, -1
	if m != nil {
		r.pause.by = m.slot()
	}
	// The way back into a pause leads through the tick that resumes. Otherwise a player
	// could keep that tick waiting for ever, and never be overdue.
	if r.phase == wire.Paused && !on {
		r.admitCaughtUp() // the one who asks may have come back this instant
		r.enter(wire.Running)
	}
}

// pauseFor has the tick that drops some slots pause too, if the rules say so and one
// of them can pay for it.
func (r *Room) pauseFor(dropped uint64) {
	if !r.config.PauseForDropped {
		return
	}
	for _, slot := range wire.Slots(dropped) {
		if m := r.roster.seats[slot].machine; m != nil && !r.pause.wanted && !r.spent(m) && r.spendPause(m.allowance) == "" {
			r.pause.wanted, r.pause.by = true, -1
		}
	}
}

// endPause resumes when the pause has lasted too long, or has nobody to wait for.
func (r *Room) endPause(elapsed time.Duration) {
	if r.phase != wire.Paused {
		return
	}
	ro, p, newest := &r.roster, &r.pause, r.log.newest()
	p.payer.paused += elapsed
	holders := ro.joined &^ ro.departed &^ ro.unclaimed()
	missing := ro.findSeat(func(s *seat) bool {
		back := s.state == wire.Playing || s.state == wire.Loading && s.machine.upToDate(newest) && s.machine.conn.down.active
		return holders&s.bit() != 0 && !back
	})
	switch {
	case r.awake-r.log.At(newest).at > r.config.MaxPause,
		r.config.PauseTime > 0 && p.payer.paused >= r.config.PauseTime,
		holders == 0,
		p.by < 0 && missing == nil:
		r.wishPause(false, nil)
	}
}
