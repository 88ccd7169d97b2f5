//go:build js

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"syscall/js"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/view"
)

// blasts says how each kind of hit looks.
var blasts = [...]struct {
	seconds, radius float64
	sprays          int
	ring            bool
}{
	arena.RockChipped:   {0.35, 3.5, 1, false},
	arena.RockBroken:    {0.7, 9, 2, true},
	arena.ShipDamaged:   {0.45, 6.5, 2, false},
	arena.ShipDestroyed: {1.1, 17, 4, true},
	arena.Deflected:     {0.3, 3.5, 1, true},
	arena.PickedUp:      {0.5, 6, 0, true},
}

// spray is sparks that fly out from the origin when the path is scaled up.
var spray = func() js.Value {
	random := rand.New(rand.NewPCG(1, 2))
	var data strings.Builder
	for i := range 11 {
		sin, cos := math.Sincos((float64(i) + random.Float64()) * 2 * math.Pi / 11)
		tip := 0.5 + 0.5*random.Float64()
		fmt.Fprintf(&data, "M%.3f %.3fL%.3f %.3f", 0.86*tip*cos, 0.86*tip*sin, tip*cos, tip*sin)
	}
	return path(data.String())
}()

var calm = js.Global().Call("matchMedia", "(prefers-reduced-motion: reduce)")

func (s *scene) drawBursts() {
	c := s.canvas
	for _, b := range s.bursts.All() {
		blast := blasts[b.Kind]
		age := (s.now - b.Began) / blast.seconds
		if age >= 1 {
			continue
		}
		colour := colourOf(b.Slot)
		if b.Kind == arena.RockChipped || b.Kind == arena.RockBroken {
			colour = "#ffd9a8"
		}
		centre := view.Vector2{X: float64(b.X) + 0.5, Y: float64(b.Y) + 0.5}
		strength, left := b.Strength(s.now), 1-age
		radius := blast.radius * (1.05 - left*left*left)

		c.opacity(0.7 * strength * left * left)
		s.sprites.draw(c, look{shape: flash, colour: colour, radius: 8}, s.camera.Mul(at(centre, 0, blast.radius/8*(0.6+0.4*age))))
		if blast.ring {
			c.place(s.camera.Mul(at(centre, 0, 0.8*radius)))
			c.stroke(circle, colour, 0.45*left/radius)
		}
		c.opacity(strength * left * 1.5)
		for i := range blast.sprays {
			reach := radius * (1 - 0.2*float64(i))
			c.place(s.camera.Mul(at(centre, float64(b.Tick%61)+2.4*float64(i), reach)))
			c.stroke(spray, [...]string{colour, white}[i%2], (0.1+0.22*left)/reach)
		}
		if b.Kind == arena.RockBroken && int(b.Slot) == s.slot {
			s.write("+1", add(centre, view.Vector2{Y: -3}, 1+age), 1.8, white)
		}
	}
	c.opacity(1)
}

// shake returns how far the picture is thrown by the hits on the player's ship.
func (s *scene) shake() view.Vector2 {
	var force float64
	for _, b := range s.bursts.All() {
		if int(b.Slot) == s.slot && (b.Kind == arena.ShipDamaged || b.Kind == arena.ShipDestroyed) {
			force = max(force, b.Strength(s.now)*blasts[b.Kind].radius/14*math.Exp(9*(b.Began-s.now)))
		}
	}
	if force < 0.01 || calm.Get("matches").Truthy() {
		return view.Vector2{}
	}
	return view.Vector2{X: force * math.Sin(83*s.now), Y: force * math.Cos(67*s.now)}
}
