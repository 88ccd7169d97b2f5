package navscene

import (
	"image"
	"image/color"
	"math"

	"github.com/lockstep/lockstep/fixed"
	"github.com/lockstep/lockstep/sim/nav"
)

// Canvas is a picture of a part of a grid.
type Canvas struct {
	*image.RGBA
	corner image.Point
	scale  float64
}

// The colours of the ground, and those for what is drawn on it.
var (
	open   = color.RGBA{246, 244, 238, 255}
	costly = color.RGBA{196, 214, 180, 255}
	wall   = color.RGBA{66, 72, 84, 255}
	Inks   = []color.RGBA{{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255}}
	Grey   = color.RGBA{150, 150, 150, 255}
)

// NewCanvas draws some cells of g, each scale pixels wide.
func NewCanvas(g *nav.Grid, cells image.Rectangle, scale int) *Canvas {
	c := &Canvas{image.NewRGBA(image.Rectangle{Max: cells.Size().Mul(scale)}), cells.Min, float64(scale)}
	for y := range c.Rect.Dy() {
		for x := range c.Rect.Dx() {
			switch cell := (nav.Cell{X: int32(cells.Min.X + x/scale), Y: int32(cells.Min.Y + y/scale)}); {
			case g.Blocked(cell):
				c.SetRGBA(x, y, wall)
			case g.Cost(cell) > 1:
				c.SetRGBA(x, y, costly)
			default:
				c.SetRGBA(x, y, open)
			}
		}
	}
	return c
}

// Line draws all that lies within radius cells of the line from a to b.
func (c *Canvas) Line(a, b fixed.Vector2, radius float64, ink color.RGBA) {
	pixel := func(p fixed.Vector2) (x, y float64) {
		return (p.X.Float64() - float64(c.corner.X)) * c.scale, (p.Y.Float64() - float64(c.corner.Y)) * c.scale
	}
	ax, ay := pixel(a)
	bx, by := pixel(b)
	dx, dy, r := bx-ax, by-ay, radius*c.scale
	for y := int(min(ay, by) - r - 1); y <= int(max(ay, by)+r+1); y++ {
		for x := int(min(ax, bx) - r - 1); x <= int(max(ax, bx)+r+1); x++ {
			px, py := float64(x)+0.5-ax, float64(y)+0.5-ay
			t := max(0, min((px*dx+py*dy)/max(dx*dx+dy*dy, 1e-9), 1))
			// Four shades at the rim keep the file small.
			cover := math.Round(4*max(0, min(r+0.5-math.Hypot(px-t*dx, py-t*dy), 1))) / 4
			mix := func(under, over uint8) uint8 { return uint8(float64(under)*(1-cover) + float64(over)*cover) }
			under := c.RGBAAt(x, y)
			c.SetRGBA(x, y, color.RGBA{mix(under.R, ink.R), mix(under.G, ink.G), mix(under.B, ink.B), 255})
		}
	}
}

// Crowd draws the agents of s, in a colour for each goal, or grey if they have no order.
func (c *Canvas) Crowd(s *Scene) {
	inks := map[fixed.Vector2]color.RGBA{}
	for _, e := range s.Agents {
		a := s.Agent(e)
		ink, known := inks[a.Goal]
		if a.Status == nav.Idle || a.Status == nav.Holding {
			ink = Grey
		} else if !known {
			ink = Inks[len(inks)%len(Inks)]
			inks[a.Goal] = ink
		}
		c.Line(a.Position, a.Position, a.Radius.Float64(), ink)
	}
}

// Sheet lays out pictures of one size in rows.
func Sheet(columns int, pictures ...*Canvas) *image.RGBA {
	const gap = 6
	pitch := pictures[0].Rect.Size().Add(image.Pt(gap, gap))
	sheet := image.NewRGBA(image.Rect(0, 0, columns*pitch.X-gap, (len(pictures)+columns-1)/columns*pitch.Y-gap))
	for i, p := range pictures {
		for y := range p.Rect.Dy() {
			copy(sheet.Pix[sheet.PixOffset(i%columns*pitch.X, i/columns*pitch.Y+y):], p.Pix[y*p.Stride:][:p.Stride])
		}
	}
	return sheet
}
