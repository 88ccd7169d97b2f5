package replays

import (
	"cmp"
	"fmt"
	"time"

	"github.com/lockstep/lockstep/internal/match"
	"github.com/lockstep/lockstep/internal/match/bind"
	"github.com/lockstep/lockstep/internal/replay/playback"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim"
)

const defaultPastBytes = 128 << 20

// PastConfig says how much a [Past] remembers.
type PastConfig struct {
	_ [0]func() // not comparable, so that it can gain any kind of field

	// Keep is how far back it reaches at least, in the match's time: by default 10 s.
	Keep time.Duration
	// KeepBytes bounds its memory, though it always has room for four worlds: by
	// default 128 MiB. If the ticks alone need half of it, it reaches back less far.
	KeepBytes int
}

// Past remembers the confirmed ticks of a running match, so that they can be played
// again while it goes on: for a kill-cam, or a spectator who pauses. It is a
// [rollback.Watcher]: give it to the Watch of a client or a session. It and its
// players belong to the goroutine that calls Update or Advance.
//
// It holds one unbroken run of ticks. When the match goes back to a world that it
// holds, it forgets the ticks after that. When the match goes on from any other
// world, as after a desync or in a rematch, it starts again from there.
type Past[W any, I comparable] struct {
	watcher[W]
	past  *playback.Past
	codec *bind.Codec[I]
	view  func(*W, *sim.Match) match.World
	tick  match.Tick
}

type watcher[W any] = rollback.Watcher[W]

// NewPast returns an empty past for matches of g.
func NewPast[W any, I comparable](g sim.Game[W, I], c PastConfig) (*Past[W, I], error) {
	if err := g.Validate(); err != nil {
		return nil, err
	}
	switch {
	case c.Keep < 0:
		return nil, fmt.Errorf("PastConfig.Keep is %v; use a time, or 0 for the default", c.Keep)
	case c.KeepBytes < 0:
		return nil, fmt.Errorf("PastConfig.KeepBytes is %d; use a size, or 0 for the default", c.KeepBytes)
	}
	// The tick's length is rounded down, so the count errs upwards.
	ticks := int64(cmp.Or(c.Keep, 10*time.Second)/(time.Second/time.Duration(g.TickRate))) + 1
	codec, _ := bind.NewCodec[I]() // validated above
	p := &Past[W, I]{
		past:  playback.NewPast(g.TickRate, ticks, int64(cmp.Or(c.KeepBytes, defaultPastBytes))),
		codec: codec, view: bind.Viewer(g),
	}
	p.watcher = rollback.OnConfirmed(p.add)
	return p, nil
}

func (p *Past[W, I]) add(c rollback.Confirmation[W, I]) {
	from, before := c.Tick.Number-1, p.view(c.Previous, c.Match)
	if c.Seam == rollback.Started || c.Seam != rollback.Seamless && !p.past.Return(from, before.Checksum()) {
		p.past.Restart(bind.Setup(*c.Match), from, before)
	}
	p.codec.Untyped(&p.tick, c.Tick)
	p.past.Add(&p.tick, before, c.Checksum)
}

// NewPlayer returns a player at the oldest tick. A past may have several, and one may
// be made before the match starts. Its Step returns io.EOF on the newest tick, until
// there is a newer one.
//
// A player that stands on a tick which is forgotten keeps its worlds. Its next Step or
// StepBack goes to the oldest tick that came after that one.
func (p *Past[W, I]) NewPlayer() *Player[W, I] { return typedPlayer[W, I](p.past.NewPlayer()) }
