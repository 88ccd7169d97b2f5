package art

import (
	"fmt"
	"math"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/sim/ecs"
	"github.com/lockstep/lockstep/view"
)

const wood Colour = 0xd9944f

// drawThings draws all but the fighters.
func (t *theme) drawThings(p *Picture, shot Shot) {
	w := shot.World
	drawRopes(p, shot)
	for e, thing := range ecs.Query(&w.Things) {
		m, _ := shot.Places.Global(e)
		half := add(vec{}, view.FromVector2(thing.Size), 0.5)
		switch thing.Kind {
		case brawl.Ground:
			shapes := islandOf(half)
			p.solid(shapes.rock, t.rock, 0.06, m)
			p.fill(shapes.shadow, t.rock.mix(ink, 0.3), m)
			p.stroke(shapes.cracks, t.rock.mix(white, 0.16), 0.09, m)
			p.solid(shapes.turf, t.turf, 0.05, m)
		case brawl.Ledge:
			drawBeam(p, m, half, t.turf)
		case brawl.Lift:
			for _, side := range [...]float64{-0.6, 0.6} {
				jet := m.Mul(box(side*half.X, -half.Y, 0.16, 0.42+0.07*math.Sin(40*shot.Time+side)))
				p.fill("M-1 0Q-.8-.7 0-1.3Q.8-.7 1 0Z", 0x9ff3ff, jet)
				p.solid(square, t.rock, 0.3, m.Mul(box(side*half.X, -half.Y-0.04, 0.17, 0.07)))
			}
			drawBeam(p, m, half, cream)
		case brawl.Bridge:
			drawBeam(p, m, xy(half.X-0.05, half.Y), wood)
		case brawl.Crate:
			colour := wood
			if thing.Slot != brawl.Nobody { // it is flying, and hurts
				colour = wood.mix(colourOf(&w.Fighters[thing.Slot]), 0.6)
			}
			m = m.Mul(box(0, 0, half.X-0.03, half.Y-0.03))
			p.solid(square, colour.mix(ink, 0.25), 0.13, m)
			p.stroke("M-.82-.82H.82V.82H-.82ZL.82 .82", colour.mix(white, 0.1), 0.32, m)
		case brawl.Bomb:
			colour := colourOf(&w.Fighters[thing.Slot])
			if thing.Fuse < 30 && thing.Fuse%8 < 4 {
				colour = white
			}
			m = m.Mul(at(vec{}, 0, half.X*1.15))
			p.stroke("M0 1Q0 1.6 .5 1.7", cream, 0.25, m)
			p.solid(disc, ink.mix(white, 0.12), 0.15, m)
			p.stroke(disc, colour, 0.45, m.Mul(at(vec{}, 0, 0.62)))
			p.fill(star, gold, m.Mul(at(xy(0.5, 1.7), 25*shot.Time, 0.9)))
		}
	}
}

// drawBeam draws a box with round ends.
func drawBeam(p *Picture, m view.Matrix3, half vec, c Colour) {
	end := func(side, y float64) vec { return m.TransformPoint(xy(side*(half.X-half.Y), y)) }
	p.line(end(-1, 0), end(1, 0), ink, 2*half.Y+0.1)
	p.line(end(-1, 0), end(1, 0), c.mix(ink, 0.3), 2*half.Y)
	p.line(end(-1, 0.4*half.Y), end(1, 0.4*half.Y), c, 1.2*half.Y)
}

// drawRopes gives each bridge two posts and a handrail, which follows its planks.
func drawRopes(p *Picture, shot Shot) {
	rope := wood.mix(cream, 0.5)
	for _, piece := range brawl.Stages[shot.World.Settings.Stage].Pieces {
		if piece.Kind != brawl.Bridge {
			continue
		}
		centre, reach := view.FromVector2(piece.Center), piece.Size.X.Float64()/2+0.15
		last := add(centre, xy(-reach, 0.95), 1)
		for e, thing := range ecs.Query(&shot.World.Things) {
			if m, _ := shot.Places.Global(e); thing.Kind == brawl.Bridge && math.Abs(m.Origin.X-centre.X) < reach {
				knot := add(m.Origin, xy(0, 0.6+0.3*math.Pow((m.Origin.X-centre.X)/reach, 2)), 1)
				p.line(m.Origin, knot, rope, 0.03)
				p.line(last, knot, rope, 0.06)
				last = knot
			}
		}
		p.line(last, add(centre, xy(reach, 0.95), 1), rope, 0.06)
		for _, side := range [...]float64{-1, 1} {
			drawBeam(p, at(add(centre, xy(side*reach, 0.5), 1), math.Pi/2, 1), xy(0.6, 0.07), wood)
		}
	}
}

type island struct{ rock, shadow, cracks, turf string }

var islands = map[vec]island{}

// islandOf returns the shapes of a piece of ground, which floats.
func islandOf(half vec) island {
	if shapes, ok := islands[half]; ok {
		return shapes
	}
	w, h := half.X, half.Y
	var underside, fringe, cracks string
	teeth, tufts := math.Round(w*2.2), math.Round(w*3.4)
	for i := 1.0; i < teeth*2; i++ {
		x := w * (1 - i/teeth)
		underside += fmt.Sprintf("L%.2f %.2f", x, -h-(1-x*x/w/w)*(0.45+math.Mod(i, 2)*(0.45+0.25*math.Sin(5*i))))
		if math.Mod(i, 2) == 1 {
			cracks += fmt.Sprintf("M%.2f %.2fh%.2f", 0.85*x-0.15, h*(0.45*math.Sin(2.3*i)-0.05), 0.3+0.15*math.Sin(i))
		}
	}
	for range int(tufts) {
		fringe += fmt.Sprintf("q%.3f-.26 %.3f 0", -(w+0.05)/tufts, -2*(w+0.05)/tufts)
	}
	islands[half] = island{
		rock:   fmt.Sprintf("M%g %gH%gV%g%sL%g %gZ", -w, h-0.1, w, -h, underside, -w, -h),
		shadow: fmt.Sprintf("M%g %gV%g%sL%g %gV%gQ0 %g %g %gZM%g %gH%gv-.4H%gZ", w, -0.6*h, -h, underside, -w, -h, -0.6*h, -1.3*h, w, -0.6*h, -w, h-0.1, w, -w),
		cracks: cracks,
		turf:   fmt.Sprintf("M%g %gH%gq.15 0 .15-.24%sq0 .24 .15 .24Z", 0.1-w, h-0.03, w-0.1, fringe),
	}
	return islands[half]
}
