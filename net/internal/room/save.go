package room

import (
	"errors"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// Save has done called, from this or a later call of the room, with a save of the referee's
// newest world or with why there is none.
func (r *Room) Save(done func(*match.Save, error)) {
	switch {
	case r.config.Referee == nil:
		done(nil, errors.New("the server only relays this game, and so has no world to save"))
	case r.phase == wire.Ended:
		done(nil, errEnded)
	case r.tally.settled == 0:
		done(nil, errors.New("the match has not started"))
	case !r.stats.Started:
		done(nil, errors.New("the match has not gone on from its save yet"))
	default:
		r.referee.savers = append(r.referee.savers, done)
	}
}

var errEnded = errors.New("the match has ended")

// answerSavers gives those who wait the snapshot of the newest settled tick, or an error for nil.
func (r *Room) answerSavers(snapshot []byte) {
	savers := r.referee.savers
	r.referee.savers = nil
	for _, done := range savers {
		if snapshot == nil {
			done(nil, errEnded)
		} else {
			done(r.saveOf(r.tally.settled, snapshot), nil)
		}
	}
}

func (r *Room) saveOf(tick int64, snapshot []byte) *match.Save {
	e, setup := r.log.At(tick), r.config.Setup
	s := &match.Save{
		Game: r.config.Game, Setup: setup, Tick: tick, Checksum: r.tally.At(tick).checksum, Paused: e.tick.Paused,
		Seats: make([]match.SavedSeat, setup.Slots), Snapshot: snapshot,
	}
	for _, slot := range wire.Slots(e.held) {
		seat := &s.Seats[slot]
		seat.Held, seat.Present = true, e.tick.Present>>slot&1 != 0
		if slot < len(r.origin.Tags) {
			seat.Tag = r.origin.Tags[slot] // unless somebody has come for it
		}
	}
	for _, p := range r.roster.stints {
		if seat := &s.Seats[p.Slot]; seat.Held && p.Joined > 0 && p.Joined <= tick {
			// Without the key, the save stays good when that is replaced.
			seat.Profile, seat.Tag = p.profile, wire.TagOf(nil, setup.Seed, p.Player)
		}
	}
	return s
}
