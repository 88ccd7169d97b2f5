package room

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/net/internal/seal"
	"github.com/lockstep/lockstep/net/internal/wire"
)

// maxNoted is how many commands and profiles a tick's record can name.
const maxNoted = 255

// checkHearsay holds the ticks after the sealed one, which are only a client's word, to what
// the charter's room could have confirmed.
func (c *charter) checkHearsay(sealed int64, ticks *wire.Journal) error {
	rules, newest := &c.Rules, ticks.Newest()
	most := wire.Span(seal.Lifetime, rules.Game.TickRate).Ceil() * int64(wire.MaxSpeed/wire.NormalSpeed)
	if newest-sealed > most || rules.Ticks > 0 && newest > rules.Ticks {
		return fmt.Errorf("the match cannot have reached tick %d", newest)
	}
	shape, held := wire.Shape{Slots: rules.Setup.Slots, InputSize: rules.Game.InputSize}, c.Joined
	var before, t match.Tick
	for tick := sealed; tick <= newest; tick++ {
		before, t = t, before
		if err := ticks.Unpack(&t, tick, shape); err != nil {
			return fmt.Errorf("tick %d is bad: %w", tick, err)
		}
		if tick == sealed {
			continue
		}
		if !follows(&t, &before, held) || !fits(&t, rules) {
			return fmt.Errorf("tick %d cannot follow the one before", tick)
		}
		held = held&^t.Left | t.Joined
	}
	return nil
}

// follows reports whether t goes on with the story of each slot, as roster.stamp tells it.
func follows(t, before *match.Tick, held uint64) bool {
	return t.Joined&held|t.Left&^held|t.Dropped&^before.Present|t.Rejoined&^(held&^before.Present) == 0 &&
		t.Present == (before.Present|t.Joined|t.Rejoined)&^(t.Left|t.Dropped) &&
		t.Resumed == before.Paused && !(t.Paused && t.Resumed)
}

// fits reports whether a room would have taken t's commands and profiles.
func fits(t *match.Tick, rules *Config) bool {
	for slot, p := range t.Profiles {
		if p != (match.Profile{}) && t.Joined>>slot&1 == 0 {
			return false
		}
	}
	return len(t.Commands)+bits.OnesCount64(t.Joined) <= maxNoted && !slices.ContainsFunc(t.Commands, func(c match.Command) bool {
		return t.Present>>c.Slot&1 == 0 || len(c.Data) > rules.MaxCommand
	})
}
