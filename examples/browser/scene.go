//go:build js

package main

import (
	"math"
	"time"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/browser/internal/bursts"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/net/client"
	"github.com/lockstep/lockstep/rollback"
	"github.com/lockstep/lockstep/sim/transform"
	"github.com/lockstep/lockstep/view"
)

// mostDust bounds the motes that are drawn. A match may have many more.
const mostDust = 600

// scene draws the field.
type scene struct {
	canvas  *canvas
	sprites sprites
	camera  view.Matrix3 // from the field to the canvas's pixels
	slot    int

	now      float64
	smoother *view.Smoother2[arena.World]
	ships    [arena.MaxShips]ship
	bursts   bursts.Set
	layers   [arena.Bullet + 1][]placed // by shape, which is from back to front
}

type placed struct {
	look
	matrix view.Matrix3
}

func newScene(slot int) *scene {
	smoother := view.NewSmoother2(func(w *arena.World) *transform.Space2 { return &w.Space }, mostGlide)
	return &scene{canvas: newCanvas(web.ByID("field")), camera: view.Identity3(), slot: slot, smoother: smoother}
}

// bearing returns the angle from the player's ship to a point of the canvas.
func (s *scene) bearing(pointer view.Vector2) float64 {
	toField, ok := s.camera.Inverse()
	if !ok || s.slot >= len(s.ships) {
		return 0
	}
	p := toField.TransformPoint(view.Vector2{X: pointer.X * s.canvas.density, Y: pointer.Y * s.canvas.density})
	from := s.ships[s.slot].pose.Origin
	return math.Atan2(p.Y-from.Y, p.X-from.X)
}

func (s *scene) draw(now float64, f *frame, stats *client.Stats, news []rollback.Effect[arena.Hit]) {
	c := s.canvas
	if c.begin() {
		s.sprites = sprites{scale: c.width / arena.Width.Float64(), painted: map[look]*canvas{}}
	}
	s.now = now
	s.bursts.Update(now, max(f.Tick, stats.Confirmed), news)
	s.camera = at(view.Vector2{}, 0, s.sprites.scale).Pivot(s.shake())

	s.smoother.Update(f.Previous, f.Current, f.Blend, f.Correction, time.UnixMicro(int64(now*1e6)))
	for slot := range s.ships {
		s.ships[slot].follow(now, f, s.smoother, slot)
	}
	s.sort(f.Current)

	for shape, layer := range s.layers {
		if arena.Shape(shape) == arena.Hull {
			s.drawWakes()
		}
		c.glowing(arena.Shape(shape) == arena.Bullet)
		for _, p := range layer {
			s.sprites.draw(c, p.look, s.camera.Mul(p.matrix))
		}
	}
	s.drawBursts()
	c.glowing(false)
	for slot := range s.ships {
		s.drawGauges(slot, &f.Current.Ships[slot])
	}
}

// sort puts every entity in its layer, at its place between the two ticks.
func (s *scene) sort(w *arena.World) {
	for i := range s.layers {
		s.layers[i] = s.layers[i][:0]
	}
	for e, m := range s.smoother.All() {
		body, _ := w.Bodies.Get(e)
		l := look{shape: body.Shape, colour: colourOf(body.Slot), radius: body.Radius.Float64()}
		switch body.Shape {
		case arena.Dust:
			if len(s.layers[arena.Dust]) == mostDust {
				continue
			}
		case arena.Rock:
			// Not by the entity's id, which a rollback may change.
			motion, _ := w.Motions.Get(e)
			l.variant = uint32(motion.Spin) % 6
		case arena.RepairPickup:
			l.colour = good
		case arena.SpreadPickup:
			l.colour = gold
		}
		s.layers[body.Shape] = append(s.layers[body.Shape], placed{l, m})
	}
}

// add returns a + k×b.
func add(a, b view.Vector2, k float64) view.Vector2 {
	return view.Vector2{X: a.X + k*b.X, Y: a.Y + k*b.Y}
}

func length(v view.Vector2) float64 { return math.Hypot(v.X, v.Y) }
