package art

import (
	"math"
	"slices"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/view"
)

// leastZoom keeps a fighter some 45 pixels tall. On a phone the others may then be
// off the screen, where their tags point to them.
const leastZoom = 36

type subject struct {
	at   vec
	mine bool // it must stay on the screen
}

// camera glides to where it frames its subjects.
type camera struct {
	screen Screen
	centre vec
	zoom   float64 // pixels to a metre
	middle vec     // of the free part of the screen
	shake  float64 // in metres
	clock  float64
}

// bounds returns the middle and the size of a box with room for some subjects to act in.
func bounds(subjects []subject) (centre, size vec) {
	lo, hi := xy(math.Inf(1), math.Inf(1)), xy(math.Inf(-1), math.Inf(-1))
	for _, s := range subjects {
		x := clamp(s.at.X, brawl.Left.Float64()-1, brawl.Right.Float64()+1)
		y := clamp(s.at.Y, brawl.Bottom.Float64()-1, brawl.Top.Float64()+1)
		lo, hi = xy(min(lo.X, x-1.8), min(lo.Y, y-1.8)), xy(max(hi.X, x+1.8), max(hi.Y, y+1.8))
	}
	return add(lo, sub(hi, lo), 0.5), sub(hi, lo)
}

// frame keeps the ground in the picture too, unless it is to be a close-up.
func (c *camera) frame(subjects []subject, closeUp bool, screen Screen) {
	free := sub(screen.To, screen.From)
	free = xy(max(free.X, 1), max(free.Y, 1))
	fit := func(size vec) float64 { return min(free.X/size.X, free.Y/size.Y) }
	if len(subjects) == 0 {
		subjects = []subject{{at: xy(-5, 0)}, {at: xy(5, 4)}}
	}
	most := fit(xy(5, 5))
	if !closeUp {
		subjects = append(subjects, subject{at: xy(subjects[0].at.X, 0.6)})
		most = min(fit(xy(7.5, 6)), max(1.5*leastZoom, fit(xy(14, 8.5))))
	}
	centre, size := bounds(subjects)
	zoom := min(fit(size), most)
	if spare := free.X/zoom - size.X; !closeUp { // a wide screen need not pan so far
		centre.X = clamp(0, centre.X-0.4*spare, centre.X+0.4*spare)
	}
	if mine := slices.DeleteFunc(slices.Clone(subjects), func(s subject) bool { return !s.mine }); len(mine) > 0 {
		own, need := bounds(mine)
		zoom = max(zoom, min(leastZoom, fit(need)))
		slack := add(xy(free.X/zoom, free.Y/zoom), need, -1)
		centre.X = clamp(centre.X, own.X-slack.X/2, own.X+slack.X/2)
		centre.Y = clamp(centre.Y, own.Y-slack.Y/2, own.Y+slack.Y/2)
	}

	dt := screen.Elapsed
	pan, closer := ease(6, dt), ease(1.6, dt)
	if zoom < c.zoom {
		closer = ease(7, dt) // nobody may outrun it
	}
	if screen.Size != c.screen.Size {
		pan, closer = 1, 1
	}
	c.centre, c.zoom = add(c.centre, sub(centre, c.centre), pan), lerp(c.zoom, zoom, closer)
	c.middle = add(c.middle, sub(add(screen.From, free, 0.5), c.middle), pan)
	c.shake *= 1 - ease(9, dt)
	c.screen, c.clock = screen, c.clock+dt
}

// lens maps a layer to the screen. The fight has a nearness of 1, and the sky of 0.
func (c *camera) lens(nearness float64) view.Matrix3 {
	size := c.screen.Size
	zoom := lerp(max(size.X/22, size.Y/19), c.zoom, nearness)
	centre := xy(c.centre.X*nearness, lerp(1.5, c.centre.Y, nearness))
	if !c.screen.Calm {
		centre = add(centre, xy(math.Sin(83*c.clock), math.Cos(67*c.clock)), c.shake*nearness)
	}
	return view.Place2(c.middle, 0, xy(zoom, -zoom)).Pivot(centre)
}

// onScreen returns the nearest place that can be seen.
func (c *camera) onScreen(p vec) vec {
	from, to := sub(vec{}, c.middle), sub(c.screen.Size, c.middle)
	return xy(clamp(p.X, c.centre.X+from.X/c.zoom, c.centre.X+to.X/c.zoom), clamp(p.Y, c.centre.Y-to.Y/c.zoom, c.centre.Y-from.Y/c.zoom))
}
