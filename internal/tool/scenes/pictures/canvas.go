package main

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/physics"
)

// canvas shows a rectangle of the world, with y up.
type canvas struct {
	image            *image.RGBA
	left, top, scale float64
}

func newCanvas(left, bottom, width, height, scale float64) *canvas {
	c := &canvas{image.NewRGBA(image.Rect(0, 0, int(width*scale), int(height*scale))), left, bottom + height, scale}
	draw.Draw(c.image, c.image.Rect, image.White, image.Point{}, draw.Src)
	return c
}

var (
	grey   = color.RGBA{90, 98, 110, 255}
	orange = color.RGBA{224, 123, 26, 255}
	blue   = color.RGBA{60, 110, 200, 255}
	green  = color.RGBA{40, 150, 90, 255}
	teal   = color.RGBA{90, 200, 215, 255}
	red    = color.RGBA{200, 30, 50, 255}
	black  = color.RGBA{20, 20, 20, 255}
)

func (c *canvas) scene(s *physics.Scene) {
	far := fixed.Vector2{X: 1000 * fixed.One, Y: 1000 * fixed.One}
	for _, o := range s.AppendOutlines(nil, far.Neg(), far) {
		ink := orange
		switch {
		case o.Shape.Sensor:
			ink = teal
		case o.Shape.OneWay:
			ink = green
		case o.Kind != physics.Dynamic:
			ink = grey
		case o.Asleep:
			ink = blue
		}
		c.shape(o.Shape, ink, 0.3)
	}
	for _, contact := range s.AppendContacts(nil, ecs.Entity{}) {
		c.shape(physics.Circle(fixed.One/20).At(contact.Point), red, 1)
	}
	for _, j := range s.Joints() {
		a, _ := s.Body(j.A)
		b, _ := s.Body(j.B)
		from, to := a.Position.Add(j.AnchorA.Rotate(a.Rotation)), b.Position.Add(j.AnchorB.Rotate(b.Rotation))
		c.shape(physics.Segment(from, to), black, 1)
		c.shape(physics.Circle(fixed.One/14).At(to), black, 1)
	}
}

// shape draws an outline, and fills it with a part of the ink.
func (c *canvas) shape(s physics.Shape, ink color.RGBA, fill float64) {
	var area image.Rectangle
	for _, p := range s.AppendPoints(nil) {
		x, y := int((p.X.Float64()-c.left)*c.scale), int((c.top-p.Y.Float64())*c.scale)
		area = area.Union(image.Rect(x, y, x+1, y+1).Inset(-int(s.Radius().Float64()*c.scale) - 3))
	}
	area = area.Intersect(c.image.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			pixel := fixed.Vector2{X: fixed.FromFloat64(c.left + (float64(x)+0.5)/c.scale), Y: fixed.FromFloat64(c.top - (float64(y)+0.5)/c.scale)}
			gap, _, _ := physics.Gap(s, physics.Circle(0).At(pixel))
			cover := max(0, min(1, 1.2-math.Abs(gap.Float64()*c.scale)))
			if gap < 0 {
				cover = max(cover, fill)
			}
			mix := func(old, ink uint8) uint8 { return uint8(float64(old) + cover*(float64(ink)-float64(old))) }
			old := c.image.RGBAAt(x, y)
			c.image.SetRGBA(x, y, color.RGBA{mix(old.R, ink.R), mix(old.G, ink.G), mix(old.B, ink.B), 255})
		}
	}
}
