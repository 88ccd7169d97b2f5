package replays

import (
	"io"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// Report is the evidence of a desync, for a game's own tools. To read one
// yourself, use the explain command of package replaycmd.
type Report struct {
	// Game and Version are those of the game that was played.
	Game, Version string
	// Tick is the first tick whose checksums differ.
	Tick int64
	// Sides has an entry for each checksum of that tick.
	Sides []Side
	// Settled reports that the referee or a majority decided for Sides[0].
	Settled bool
}

// Side is the peers that computed one checksum.
type Side struct {
	// Checksum is what they computed.
	Checksum uint64
	// Slots are the players on this side.
	Slots []int
	// Referee reports that the referee is on this side.
	Referee bool
	// Snapshot is the world that one of them really held, for sim.Decode. It is
	// empty if none of them delivered it.
	Snapshot []byte
}

// ReadReport reads a desync report. It needs no game.
func ReadReport(r io.Reader) (*Report, error) {
	stored, err := replayfile.ReadReport(r)
	if err != nil {
		return nil, err
	}
	report := &Report{Game: stored.Game.Name, Version: stored.Game.Version, Tick: stored.Tick, Settled: stored.Verdict != match.Undecided}
	for _, s := range stored.Sides {
		side := Side{Checksum: s.Checksum, Snapshot: s.World}
		for _, peer := range s.Peers {
			if peer.Slot == match.Referee {
				side.Referee = true
			} else {
				side.Slots = append(side.Slots, peer.Slot)
			}
		}
		report.Sides = append(report.Sides, side)
	}
	return report, nil
}
