package art

import (
	"math"

	"github.com/lockstep/lockstep/examples/brawl"
	"github.com/lockstep/lockstep/view"
)

// looks has a hat for each colour, for those who cannot tell two colours apart.
var looks = [brawl.Colors]struct {
	colour Colour
	hat    string
}{
	{0xff5468, "M-.36 1Q-.56 1.2-.42 1.48Q-.32 1.26-.14 1.2ZM.36 1Q.56 1.2 .42 1.48Q.32 1.26 .14 1.2Z"}, // horns
	{0x38b9ff, "M.2 1.15Q.1 1.56-.36 1.56Q-.16 1.36-.26 1.1Z"},                                          // a fin
	{0x86dd45, "M0 1.2Q-.4 1.22-.36 1.54Q-.04 1.56 0 1.3Q.06 1.6 .34 1.5Q.32 1.24 0 1.2Z"},              // a sprout
	{0xffc531, "M-.26 1.1L-.34 1.48L-.13 1.33L0 1.56L.13 1.33L.34 1.48L.26 1.1Z"},                       // a crown
	{0xaa80ff, "M-.42 .9L-.42 1.46L-.06 1.2ZM.42 .9L.42 1.46L.06 1.2Z"},                                 // a cat's ears
	{0xff8fd0, "M-.28 1.1C-.52 1.8-.06 1.8-.06 1.2ZM.28 1.1C.48 1.8 .02 1.8 .06 1.2Z"},                  // a hare's
	{0x2fdcc0, "M-.03 1.2V1.38A.11 .11 0 1 0 .03 1.38V1.2Z"},                                            // an aerial
	{0xff9040, "M-.38 1.02A.17 .17 0 1 0-.14 1.2ZM.38 1.02A.17 .17 0 1 1 .14 1.2Z"},                     // a bear's ears
}

func colourOf(f *brawl.Fighter) Colour { return looks[f.Color%brawl.Colors].colour }

// pose is what a body does beyond what its fighter's state says.
type pose struct {
	stride float64 // of the feet, in radians
	flash  float64 // towards white
	gaze   vec
	blink  bool
	glad   bool
}

// figure animates a fighter.
type figure struct {
	pose
	at           vec
	stretch, pep float64 // a spring: how much taller it is, and how fast that grows
	lean         float64
	flip         float64 // the part of a somersault that is still to turn
	trail        []vec
	tagLift      float64 // in pixels, to clear other tags
}

func (g *figure) follow(f *brawl.Fighter, places Places, dt float64) {
	g.at = view.FromVector2(f.Position)
	if m, ok := places.Global(f.Body); ok {
		g.at = m.Origin
	}
	if dt == 0 {
		return
	}
	v, rest := view.FromVector2(f.Velocity), 0.0
	if !f.Grounded {
		rest = min(math.Abs(v.Y)/90, 0.16)
	}
	for left := dt; left > 0; left -= 1.0 / 120 { // longer steps would make the spring blow up
		step := min(left, 1.0/120)
		g.pep += (420*(rest-g.stretch) - 19*g.pep) * step
		g.stretch = clamp(g.stretch+g.pep*step, -0.45, 0.45)
	}
	g.stride += 3 * math.Abs(v.X) * dt
	g.lean = lerp(g.lean, clamp(-v.X/36, -0.3, 0.3)-0.3*f.Fist.X.Float64(), ease(18, dt))
	g.gaze = add(g.gaze, sub(xy(0, clamp(v.Y/200, -0.05, 0.05)), g.gaze), ease(12, dt))
	g.flash, g.flip = max(g.flash-6*dt, 0), max(g.flip-2.8*dt, 0)

	fast := f.OnStage() && (f.Stun > 0 || g.flip > 0 || v.Y < -14)
	if fast {
		g.trail = append(g.trail, g.at)
	}
	if len(g.trail) > 0 && (!fast || float64(len(g.trail))*dt > 0.22) {
		g.trail = g.trail[1:]
	}
}

func (g *figure) react(kind brawl.EventKind) {
	switch kind {
	case brawl.Jumped:
		g.pep = 9
	case brawl.AirJumped:
		g.flip = 1
	case brawl.Landed:
		g.stretch, g.pep = -0.2, -7
	case brawl.Hit:
		g.stretch, g.flash, g.flip = -0.3, 1.3, 0
	case brawl.Respawned:
		g.trail = nil
	}
}

func (g *figure) draw(p *Picture, f *brawl.Fighter, now float64) {
	for i := 1; i < len(g.trail); i++ {
		share := float64(i) / float64(len(g.trail))
		p.opacity = 0.5 * share
		p.line(g.trail[i-1], g.trail[i], colourOf(f).mix(white, 0.5), 0.75*share)
	}
	p.opacity = 1

	facing, centre := float64(f.Facing), g.at
	turn := g.lean + facing*2*math.Pi*g.flip*g.flip
	if f.Stun > 0 && f.Freeze > 0 {
		centre.X += 0.07 * math.Sin(150*now)
	} else if f.Stun > 0 && !f.Grounded {
		turn += facing * 0.3 * float64(f.Stun)
	}
	tall := 1 + g.stretch + 0.02*math.Sin(5*now)
	g.blink = math.Mod(now, 3.1) < 0.12
	body := at(centre, turn, 1).Mul(view.Place2(xy(0, -brawl.FighterHeight.Float64()/2), 0, xy(facing/tall, tall)))
	drawBody(p, f, g.pose, body)

	// The glove is where the fist hits, whatever the body does.
	fist := view.FromVector2(f.Fist)
	out := min(math.Hypot(fist.X, fist.Y)/0.8, 1)
	glove := add(add(centre, fist, 1), xy(0.42*facing, -0.14+0.03*math.Sin(7*now)), 1-out)
	if out > 0.3 {
		p.opacity = 0.55 * out
		p.fill("M-.2 .62Q1 0-.2-.62Q.5 0-.2 .62Z", white, at(glove, math.Atan2(fist.Y, fist.X), 1.1))
		p.opacity = 1
	}
	drawGlove(p, f, at(glove, 0, lerp(0.15, 0.3, out)))

	if f.Shield > 0 && (f.Shield > 30 || f.Shield%8 < 4) {
		bubble := at(g.at, 0, 0.98+0.03*math.Sin(14*now))
		p.opacity = 0.2
		p.fill(disc, white, bubble)
		p.opacity = 0.8
		p.stroke(disc, white, 0.04, bubble)
		p.opacity = 1
	}
}

// cheer draws a winner who hops, whatever it did on the last tick.
func (g *figure) cheer(p *Picture, winner *brawl.Fighter, now float64) {
	f, hop := &brawl.Fighter{Color: winner.Color}, math.Abs(math.Sin(5*now))
	tall := 0.82 + 0.3*math.Sqrt(hop)
	body := view.Place2(add(g.at, xy(0, 0.5*hop-brawl.FighterHeight.Float64()/2), 1), 0.1*math.Sin(5*now), xy(1/tall, tall))
	drawBody(p, f, pose{glad: true}, body)
	for _, side := range [...]float64{-1, 1} {
		drawGlove(p, f, body.Mul(at(xy(0.62*side, 0.7+0.5*hop), 0, 0.16)))
	}
}

func drawGlove(p *Picture, f *brawl.Fighter, m view.Matrix3) {
	p.solid(disc, colourOf(f).mix(white, 0.8), 0.28, m)
}

// drawBody draws a fighter who faces right, with its feet on the origin.
func drawBody(p *Picture, f *brawl.Fighter, g pose, m view.Matrix3) {
	const bean, rim = "M0 .1C.36 .1 .47 .28 .46 .56C.45 .98 .3 1.24 0 1.24C-.3 1.24-.45 .98-.46 .56C-.47 .28-.36 .1 0 .1Z", 0.05
	colour := colourOf(f).mix(white, g.flash)
	shade := colour.mix(ink, 0.28)
	pace := min(math.Abs(f.Velocity.X.Float64())/4, 1)
	for _, side := range [...]float64{-1, 1} {
		foot := xy(side*0.19*(1-0.7*pace)+side*pace*0.24*math.Sin(g.stride), 0.1+pace*0.14*max(side*math.Cos(g.stride), 0))
		p.solid(disc, shade, 0.35, m.Mul(box(foot.X, foot.Y, 0.16, 0.09)))
	}
	p.solid(looks[f.Color%brawl.Colors].hat, colour.mix(white, 0.25), rim, m)
	p.solid(bean, shade, rim, m)
	p.fill(bean, colour, m.Mul(box(0.035, 0.125, 0.9, 0.895)))
	p.fill(disc, colour.mix(white, 0.45), m.Mul(box(0.08, 0.4, 0.24, 0.15)))

	face := m.Mul(at(add(xy(0.1, 0.82), g.gaze, 1), 0, 1))
	switch {
	case f.Stun > 0:
		p.stroke("M-.25 .09L-.09 0L-.25-.09M.25 .09L.09 0L.25-.09", ink, 0.06, face)
		p.fill(disc, ink, face.Mul(box(0, -0.23, 0.08, 0.1)))
		return
	case g.glad:
		p.stroke("M-.25-.02Q-.15 .16-.05-.02M.05-.02Q.15 .16 .25-.02", ink, 0.06, face)
		p.solid("M-.13-.17H.13Q0-.46-.13-.17Z", ember, 0.03, face)
		return
	case g.blink:
		p.stroke("M-.24 0H-.06M.06 0H.24", ink, 0.05, face)
	default:
		for _, x := range [...]float64{-0.14, 0.14} {
			p.solid(disc, white, 0.2, face.Mul(box(x, 0, 0.115, 0.14)))
			p.fill(disc, ink, face.Mul(box(x+0.035, g.gaze.Y, 0.06, 0.08)))
		}
	}
	switch {
	case f.Fist.X != 0 || f.Fist.Y != 0:
		p.stroke("M-.27 .2L-.04 .1M.27 .2L.04 .1", ink, 0.07, face)
		p.solid("M-.09-.21H.11V-.27H-.09Z", white, 0.03, face)
	case f.Damage >= 80:
		p.stroke("M-.25 .17L-.07 .23M.25 .17L.07 .23M-.08-.27Q0-.2 .1-.27", ink, 0.045, face)
	default:
		p.stroke("M-.08-.21Q.01-.31 .11-.21", ink, 0.045, face)
	}
}
