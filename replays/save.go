package replays

import (
	"io"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/sim"
)

// SaveInfo describes a saved match, for a menu.
type SaveInfo struct {
	// Game, Version and TickRate are those of the game that saved.
	Game, Version string
	TickRate      int

	// Match is what Init was given. Its Data is not loaded, and has only the hash.
	Match sim.Match

	// Tick and Checksum are those of the saved world.
	Tick     int64
	Checksum uint64

	// Players are those who held a slot on that tick, in the order of their slots.
	Players []SavedPlayer
}

// SavedPlayer is a player of a saved match.
type SavedPlayer struct {
	Slot int

	// Profile may hold any bytes, and whoever had the file may have changed it.
	Profile sim.Profile

	// Local reports that it played on the machine that saved.
	Local bool
}

// ReadSaveInfo reads the beginning of a save. It needs no game, and stops before
// the world, so only loading shows whether that is whole and fits today's game.
func ReadSaveInfo(r io.Reader) (SaveInfo, error) {
	s, err := replayfile.ReadSaveHeader(r)
	if err != nil {
		return SaveInfo{}, err
	}
	info := SaveInfo{
		Game: s.Game.Name, Version: s.Game.Version, TickRate: s.Game.TickRate, Match: bind.Match(s.Setup),
		Tick: s.Tick, Checksum: s.Checksum,
	}
	for slot, seat := range s.Seats {
		if seat.Held {
			info.Players = append(info.Players, SavedPlayer{slot, sim.Profile(seat.Profile), seat.Local})
		}
	}
	return info, nil
}
