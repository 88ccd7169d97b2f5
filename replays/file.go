// Package replays records, plays and verifies a game's matches, reads its desync
// reports, and describes its saves. A [Past] plays a running match back from memory.
//
// A replay holds the confirmed ticks of a match, the checksum after each, and
// keyframes: snapshots that make seeking quick. Servers and clients record by
// themselves when they are given a folder; a [Writer] is for matches that have
// neither. Files may come from anyone: bad bytes give an error that names the
// cause. The command line for all this is in package replaycmd.
package replays

import (
	"io"
	"time"

	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/sim"
)

// File is an open replay. Several players may use it at once.
type File struct{ file *replayfile.File }

// Open opens the replay at path. It reads only the header and the index, which
// it rebuilds if the file is cut short.
func Open(path string) (*File, error) { return wrapFile(replayfile.Open(path)) }

// NewFile is [Open] for the first size bytes of r.
func NewFile(r io.ReaderAt, size int64) (*File, error) { return wrapFile(replayfile.NewFile(r, size)) }

func wrapFile(f *replayfile.File, err error) (*File, error) {
	if err != nil {
		return nil, err
	}
	return &File{f}, nil
}

// Close closes a file that came from [Open], and does nothing to others.
func (f *File) Close() error { return f.file.Close() }

// Info describes a replay.
type Info struct {
	// Game, Version and TickRate are those of the game that was recorded.
	Game, Version string
	TickRate      int

	// Match is what Init was given. Its Data is not loaded, and has only the hash.
	Match sim.Match

	// Label says where the recording was made, such as a room's name. It may
	// hold any bytes, so quote it before printing it.
	Label string

	// Recorded is when the recording began, or the zero time if unknown.
	Recorded time.Time

	// FirstTick and LastTick are the ticks of the first and the last world.
	// FirstTick is 0 unless the recorder joined a running match.
	FirstTick, LastTick int64

	// Keyframes are the ticks whose worlds are stored, in order.
	Keyframes []int64

	// Cut reports that the recorder did not finish the file, or that its end
	// was lost. It plays up to LastTick.
	Cut bool
}

// Info describes the replay. It needs no game.
func (f *File) Info() Info {
	h := &f.file.Header
	info := Info{
		Game: h.Game.Name, Version: h.Game.Version, TickRate: h.Game.TickRate, Match: bind.Match(h.Setup),
		Label: h.Label, FirstTick: h.FirstTick, LastTick: f.file.LastTick, Cut: f.file.Cut,
	}
	if h.Recorded != 0 {
		info.Recorded = time.Unix(h.Recorded, 0)
	}
	for _, k := range f.file.Keyframes {
		info.Keyframes = append(info.Keyframes, k.Tick)
	}
	return info
}
