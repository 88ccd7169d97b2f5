//go:build js

package main

import (
	"time"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/examples/brawl/web/internal/art"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim/transform"
	"github.com/lockstep/lockstep/view"
)

// fight shows a client's frames, and hides its rollbacks.
type fight struct {
	effects  *rollback.Effects[brawl.World, brawl.Event]
	smoother *view.Smoother2[brawl.World]
	scene    art.Scene
	speaker  *speaker // nil for silence
	mine     [brawl.Seats]bool
	seconds  float64 // the game's
}

func newFight(c *connection, s *speaker) *fight {
	g := &fight{speaker: s, mine: seatsOf(c)}
	g.effects = rollback.NewEffects(brawl.Events, rollback.All)
	g.effects.Tolerate(6) // a blow that lands a little later than predicted is still that blow
	c.Watch(g.effects)
	// A correction of more than 4 m snaps.
	g.smoother = view.NewSmoother2(func(w *brawl.World) *transform.Space2 { return &w.Space }, 4)
	g.smoother.Fade = 150 * time.Millisecond
	return g
}

func seatsOf(c *connection) (mine [brawl.Seats]bool) {
	for _, slot := range c.LocalSlots() {
		if slot < brawl.Seats {
			mine[slot] = true
		}
	}
	return mine
}

func secondsAt(tick int64, blend float64) float64 {
	return (float64(tick) + blend) / float64(brawl.Game.TickRate)
}

// update must see every frame, drawn or not.
func (g *fight) update(f *frame, now time.Time) {
	news := g.effects.Drain()
	if f.Current == nil {
		g.scene = art.Scene{}
		return
	}
	g.smoother.Update(f.Previous, f.Current, f.Blend, f.Correction, now)
	for _, n := range news {
		cue, due := art.Cue{Tick: n.Tick, Event: n.Event}, rollback.Predicted
		if cue.Kind == brawl.KnockedOut || cue.Kind == brawl.Won {
			due = rollback.Confirmed // too big to take back
		}
		switch {
		case n.Status == rollback.Cancelled:
			g.scene.Cancel(cue)
			g.speaker.cancel(cue)
		case n.Status == due && f.Tick-n.Tick < 45: // older ones come when a hidden tab catches up
			g.scene.Start(cue, f.Current)
			g.speaker.play(cue, 1)
		}
	}
}

func (g *fight) draw(p *page, f *frame) {
	if f.Current == nil {
		return
	}
	shot := art.Shot{World: f.Current, Places: g.smoother, Mine: g.mine, Tags: g.speaker != nil}
	if f.Over {
		g.seconds += p.screen.Elapsed // there are no more ticks, but the winner still breathes
		shot.Mine, shot.Tags = [brawl.Seats]bool{}, false
		if winner := f.Current.Winner; winner != brawl.Nobody {
			shot.Follow[winner], shot.Party = true, true
		}
	} else {
		g.seconds = secondsAt(f.Tick, f.Blend)
	}
	shot.Time = g.seconds
	p.paint(&g.scene, shot)
}

// backdrop is the match behind the menus. It is a local one that nobody plays, so the bots do.
type backdrop struct {
	client *connection
	fight  *fight
	stage  uint8
}

func (b *backdrop) show(p *page, stage uint8) {
	if b.client == nil || stage != b.stage {
		c, err := client.Local(brawl.Game, client.Config{Spectate: true, Settings: brawl.Settings{Stage: stage, Training: true}.Bytes()})
		if err != nil {
			panic(err)
		}
		if b.client != nil {
			b.client.Close()
		}
		*b = backdrop{c, newFight(c, nil), stage}
	}
	f, err := b.client.UpdateAll(nil)
	if err != nil {
		panic(err)
	}
	b.fight.update(&f, p.now)
	b.fight.draw(p, &f)
}
