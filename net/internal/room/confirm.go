package room

import (
	"time"

	"github.com/lockstep/lockstep/internal/base/pack"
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

// confirm confirms every tick that is due and can be.
func (r *Room) confirm() {
	for r.underWay() {
		ro, next := &r.roster, r.log.End
		// The game hears of the last player's leaving first, unless there has been no tick.
		if !ro.occupied() && (ro.departed == 0 || !r.log.begun()) {
			r.finish(wire.Abandoned, next-1, "every player has left")
			return
		}
		r.admitCaughtUp()
		// While nobody plays, the only ticks are those with something to tell.
		eventful := ro.in(wire.Playing)|ro.present|ro.departed != 0 || r.pause.wanted || r.onPauseTick()
		if r.held() || r.suspended() || !eventful || next-r.tally.settled > r.ticks(maxUnsettled) {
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
			for _, slot := range wire.Slots(awaited) {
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
		if !r.underWay() || s.state != wire.Loading || s.machine.conn == nil || ro.departed&s.bit() != 0 {
			continue // a newcomer lets the slot's last player leave first
		}
		in := s.inputs.has(next)
		if ro.present&s.bit() != 0 {
			// No tick has said that it was gone. One must, unless it went and came back
			// within a pause, and so has missed nothing.
			in = r.phase == wire.Paused && s.machine.upToDate(next-1)
		}
		if in && !r.spent(s.machine) {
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
	return r.awake - max(r.log.At(r.log.newest()).at, r.phaseSince, r.term.quorum.changedAt)
}

// emit confirms the next tick.
func (r *Room) emit() {
	wasPaused := r.onPauseTick()
	e := r.log.begin(r.beat()-(r.position().Floor()-r.log.End), r.awake)
	t := &e.tick
	r.tally.open(r.awake)
	came := r.roster.stamp(t)
	e.held = r.roster.joined
	for i := range r.roster.seats {
		r.fillInput(t, &r.roster.seats[i])
	}
	if !wasPaused {
		r.pauseFor(t.Dropped)
	}
	t.Paused, t.Resumed = r.pause.wanted && !wasPaused, wasPaused
	r.applyCommands(e)
	r.introduce(e)
	if t.Paused || t.Resumed {
		r.log.seal(e, r.pause.by)
	} else {
		r.log.seal(e, -1)
	}
	r.term.journal.Add(t)
	r.reportChanges(t, came)

	if r.phase == wire.Countdown {
		r.enter(wire.Running)
	}
	if t.Number == r.config.Ticks {
		r.finish(wire.Completed, t.Number, "")
	} else if t.Paused {
		r.enter(wire.Paused)
	}
}

// introduce gives a tick the profiles of those who join on it, unless Init has had them.
func (r *Room) introduce(e *entry) {
	e.tick.Profiles = r.roster.profiles(e.tick.Joined &^ r.starters)
	r.starters = 0
	r.announceProfiles(e)
}

// announceProfiles has a tick's profiles travel as commands do, so that no client steps it without them.
func (r *Room) announceProfiles(e *entry) {
	for slot, p := range e.tick.Profiles {
		if p != (match.Profile{}) {
			var w pack.Writer
			p.Pack(&w)
			r.commands.lastID++
			e.commands = append(e.commands, &command{Command: wire.Command{ID: r.commands.lastID, Slot: slot, Tick: e.tick.Number, Data: w.Data(), Profile: true}})
		}
	}
}

func (r *Room) fillInput(t *match.Tick, s *seat) {
	input := r.log.shape.Input(t, s.slot)
	if s.state != wire.Playing {
		clear(input)
		return
	}
	r.stats.Inputs++
	if !s.inputs.fill(input, t.Number, r.paced(repeatFor)) {
		return
	}
	t.Replaced |= s.bit()
	r.stats.Replaced++
	if s.inputs.replaced >= r.paced(r.config.Timeout) {
		r.roster.fire(s, fallsBehind)
	}
}

// reportChanges tells the driver what a tick tells the game.
func (r *Room) reportChanges(t *match.Tick, came uint64) {
	for kind, slots := range [...]uint64{Joined: came, Left: t.Left, Dropped: t.Dropped, Rejoined: t.Rejoined &^ came} {
		for _, slot := range wire.Slots(slots) {
			r.event(Event{Kind: EventKind(kind), Tick: t.Number, Slot: slot, Player: r.roster.cast[slot].Player})
		}
	}
	if t.Paused {
		r.event(Event{Kind: Paused, Tick: t.Number, Slot: r.pause.by})
	}
	if t.Resumed {
		r.event(Event{Kind: Resumed, Tick: t.Number, Slot: r.pause.by})
	}
}
