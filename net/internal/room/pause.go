package room

import "github.com/lockstep/lockstep/net/internal/wire"

// pause is whether the match should be paused. The next tick makes it so.
type pause struct {
	wanted bool
	by     int // the slot that asked last, or -1 for the room
}

// onPauseTick reports whether the newest tick began a pause. The next one ends it.
func (r *Room) onPauseTick() bool { return r.log.At(r.log.newest()).tick.Paused }

// takePause answers a request to pause or to resume. A client repeats one that a
// lost connection left unanswered, which must not undo what others did since.
func (r *Room) takePause(c *Conn, p *wire.Pause) *wire.Error {
	m := c.machine
	if m.watches {
		return wire.Errorf(wire.Denied, "a spectator cannot pause")
	}
	answers := c.features.Has(wire.Answers)
	if !answers || p.Serial > m.asked.Serial {
		m.asked = wire.Answer{Serial: p.Serial}
		if p.On {
			m.asked.Refusal = r.whyNoPause(m)
		}
		if m.asked.Refusal == "" {
			r.wishPause(p.On, m.slot())
		}
	}
	if answers {
		c.send(&m.asked)
	}
	return nil
}

// whyNoPause returns why a machine cannot pause, if it cannot. Any player may
// resume, even one who has yet to join: nobody joins while no ticks pass.
func (r *Room) whyNoPause(m *machine) string {
	switch ro := &r.roster; {
	case r.config.NoPause:
		return "the room allows no pauses"
	case r.phase == wire.Lobby:
		return "the match cannot be paused before it starts"
	case !r.underWay():
		return "the match cannot be paused after its end"
	case (ro.joined&^ro.departed|ro.in(wire.Playing))&m.bit() == 0:
		return "a player cannot pause before it has joined the match"
	}
	return ""
}

func (r *Room) wishPause(on bool, by int) {
	r.pause = pause{on, by}
	// The way back into a pause leads through the tick that resumes. Otherwise a player
	// could keep that tick waiting for ever, and never be overdue.
	if r.phase == wire.Paused && !on {
		r.admitCaughtUp() // the one who asks may have come back this instant
		r.enter(wire.Running)
	}
}

// endPause resumes when the pause has lasted too long, or has nobody to wait for.
func (r *Room) endPause() {
	if r.phase != wire.Paused {
		return
	}
	since := r.log.At(r.log.newest()).at
	if r.awake-since > r.config.MaxPause || r.roster.joined&^r.roster.departed == 0 {
		r.wishPause(false, -1)
	}
}
