package replays

import (
	"fmt"
	"io"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
	"github.com/lockstep/lockstep/sim"
)

// Writer records a match that the caller steps itself, such as a single-player
// game or a test. It writes on the caller's goroutine, a chunk for each second
// of ticks and a keyframe for each 30, and stores which build it is, but no time of day.
type Writer[W any, I comparable] struct {
	file            *replayfile.Writer
	codec           *bind.Codec[I]
	slots, tickRate int
	tick            match.Tick
}

// NewWriter starts a replay, in w, of a match that Init began with m. It
// loads the game's data, unless m has it, to store its hash.
func NewWriter[W any, I comparable](w io.Writer, g sim.Game[W, I], m sim.Match) (*Writer[W, I], error) {
	game, err := bind.Game(g)
	if err != nil {
		return nil, err
	}
	codec, err := bind.NewCodec[I]()
	if err != nil {
		return nil, err
	}
	setup := bind.Setup(m)
	if err := setup.LoadData(game.Load); err != nil {
		return nil, err
	}
	file, err := replayfile.NewWriter(w, replayfile.Header{Game: game.Game, Setup: setup, Builds: []match.Platform{match.LocalPlatform()}})
	if err != nil {
		return nil, err
	}
	return &Writer[W, I]{file: file, codec: codec, slots: m.Slots, tickRate: g.TickRate}, nil
}

// Write records a tick and the world that Step made of it. Ticks are numbered
// from 1 without gaps, and a player who is not Present has the zero Input.
func (w *Writer[W, I]) Write(t *sim.Tick[I], world *W) error {
	if len(t.Players) != w.slots {
		return fmt.Errorf("tick %d has %d players, and the match has %d slots", t.Number, len(t.Players), w.slots)
	}
	for slot, p := range t.Players {
		if !p.Present && p.Input != *new(I) {
			return fmt.Errorf("tick %d has an input for slot %d, which is not Present", t.Number, slot)
		}
	}
	w.codec.Untyped(&w.tick, t)
	if err := w.file.Tick(&w.tick, sim.Checksum(world), true); err != nil {
		return err
	}
	switch {
	case replayfile.KeyframeDue(t.Number, w.tickRate):
		return w.file.Keyframe(t.Number, sim.Encode(world))
	case t.Number%int64(w.tickRate) == 0:
		return w.file.Flush()
	}
	return nil
}

// Close finishes the replay. It does not close the destination.
func (w *Writer[W, I]) Close() error { return w.file.Close() }
