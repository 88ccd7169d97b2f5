//go:build js

package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/view"
)

const (
	mostGlide = 12   // units; a larger correction is shown as the jump that it is
	wakeStep  = 0.03 // seconds between the points of a wake
	wakeSteps = 20
)

// ship is what the picture remembers of a ship, beyond the world.
type ship struct {
	flying   bool
	pose     view.Matrix3 // as drawn
	velocity view.Vector2 // in a tick
	tick     float64      // of the last frame

	wake   []view.Vector2 // oldest first
	wakeAt float64
}

func (s *ship) follow(now float64, f *frame, smoother *view.Smoother2[arena.World], slot int) {
	e := f.Current.Ships[slot].Hull
	pose, flying := smoother.Global(e)
	if !flying {
		pose = s.pose
	}
	tick := float64(f.Tick) + f.Blend
	if !flying || !s.flying || tick-s.tick > 10 || length(add(pose.Origin, s.pose.Origin, -1)) > mostGlide {
		s.wake = s.wake[:0]
	}
	motion, _ := f.Current.Motions.Get(e)
	s.flying, s.pose, s.velocity, s.tick = flying, pose, view.FromVector2(motion.Velocity), tick

	if flying && now-s.wakeAt >= wakeStep {
		s.wake, s.wakeAt = append(s.wake, s.stern()), now
		s.wake = slices.Delete(s.wake, 0, max(len(s.wake)-wakeSteps, 0))
	}
}

func (s *ship) stern() view.Vector2 { return s.pose.TransformPoint(view.Vector2{X: -1.7}) }

// drawWakes draws behind each ship its flame, and a ribbon that thins out.
func (s *scene) drawWakes() {
	c := s.canvas
	c.glowing(true)
	for slot := range s.ships {
		ship, colour := &s.ships[slot], teams[slot].colour
		if !ship.flying {
			continue
		}
		var outline [2 * (wakeSteps + 1)]view.Vector2
		spine := append(ship.wake, ship.stern())
		edges := outline[:2*len(spine)]
		for i, p := range spine {
			along := add(spine[min(i+1, len(spine)-1)], spine[max(i-2, 0)], -1)
			across := view.Vector2{X: -along.Y, Y: along.X}
			width := 0.6 * float64(i) / float64(len(spine)) / max(length(along), 0.5)
			edges[i], edges[len(edges)-1-i] = add(p, across, width), add(p, across, -width)
		}
		c.place(s.camera)
		c.trace(edges)
		c.context.Set("fillStyle", colour+"38")
		c.context.Call("fill")

		thrust := 0.25 + min(2*length(ship.velocity), 1.6)*(1+0.12*math.Sin(70*s.now+float64(slot)))
		nozzle := view.Place2(view.Vector2{X: -1.7}, 0, view.Vector2{X: thrust, Y: 1})
		s.sprites.draw(c, look{shape: flame, colour: colour, radius: 1}, s.camera.Mul(ship.pose).Mul(nozzle))
	}
}

// drawGauges draws a ship's health, its immunity, and whether it is the player's.
func (s *scene) drawGauges(slot int, state *arena.Ship) {
	c, ship, colour := s.canvas, &s.ships[slot], teams[slot].colour
	if !ship.flying {
		return
	}
	if state.Immune > 0 {
		c.place(s.camera.Mul(at(ship.pose.Origin, 0, 3.2+0.15*math.Sin(12*s.now))))
		c.opacity(float64(state.Immune) / 30)
		c.fill(circle, colour+"18")
		c.stroke(circle, colour+"a0", 0.035)
		c.opacity(1)
	}
	c.place(s.camera.Mul(at(ship.pose.Origin, 0, 1)))
	for i := range int8(arena.MaxHealth) {
		pip := colour
		if i >= state.Health {
			pip = white + "24"
		}
		c.rectangle(1.2*(float64(i)-arena.MaxHealth/2.0)+0.1, 3.6, 1, 0.36, pip)
	}
	if slot == s.slot {
		s.write("YOU", add(ship.pose.Origin, view.Vector2{Y: -4}, 1), 1.4, white)
	}
}

// write centres text over a point of the field. Its size is in the field's units.
func (s *scene) write(text string, p view.Vector2, size float64, colour string) {
	c := s.canvas
	c.place(at(s.camera.TransformPoint(p), 0, 1))
	c.context.Set("font", fmt.Sprintf("700 %.0fpx system-ui, sans-serif", max(size*s.sprites.scale, 9*c.density)))
	c.context.Set("textAlign", "center")
	c.context.Set("fillStyle", colour)
	c.context.Call("fillText", text, 0, 0)
}
