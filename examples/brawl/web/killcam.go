//go:build js

package main

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/examples/brawl/web/internal/art"
	"github.com/lockstep/lockstep/replays"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/view"
)

// killCam shows a knock-out again while the client goes on: the one that ends the match,
// and the one after which nobody at this screen has anything to do.
type killCam struct {
	player  *replays.Player[brawl.World, brawl.Input]
	speaker *speaker
	mine    [brawl.Seats]bool
	lastHit [brawl.Seats]int64
	clip
}

// clip is one knock-out.
type clip struct {
	victim, by        int8 // victim is Nobody if there is none
	first, blow, last int64
	wait              float64 // seconds until it rolls, in which the knock-out is seen live
	rolling           bool
	blend             float64
	scene             art.Scene
}

func newKillCam(c *connection, s *speaker) (*killCam, error) {
	past, err := replays.NewPast(brawl.Game, replays.PastConfig{Keep: 12 * time.Second})
	if err != nil {
		return nil, err
	}
	k := &killCam{player: past.NewPlayer(), speaker: s, mine: seatsOf(c)}
	k.player.SetKeepBytes(0) // it only goes forward
	k.stop()
	c.Watch(past)
	c.Watch(rollback.OnConfirmed(k.note))
	return k, nil
}

func (k *killCam) stop() { k.clip = clip{victim: brawl.Nobody} }

// note sees only ticks that really happened, so a clip is never of a misprediction.
func (k *killCam) note(c rollback.Confirmation[brawl.World, brawl.Input]) {
	if c.Seam != rollback.Seamless {
		k.lastHit = [brawl.Seats]int64{}
	}
	tick, playing := c.Tick.Number, false
	for slot, mine := range k.mine {
		playing = playing || mine && c.Current.Fighters[slot].Lives > 0
	}
	seen := c.Previous.Events.End()
	for e := range c.Current.Events.Read(&seen) {
		switch {
		case e.Kind == brawl.Hit:
			k.lastHit[e.Slot] = tick
		case e.Kind == brawl.KnockedOut && (c.Current.Phase == brawl.Decided || k.mine[e.Slot] && !playing):
			blow := k.lastHit[e.Slot]
			if e.By == brawl.Nobody || blow < tick-150 { // it fell by itself
				blow = tick - 45
			}
			k.clip = clip{victim: e.Slot, by: e.By, first: blow - 40, blow: blow, last: tick + 35, wait: 0.9}
		}
	}
}

// update moves the clip on by some real seconds.
func (k *killCam) update(f *frame, elapsed float64) {
	switch {
	case k.victim == brawl.Nobody:
	case f.Current == nil: // a rematch
		k.stop()
	case !k.rolling:
		// The seek may simulate a second of the match, so it is spread over the frames of the wait.
		ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
		defer cancel()
		err := k.player.SeekTick(ctx, k.first)
		k.wait -= elapsed
		k.rolling = err == nil && k.wait <= 0
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			k.stop()
		}
	default:
		for k.blend += k.speed() * elapsed * float64(brawl.Game.TickRate); k.blend >= 1; k.blend-- {
			if err := k.player.Step(); err == io.EOF && !f.Over { // the match stands still
				k.blend = 1
				return
			} else if err != nil || k.player.Tick() > k.last {
				k.stop()
				return
			}
			_, w := k.player.Worlds()
			for _, e := range replays.AppendEffects(nil, k.player, brawl.Events) {
				cue := art.Cue{Tick: k.player.Tick(), Event: e}
				k.scene.Start(cue, w)
				if e.Kind != brawl.Won { // the fanfare has been heard
					k.speaker.play(cue, 0.7)
				}
			}
		}
	}
}

func (k *killCam) speed() float64 {
	if since := k.player.Tick() - k.blow; since > -10 && since < 18 {
		return 0.3
	}
	return 0.9
}

func (k *killCam) draw(p *page) {
	previous, current := k.player.Worlds()
	shot := art.Shot{
		World: current, Places: view.Blend2{Previous: &previous.Space, Current: &current.Space, Factor: k.blend},
		Time: secondsAt(k.player.Tick(), k.blend), Tags: true,
	}
	shot.Follow[k.victim] = true
	if k.by != brawl.Nobody && k.player.Tick() < k.blow+15 {
		shot.Follow[k.by] = true
	}
	p.showKillCam(current, k.victim, k.by)
	p.paint(&k.scene, shot)
}
