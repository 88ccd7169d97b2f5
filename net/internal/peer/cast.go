package peer

import (
	"errors"
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/wire"
	"github.com/lockstep/lockstep/sim"
)

// cast is what a save must say of the players on the newest verified tick.
type cast struct {
	held, present uint64
	paused        bool
	// who outlasts a player's place in the roster, since in a pause the ticks do not
	// tell that it has gone.
	who [match.MaxSlots]wire.Seated
}

// tick takes in a verified tick, or the base of a snapshot after restart.
func (c *cast) tick(t *match.Tick) {
	c.held, c.present, c.paused = c.held&^t.Left|t.Present|t.Dropped, t.Present, t.Paused
}

func (c *cast) restart(base *match.Tick) {
	c.held = 0
	c.tick(base)
}

// restore makes the cast that of a save.
func (c *cast) restore(s *match.Save) {
	d, _ := wire.Describe(s) // the error is only of its tick
	c.held, c.present, c.paused = d.Held, d.Present, d.Paused
	for slot, seat := range s.Seats {
		c.who[slot] = wire.Seated{Profile: seat.Profile, Tag: seat.Tag}
	}
}

func (c *cast) seats(slots int, local uint64) []match.SavedSeat {
	seats := make([]match.SavedSeat, slots)
	for _, slot := range wire.Slots(c.held) {
		who, bit := &c.who[slot], uint64(1)<<slot
		seats[slot] = match.SavedSeat{Held: true, Present: c.present&bit != 0, Local: local&bit != 0, Profile: who.Profile, Tag: who.Tag}
	}
	return seats
}

var (
	errNothingToSave = errors.New("there is nothing to save before the match's first tick")
	// Such a save could not be loaded, and would take the place of one that can.
	errOverToSave = errors.New("the game is over, so no match could go on from a save of it")
)

// Save returns the newest verified world. It costs one encoding of that.
func (p *Peer[W, I]) Save() (*match.Save, error) {
	tick := p.stats.Verified
	switch {
	case !p.hasWorld || p.start == nil || tick == 0:
		return nil, errNothingToSave
	case p.checksums.lost || p.disowned():
		return nil, errors.New("this client's world differs from the others', and has not been repaired")
	case p.session.Over():
		return nil, errOverToSave
	}
	w := p.session.World(tick)
	if w == nil {
		return nil, fmt.Errorf("the world of tick %d is gone", tick)
	}
	setup, local := p.Setup(), p.welcome.Slots
	return &match.Save{
		Game: p.runner.Game, Setup: setup, Tick: tick, Checksum: p.stats.Checksum, Paused: p.cast.paused,
		Seats: p.cast.seats(setup.Slots, local), Snapshot: sim.Encode(w),
	}, nil
}

// disowned reports whether the client has stopped because its world is wrong.
func (p *Peer[W, I]) disowned() bool {
	e, ok := errors.AsType[*wire.Error](p.err)
	return ok && e.Code == wire.Diverged
}

// wanted returns the saved slots that a client would like: those that it insists on, or
// else those that were played on the machine that saved.
func (c *Config) wanted() (slots uint64) {
	if c.SavedSlots != 0 || c.Save == nil {
		return c.SavedSlots
	}
	for slot, seat := range c.Save.Seats {
		if seat.Local {
			slots |= 1 << slot
		}
	}
	return slots
}
