package room

import (
	"fmt"
	"math/bits"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

const (
	// countdown lets the news of the start reach the clients, and their first
	// inputs come back.
	countdown = 500 * time.Millisecond
	// maxUnsettled bounds the ticks that wait for a checksum, from a slow referee or
	// from players who are all slow. Beyond it the room keeps their pace.
	maxUnsettled = 15 * time.Second
)

// gather starts the match once enough players are ready.
func (r *Room) gather() {
	r.holdAt(0)
	isReady := func(m *machine) bool { return m.conn != nil && m.conn.down.active && r.awake-m.heardAt < stale }
	ready, connected := 0, 0
	for c := range r.roster.conns() {
		connected++
		if isReady(c.machine) {
			ready += len(c.machine.seats)
		}
	}
	switch waited := r.awake - r.phaseSince; {
	case ready >= r.config.Players:
		r.roster.start(isReady)
		r.enter(wire.Countdown)
		r.shift = r.beat() + r.ticks(countdown)
		r.stats.Started = true
		if r.config.Hooks.Started != nil {
			r.config.Hooks.Started()
		}
	case waited > r.config.StartTimeout:
		r.finish(wire.Abandoned, 0, fmt.Sprintf("only %d of %d players came within %v", ready, r.config.Players, r.config.StartTimeout))
	case connected == 0 && !r.roster.occupied() && !r.config.KeepEmpty && (r.visited || waited > r.config.Timeout):
		r.finish(wire.Abandoned, 0, "everyone left before the start")
	}
}

// confirm confirms every tick that is due and can be.
func (r *Room) confirm() {
	for r.underWay() {
		ro, next := &r.roster, r.log.End
		// The game hears of the last player's leaving first, unless there has been no tick.
		if !ro.occupied() && (ro.departed == 0 || next == 1) {
			r.finish(wire.Abandoned, next-1, "every player has left")
			return
		}
		r.admitCaughtUp()
		r.endPause()
		// While nobody plays, the only ticks are those with something to tell.
		eventful := ro.in(wire.Playing)|ro.present|ro.departed != 0 || r.pause.wanted || r.onPauseTick()
		if r.held() || !eventful || next-r.tally.settled > r.ticks(maxUnsettled) {
			r.holdAt(next - 1)
			return
		}
		late, tolerance := r.position()-wire.At(next), int64(r.config.Tolerance)
		switch awaited := r.awaited(next); {
		case late < 0, awaited != 0 && late < wire.At(tolerance):
			return
		case awaited == 0 || !r.config.Wait:
			r.emit()
		case r.stalledFor() > r.config.Timeout:
			for _, slot := range slotsOf(awaited) {
				ro.fire(&ro.seats[slot], fallsBehind)
			}
		default:
			r.holdAt(next + tolerance)
			return
		}
	}
}

// admitCaughtUp lets loading players into the match.
func (r *Room) admitCaughtUp() {
	ro, next := &r.roster, r.log.End
	for i := range ro.seats {
		s := &ro.seats[i]
		if s.state != wire.Loading || s.machine.conn == nil || ro.departed&s.bit() != 0 {
			continue // a newcomer lets the slot's last player leave first
		}
		in := s.inputs.has(next)
		if ro.present&s.bit() != 0 {
			// No tick has said that it was gone. One must, unless it went and came back
			// within a pause, and so has missed nothing.
			d := &s.machine.conn.down
			in = r.phase == wire.Paused && d.flowing && d.ack == next-1
		}
		if in {
			ro.fire(s, catchesUp)
			s.inputs.lagging = false
		}
	}
}

// awaited returns the slots whose input a tick waits for.
func (r *Room) awaited(tick int64) (slots uint64) {
	for i := range r.roster.seats {
		if s := &r.roster.seats[i]; s.state == wire.Playing && !s.inputs.has(tick) && !s.inputs.lagging {
			slots |= s.bit()
		}
	}
	return slots
}

// stalledFor returns how long the next tick has been waiting for inputs.
func (r *Room) stalledFor() time.Duration {
	if r.phase == wire.Countdown {
		return r.awake - r.phaseSince - countdown
	}
	return r.awake - max(r.log.At(r.log.newest()).at, r.phaseSince)
}

// emit confirms the next tick.
func (r *Room) emit() {
	wasPaused := r.onPauseTick()
	e := r.log.begin(r.log.End+r.shift, r.awake)
	t := &e.tick
	r.tally.open(r.awake)
	r.roster.stamp(t)
	for i := range r.roster.seats {
		r.fillInput(t, &r.roster.seats[i])
	}
	t.Paused, t.Resumed = r.pause.wanted && !wasPaused, wasPaused
	r.applyCommands(e)
	r.log.seal(e)
	r.reportChanges(t)

	if r.phase == wire.Countdown {
		r.enter(wire.Running)
	}
	if t.Number == r.config.Ticks {
		r.finish(wire.Completed, t.Number, "")
	} else if t.Paused {
		r.enter(wire.Paused)
	}
}

func (r *Room) fillInput(t *match.Tick, s *seat) {
	input := r.log.shape.Input(t, s.slot)
	if s.state != wire.Playing {
		clear(input)
		return
	}
	r.stats.Inputs++
	if !s.inputs.fill(input, t.Number, r.ticks(repeatFor)) {
		return
	}
	t.Replaced |= s.bit()
	r.stats.Replaced++
	if s.inputs.replaced >= r.ticks(r.config.Timeout) {
		r.roster.fire(s, fallsBehind)
	}
}

// reportChanges tells the driver what a tick tells the game.
func (r *Room) reportChanges(t *match.Tick) {
	for kind, slots := range [...]uint64{Joined: t.Joined, Left: t.Left, Dropped: t.Dropped, Rejoined: t.Rejoined} {
		for _, slot := range slotsOf(slots) {
			r.event(Event{Kind: EventKind(kind), Tick: t.Number, Slot: slot, Player: r.roster.players[slot]})
		}
	}
	if t.Paused {
		r.event(Event{Kind: Paused, Tick: t.Number, Slot: r.pause.by})
	}
	if t.Resumed {
		r.event(Event{Kind: Resumed, Tick: t.Number, Slot: r.pause.by})
	}
}

func slotsOf(mask uint64) (slots []int) {
	for ; mask != 0; mask &= mask - 1 {
		slots = append(slots, bits.TrailingZeros64(mask))
	}
	return slots
}
