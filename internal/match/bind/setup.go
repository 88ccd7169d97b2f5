package bind

import (
	"bytes"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/sim"
)

// Match returns the typed form of s, with settings and profiles of its own.
// Data that is loaded and right goes along. Otherwise only DataHash does, so
// that whoever loads the data checks it.
func Match(s match.Setup) sim.Match {
	data := s.Data
	if !data.IsFor(s.Settings) || s.DataHash != 0 && s.DataHash != data.Hash {
		data = match.Data{Hash: s.DataHash}
	}
	return sim.Match{
		Seed: s.Seed, Slots: s.Slots, Settings: bytes.Clone(s.Settings),
		Profiles: Profiles[sim.Profile](s.Profiles, s.Slots), Data: sim.Data(data),
	}
}

// Setup returns the untyped form of m. Data of other settings is left out, with
// its hash.
func Setup(m sim.Match) match.Setup {
	s := match.Setup{Seed: m.Seed, Slots: m.Slots, Settings: m.Settings, Profiles: Profiles[match.Profile](m.Profiles, m.Slots)}
	switch data := match.Data(m.Data); {
	case data.IsFor(m.Settings):
		s.Data, s.DataHash = data, data.Hash
	case data.Value() == nil:
		s.DataHash = data.Hash
	}
	return s
}

type profile interface{ sim.Profile | match.Profile }

// Profiles copies profiles into the one form that a game may see, however they
// travelled: nil if nobody has one, and otherwise an entry for each slot. Entries
// beyond the slots are kept, for match.CheckProfiles to refuse.
func Profiles[To, From profile](bySlot []From, slots int) []To {
	var out []To
	for slot, p := range bySlot {
		if match.Profile(p) == (match.Profile{}) {
			continue
		}
		if out == nil {
			out = make([]To, max(min(slots, match.MaxSlots), len(bySlot)))
		}
		out[slot] = To(p)
	}
	return out
}
