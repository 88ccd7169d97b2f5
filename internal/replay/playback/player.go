package playback

import (
	"context"
	"fmt"
	"io"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// Player moves through a replay. It holds two worlds and one chunk.
type Player struct {
	file              *replayfile.File
	game              *match.Runner
	setup             match.Setup // with its data
	reader            *replayfile.Reader
	tick              int64
	previous, current match.World
	fault             error // current is half written, until a seek replaces it
}

// NewPlayer returns a player at the file's first tick.
func NewPlayer(f *replayfile.File, game *match.Runner) (*Player, error) {
	if err := CheckGame(game, &f.Header.Game); err != nil {
		return nil, err
	}
	p := &Player{file: f, game: game, setup: f.Header.Setup}
	if err := p.setup.LoadData(game.Load); err != nil {
		return nil, err
	}
	if err := p.restart(f.Header.FirstTick); err != nil {
		return nil, err
	}
	return p, nil
}

// Tick returns the tick of the current world.
func (p *Player) Tick() int64 { return p.tick }

// Worlds returns the worlds of the tick before and of this one.
func (p *Player) Worlds() (previous, current match.World) { return p.previous, p.current }

// restart goes to the last stored world at or before tick.
func (p *Player) restart(tick int64) error {
	h := &p.file.Header
	k, found := p.file.KeyframeAt(tick)
	var at replayfile.Resume
	var world match.World
	var err error
	switch {
	case found:
		if at, err = p.file.Resume(k); err == nil {
			world, err = loadKeyframe(p.game, p.setup, k.Tick, at.Snapshot)
		}
	case h.FirstTick == 0:
		at.Reader = p.file.Reader()
		world, err = p.game.Start(p.setup)
	default:
		err = fmt.Errorf("the replay begins at tick %d, and is cut short or damaged before its keyframe", h.FirstTick)
	}
	if err != nil {
		return err
	}
	if at.Agreed && world.Checksum() != at.Checksum {
		return keyframeDiffers(k.Tick)
	}
	p.reader, p.tick, p.current, p.previous, p.fault = at.Reader, k.Tick, world, world.CopyTo(p.previous), nil
	return nil
}

func keyframeDiffers(tick int64) error {
	return fmt.Errorf("the keyframe of tick %d is not the world that was agreed on that tick", tick)
}

// Step plays one tick. It returns io.EOF at the end, and a [MismatchError]
// after playing a tick that differs from the recording.
func (p *Player) Step() error { return p.step(true) }

// step skips the snapshot and the checksum of a tick that will not be shown.
func (p *Player) step(shown bool) error {
	if p.fault != nil {
		return p.fault
	}
	rec, err := p.reader.Next()
	if err != nil {
		return err
	}
	if shown {
		p.previous = p.current.CopyTo(p.previous)
	}
	if err := p.current.Step(&rec.Tick, nil); err != nil {
		p.fault = &FaultError{rec.Tick.Number, err}
		return p.fault
	}
	p.tick++
	if shown && rec.Agreed {
		if computed := p.current.Checksum(); computed != rec.Checksum {
			return &MismatchError{p.tick, rec.Checksum, computed}
		}
	}
	return nil
}

// SeekTick goes to the tick of the file that is nearest to target. It compares
// only that tick's checksum.
func (p *Player) SeekTick(ctx context.Context, target int64) error {
	first := p.file.Header.FirstTick
	target = min(max(target, first), p.file.LastTick)
	before := max(target-1, first) // the previous world is needed too
	if k, _ := p.file.KeyframeAt(before); target < p.tick || k.Tick > p.tick || p.fault != nil {
		if err := p.restart(before); err != nil {
			return err
		}
	}
	for p.tick < target {
		err := ctx.Err()
		if err == nil {
			err = p.step(p.tick == before)
		}
		if err == io.EOF {
			err = fmt.Errorf("the file is damaged: its ticks end at %d and its index at %d", p.tick, p.file.LastTick)
		}
		if err != nil && p.tick < target {
			p.previous = p.current.CopyTo(p.previous)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
