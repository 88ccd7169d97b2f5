// Package art is how the brawler looks and sounds. It reads worlds and events, and
// makes a list of shapes to paint and samples to play. It knows nothing of the client,
// of rollbacks or of the browser.
package art

import (
	"encoding/binary"
	"math"

	"github.com/lockstep/lockstep/view"
)

// Picture is what one frame paints, back to front. A call from Go into JavaScript costs more
// than most shapes do, so the page hands over the whole list at once, to static/paint.js.
type Picture struct {
	// Marks has 11 float32 for each mark: kind, word, colour, opacity, line width, and a matrix.
	Marks []byte
	// Words has the SVG paths and the texts that marks name by their index. It only grows.
	Words []string

	index   map[string]int
	lens    view.Matrix3 // from what is being drawn to the canvas
	opacity float64
}

// The kinds of mark.
const (
	filled = iota
	stroked
	written
)

// Colour is 0xRRGGBB.
type Colour uint32

const (
	ink   Colour = 0x221540
	cream Colour = 0xfff4dc
	white Colour = 0xffffff
	gold  Colour = 0xffc93c
	ember Colour = 0xff6b3d
)

// mix returns the colour that lies t of the way to another.
func (c Colour) mix(other Colour, t float64) (mixed Colour) {
	for shift := 0; shift < 24; shift += 8 {
		mixed |= Colour(math.Round(lerp(float64(c>>shift&255), float64(other>>shift&255), clamp(t, 0, 1)))) << shift
	}
	return mixed
}

// Shapes are SVG paths. These reach from -1 to 1.
const (
	disc   = "M1 0A1 1 0 0 0-1 0A1 1 0 0 0 1 0Z"
	square = "M-1-1H1V1H-1Z"
	star   = "M0 1Q.14 .14 1 0Q.14-.14 0-1Q-.14-.14-1 0Q-.14 .14 0 1Z"
)

func (p *Picture) fill(shape string, c Colour, m view.Matrix3) { p.mark(filled, shape, c, 0, m) }

func (p *Picture) stroke(shape string, c Colour, width float64, m view.Matrix3) {
	p.mark(stroked, shape, c, width, m)
}

// solid fills a shape, with a rim of ink around it.
func (p *Picture) solid(shape string, c Colour, rim float64, m view.Matrix3) {
	p.stroke(shape, ink, 2*rim, m)
	p.fill(shape, c, m)
}

func (p *Picture) line(from, to vec, c Colour, width float64) {
	along := sub(to, from)
	length := max(math.Hypot(along.X, along.Y), 1e-3)
	p.stroke("M0 0H1", c, width/length, at(from, math.Atan2(along.Y, along.X), length))
}

// write centres a text on a point, with a rim of ink.
func (p *Picture) write(text string, c Colour, centre vec, height float64) {
	p.mark(written, text, c, 0, view.Place2(centre, 0, vec{X: height, Y: -height}))
}

func (p *Picture) mark(kind int, word string, c Colour, width float64, m view.Matrix3) {
	i, known := p.index[word]
	if !known {
		if p.index == nil {
			p.index = map[string]int{}
		}
		i = len(p.Words)
		p.index[word], p.Words = i, append(p.Words, word)
	}
	m = p.lens.Mul(m)
	for _, v := range [...]float64{float64(kind), float64(i), float64(c), clamp(p.opacity, 0, 1), width, m.X.X, m.X.Y, m.Y.X, m.Y.Y, m.Origin.X, m.Origin.Y} {
		p.Marks = binary.LittleEndian.AppendUint32(p.Marks, math.Float32bits(float32(v)))
	}
}

type vec = view.Vector2

func xy(x, y float64) vec             { return vec{X: x, Y: y} }
func add(a, b vec, k float64) vec     { return xy(a.X+k*b.X, a.Y+k*b.Y) } // a + k×b
func sub(a, b vec) vec                { return add(a, b, -1) }
func polar(angle, r float64) vec      { return xy(r*math.Cos(angle), r*math.Sin(angle)) }
func lerp(a, b, t float64) float64    { return a + t*(b-a) }
func clamp(v, lo, hi float64) float64 { return min(max(v, lo), hi) }

// ease returns how much of its way a thing goes in dt, if it goes most of it in 1/rate.
func ease(rate, dt float64) float64 { return 1 - math.Exp(-rate*dt) }

// at scales evenly, turns, and moves the origin to p.
func at(p vec, radians, scale float64) view.Matrix3 { return view.Place2(p, radians, xy(scale, scale)) }

// box puts a shape that reaches from -1 to 1 around a centre.
func box(x, y, halfWidth, halfHeight float64) view.Matrix3 {
	return view.Place2(xy(x, y), 0, xy(halfWidth, halfHeight))
}
