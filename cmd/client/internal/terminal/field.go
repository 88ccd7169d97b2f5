package terminal

import (
	"math"
	"math/rand/v2"

	"github.com/lockstep/lockstep/examples/arena"
	"github.com/lockstep/lockstep/view"
)

// The outlines are of bodies of radius 1 that face +X. Hulls and bullets are
// drawn larger than they collide, to be legible in 80 columns.
var (
	hullOutline   = closed(view.Vector2{X: 1.7}, view.Vector2{X: -1.1, Y: 1.1}, view.Vector2{X: -0.6}, view.Vector2{X: -1.1, Y: -1.1})
	bulletOutline = closed(view.Vector2{X: 1, Y: 0.7}, view.Vector2{X: -4}, view.Vector2{X: 1, Y: -0.7})
	barrelOutline = []view.Vector2{{}, {X: 2.5}}
	shieldOutline = []view.Vector2{{X: -0.6, Y: -1.5}, {X: 0.3, Y: -0.6}, {X: 0.3, Y: 0.6}, {X: -0.6, Y: 1.5}}
	circleOutline = lumpy(0, 0, 16)
)

var fieldWidth, fieldHeight = arena.Width.Float64(), arena.Height.Float64()

var slotColours = [arena.MaxShips]colour{203, 220, 207, 51, 118, 208, 111, 225}

func slotColour(slot int) colour {
	if slot < 0 || slot >= len(slotColours) {
		return normal
	}
	return slotColours[slot]
}

// moment is the world at the time of one drawn frame.
type moment struct {
	previous, current *arena.World // nil before the match starts
	tick              int64
	blend             float64
}

// time counts in ticks, so whatever follows it stands still in a pause.
func (m moment) time() float64 { return float64(m.tick-1) + m.blend }

// fieldToDots fits the field between the top line and the two bottom lines.
func fieldToDots(c *canvas) view.Matrix3 {
	across, down := float64(c.width*dotsAcross-1), float64((c.height-3)*dotsDown-1)
	scale := min(across/fieldWidth, down/fieldHeight)
	corner := view.Vector2{X: (across-scale*fieldWidth)/2 + 0.5, Y: dotsDown + (down-scale*fieldHeight)/2 + 0.5}
	return view.Place2(corner, 0, view.Vector2{X: scale, Y: scale})
}

// drawField draws everything but the lines of text. you is the viewer's slot.
func drawField(c *canvas, m moment, you int, bursts bursts) {
	field := fieldToDots(c)
	drawBackdrop(c, field)
	if m.current == nil {
		return
	}
	blend := view.Blend2{Previous: &m.previous.Space, Current: &m.current.Space, Factor: m.blend}
	for e, global := range blend.All() {
		body, _ := m.current.Bodies.Get(e)
		at, own := scaled(field.Mul(global), body.Radius.Float64()), slotColour(int(body.Slot))
		switch body.Shape {
		case arena.Dust:
			c.dot(at.Origin, pen{dim, backdrop, '.'})
		case arena.Rock:
			c.stroke(at, pen{stone, rocks, 'o'}, lumpy(e.Bits(), 0.3, 9)...)
		case arena.RepairPickup:
			c.label(at.Origin, 0, "(+)", good, labels)
		case arena.SpreadPickup:
			c.label(at.Origin, 0, "(3)", warn, labels)
		case arena.Turret:
			c.stroke(at, pen{own, shields, '+'}, barrelOutline...)
		case arena.Shield:
			c.stroke(at, pen{own, shields, '%'}, shieldOutline...)
		case arena.Bullet:
			if p := global.Origin; p.X >= 0 && p.X <= fieldWidth && p.Y >= 0 && p.Y <= fieldHeight { // the edge does not stop it
				c.fill(at, pen{own, bullets, '*'}, bulletOutline...)
			}
		}
	}
	for slot := range m.current.Ships {
		ship := &m.current.Ships[slot]
		if global, ok := blend.Global(ship.Hull); ok {
			drawShip(c, m, field.Mul(global), slot, slot == you)
		}
	}
	bursts.draw(c, field, m.time())
}

func drawShip(c *canvas, m moment, at view.Matrix3, slot int, yours bool) {
	ship := &m.current.Ships[slot]
	body, _ := m.current.Bodies.Get(ship.Hull)
	motion, _ := m.current.Motions.Get(ship.Hull)
	at = scaled(at, body.Radius.Float64())

	hull, tag := pen{slotColour(slot), ships, '#'}, slotName(slot)
	if yours {
		hull, tag = pen{bright, ships, '@'}, "you"
	}
	if ship.Immune > 0 && m.tick/8%2 == 0 {
		c.stroke(scaled(at, 2.4), pen{slotColour(slot), sparks, '.'}, circleOutline...)
	}
	c.fill(at, hull, hullOutline...)
	if speed := motion.Velocity.Length().Float64(); speed > 0.1 {
		flicker := noise(uint64(m.tick/2), slot)
		c.stroke(at, pen{208, sparks, '~'}, view.Vector2{X: -1}, view.Vector2{X: -1.5 - speed*(2+2*flicker), Y: 0.6*flicker - 0.3})
	}
	rows := 1 + int(min(1.8*math.Hypot(at.X.X, at.X.Y)/dotsDown, 8))
	if at.Origin.Y < float64((rows+1)*dotsDown) {
		rows = -rows // the top line would hide it
	}
	c.label(at.Origin, -rows, tag, hull.colour, labels)
}

func drawBackdrop(c *canvas, field view.Matrix3) {
	for star := range 30 {
		at := view.Vector2{X: fieldWidth * noise(1, star), Y: fieldHeight * noise(2, star)}
		c.dot(field.TransformPoint(at), pen{239, backdrop, ' '})
	}
	corners := []view.Vector2{{}, {X: fieldWidth}, {X: fieldWidth, Y: fieldHeight}, {Y: fieldHeight}}
	c.stroke(field, pen{67, backdrop, '.'}, closed(corners...)...)
}

// lumpy returns a polygon about the unit circle. The same seed gives the same lumps.
func lumpy(seed uint64, roughness float64, corners int) []view.Vector2 {
	points := make([]view.Vector2, corners)
	for i := range points {
		points[i] = polar(1+roughness*(noise(seed, i)-0.5), float64(i)/float64(corners))
	}
	return closed(points...)
}

// noise returns a number from 0 to 1 that depends on its arguments alone.
func noise(seed uint64, i int) float64 {
	var source rand.PCG
	source.Seed(seed, uint64(i))
	source.Uint64() // the first output of near seeds is alike
	return float64(source.Uint64()>>11) / (1 << 53)
}
