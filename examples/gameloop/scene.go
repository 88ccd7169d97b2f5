// Package gameloop fits a client into the Update and Draw of a game engine. It
// draws arena into a plain image, so that it depends on no particular engine.
package gameloop

import (
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/view"
)

// sparkTicks is how long a hit stays on the screen.
const sparkTicks = 15

// Scene is everything that lives from one drawn frame to the next.
type Scene struct {
	client *client.Client[arena.World, arena.Input]
	hits   *rollback.Effects[arena.World, arena.Hit]
	frame  client.Frame[arena.World]
	sparks []spark
}

type spark struct {
	tick int64
	hit  arena.Hit
}

// NewScene shows the match that c has joined.
func NewScene(c *client.Client[arena.World, arena.Input]) *Scene {
	s := &Scene{client: c, hits: rollback.NewEffects(arena.Hits, rollback.All)}
	c.Watch(s.hits)
	return s
}

// Update takes the controls as they are now. Call it before each Draw.
func (s *Scene) Update(in arena.Input) (over bool, err error) {
	if s.frame, err = s.client.Update(in); err != nil {
		return false, err
	}
	s.updateSparks(s.hits.Drain())
	return s.frame.Over, nil
}

func (s *Scene) updateSparks(news []rollback.Effect[arena.Hit]) {
	for _, n := range news {
		switch n.Status {
		case rollback.Predicted:
			s.sparks = append(s.sparks, spark{n.Tick, n.Event})
		case rollback.Cancelled:
			if i := slices.Index(s.sparks, spark{n.Tick, n.Event}); i >= 0 {
				s.sparks = slices.Delete(s.sparks, i, i+1)
			}
		}
	}
	s.sparks = slices.DeleteFunc(s.sparks, func(p spark) bool { return s.frame.Tick > p.tick+sparkTicks })
}

// Draw paints the field across the whole width of the screen.
func (s *Scene) Draw(screen draw.Image) {
	draw.Draw(screen, screen.Bounds(), image.Black, image.Point{}, draw.Src)
	f := s.frame
	if f.Current == nil {
		return // the match has not started
	}
	blend := view.Blend2{Previous: &f.Previous.Space, Current: &f.Current.Space, Factor: f.Blend}
	for e, matrix := range blend.All() {
		body, _ := f.Current.Bodies.Get(e)
		square(screen, matrix.Origin, body.Radius.Float64(), color.White)
	}
	for _, p := range s.sparks {
		square(screen, view.Vector2{X: float64(p.hit.X), Y: float64(p.hit.Y)}, 1, sparkColor)
	}
}

var sparkColor = color.RGBA{R: 255, G: 160, A: 255}

func square(screen draw.Image, centre view.Vector2, radius float64, c color.Color) {
	scale := float64(screen.Bounds().Dx()) / arena.Width.Float64()
	pixel := func(v float64) int { return int(v * scale) }
	r := image.Rect(pixel(centre.X-radius), pixel(centre.Y-radius), pixel(centre.X+radius)+1, pixel(centre.Y+radius)+1)
	draw.Draw(screen, r, image.NewUniform(c), image.Point{}, draw.Src)
}
