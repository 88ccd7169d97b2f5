package room

import (
	"fmt"
	"slices"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// countdown lets the news of the start reach the clients, and their first
	// inputs come back.
	countdown = 500 * time.Millisecond
	// maxUnsettled bounds the ticks that wait for a slow referee.
	maxUnsettled = 15 * time.Second
)

// pause is whether the match is paused, and whether it should be.
type pause struct {
	on, wanted bool
	by         int
	since      time.Duration
}

// gather starts the match once enough players are ready.
func (r *Room) gather() {
	r.holdAt(0)
	ready := 0
	for _, m := range r.members {
		if !m.closed && m.seat != nil && m.active {
			ready++
		}
	}
	if ready < r.config.Players {
		empty := len(r.members) == 0 && r.findSeat(func(s *seat) bool { return s.taken }) == nil
		if r.now-r.phaseSince > r.config.StartTimeout {
			r.finish(wire.Abandoned, 0, fmt.Sprintf("only %d of %d players came within %v", ready, r.config.Players, r.config.StartTimeout))
		} else if empty && !r.config.KeepEmpty && (r.visited || r.now-r.phaseSince > r.config.Timeout) {
			r.finish(wire.Abandoned, 0, "everyone left before the start")
		}
		return
	}
	for _, m := range r.members {
		if !m.closed && m.seat != nil && m.active {
			m.seat.starting = true
		}
	}
	r.enter(playing)
	r.shift = r.beat() + r.ticks(countdown)
	r.stats.Started = true
	if r.config.Hooks.Started != nil {
		r.config.Hooks.Started()
	}
}

// held reports whether the schedule stands still for an unknown time.
func (r *Room) held() bool {
	return r.phase == lobby || r.phase == playing && r.pause.on && r.pause.wanted
}

// confirm confirms every tick that is due and can be.
func (r *Room) confirm() {
	for r.phase == playing {
		next := r.log.End
		awaited, occupied, eventful := r.survey(next)
		if !occupied {
			r.finish(wire.Abandoned, next-1, "every player has left")
			return
		}
		if players, _ := r.census(); r.held() && (players == 0 || r.now-r.pause.since > r.config.MaxPause) {
			r.pause.wanted, r.pause.by, r.pause.since = false, -1, r.now
		}
		if r.held() || !eventful || next-r.settled > r.ticks(maxUnsettled) {
			r.holdAt(next - 1)
			return
		}
		late, tolerance := r.position()-wire.At(next), int64(r.config.Tolerance)
		switch {
		case late < 0, awaited != 0 && late < wire.At(tolerance):
			return
		case awaited != 0 && r.config.Wait:
			if !r.dropOverdue(awaited) {
				r.holdAt(next + tolerance)
				return
			}
		default:
			r.emit(next)
			if next == r.config.Ticks {
				r.finish(wire.Completed, next, "")
			}
		}
	}
}

// survey returns the slots whose input a tick waits for, whether any slot is
// taken, and whether anybody would be present, come or go on that tick.
func (r *Room) survey(tick int64) (awaited uint64, occupied, eventful bool) {
	for i := range r.seats {
		s := &r.seats[i]
		if !s.taken {
			continue
		}
		occupied = true
		eventful = eventful || r.present(s) || s.leaving && s.since > 0 || r.plays(s, tick)
		if r.plays(s, tick) && !s.has(tick) && !s.lagging {
			awaited |= s.bit()
		}
	}
	return awaited, occupied, eventful
}

// plays reports whether s is present on the next tick. A newcomer is from the
// first tick for which its input is in time.
func (r *Room) plays(s *seat, tick int64) bool {
	return s.member != nil && !s.drop && (r.present(s) || s.starting || s.has(tick))
}

// dropOverdue drops the players for which a stalled room has waited too long.
func (r *Room) dropOverdue(awaited uint64) bool {
	if r.now-max(r.log.At(r.confirmed()).at, r.phaseSince+countdown, r.pause.since) <= r.config.Timeout {
		return false
	}
	for i := range r.seats {
		if s := &r.seats[i]; awaited&s.bit() != 0 {
			s.drop = true
		}
	}
	return true
}

// emit confirms the next tick.
func (r *Room) emit(number int64) {
	e := r.log.Push()
	before, t := &r.log.At(number-1).tick, &e.tick
	*e = entry{record: slices.Grow(e.record[:0], wire.UsualRecord), commands: e.commands[:0], votes: e.votes[:0], beat: number + r.shift, at: r.now,
		tick: match.Tick{Number: number, Present: before.Present, Inputs: append(t.Inputs[:0], before.Inputs...), Commands: t.Commands[:0]}}
	for i := range r.seats {
		if s := &r.seats[i]; s.taken {
			r.fillSlot(t, s)
		}
	}
	if p := &r.pause; p.on != p.wanted {
		p.on, p.since = p.wanted, r.now
		t.Paused, t.Resumed = p.on, !p.on
		kind := Resumed
		if p.on {
			kind = Paused
		}
		r.event(Event{Kind: kind, Tick: number, Slot: p.by})
	}
	r.applyCommands(e)
	e.record = r.shape.AppendRecord(e.record, before, t, r.ids)
}

// fillSlot turns one slot of t from what it was on the tick before into what it is now.
func (r *Room) fillSlot(t *match.Tick, s *seat) {
	bit, input := s.bit(), r.shape.Input(t, s.slot)
	was, is := t.Present&bit != 0, r.plays(s, t.Number)
	change := func(mask *uint64, kind EventKind) {
		*mask |= bit
		r.event(Event{Kind: kind, Tick: t.Number, Slot: s.slot})
	}
	s.starting, s.drop = false, false
	if !is {
		t.Present &^= bit
		clear(input)
		if s.leaving && s.since > 0 {
			change(&t.Left, Left)
			r.free(s)
		} else if was {
			change(&t.Dropped, Dropped)
		}
		return
	}
	if !was {
		if s.since == 0 {
			s.since = t.Number
			change(&t.Joined, Joined)
		} else {
			change(&t.Rejoined, Rejoined)
		}
		t.Present |= bit
		s.lagging = false
	}
	r.stats.Inputs++
	if s.has(t.Number) {
		copy(input, s.input(t.Number, len(input)))
		s.replaced = 0
		return
	}
	t.Replaced |= bit
	r.stats.Replaced++
	s.lagging = true
	if s.replaced++; s.replaced > r.ticks(repeatFor) {
		clear(input)
	}
	s.drop = s.replaced >= r.ticks(r.config.Timeout)
}

// setPause takes a player's wish. Any present player may pause and resume.
func (r *Room) setPause(s *seat, on bool) {
	if r.phase != playing || r.config.NoPause || !r.present(s) {
		return
	}
	if r.held() && !on {
		r.pause.since = r.now // nobody is overdue for the time of the pause
	}
	r.pause.wanted, r.pause.by = on, s.slot
}
