package peer

import (
	"errors"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// standing is how far ahead of its newest tick a Solo is while no time passes. The picture
// is then that tick's, and moves on from there without a step back.
const standing = wire.Tick - 1

// play simulates the ticks that have become due.
func (s *Solo[W, I]) play(elapsed time.Duration) error {
	due := s.steps
	if s.speed == 0 || s.phase == wire.Paused && s.wantsPause {
		s.ahead = standing
	} else {
		s.ahead += s.speed.Of(wire.Span(elapsed, s.game.TickRate))
		// Nobody waits, so the time of a long frame is lost, where online it is made up.
		most := int64(s.config.MaxSteps) * int64(max(s.speed, wire.NormalSpeed)) / int64(wire.NormalSpeed)
		due += int(min(s.ahead.Floor(), most))
		s.ahead %= wire.Tick
	}
	for ; due > 0 && s.phase != wire.Ended; due-- {
		if s.phase == wire.Paused && s.wantsPause && s.steps == 0 {
			break
		}
		s.steps = max(s.steps-1, 0)
		if err := s.advance(due == 1); err != nil {
			return err
		}
	}
	if s.speed == 0 && s.phase != wire.Ended { // no tick is coming to tell of it
		s.tellPause()
		s.settle()
	}
	if s.phase != wire.Running {
		s.steps, s.ahead = 0, standing
		for i := range s.latches {
			s.latches[i].forget()
		}
	}
	return nil
}

// advance confirms and simulates one tick. last says that this frame has no other after it.
func (s *Solo[W, I]) advance(last bool) error {
	t, hooks := s.nextTick(last), &s.config.Hooks
	s.inputs.Tick(&s.typed, t, s.setup.Slots)
	if err := s.session.Confirm(&s.typed); err != nil {
		return err
	}
	if from := s.unrecorded; from != nil && hooks.Begin != nil {
		hooks.Begin(from.Tick, snapshotUnlessFirst(from))
	}
	s.unrecorded = nil
	progress, err := s.session.Advance(t.Number)
	if _, panicked := errors.AsType[*sim.PanicError](err); panicked && hooks.Record != nil {
		hooks.Record(t, 0, false) // so that the replay shows the panic
	}
	if err != nil {
		return err
	}
	s.session.Agree(t.Number)
	s.stats.Checksum = progress.Checksums[0]
	if !s.config.Spectate {
		s.stats.Inputs++
	}
	if hooks.Record != nil {
		hooks.Record(t, s.stats.Checksum, true)
	}
	if hooks.Keyframe != nil && replayfile.KeyframeDue(t.Number, s.game.TickRate) {
		hooks.Keyframe(t.Number, sim.Encode(s.session.World(t.Number)))
	}
	s.cast.tick(t)
	t.Paused, t.Resumed = false, false // a single step in a pause has both, and is no news
	s.news.tick(t, s.Slot())
	s.tellPause()
	s.settle()
	return nil
}

// tellPause begins or ends a pause for the player, if one has been asked for.
func (s *Solo[W, I]) tellPause() {
	switch {
	case s.wantsPause && !s.paused:
		s.news.tell(Paused, s.session.Tick(), s.Slot())
	case !s.wantsPause && s.paused:
		s.news.tell(Resumed, s.session.Tick(), s.Slot())
	}
	s.paused = s.wantsPause
}

func snapshotUnlessFirst(from *match.Save) []byte {
	if from.Tick == 0 {
		return nil // a replay makes that world itself
	}
	return from.Snapshot
}

// nextTick has the local players present, and any others of a save dropped.
func (s *Solo[W, I]) nextTick(last bool) *match.Tick {
	t, c := &s.tick, &s.cast
	shape := wire.Shape{Slots: s.setup.Slots, InputSize: s.inputs.Size()}
	if t.Inputs == nil {
		*t = shape.Zero()
	}
	*t = match.Tick{
		Number: s.session.Tick() + 1, Inputs: t.Inputs, Commands: append(t.Commands[:0], s.commands...),
		Present: s.local, Joined: s.local &^ c.held, Rejoined: s.local & c.held &^ c.present, Dropped: c.present &^ s.local,
		Paused: s.wantsPause, Resumed: c.paused,
	}
	s.commands, s.cost = s.commands[:0], 0
	for i, slot := range s.slots {
		var input wire.Input
		s.latches[i].take(&input, last)
		copy(shape.Input(t, slot), input[:])
	}
	for _, slot := range wire.Slots(t.Joined) {
		c.who[slot] = wire.Seated{Profile: s.setup.Profiles[slot]}
		if t.Number > 1 && c.who[slot].Profile != (match.Profile{}) { // Init has had the others
			t.Profiles = append(t.Profiles, make([]match.Profile, s.setup.Slots-len(t.Profiles))...)
			t.Profiles[slot] = c.who[slot].Profile
		}
	}
	return t
}

// settle brings the phase up to date with the newest tick.
func (s *Solo[W, I]) settle() {
	phase := wire.Running
	if ticks := s.config.Wish.Ticks; s.session.Over() || ticks > 0 && s.session.Tick() >= ticks {
		phase = wire.Ended
	} else if s.paused && s.wantsPause {
		phase = wire.Paused
	}
	if phase != s.phase {
		s.phase, s.roster = phase, nil
	}
}
