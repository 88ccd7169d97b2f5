package terminal

import (
	"math"
	"slices"

	"github.com/gdamore/tcell/v2"

	"github.com/lockstep/lockstep/view"
)

// A cell holds one braille character, whose dots are about square.
const dotsAcross, dotsDown = 2, 4

const blankBraille = '\u2800'

var brailleBits = [dotsDown][dotsAcross]rune{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// colour is an index into the 256 colours of xterm. tcell finds the nearest
// that a terminal has.
type colour uint8

const (
	black  colour = 16
	stone  colour = 180
	dim    colour = 245
	normal colour = 252
	bright colour = 231
	good   colour = 84
	warn   colour = 220
	bad    colour = 203
)

// layer orders the picture. A cell has one colour, so it shows only the
// frontmost layer that touches it.
type layer uint8

const (
	backdrop layer = iota + 1
	rocks
	sparks
	shields
	labels
	bullets
	ships
	words
)

type cell struct {
	glyph  rune // 0 if empty
	colour colour
	layer  layer
}

// pen says how to draw dots. A plain canvas puts the letter in their place.
type pen struct {
	colour colour
	layer  layer
	letter rune
}

// canvas is one frame: a grid of cells, which is also a finer grid of dots.
type canvas struct {
	plain         bool // ASCII only
	width, height int
	cells, shown  []cell
}

// clear starts a frame.
func (c *canvas) clear(width, height int) {
	if width != c.width || height != c.height {
		c.width, c.height, c.cells = width, height, make([]cell, width*height)
		c.forget()
	}
	clear(c.cells)
}

// forget makes the next show write every cell.
func (c *canvas) forget() { c.shown = c.shown[:0] }

// show writes the cells that differ from the frame before.
func (c *canvas) show(screen tcell.Screen) {
	style := tcell.StyleDefault.Background(tcell.PaletteColor(int(black)))
	for i, now := range c.cells {
		if i < len(c.shown) && c.shown[i] == now {
			continue
		}
		if now.glyph == 0 {
			now = cell{glyph: ' ', colour: normal}
		}
		screen.Put(i%c.width, i/c.width, string(now.glyph), style.Foreground(tcell.PaletteColor(int(now.colour))))
	}
	c.shown = append(c.shown[:0], c.cells...)
	screen.Show()
}

// put sets a cell, unless it is off the canvas or something is in front.
func (c *canvas) put(x, y int, to cell) {
	if x >= 0 && x < c.width && y >= 0 && y < c.height && c.cells[y*c.width+x].layer <= to.layer {
		if ascii, ok := plainGlyphs[to.glyph]; ok && c.plain {
			to.glyph = ascii
		}
		c.cells[y*c.width+x] = to
	}
}

var plainGlyphs = map[rune]rune{
	'♥': '*', '·': '.', '━': '=', '─': '-', '│': '|', '╭': '+', '╮': '+', '╰': '+', '╯': '+',
	'▁': '_', '▂': '.', '▃': ':', '▄': '-', '▅': '=', '▆': '+', '▇': '*', '█': '#',
}

func (c *canvas) dot(at view.Vector2, p pen) {
	if !(at.X >= 0 && at.X < float64(c.width*dotsAcross) && at.Y >= 0 && at.Y < float64(c.height*dotsDown)) {
		return
	}
	x, y := int(at.X), int(at.Y)
	glyph := blankBraille | brailleBits[y%dotsDown][x%dotsAcross]
	x, y = x/dotsAcross, y/dotsDown
	if old := c.cells[y*c.width+x]; c.plain {
		glyph = p.letter
	} else if old.layer == p.layer && old.glyph&^0xff == blankBraille {
		glyph |= old.glyph
	}
	c.put(x, y, cell{glyph, p.colour, p.layer})
}

// stroke joins points, given in the space that m takes to dots.
func (c *canvas) stroke(m view.Matrix3, p pen, points ...view.Vector2) {
	for i := 1; i < len(points); i++ {
		a, b := m.TransformPoint(points[i-1]), m.TransformPoint(points[i])
		// A replay's keyframe can hold any world, so a line can have any length.
		longest := float64(c.width*dotsAcross + c.height*dotsDown)
		steps := math.Ceil(min(max(math.Abs(b.X-a.X), math.Abs(b.Y-a.Y), 1), longest))
		for step := 0.0; step <= steps; step++ {
			c.dot(between(a, b, step/steps), p)
		}
	}
}

// fill draws an outline that every ray from the origin crosses once, and its inside.
func (c *canvas) fill(m view.Matrix3, p pen, outline ...view.Vector2) {
	var reach float64
	for _, point := range outline {
		d := m.TransformDirection(point)
		reach = max(reach, math.Hypot(d.X, d.Y))
	}
	rings := math.Ceil(min(2*reach, 64))
	for ring := 1.0; ring <= rings; ring++ {
		c.stroke(scaled(m, ring/rings), p, outline...)
	}
}

func between(a, b view.Vector2, t float64) view.Vector2 {
	return view.Vector2{X: a.X + (b.X-a.X)*t, Y: a.Y + (b.Y-a.Y)*t}
}

func polar(length, turns float64) view.Vector2 {
	sin, cos := math.Sincos(2 * math.Pi * turns)
	return view.Vector2{X: length * cos, Y: length * sin}
}

func scaled(m view.Matrix3, by float64) view.Matrix3 {
	return m.Mul(view.Place2(view.Vector2{}, 0, view.Vector2{X: by, Y: by}))
}

// closed returns an outline that ends where it began.
func closed(points ...view.Vector2) []view.Vector2 { return append(slices.Clip(points), points[0]) }
