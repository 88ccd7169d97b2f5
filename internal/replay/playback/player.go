package playback

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/replay/replayfile"
)

// maxStride is the longest seek that counts as playing fast, not as a jump.
const maxStride = 64

// Player moves through a replay or a [Past], in either direction.
type Player struct {
	source  source
	edition uint64      // of the source, when the player last moved
	setup   match.Setup // of current, with its data
	kept    checkpoints
	scouts  scouts

	tick              int64
	previous, current match.World // nil while the source is empty
	played            match.Tick  // what made current of previous; Number is 0 if they are equal
	fault             error       // current is half written, until a seek replaces it
}

// NewPlayer returns a player at the file's first tick. It keeps no checkpoints
// until [Player.SetKeepBytes] allows it.
func NewPlayer(f *replayfile.File, game *match.Runner) (*Player, error) {
	s, err := newFileSource(f, game)
	if err != nil {
		return nil, err
	}
	p := &Player{source: s, kept: checkpoints{source: s}}
	if err := p.SeekTick(context.Background(), f.Header.FirstTick); err != nil {
		return nil, err
	}
	return p, nil
}

// SetKeepBytes bounds the memory of the player's worlds, though it always has two.
func (p *Player) SetKeepBytes(n int64) {
	p.kept.budget, p.scouts = n, scouts{}
	if p.current != nil {
		p.kept.fit(p.current)
		p.kept.trim(p.tick)
	}
}

// Tick returns the tick of the current world.
func (p *Player) Tick() int64 { return p.tick }

// Span returns the first and the last tick that the player can go to.
func (p *Player) Span() (first, last int64) { return p.source.Span() }

// Setup returns that of the current world's match, with its data.
func (p *Player) Setup() *match.Setup { return &p.setup }

// Worlds returns the worlds of the tick before and of this one. The recent events
// of current are those of its tick.
func (p *Player) Worlds() (previous, current match.World) { return p.previous, p.current }

// Played returns the tick between the two worlds, or nil if they are of one tick.
func (p *Player) Played() *match.Tick {
	if p.played.Number == 0 {
		return nil
	}
	return &p.played
}

// stranded drops the worlds that the source no longer leads to. If the current one
// is among them, it also returns the tick to go on from, and the caller must load.
func (p *Player) stranded() (tick int64, stranded bool) {
	first, _ := p.source.Span()
	fresh, edition := p.source.newSince(p.edition)
	if edition != p.edition {
		p.edition = edition
		p.kept.keepOnly(first, fresh)
	}
	if p.tick >= fresh {
		return fresh, true
	}
	return first, p.tick < first || p.current == nil
}

// Step plays one tick. It returns io.EOF at the end, and a [MismatchError]
// after playing a tick that differs from the recording.
func (p *Player) Step() error {
	if tick, stranded := p.stranded(); stranded {
		return p.seek(context.Background(), tick, true)
	}
	if p.fault != nil {
		return p.fault
	}
	p.scouts.recall()
	return p.step(true, p.tick%p.kept.radix == 0, p.tick+1)
}

// StepBack goes to the tick before. It returns io.EOF on the first.
func (p *Player) StepBack() error {
	tick, stranded := p.stranded()
	if stranded {
		return p.seek(context.Background(), tick, true)
	}
	if p.tick == tick && p.fault == nil {
		return io.EOF
	}
	return p.seek(context.Background(), p.tick-1, false)
}

// SeekTick goes to the tick of the source that is nearest to target. It compares
// only that tick's checksum.
func (p *Player) SeekTick(ctx context.Context, target int64) error {
	_, stranded := p.stranded()
	return p.seek(ctx, target, stranded)
}

func (p *Player) seek(ctx context.Context, target int64, stranded bool) error {
	first, last := p.source.Span()
	if last < first {
		return io.EOF
	}
	target = min(max(target, first), last)
	usable, stride := !stranded && p.fault == nil, target-p.tick
	if usable && stride == 0 && (p.Played() != nil || target == first) {
		return nil
	}
	reversing := usable && -maxStride <= stride && stride < 0
	playing := usable && 0 < stride && stride <= maxStride
	if !reversing {
		p.scouts.recall()
	}
	before := max(target-1, first) // the previous world is needed too
	if start := p.kept.nearest(before); !usable || p.tick > before || p.tick < start {
		world, err := p.kept.load(start, p.current)
		if err != nil {
			return err
		}
		p.tick, p.current, p.setup, p.fault, p.played.Number = start, world, *p.source.matchSetup(), nil, 0
		p.kept.fit(world)
	}
	steps := target - p.tick
	err := p.walk(ctx, target, playing)
	if p.Played() == nil {
		p.beginTick()
	}
	if reversing && p.tick == target {
		p.scouts.advance(ctx, &p.kept, before, -stride*stepsPerTick-steps)
	}
	return err
}

// walk simulates up to the target. A player who is playing has no goal to lay a trail to.
func (p *Player) walk(ctx context.Context, target int64, playing bool) error {
	for p.tick < target {
		if err := ended(ctx); err != nil {
			return err
		}
		wanted := p.kept.onTrail(target - 1 - (p.tick + 1))
		if playing {
			wanted = p.tick%p.kept.radix == 0
		}
		switch err := p.step(p.tick == target-1, wanted, target); {
		case err == io.EOF:
			_, last := p.source.Span()
			return fmt.Errorf("the file is damaged: its ticks end at %d and its index at %d", p.tick, last)
		case err != nil:
			return err
		}
	}
	return nil
}

// ended is ctx.Err, but does not rely on a timer. In WebAssembly none fires while a seek has the only thread.
func ended(ctx context.Context) error {
	if deadline, ok := ctx.Deadline(); ok && ctx.Err() == nil && !time.Now().Before(deadline) {
		<-ctx.Done() // lets the timer fire, so that the caller finds the context ended, with its cause
	}
	return ctx.Err()
}

// beginTick makes both worlds equal to the current one. The copy back moves no
// page, and starts the count of recent events afresh.
func (p *Player) beginTick() {
	p.previous = p.current.CopyTo(p.previous)
	p.previous.CopyTo(p.current)
}

// step skips the snapshot and the checksum of a tick that will not be shown.
func (p *Player) step(shown, wanted bool, focus int64) error {
	rec, err := p.source.record(p.tick + 1)
	if err != nil {
		return err
	}
	p.played.Number = 0
	if shown {
		p.beginTick()
	}
	if err := p.current.Step(&rec.Tick, nil); err != nil {
		p.fault = &FaultError{rec.Tick.Number, err}
		return p.fault
	}
	p.tick++
	p.kept.pass(p.tick, p.current, wanted, focus)
	if shown {
		p.played.Set(&rec.Tick)
	}
	if shown && rec.Agreed {
		if computed := p.current.Checksum(); computed != rec.Checksum {
			return &MismatchError{p.tick, rec.Checksum, computed}
		}
	}
	return nil
}
