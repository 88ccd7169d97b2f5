// Package trace steps through a recording system by system, and follows the changes
// of a path. It serves "replay history" and "replay inspect".
//
// A playback.Player shows whole ticks from a few worlds in memory. A debugger needs
// the moments within a tick, several walks at once, and far more worlds to jump to, so
// here each walk has a [Walker], and they share the snapshots of one index on disk.
package trace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/internal/world/inspect"
)

// Recording is a replay with its game. It is safe for concurrent use.
type Recording struct {
	File        *replayfile.File
	First, Last int64 // the ticks of its first and last world
	Schema      *inspect.Schema
	// Start is the world of the first tick. Paths are checked against it.
	Start *inspect.World

	game  *match.Runner
	setup match.Setup // with its data
	index index

	mu     sync.Mutex
	cursor *replayfile.Cursor // shared, since it learns where the chunks are
}

// Open joins a replay to its game.
func Open(f *replayfile.File, game *match.Runner) (*Recording, error) {
	if err := playback.CheckGame(game, &f.Header.Game); err != nil {
		return nil, err
	}
	// The names are this build's: those in the file may be from before a rename.
	schema, err := inspect.Open(game.Game.Schema)
	if err != nil {
		return nil, err
	}
	r := &Recording{File: f, First: f.Header.FirstTick, Last: f.LastTick, Schema: schema, game: game, setup: f.Header.Setup, cursor: f.Cursor()}
	if err := r.setup.LoadData(game.Load); err != nil {
		return nil, err
	}
	w := r.Walker()
	if err := w.Seek(context.Background(), r.First); err != nil {
		return nil, err
	}
	r.Start = schema.Own(w.world.Encode())
	return r, nil
}

// OpenSide returns a desync report as the replay that one of its sides would have
// recorded: the agreed world, the ticks since, and a keyframe of what the side held.
func OpenSide(report *match.Report, side *match.Side, game *match.Runner) (*Recording, error) {
	first, agreed := report.Tick-int64(len(report.Ticks)), report.Agreed
	switch {
	case first == 0 && len(report.Ticks) > 0: // what a report holds for tick 0 was never agreed
		agreed = nil
	case len(agreed) > 0 && first <= report.AgreedTick && report.AgreedTick < report.Tick:
		first = report.AgreedTick
	case len(side.World) > 0:
		first, agreed = report.Tick, nil
	default:
		return nil, errors.New("no peer delivered its world, or the last agreed one")
	}
	var file bytes.Buffer
	w, err := replayfile.NewWriter(&file, replayfile.Header{Game: report.Game, Setup: report.Setup, FirstTick: first})
	if err == nil && agreed != nil {
		err = w.Keyframe(first, agreed)
	}
	for i := range report.Ticks {
		if t := &report.Ticks[i]; err == nil && t.Number > first {
			// Without a checksum, a walker compares the keyframe itself.
			err = w.Tick(t, side.Checksum, t.Number == report.Tick && len(side.World) == 0)
		}
	}
	if err == nil && len(side.World) > 0 {
		err = w.Keyframe(report.Tick, side.World)
	}
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		return nil, err
	}
	f, err := replayfile.NewFile(bytes.NewReader(file.Bytes()), int64(file.Len()))
	if err != nil {
		return nil, err
	}
	return Open(f, game)
}

// Read sets dst to a tick after the first.
func (r *Recording) Read(dst *replayfile.Record, tick int64) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	rec, err := r.cursor.Record(tick)
	if err == io.EOF {
		return fmt.Errorf("the file is damaged: its index lists tick %d, which it lacks", tick)
	}
	if err != nil {
		return err
	}
	dst.Tick.Set(&rec.Tick)
	dst.Checksum, dst.Agreed = rec.Checksum, rec.Agreed
	return nil
}

// Stored returns the last tick at or before this one whose world needs no simulation.
func (r *Recording) Stored(tick int64) int64 {
	k, _ := r.File.KeyframeAt(tick)
	return max(r.First, k.Tick, r.index.at(tick).tick)
}

// load returns the world of a tick that Stored gave.
func (r *Recording) load(tick int64) (match.World, error) {
	if e := r.index.at(tick); e.size > 0 && e.tick == tick {
		snapshot, err := r.index.read(e)
		if err != nil {
			return nil, err
		}
		return r.game.Decode(r.setup, snapshot)
	}
	k, found := r.File.KeyframeAt(tick)
	switch {
	case !found && tick == 0:
		w, err := r.game.Start(r.setup)
		if err != nil {
			return nil, &playback.FaultError{Err: err}
		}
		return w, nil
	case !found:
		return nil, fmt.Errorf("the replay begins at tick %d, and is cut short or damaged before its keyframe", tick)
	}
	at, err := r.File.Resume(k)
	if err != nil {
		return nil, err
	}
	w, err := r.game.Decode(r.setup, at.Snapshot)
	if err != nil {
		return nil, fmt.Errorf("the keyframe of tick %d: %w", tick, err)
	}
	return w, nil
}
