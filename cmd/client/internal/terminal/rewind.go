package terminal

import (
	"context"
	"time"

	"github.com/gdamore/tcell/v2"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/replays"
)

// rewind is what a spectator adds to a [Live] scene: the keys of a replay, over the
// match so far.
type rewind struct {
	past   *player
	replay *Replay // nil while the spectator follows the match
}

func newRewind(c *Client) *rewind {
	past, _ := replays.NewPast(arena.Game, replays.PastConfig{Keep: time.Hour}) // both are valid
	c.Watch(past)
	return &rewind{past: past.NewPlayer()}
}

func (r *rewind) press(k key, at time.Time) {
	first, last := r.past.Span()
	if last < first || k == special(tcell.KeyEnd) {
		r.replay = nil
		return
	}
	if r.replay == nil {
		r.replay = &Replay{player: r.past, live: true, speed: 1, blend: 1}
		r.replay.arrive(r.past.SeekTick(context.Background(), last)) // at most a second's steps
	}
	r.replay.press(k, at)
	r.rejoin()
}

// update follows the client's.
func (r *rewind) update(now time.Time) {
	if r.replay != nil {
		r.replay.update(now)
		r.rejoin()
	}
}

// rejoin has a spectator who has caught up follow the match again.
func (r *rewind) rejoin() {
	if r.replay.ended() && !r.replay.paused && r.replay.speed >= 1 {
		r.replay = nil
	}
}
