package peer

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

// These are a Peer's methods, and answer as a room would. Step, Mark and ReturnTo are a
// Solo's alone.

// MaxSoloSpeed is the highest speed of a match without a room.
const MaxSoloSpeed = 1000 * wire.NormalSpeed

// soloBudget bounds the commands of one tick to what a replay can hold.
const soloBudget = match.MaxCommands * wire.CommandOverhead

// Game returns the game's identity.
func (s *Solo[W, I]) Game() match.Game { return s.runner.Game }

// Setup returns what Init gets.
func (s *Solo[W, I]) Setup() match.Setup { return s.setup }

// Slot returns the first local player's slot, or -1 if nobody plays.
func (s *Solo[W, I]) Slot() int {
	if len(s.slots) == 0 {
		return -1
	}
	return s.slots[0]
}

// Slots returns those of the local players.
func (s *Solo[W, I]) Slots() []int { return slices.Clone(s.slots) }

// SetDelay only checks its arguments: there is no delay.
func (s *Solo[W, I]) SetDelay(delay, maxDelay int) error { return checkDelay(delay, maxDelay) }

// Watch shows w every tick that is simulated from now on.
func (s *Solo[W, I]) Watch(w rollback.Watcher[W]) {
	s.watchers = append(s.watchers, w)
	if s.session != nil {
		s.session.Watch(w)
	}
}

// Stats returns the counters.
func (s *Solo[W, I]) Stats() Stats {
	stats := s.stats
	if s.session != nil {
		tick := s.session.Tick()
		stats.Tick, stats.Confirmed, stats.Verified, stats.Agreed = tick, tick, tick, tick
	}
	return stats
}

// Result returns the end of the match, and whether it has come.
func (s *Solo[W, I]) Result() (r wire.Result, over bool) {
	if s.phase != wire.Ended {
		return wire.Result{}, false
	}
	tick := s.session.Tick()
	return wire.Result{Outcome: wire.Completed, Tick: tick, Agreed: tick, Checksum: s.stats.Checksum}, true
}

// Roster returns the present one, which must not be changed.
func (s *Solo[W, I]) Roster() *Roster {
	if s.roster != nil && s.roster.Rematch != s.outside() {
		return s.roster
	}
	r := &Roster{Roster: wire.Roster{Phase: s.phase, Host: -1, Speed: s.speed, Rematch: !s.outside()}, Profiles: slices.Clone(s.setup.Profiles), Settings: s.setup.Settings}
	if s.config.Lobby {
		r.Host = s.Slot()
	}
	for slot := range s.setup.Slots {
		var seat wire.Seat
		switch bit := uint64(1) << slot; {
		case s.local&bit != 0 && s.phase == wire.Lobby:
			seat = wire.Seat{State: wire.Waiting, Ready: s.ready}
		case s.local&bit != 0:
			seat.State = wire.Playing
		case s.cast.held&bit != 0:
			seat.State = wire.Away
		}
		r.Seats = append(r.Seats, seat)
	}
	s.roster = r
	return r
}

// Leave ends the match for good.
func (s *Solo[W, I]) Leave() {
	s.left = true
	if !s.over() {
		s.err = cmp.Or(s.err, ErrLeft)
	}
}

// outside reports that no request can be granted any more.
func (s *Solo[W, I]) outside() bool { return s.err != nil || s.left }

// over reports whether the match has ended, and is not about to go back.
func (s *Solo[W, I]) over() bool { return s.phase == wire.Ended && s.returnTo == nil }

// ask checks a request and grants it, or tells why not.
func (s *Solo[W, I]) ask(want wire.Want, size, limit int, grant func() (refusal string)) error {
	switch {
	case s.outside():
		return errOutside
	case size > limit:
		return fmt.Errorf("%d bytes are over the limit of %d", size, limit)
	}
	if why := grant(); why != "" {
		s.news.refuse(s.Stats().Tick, s.Slot(), want, why)
	}
	s.roster = nil
	return nil
}

func (s *Solo[W, I]) checkPlayer(player int) error {
	if s.config.Spectate {
		return errors.New("a spectator can only watch")
	}
	return wire.Within("the local player", player, 0, len(s.slots)-1)
}

// Send queues a command for the next tick.
func (s *Solo[W, I]) Send(player int, command []byte) error {
	switch cost := len(command) + wire.CommandOverhead; {
	case s.outside() || s.over():
		return errOutside
	case s.checkPlayer(player) != nil:
		return s.checkPlayer(player)
	case len(command) > wire.MaxCommand:
		return fmt.Errorf("a command of %d bytes is over the limit of %d", len(command), wire.MaxCommand)
	case s.cost+cost > soloBudget:
		return ErrBudget
	default:
		s.commands, s.cost = append(s.commands, match.Command{Slot: s.slots[player], Data: bytes.Clone(command)}), s.cost+cost
	}
	return nil
}

// Pause has the next tick begin a pause, or at speed 0 the next Update.
func (s *Solo[W, I]) Pause() {
	switch {
	case s.phase == wire.Lobby:
		s.news.refuse(0, s.Slot(), wire.ToPause, "the match cannot be paused before it starts")
	case s.over():
		s.news.refuse(s.session.Tick(), s.Slot(), wire.ToPause, "the match cannot be paused after its end")
	default:
		s.wantsPause = true
	}
}

// Resume ends one in the same way.
func (s *Solo[W, I]) Resume() { s.wantsPause = false }

// SetReady says whether a match with a lobby may start.
func (s *Solo[W, I]) SetReady(ready bool) error {
	return s.ask(wire.ToBeReady, 0, 0, func() string {
		s.ready = ready
		return ""
	})
}

// Start starts a match with a lobby.
func (s *Solo[W, I]) Start() error {
	return s.ask(wire.ToStart, 0, 0, func() string {
		s.ready = true
		return s.outsideLobby()
	})
}

func (s *Solo[W, I]) outsideLobby() string {
	switch {
	case !s.config.Lobby:
		return "the room has no lobby"
	case s.phase != wire.Lobby:
		return "the match has started"
	}
	return ""
}

// SetProfile changes what one of the players claims.
func (s *Solo[W, I]) SetProfile(player int, claimed string) error {
	if err := s.checkPlayer(player); err != nil {
		return err
	}
	return s.ask(wire.ForProfile, len(claimed), match.MaxProfileSize, func() string {
		if s.phase != wire.Lobby {
			return "a profile cannot change once the match has started"
		}
		s.setup.Profiles = slices.Clone(s.setup.Profiles) // a replay of the last match may still read them
		s.setup.Profiles[s.slots[player]].Claimed = claimed
		return ""
	})
}

// SetSettings changes the settings in the lobby.
func (s *Solo[W, I]) SetSettings(settings []byte) error {
	return s.ask(wire.ForSetup, len(settings), match.MaxSettingsSize, func() string {
		if why := s.outsideLobby(); why != "" {
			return why
		}
		if s.config.Save != nil {
			return "the settings are those of the save"
		}
		s.setup.Settings, s.setup.Data, s.setup.DataHash, s.ready = bytes.Clone(settings), match.Data{}, 0, false
		s.edition++
		return ""
	})
}

// SetSpeed changes how fast the match runs. At 0 it stands still, and Step is not told.
func (s *Solo[W, I]) SetSpeed(speed wire.Speed) error {
	if err := checkSpeed(speed, 0, MaxSoloSpeed); err != nil {
		return err
	}
	s.speed, s.roster = speed, nil
	return nil
}

// Say tells the players a message, if it is for any of them.
func (s *Solo[W, I]) Say(text string, to ...int) error {
	slots, err := wire.Mask(to, s.setup.Slots)
	if err != nil {
		return err
	}
	return s.ask(wire.ToSay, len(text), wire.MaxSay, func() string {
		if slots == 0 || slots&s.local != 0 {
			s.news.message(s.Stats().Tick, &wire.Said{Slot: s.Slot(), Text: text})
		}
		return ""
	})
}

// Rematch begins another match, with a new seed.
func (s *Solo[W, I]) Rematch() error {
	switch {
	case s.outside():
		return errOutside
	case s.phase == wire.Lobby && s.rematches > 0:
		return nil
	case s.phase != wire.Ended:
		return errors.New("the match is not over")
	}
	s.round, s.roster, s.config.Save, s.setup.Seed = round[W, I]{}, nil, nil, s.seed()
	s.rematches++
	if s.config.Hooks.Rematch != nil {
		s.config.Hooks.Rematch()
	}
	return nil
}

// Step makes one more tick due.
func (s *Solo[W, I]) Step() error {
	if s.outside() {
		return errOutside
	}
	s.steps++
	return nil
}

// Mark returns the newest world, for ReturnTo. It may be that of tick 0.
func (s *Solo[W, I]) Mark() (*Moment, error) {
	switch {
	case s.returnTo != nil:
		return s.returnTo, nil
	case s.session == nil:
		return nil, errNothingToSave
	}
	tick := s.session.Verified()
	return &Moment{&match.Save{
		Game: s.runner.Game, Setup: s.setup, Tick: tick, Checksum: s.stats.Checksum, Paused: s.cast.paused,
		Seats: s.cast.seats(s.setup.Slots, s.local), Snapshot: sim.Encode(s.session.World(tick)),
	}, s.paused}, nil
}

// Save returns the newest world.
func (s *Solo[W, I]) Save() (*match.Save, error) {
	save, err := s.Mark()
	switch {
	case err != nil:
		return nil, err
	case save.Tick == 0:
		return nil, errNothingToSave
	case s.over() && s.session.Over():
		return nil, errOverToSave
	}
	return save.Save, nil
}

// ReturnTo has the next Update go on from what Mark returned in this match. It drops the
// requests so far, and later ones apply from there.
func (s *Solo[W, I]) ReturnTo(mark *Moment) error {
	switch {
	case s.outside():
		return errOutside
	case s.session == nil || mark.Setup.Seed != s.setup.Seed:
		return errors.New("the state is of another match")
	}
	s.returnTo, s.wantsPause, s.steps, s.commands, s.cost = mark, mark.paused, 0, s.commands[:0], 0
	return nil
}
