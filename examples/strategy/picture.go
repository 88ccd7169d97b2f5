package main

import (
	"image"
	"image/color"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/sim/nav"
)

const pixelsPerCell = 7

// Indexes in the palette. A slot's colour is firstArmy + slot.
const (
	grass = iota
	rock
	flash
	firstArmy
)

var palette = color.Palette{
	grass: rgb(0xe9e4d0), rock: rgb(0x5b5750), flash: rgb(0x111111),
	rgb(0xd62f2f), rgb(0x1f6fd0), rgb(0xe08a00), rgb(0x1c9a48), rgb(0x8a3fc4), rgb(0x00a3ad), rgb(0xe0529c), rgb(0x7a5a1e),
}

func rgb(c uint32) color.Color { return color.RGBA{uint8(c >> 16), uint8(c >> 8), uint8(c), 255} }

// picture draws soldiers as discs, towers as squares, and a line from each unit
// that has just struck to its target.
func (r *rules) picture(w *World) *image.Paletted {
	const side = mapSize * pixelsPerCell
	img := image.NewPaletted(image.Rect(0, 0, side, side), palette)
	for i := range img.Pix {
		cell := nav.Cell{X: int32(i % side / pixelsPerCell), Y: int32(i / side / pixelsPerCell)}
		if e, built := w.Towers.Get(tileOf(cell)); built {
			u, _ := w.Units.Get(e)
			img.Pix[i] = firstArmy + u.Slot
		} else if w.Ground.Blocked(cell) {
			img.Pix[i] = rock
		}
	}
	for e, u := range ecs.Query(&w.Units) {
		disc(img, w.position(e), r.kinds[u.Kind].Radius, firstArmy+u.Slot)
	}
	for e, u := range ecs.Query(&w.Units) {
		if u.Reload > 0 && u.Reload >= r.kinds[u.Kind].Reload-2 && w.Entities.IsAlive(u.Target) {
			for step := range int64(100) {
				disc(img, w.position(e).Lerp(w.position(u.Target), fixed.Ratio(step, 100)), 0, flash)
			}
		}
	}
	return img
}

// disc draws at least one pixel.
func disc(img *image.Paletted, centre fixed.Vector2, radius fixed.Real, colour uint8) {
	pixels := func(v fixed.Real) int { return int(v.MulInt(pixelsPerCell).Round().Int()) }
	cx, cy, size := pixels(centre.X), pixels(centre.Y), pixels(radius)
	for y := -size; y <= size; y++ {
		for x := -size; x <= size; x++ {
			if x*x+y*y <= size*size {
				img.SetColorIndex(cx+x, cy+y, colour)
			}
		}
	}
}
