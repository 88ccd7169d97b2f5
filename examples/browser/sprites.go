//go:build js

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/examples/internal/web"
	"github.com/lockstep/lockstep/view"
)

// teams names and colours the slots.
var teams = [arena.MaxShips]struct{ name, colour string }{
	{"Rose", "#ff5c8a"}, {"Amber", "#ffc247"}, {"Violet", "#b18cff"}, {"Cyan", "#3fe0ff"},
	{"Lime", "#b5f04a"}, {"Coral", "#ff8a4c"}, {"Cobalt", "#5c8dff"}, {"Pearl", "#f1e9dc"},
}

const (
	white      = "#ffffff"
	night      = "#0a0f20"
	rockColour = "#8496c4"
	good       = "#4ff0a8"
	bad        = "#ff5470"
	gold       = "#ffe27a"
)

func colourOf(slot int8) string {
	if slot < 0 || slot >= arena.MaxShips {
		return rockColour
	}
	return teams[slot].colour
}

// The shapes that are drawn but are no entities.
const (
	flame = arena.Bullet + 1 + iota
	flash
)

// Outlines have a radius of about 1, and their front at +X.
var (
	circle    = path("M1 0A1 1 0 0 0 -1 0A1 1 0 0 0 1 0Z")
	hull      = path("M1.3 0L.3 -.42L-.55 -1L-.95 -.9L-.62 -.36L-.85 -.24L-.85 .24L-.62 .36L-.95 .9L-.55 1L.3 .42Z")
	hullLines = path("M1.3 0L.45 0M.3 -.42L-.62 -.36M.3 .42L-.62 .36")
	barrel    = path("M.3 0L1.9 0")
	dome      = path("M.55 0A.55 .55 0 0 0 -.55 0A.55 .55 0 0 0 .55 0Z")
	crescent  = path("M-.25 -1.1A1.35 1.35 0 0 1 -.25 1.1A2.6 2.6 0 0 0 -.25 -1.1Z")
	tracer    = path("M0 -.6A.6 .6 0 0 1 0 .6L-6 0Z")
	exhaust   = path("M0 -.4Q-.9 -.55 -2.6 0Q-.9 .55 0 .4Z")
	hexagon   = path("M1 0L.5 .87L-.5 .87L-1 0L-.5 -.87L.5 -.87Z")
	cross     = path("M-.45 0H.45M0 -.45V.45")
	fan       = path("M-.45 0L.5 0M-.45 0L.35 -.42M-.45 0L.35 .42")
)

// look is all that a sprite depends on.
type look struct {
	shape   arena.Shape
	colour  string
	radius  float64
	variant uint32
}

// sprites paints each look once, at the screen's resolution: a glow is too slow
// to blur on every frame.
type sprites struct {
	scale   float64 // pixels to a unit of the field
	painted map[look]*canvas
}

// draw puts a look on c. m takes the entity's own units to pixels.
func (s *sprites) draw(c *canvas, l look, m view.Matrix3) {
	image := s.painted[l]
	if image == nil {
		image = s.paint(l)
		s.painted[l] = image
	}
	centre := view.Vector2{X: image.width / 2, Y: image.height / 2}
	c.place(m.Mul(at(view.Vector2{}, 0, 1/s.scale)).Pivot(centre))
	c.drawImage.Invoke(image.element, 0, 0)
}

func (s *sprites) paint(l look) *canvas {
	reach := 1.35*l.radius + 1.8 // with room for the glow
	switch l.shape {
	case arena.Bullet, flame:
		reach = 4.5
	case arena.Dust, flash:
		reach = l.radius
	}
	c := newCanvas(web.Document.Call("createElement", "canvas"))
	side := 2 * math.Ceil(reach*s.scale)
	c.resize(side, side)
	c.place(at(view.Vector2{X: side / 2, Y: side / 2}, 0, s.scale*l.radius))
	glow := func(units float64) {
		c.context.Set("shadowColor", l.colour)
		c.context.Set("shadowBlur", units*s.scale)
	}
	line := 0.2 / l.radius
	glow(1.4)

	switch l.shape {
	case arena.Dust:
		glow(0)
		c.fill(circle, l.colour+"70")
	case arena.Rock:
		outline, facets := rock(l.variant)
		glow(0.9)
		c.fill(path(outline), "#151d38")
		glow(0)
		for i, facet := range facets {
			c.fill(path(facet), l.colour+[...]string{"38", "20", "0c", "2a", "04"}[i%5])
		}
		c.stroke(path(outline), l.colour, line*0.8)
	case arena.RepairPickup, arena.SpreadPickup:
		c.fill(hexagon, night)
		c.stroke(hexagon, l.colour, line)
		sign := cross
		if l.shape == arena.SpreadPickup {
			sign = fan
		}
		c.stroke(sign, l.colour, line*1.3)
	case arena.Hull:
		c.fill(hull, night)
		c.stroke(hull, l.colour, line*1.2)
		glow(0)
		c.fill(hull, l.colour+"55")
		c.stroke(hullLines, l.colour+"c0", line*0.6)
	case arena.Turret:
		glow(0.5)
		c.stroke(barrel, white, 0.32)
		c.fill(dome, l.colour)
		c.stroke(dome, white, line*0.7)
	case arena.Shield:
		c.fill(crescent, l.colour)
		c.stroke(crescent, white+"b0", line*0.4)
	case arena.Bullet:
		c.fill(tracer, l.colour)
		c.fill(tracer, l.colour)
		c.fill(dome, white)
	case flame:
		c.fill(exhaust, l.colour)
		c.context.Call("scale", 0.55, 0.55)
		c.fill(exhaust, white)
	case flash:
		glow(0)
		light := c.context.Call("createRadialGradient", 0, 0, 0, 0, 0, 1)
		light.Call("addColorStop", 0, white)
		light.Call("addColorStop", 0.18, l.colour+"c0")
		light.Call("addColorStop", 0.5, l.colour+"38")
		light.Call("addColorStop", 1, l.colour+"00")
		c.context.Set("fillStyle", light)
		c.context.Call("fill", circle)
	}
	return c
}

// rock returns the path data of a lumpy outline, and of the facets that fill it.
func rock(variant uint32) (outline string, facets []string) {
	const corners = 10
	random := rand.New(rand.NewPCG(uint64(variant), 1))
	var points [corners]string
	for i := range points {
		sin, cos := math.Sincos((float64(i) + 0.6*random.Float64()) * 2 * math.Pi / corners)
		r := 0.85 + 0.25*random.Float64()
		points[i] = fmt.Sprintf("%.2f %.2f", r*cos, r*sin)
	}
	peak := fmt.Sprintf("%.2f %.2f", 0.6*random.Float64()-0.3, 0.6*random.Float64()-0.3)
	for i := 0; i < corners; i += 2 {
		facets = append(facets, "M"+peak+"L"+points[i]+"L"+points[i+1]+"L"+points[(i+2)%corners]+"Z")
	}
	return "M" + strings.Join(points[:], "L") + "Z", facets
}
