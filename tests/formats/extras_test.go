package formats

import (
	"hash/crc32"
	"slices"

	"github.com/lockstep/lockstep/sim"
)

// Format 2 stores the match of format 1 with profiles and read-only data. Its game
// has the same worlds, and panics unless each of those reaches it, on its tick.

const levelHash = 0xfeed_0000_0000_0002

var levels = sim.NewLoader(func(settings []byte) (uint32, uint64, error) {
	return crc32.ChecksumIEEE(settings), levelHash, nil
})

var (
	starters = []sim.Profile{{ID: "ada", Vouched: `{"rank":3}`, Claimed: "Ada \xff\x00"}, {Claimed: "Bo"}, {}}
	// The entry of the bad tick gives the report a list of joiners too.
	joiners = map[int64][]sim.Profile{10: {2: {ID: "cy", Claimed: "Cy"}}, badTick: {1: {Vouched: "late"}, 2: {}}}
)

// stored is the match in the files of one format version.
type stored struct {
	game    sim.Game[World, Input]
	setup   sim.Match
	joiners map[int64][]sim.Profile
}

func storedIn(version int) stored {
	if version == 1 {
		return stored{game, setup, nil}
	}
	s := stored{game, setup, joiners}
	s.setup.Profiles, s.setup.Data = starters, sim.Data{Hash: levelHash}
	expect := func(got, want []sim.Profile, data sim.Data) {
		if !slices.Equal(got, want) || levels.From(data) != crc32.ChecksumIEEE(setup.Settings) {
			panic("the profiles or the data are not those of the stored match")
		}
	}
	s.game.Load = levels.Load
	s.game.Init = func(w *World, m sim.Match) {
		expect(m.Profiles, starters, m.Data)
		game.Init(w, m)
	}
	s.game.Step = func(w *World, t *tick) {
		expect(t.Profiles, joiners[t.Number], t.Data)
		game.Step(w, t)
	}
	return s
}
