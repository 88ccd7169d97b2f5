package playback

import (
	"fmt"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/world/inspect"
	"github.com/lockstep/lockstep/internal/world/state"
)

// Inspect reads a snapshot by the schema that a file stores.
func Inspect(g *match.Game, snapshot []byte) (*inspect.World, error) {
	schema, err := inspect.Open(g.Schema)
	if err != nil {
		return nil, err
	}
	return schema.World(snapshot)
}

// Contradicts reports whether a stored world of g provably lacks this checksum.
func Contradicts(g *match.Game, w *inspect.World, checksum uint64) bool {
	return g.ChecksumVersion == state.ChecksumVersion && w.Checksum() != checksum
}

// Stored returns the world of a keyframe, without the game's code.
func Stored(f *replayfile.File, k replayfile.Keyframe) (*inspect.World, error) {
	at, err := f.Resume(k)
	if err != nil {
		return nil, err
	}
	w, err := Inspect(&f.Header.Game, at.Snapshot)
	if err != nil {
		return nil, fmt.Errorf("the keyframe of tick %d: %w", k.Tick, err)
	}
	if at.Agreed && Contradicts(&f.Header.Game, w, at.Checksum) {
		return nil, keyframeDiffers(k.Tick)
	}
	return w, nil
}
